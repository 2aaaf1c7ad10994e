package parquet

import (
	"bufio"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

const (
	maxThriftDepth = 32
	listItemBytes  = 128 // no less than an item of any list in a footer takes
)

var compact thrift.CompactProtocol

// A guard stands between a file and the Thrift decoder, which believes every length and recurses
// without limit.
type guard struct {
	thriftReader
	memory *budget
	size   int64   // of the input
	open   []int32 // at each depth, how many structures have yet to end
}

type thriftReader = thrift.Reader // embeds under a name that hides no method

// decodeThrift reads v from the start of an input of that size, and charges its memory to a budget.
func decodeThrift(v any, input *bufio.Reader, size int64, memory *budget) error {
	return thrift.NewDecoder(&guard{compact.NewReader(input), memory, size, []int32{1}}).Decode(v)
}

func (g *guard) ReadField() (thrift.Field, error) {
	field, err := g.thriftReader.ReadField()
	switch last := len(g.open) - 1; field.Type {
	case thrift.STOP:
		if g.open[last]--; g.open[last] == 0 {
			g.open = g.open[:last]
		}
	case thrift.STRUCT:
		g.enter(1)
	case thrift.SET, thrift.MAP:
		expect(false, "its metadata has a field of no known type")
	}
	return field, err
}

func (g *guard) ReadList() (thrift.List, error) {
	list, err := g.thriftReader.ReadList()
	expect(int64(list.Size) <= g.size, "its metadata has a list that is too long")
	switch list.Type {
	case thrift.STRUCT:
		g.memory.spend(int64(list.Size) * listItemBytes)
		g.enter(list.Size)
	case thrift.LIST, thrift.SET, thrift.MAP:
		expect(false, "its metadata has a list of no known type")
	}
	return list, err
}

func (g *guard) enter(structures int32) {
	if structures > 0 {
		g.open = append(g.open, structures)
	}
	expect(len(g.open) <= maxThriftDepth, "its metadata is nested too deeply")
}

func (g *guard) ReadBytes() ([]byte, error) {
	length, err := g.ReadLength()
	if err != nil {
		return nil, err
	}
	expect(int64(length) <= g.size, "its metadata has a string that is too long")
	data := resize(g.memory, []byte(nil), length)
	_, err = io.ReadFull(g.Reader(), data)
	return data, err
}

func (g *guard) ReadString() (string, error) {
	data, err := g.ReadBytes()
	return string(data), err
}

// An encoded is a structure that is already in Thrift, where it takes a tenth of the memory.
type encoded []byte

func (encoded) Type() thrift.Type                                   { return thrift.STRUCT }
func (encoded) NullFunc() thrift.NullFunc                           { return reflect.Value.IsNil }
func (encoded) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }

func (encoded) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}
