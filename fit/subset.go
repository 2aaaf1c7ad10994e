package fit

import (
	"errors"
	"slices"

	"github.com/trellis-go/hmm"
)

// A stretch is the rows from start up to end, within one sequence.
type stretch struct{ start, end int }

func (s stretch) rows() int { return s.end - s.start }

// stretchesOf cuts each sequence into even stretches of at most so many rows.
func stretchesOf(d *hmm.Data, longest int) (all []stretch) {
	for sequence := range d.Len() {
		start, end := d.Span(sequence)
		for left := (end - start + longest - 1) / longest; left > 0; left-- {
			all = append(all, stretch{start, start + (end-start)/left})
			start += (end - start) / left
		}
	}
	return all
}

func rowsOf(stretches []stretch) []int {
	lengths := make([]int, len(stretches))
	for k, s := range stretches {
		lengths[k] = s.rows()
	}
	return lengths
}

// subset returns data that has a sequence for each stretch.
func subset(d *hmm.Data, stretches []stretch) *hmm.Data {
	columns := d.Columns()
	for k, c := range columns {
		if symbols, codes := c.Codes(); c.Symbolic() {
			columns[k] = hmm.Coded(c.Name(), symbols, gather(codes, stretches))
		} else {
			columns[k] = hmm.Numbers(c.Name(), gather(c.Numbers(), stretches)...)
		}
	}
	return hmm.Sequences(rowsOf(stretches), columns...)
}

func gather[T any](values []T, stretches []stretch) []T {
	parts := make([][]T, len(stretches))
	for k, s := range stretches {
		parts[k] = values[s.start:s.end]
	}
	return slices.Concat(parts...)
}

// A cutting is rows in a form that can be sent.
type cutting struct {
	Lengths []int
	Columns []cuttingColumn
}

type cuttingColumn struct {
	Name     string
	Symbolic bool
	Numbers  []float64
	Symbols  []string
	Codes    []int32
}

func cuttingOf(d *hmm.Data) cutting {
	p := cutting{Lengths: d.Lengths()}
	for _, c := range d.Columns() {
		symbols, codes := c.Sorted().Codes()
		p.Columns = append(p.Columns, cuttingColumn{c.Name(), c.Symbolic(), c.Numbers(), symbols, codes})
	}
	return p
}

// joinCuttings sorts the symbols, so that it does not matter how each shard has coded them.
func joinCuttings(parts []cutting) (*hmm.Data, error) {
	if parts == nil {
		return nil, noRowsError()
	}
	var lengths []int
	for _, p := range parts {
		if !slices.EqualFunc(p.Columns, parts[0].Columns, func(a, b cuttingColumn) bool { return a.Name == b.Name }) {
			return nil, errors.New("the shards have different columns")
		}
		lengths = append(lengths, p.Lengths...)
	}
	columns := make([]hmm.Column, len(parts[0].Columns))
	for k, c := range parts[0].Columns {
		var numbers [][]float64
		var symbols []string
		var codes []int32
		for _, p := range parts {
			for _, code := range p.Columns[k].Codes {
				if code >= 0 {
					code += int32(len(symbols))
				}
				codes = append(codes, code)
			}
			numbers, symbols = append(numbers, p.Columns[k].Numbers), append(symbols, p.Columns[k].Symbols...)
		}
		if columns[k] = hmm.Numbers(c.Name, slices.Concat(numbers...)...); c.Symbolic {
			columns[k] = hmm.Coded(c.Name, symbols, codes).Sorted()
		}
	}
	d := hmm.Sequences(lengths, columns...)
	return d, d.Err()
}
