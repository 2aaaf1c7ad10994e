package table

import (
	"bytes"
	"slices"
)

// sharedMark returns the decimal mark for columns that prove none of their own, or 0. Semicolons come
// from spreadsheets, which have one mark for all columns. Elsewhere a cell such as 1,2 may be a list.
func (d *delimited) sharedMark(r *reader) (mark byte) {
	for k := 0; mark == 0 && k < d.width; k++ {
		if mark = decimalMark(r.values(k)); mark == ',' && d.delimiter != ';' {
			return 0
		}
	}
	return mark
}

// weighMarks is for a column in which no number proves the decimal mark. The usual separator of
// thousands is a point beside semicolons, and else a comma.
func (d *delimited) weighMarks(r *reader, n *notation, name string, cells [][]byte) error {
	separator, other := byte(','), byte('.')
	if d.delimiter == ';' {
		separator, other = other, separator
	}
	var marked, bare [][]byte
	for _, cell := range cells {
		if isNumber(cell) && has(cell, separator) {
			marked = append(marked, cell)
		} else if isNumber(cell) {
			bare = append(bare, cell)
		}
	}
	// What pads a fraction to 1,120 would write 963,000, and what groups thousands would not write 1120.
	padded := slices.IndexFunc(marked, func(cell []byte) bool { return cell[len(cell)-1] == '0' })
	ungrouped := func(cell []byte) bool { return len(bytes.TrimLeft(cell, "+-")) > 3 }
	switch {
	case padded >= 0 && len(bare) > 0 && !slices.ContainsFunc(bare, ungrouped):
		n.mark = other
		r.warn(0, settledBy("Decimal", "%s in column %s is read as thousands, since %s has no decimals", quote(marked[padded]), quote(name), quote(bare[0])))
	case len(marked) == 0 || separator == ',': // such a comma is refused where it stands
	case len(bare) > 0:
		return inCell(0, name, settledBy("Decimal", "the point in %s may mark thousands or decimals", quote(marked[0])))
	default:
		r.warn(0, settledBy("Decimal", "the point in %s of column %s is read as a decimal point, but may mark thousands", quote(marked[0]), quote(name)))
	}
	return nil
}
