package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

var totalsLabels = []string{"total", "totals", "grand total", "sum", "mean", "average", "all"}

// A footer knows the rows below a table that are no observations, by a first column that numbers or
// dates the others. The zero value knows none.
type footer struct {
	isIndex func(cell []byte) bool
}

func newFooter(r *reader, b binding) footer {
	switch kind := r.kind(0); {
	case slices.Contains(b.fields, 0):
	case kind == Wholes || kind == Fractions:
		return footer{isNumber}
	case kind == Dates:
		return footer{dateStart.Match}
	}
	return footer{}
}

// refuse takes a row's first cell, and whether the others are empty.
func (f *footer) refuse(label []byte, alone bool) error {
	switch label = trim(label); {
	case f.isIndex == nil || len(label) == 0:
	case label[0] > '9' && slices.Contains(totalsLabels, fold(string(bytes.TrimSuffix(label, []byte(":"))))):
		return errors.New("is a row of totals; remove it")
	case alone && bytes.ContainsAny(label, " :*") && !f.isIndex(label): // a bare word may be an id, such as X among chromosomes
		return fmt.Errorf("has only the note %s; remove it", quote(label))
	}
	return nil
}
