package parquet

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A nested is the [pager] that gives a list, a map or a struct as JSON.
type nested struct {
	parquet.RowGroup // narrowed to the chunks
	chunks           []parquet.ColumnChunk
	schema           *parquet.Schema
	reader           parquet.Rows
	page             [64]parquet.Row
	row, rows        int
}

func newNested(group parquet.RowGroup, chunks []parquet.ColumnChunk, field jsonField) *nested {
	n := &nested{RowGroup: group, chunks: chunks, schema: parquet.NewSchema(field.Name(), parquet.Group{field.Name(): field})}
	n.reader = parquet.NewRowGroupRowReader(n)
	return n
}

func (n *nested) ColumnChunks() []parquet.ColumnChunk { return n.chunks }

func (n *nested) ready() (rows int, err error) {
	if n.row == n.rows {
		n.row = 0
		if n.rows, err = n.reader.ReadRows(n.page[:]); n.rows == 0 {
			return 0, cmp.Or(n.reader.Close(), err)
		}
	}
	return n.rows - n.row, nil
}

func (n *nested) take(to *frame.Column, rows int) error {
	for end := n.row + rows; n.row < end; n.row++ {
		row, leaves, fields := n.page[n.row], 0, map[string]any{}
		for k, v := range row { // the schema counts its leaves from 0
			if row[k].SetColumnIndex(v.Column() - n.chunks[0].Column()); v.RepetitionLevel() == 0 {
				leaves++
			}
		}
		if leaves != len(n.chunks) {
			return fmt.Errorf("%w: the parts of a nested column disagree", errDamaged)
		} else if err := n.schema.Reconstruct(&fields, row); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		if value := fields[n.schema.Name()]; value == nil {
			to.Add(frame.Missing, nil)
		} else if text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err == nil {
			to.Add(frame.Nested, text)
		} else {
			return err
		}
	}
	return nil
}

// A jsonField has the library reconstruct values that are ready for JSON.
type jsonField struct {
	*parquet.Column
	leaves []frame.Type
}

func (f jsonField) Fields() (fields []parquet.Field) {
	for _, child := range f.Columns() {
		fields = append(fields, jsonField{child, f.leaves})
	}
	return fields
}

func (f jsonField) Type() parquet.Type {
	if f.Leaf() {
		return jsonLeaf{f.Column.Type(), f.leaves[f.Index()]}
	} else if _, isMap := logicalOf(f.Column.Type()).(*format.MapType); isMap {
		return parquet.List(f.Column).Type() // of entries: the library's maps garble keys that are not text
	}
	return f.Column.Type()
}

// A jsonLeaf spells its values as a flat column does.
type jsonLeaf struct {
	parquet.Type
	flat frame.Type
}

func (l jsonLeaf) AssignValue(to reflect.Value, v parquet.Value) error {
	column := frame.Column{Type: l.flat}
	if err := addValues(&column, []parquet.Value{v}); err != nil {
		return err
	}
	switch cell := column.Cell(0, new([]byte)); {
	case cell.Kind == frame.Bool, cell.Kind == frame.Number && !bytes.HasSuffix(cell.Text, []byte("Inf")):
		to.Set(reflect.ValueOf(jsontext.Value(cell.Text)))
	case cell.Kind != frame.Missing:
		to.Set(reflect.ValueOf(string(cell.Text)))
	}
	return nil
}
