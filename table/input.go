package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/trellis-go/hmm/table/internal/xlsx"
)

// An input gives a [Writer] the rows that results go beside.
type input struct {
	*Table
	replay   replay
	taken    *header  // the names of the output's columns
	names    []string // of the sequences
	verbatim bool     // its lines are written as they are

	current    stretch
	ahead      []stretch
	bySequence [][]stretch // each in the order of Data
	at         place
}

// newInput gives the output its first headings.
func newInput(t *Table, o *output) (*input, error) {
	kept := t.cells
	in := &input{Table: t, replay: replay{cells: kept, typed: o.delimiter == 0, splitters: map[byte]*splitter{}}, taken: newHeader(kept.names), ahead: kept.stretches()}
	if o.extension == ".xlsx" && t.Data.Rows() >= xlsx.MaxRows {
		return nil, fmt.Errorf("a sheet has room for %d rows, and the table has %d; write CSV or Parquet", xlsx.MaxRows-1, t.Data.Rows())
	}
	if kept.numbered {
		for _, s := range t.Sequences {
			in.names = append(in.names, s.Name)
		}
		o.addHeading(in.taken.claim("sequence"), frame.Text, frame.Type{Form: frame.Coded})
	}
	if kept.positioned {
		o.addHeading(in.taken.claim("position"), frame.Text, frame.Type{Form: frame.Wholes})
	}
	if in.verbatim = kept.isVerbatim(o.delimiter); in.verbatim {
		o.linesAt, o.lineNames = len(o.headings), kept.names
		return in, nil
	}
	types, err := in.replay.chooseTypes(o.extension == ".parquet")
	kind := frame.Text
	if kept.dialect != nil {
		kind = frame.Untyped
	}
	for k := 0; k < len(kept.names) && err == nil; k++ {
		o.addHeading(kept.names[k], kind, types[k])
	}
	return in, err
}

func (in *input) seek(sequence int) {
	if in.bySequence == nil {
		in.bySequence = make([][]stretch, in.Data.Len())
		for _, s := range in.cells.stretches() {
			for s.rows > 0 {
				sequence, position := in.at.of(in.Table, s.input)
				rows := in.at.end - in.at.start - position
				if in.Reordered() {
					rows = 1
				}
				front, _ := s.cut(rows)
				in.bySequence[sequence] = append(in.bySequence[sequence], front)
			}
		}
		for _, list := range in.bySequence {
			slices.SortFunc(list, func(a, b stretch) int { return cmp.Compare(in.dataRow(a.input), in.dataRow(b.input)) })
		}
	}
	in.current, in.ahead = stretch{}, in.bySequence[sequence]
}

// appendTo adds the next so many rows to the first columns of a part.
func (in *input) appendTo(p *part, rows int) error {
	for rows > 0 {
		if in.current.rows == 0 && len(in.ahead) == 0 {
			return errors.New("has more rows of results than the input has")
		} else if in.current.rows == 0 {
			in.current, in.ahead = in.ahead[0], in.ahead[1:]
		}
		s, text := in.current.cut(rows)
		columns := in.appendPlaces(p.Columns, s)
		if rows -= s.rows; in.verbatim {
			p.lines, p.spansLines = append(p.lines, text...), p.spansLines || s.spansLines
		} else if err := in.replay.appendTo(columns[:len(in.cells.names)], s, text); err != nil {
			return err
		}
	}
	return nil
}

// appendPlaces fills the columns of the sequence and the position, if any, and returns the others.
func (in *input) appendPlaces(columns []frame.Column, s stretch) []frame.Column {
	if !in.cells.numbered {
		return columns
	}
	columns[0].Symbols = in.names
	for row := s.input; row < s.input+s.rows; row++ {
		sequence, position := in.at.of(in.Table, row)
		if columns[0].Codes = append(columns[0].Codes, int32(sequence)); in.cells.positioned {
			columns[1].Wholes = append(columns[1].Wholes, int64(in.Sequences[sequence].Start+position+1))
		}
	}
	if in.cells.positioned {
		return columns[2:]
	}
	return columns[1:]
}
