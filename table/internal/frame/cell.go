package frame

import (
	"math"
	"strconv"
	"time"
)

// A Kind says what the text of a cell stands for.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota // it has no text
	Text
	Number  // spelled as in JSON, or +Inf or -Inf
	Bool    // true or false
	Time    // as [AppendTime] spells it
	Nested  // a list or an object, in JSON
	Formula // of a workbook that lacks its result. No [Writer] gets these.
	Untyped // from delimited text, which does not say. No [Writer] gets these.
)

// A Cell is one value as text.
type Cell struct {
	Kind Kind
	Text []byte
}

// IsInfinite reports whether the cell is the number +Inf or -Inf.
func (c Cell) IsInfinite() bool { return c.Kind == Number && c.Text[len(c.Text)-1] == 'f' }

// Cell returns a row's value in a column of any form. Its text may be in the column or in *scratch.
func (c *Column) Cell(row int, scratch *[]byte) Cell {
	if c.Form == Cells {
		var start int32
		if row > 0 {
			start = c.Ends[row-1]
		}
		return Cell{c.Kinds[row], c.Text[start:c.Ends[row]]}
	}
	kind, text := Number, (*scratch)[:0]
	switch {
	case c.IsMissing(row):
		kind = Missing
	case c.Form == Floats && c.Single:
		text = AppendFloat(text, c.Floats[row], 32)
	case c.Form == Floats:
		text = AppendFloat(text, c.Floats[row], 64)
	case c.Form == Wholes:
		text = strconv.AppendInt(text, c.Wholes[row], 10)
	case c.Form == Bools:
		kind, text = Bool, strconv.AppendBool(text, c.Wholes[row] != 0)
	case c.Form == Times:
		kind, text = Time, AppendTime(text, c.Time(row), c.Tick == Day, c.UTC)
	default:
		kind, text = Text, append(text, c.Symbols[c.Codes[row]]...)
	}
	*scratch = text
	return Cell{kind, text}
}

// Time returns a value of a column of [Times].
func (c *Column) Time(row int) time.Time {
	ticks := c.Wholes[row]
	if c.Tick >= time.Second {
		return time.Unix(ticks*int64(c.Tick/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / c.Tick)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(c.Tick)).UTC()
}

// AppendFloat gives the shortest digits that read back to x.
func AppendFloat(text []byte, x float64, bits int) []byte {
	if size := math.Abs(x); size == 0 || 1e-4 <= size && size < 1e21 {
		return strconv.AppendFloat(text, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(text, x, 'e', -1, bits)
}

const localTime = "2006-01-02 15:04:05.999999999"

// AppendTime gives 2024-01-31 for a date, and else 2024-01-31 14:30:00.25, with a Z after an instant.
func AppendTime(text []byte, t time.Time, date, utc bool) []byte {
	switch {
	case date:
		return t.AppendFormat(text, time.DateOnly)
	case utc:
		return t.AppendFormat(text, localTime+"Z07:00")
	}
	return t.AppendFormat(text, localTime)
}

// ParseTime undoes [AppendTime].
func ParseTime(text []byte) (t time.Time, date, utc bool, err error) {
	layout := localTime
	if date = len(text) <= len(time.DateOnly); date {
		layout = time.DateOnly
	} else if utc = text[len(text)-1] == 'Z'; utc {
		layout += "Z07:00"
	}
	t, err = time.Parse(layout, string(text))
	return t, date, utc, err
}
