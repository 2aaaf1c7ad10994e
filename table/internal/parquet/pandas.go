package parquet

import (
	"encoding/json"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A rangeIndex is a column of evenly spaced numbers, which pandas describes but does not store.
type rangeIndex struct {
	Kind, Name        string
	Start, Stop, Step int64
}

// withIndex adds a named range index as the last column, where pandas stores the other kinds.
func withIndex(r frame.Reader, file *parquet.File) frame.Reader {
	var pandas struct {
		Indexes []rangeIndex `json:"index_columns"`
	}
	note, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(note), &pandas) != nil || len(pandas.Indexes) != 1 { // a stored index is a string
		return r
	}
	index := pandas.Indexes[0]
	isStored := func(h frame.Heading) bool { return h.Name == index.Name }
	if index.Kind != "range" || index.Name == "" || !index.has(r.Rows()) || slices.ContainsFunc(r.Headings(), isStored) {
		return r
	}
	return &indexed{r, index}
}

// has is false if another program kept the description, but dropped or added rows.
func (i rangeIndex) has(rows int64) bool {
	last, next := i.Start+(rows-1)*i.Step, i.Start+rows*i.Step
	return last < i.Stop && i.Stop <= next || next <= i.Stop && i.Stop < last
}

type indexed struct {
	frame.Reader
	rest rangeIndex
}

var indexType = frame.Type{Form: frame.Wholes}

func (r *indexed) Headings() []frame.Heading {
	return append(slices.Clip(r.Reader.Headings()), frame.Heading{Name: r.rest.Name, Type: indexType})
}

func (r *indexed) Read(b *frame.Batch, wanted []bool, most int) error {
	if err := r.Reader.Read(b, wanted, most); err != nil {
		return err
	}
	if len(b.Columns) < len(wanted) {
		b.Columns = append(b.Columns, frame.Column{})
	}
	index := &b.Columns[len(wanted)-1]
	index.Reset(indexType)
	for range b.Rows {
		index.AddWhole(r.rest.Start, false)
		r.rest.Start += r.rest.Step
	}
	return nil
}
