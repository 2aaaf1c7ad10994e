package parquet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// A footer is the part of [format.FileMetaData] that matters here. The whole takes five times the
// memory, which tells in a file of many columns. G is a form of row group.
type footer[G any] struct {
	Version   int32                  `thrift:"1,required"`
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	Groups    []G                    `thrift:"4,required"`
	Notes     []note                 `thrift:"5,optional"`
	CreatedBy string                 `thrift:"6,optional"`
}

type note struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Columns []struct {
		OtherFile string `thrift:"1,optional"`
		Chunk     chunk  `thrift:"3,optional"`
		Cipher    *empty `thrift:"8,optional"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

type empty struct{}

// A chunk is the pages of one leaf in one row group.
type chunk struct {
	Codec        format.CompressionCodec `thrift:"4,required"`
	Values       int64                   `thrift:"5,required"` // with nulls
	Uncompressed int64                   `thrift:"6,required"`
	Size         int64                   `thrift:"7,required"`
	Data         int64                   `thrift:"9,required"`
	Dictionary   int64                   `thrift:"11,optional"`
	Statistics   struct {
		Nulls int64  `thrift:"3,optional"`
		Max   []byte `thrift:"5,optional"`
	} `thrift:"12,optional"`
}

func (c *chunk) start() int64 {
	if 0 < c.Dictionary && c.Dictionary < c.Data {
		return c.Dictionary
	}
	return c.Data
}

// readFooter leaves out the row groups that are empty.
func readFooter(file *io.SectionReader, memory *budget) *footer[rowGroup] {
	var tail [4 + len(magic)]byte
	end := file.Size() - int64(len(tail))
	if end < int64(len(magic)) {
		fail(errNoParquet, "it has only %d bytes", file.Size())
	}
	readFull(io.NewSectionReader(file, end, int64(len(tail))), tail[:])
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch mark := string(tail[4:]); {
	case mark == "PARE":
		fail(errUnsupported, "encryption")
	case mark != magic:
		fail(errNoParquet, "it does not end in %s", magic)
	case size > end:
		fail(errNoParquet, "its footer is longer than itself")
	}
	f := new(footer[rowGroup])
	if err := decodeThrift(f, bufio.NewReader(io.NewSectionReader(file, end-size, size)), size, memory); err != nil {
		fail(errDamaged, "its footer: %w", err)
	}
	f.Groups = slices.DeleteFunc(f.Groups, func(g rowGroup) bool { return g.Rows == 0 })
	rest := f.Rows
	for _, g := range f.Groups {
		expect(0 < g.Rows && g.Rows <= rest, "its row groups have more rows than its footer says")
		rest -= g.Rows
	}
	expect(rest == 0, "its row groups have fewer rows than its footer says")
	return f
}

func readFull(r io.Reader, data []byte) {
	if _, err := io.ReadFull(r, data); err != nil {
		panic(fault{fmt.Errorf("cannot be read: %w", err)})
	}
}

func isFromSpark(notes []note) bool {
	return slices.ContainsFunc(notes, func(n note) bool { return strings.HasPrefix(n.Key, "org.apache.spark.") })
}

// fitsInt64 reports whether the statistics vouch for every value in a leaf of uint64.
func fitsInt64(groups []rowGroup, leaf int) bool {
	return !slices.ContainsFunc(groups, func(g rowGroup) bool {
		c := &g.Columns[leaf].Chunk
		return c.Statistics.Nulls != c.Values && (len(c.Statistics.Max) != 8 || c.Statistics.Max[7] >= 0x80)
	})
}
