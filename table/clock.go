package table

import (
	"errors"
	"fmt"
	"slices"
)

// A clock follows the time column of one source. It either collects the moments to sort by, or
// checks that they do not run backwards.
//
// Whether 01/02/2024 is in January may show only many rows on, so the clock keeps every reading
// of the column until a cell rules it out.
type clock struct {
	column   int
	name     string
	sorts    bool
	readings []*reading
}

type reading struct {
	parse     func([]byte) (moment, bool)
	moments   pile[moment] // of every row, if the clock sorts
	latest    []moment     // of every sequence, if not
	backwards error
}

// newClock returns the clock for the time column, or else for the first column of dates that the
// model does not read. It returns nil if there is neither.
func newClock(l *layout, h *header, b binding, held *int64) *clock {
	c := &clock{column: b.time, sorts: b.time >= 0}
	for k := 0; k < l.width && c.column < 0; k++ {
		if k == b.sequence || slices.Contains(b.fields, k) {
			continue
		}
		cells, name := l.column(k), fold(h.names[k])
		if areDates(cells) || (name == "date" || name == "timestamp") && most(cells, isNumber) {
			c.column = k
		}
	}
	if c.column < 0 {
		return nil
	}
	c.name = h.names[c.column]
	for _, layouts := range calendars {
		c.readings = append(c.readings, &reading{parse: dateParser(layouts)})
	}
	if cells := l.column(c.column); most(cells, isNumber) {
		c.readings = []*reading{{parse: numberParser(notation{decimalMark(cells)})}}
	}
	for _, r := range c.readings {
		r.moments.held = held
	}
	return c
}

// tick takes the cell of the next row, which belongs to the source's sequence of that index.
func (c *clock) tick(cell []byte, sequence, line int) error {
	if cell = trim(cell); isMissingNumber(cell) {
		if c.sorts {
			return c.fail(line, errors.New("is missing, so the row cannot be sorted"))
		}
		return nil
	}
	forwards := false
	for k := 0; k < len(c.readings); {
		r := c.readings[k]
		now, ok := r.parse(cell)
		switch {
		case !ok:
			c.readings = slices.Delete(c.readings, k, k+1)
			continue
		case c.sorts:
			r.moments.add(now)
		case !r.advance(sequence, now) && r.backwards == nil:
			r.backwards = c.fail(line, fmt.Errorf("%w at %s", ErrBackwards, quote(cell)))
		}
		forwards = forwards || r.backwards == nil
		k++
	}
	switch {
	case len(c.readings) == 0:
		return c.fail(line, fmt.Errorf("%s is not a date or time in a known form, such as 2024-01-31; remove any row of totals or notes", quote(cell)))
	case !forwards:
		return c.readings[0].backwards
	}
	return nil
}

// advance moves a sequence on to now, and reports whether that is no step back.
func (r *reading) advance(sequence int, now moment) bool {
	for len(r.latest) <= sequence {
		r.latest = append(r.latest, beforeAll)
	}
	before := r.latest[sequence]
	r.latest[sequence] = now
	return now.compare(before) >= 0
}

// moments returns the moment of every row, provided that all readings put the rows in one order.
func (c *clock) moments() ([]moment, error) {
	times := c.readings[0].moments.take(nil)
	for _, r := range c.readings[1:] {
		other := r.moments.take(nil)
		rows := make([]int32, len(times))
		for k := range rows {
			rows[k] = int32(k)
		}
		sortRows(rows, times)
		if !slices.IsSortedFunc(rows, func(a, b int32) int { return other[a].compare(other[b]) }) {
			return nil, c.fail(0, errors.New("the dates do not show which part is the day, and their order depends on it; write them as 2024-01-31"))
		}
	}
	return times, nil
}

func (c *clock) fail(line int, err error) error { return &Error{Line: line, Column: c.name, Err: err} }
