package table

import (
	"bytes"
	"cmp"
	"slices"
)

// An evidence is what the columns of delimited text prove about the decimal mark.
type evidence struct {
	marks  []byte   // by column, or 0
	point  bool     // some column proves it
	commas [][]byte // the cells that have one, in the columns that prove it
}

func (d *delimited) gatherEvidence(r *reader) evidence {
	e := evidence{marks: make([]byte, d.width)}
	for k := range e.marks {
		cells := r.values(k)
		if !mayBeMonths(cells) {
			e.marks[k] = decimalMark(cells)
		}
		if e.point = e.point || e.marks[k] == '.'; e.marks[k] == ',' {
			e.commas = append(e.commas, slices.DeleteFunc(cells, func(cell []byte) bool { return !has(cell, ',') })...)
		}
	}
	return e
}

// sharedMark returns the decimal mark for columns that prove none of their own, or 0. Only the usual
// one is shared: beside semicolons 1.2 may be a section, and elsewhere 1,2 may be a list.
func (d *delimited) sharedMark(e evidence) byte {
	switch {
	case d.delimiter == ';' && e.commas != nil && !e.point:
		return ','
	case d.delimiter != ';' && e.commas == nil && e.point:
		return '.'
	}
	return 0
}

// doubtsPoint reports whether 1.234 may be a thousand in a column that has no mark.
func (d *delimited) doubtsPoint(e evidence) bool {
	return e.commas != nil || d.delimiter == ';' && !e.point
}

// settleMarks gives each column its decimal mark, where the options give none.
func (d *delimited) settleMarks(r *reader, columns []spelling) error {
	e := d.gatherEvidence(r)
	for k := range columns {
		s := &columns[k]
		switch s.notation.mark = cmp.Or(e.marks[k], d.sharedMark(e)); {
		case s.use == unread:
			s.doubtsComma = s.notation.mark == 0 || d.delimiter != ';'
			s.doubtsPoint = s.notation.mark == 0 && d.doubtsPoint(e)
		case s.use == asNumbers && s.notation.mark == 0:
			if err := d.weighMarks(r, e, &s.notation, d.head.label(k), r.values(k)); err != nil {
				return err
			}
		}
	}
	return nil
}

// weighMarks is for a column in which no number proves the decimal mark.
func (d *delimited) weighMarks(r *reader, e evidence, n *notation, name string, cells [][]byte) error {
	var points, commas, bare [][]byte
	for _, cell := range cells {
		switch {
		case !isNumber(cell):
		case has(cell, '.'):
			points = append(points, cell)
		case has(cell, ','):
			commas = append(commas, cell)
		default:
			bare = append(bare, cell)
		}
	}
	grouped, mark := commas, byte('.')
	if d.delimiter == ';' {
		grouped, mark = points, ','
	}
	// What pads a fraction to 1,120 would write 963,000, and what groups thousands would not write 1120.
	padded := slices.IndexFunc(grouped, func(cell []byte) bool { return cell[len(cell)-1] == '0' })
	ungrouped := func(cell []byte) bool { return len(bytes.TrimLeft(cell, "+-")) > 3 }
	mayBeList := d.delimiter == '\t' && len(e.commas) == 1
	switch {
	case points != nil && commas != nil:
		return inCell(0, name, settledBy("Decimal", "either %s or %s marks thousands", quote(points[0]), quote(commas[0])))
	case padded >= 0 && bare != nil && !slices.ContainsFunc(bare, ungrouped):
		n.mark = mark
		r.warn(0, settledBy("Decimal", "%s in column %s is read as thousands, since %s has no decimals", quote(grouped[padded]), quote(name), quote(bare[0])))
	case points == nil || !d.doubtsPoint(e): // a comma is refused where it stands
	case mayBeList || e.commas == nil && bare == nil:
		r.warn(0, settledBy("Decimal", "the point in %s of column %s is read as a decimal point, but may mark thousands", quote(points[0]), quote(name)))
	default:
		return inCell(0, name, settledBy("Decimal", "the point in %s may mark thousands or decimals", quote(points[0])))
	}
	return nil
}
