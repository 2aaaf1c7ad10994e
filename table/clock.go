package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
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
	started  bool // it has read a time
	missing  missingValues
	readings []*reading // none if the times only label the rows
	texts    *timeTexts
}

type reading struct {
	parse     func([]byte) (moment, bool)
	moments   pile[moment] // of every row, if the clock sorts
	latest    []moment     // of every sequence, if not
	backwards error
}

// newClock returns the clock for the time column, or else for the first column of dates that the
// model does not read. It returns nil if there is neither.
func newClock(r *reader, h *header, b binding) *clock {
	c := &clock{column: b.time, sorts: b.time >= 0, missing: r.missing, texts: r.timeTexts}
	taken := func(k int) bool { return k == b.sequence || slices.Contains(b.fields, k) }
	for k := 0; k < len(h.names) && c.column < 0 && (!r.KeepOrder || r.KeepTimes); k++ {
		if taken(k) {
			continue
		}
		if cells := r.values(k); areDates(cells) || namesTimes(h.names[k]) && most(cells, isNumber) {
			c.column = k
		}
	}
	onlyLabels := !c.sorts && (r.KeepOrder || c.column < 0)
	for k := 0; k < len(h.names) && c.column < 0 && r.KeepTimes; k++ {
		if mayNameTimes(h.names[k]) && !taken(k) {
			c.column = k
		}
	}
	if c.column < 0 {
		return nil
	}
	if c.name = h.label(c.column); onlyLabels {
		return c
	}
	for _, order := range []DateOrder{DayFirst, MonthFirst, YearFirst} {
		if r.Dates == order || r.Dates == "" {
			c.readings = append(c.readings, &reading{parse: dateParser(calendar(order, c.readings == nil))})
		}
	}
	if c.sorts {
		c.readings = append(c.readings, &reading{parse: dateParser(partialLayouts())})
	}
	if cells := r.values(c.column); most(cells, isNumber) && !mayBeMonths(cells) {
		c.readings = []*reading{{parse: numberParser(notation{cmp.Or(decimalMark(cells), r.Decimal)})}}
	}
	for _, each := range c.readings {
		each.moments.held = &r.memory.load
	}
	return c
}

func namesTimes(name string) bool { return fold(name) == "date" || fold(name) == "timestamp" }

var errNoTime = errors.New("is not a date or time in a known form, such as 2024-01-31")

// tick takes the cell of the next row, which belongs to the source's sequence of that index.
func (c *clock) tick(cell []byte, sequence, line int) error {
	if c.texts.add(c.name, cell); c.readings == nil {
		return nil
	}
	if cell = trim(cell); isMissingNumber(cell) || c.missing.spell(cell) {
		if c.sorts {
			return c.fail(line, errors.New("is missing, so the row cannot be sorted"))
		}
		return nil
	}
	forwards := false
	for k := 0; k < len(c.readings); {
		r := c.readings[k]
		now, ok := r.parse(cell)
		if !ok {
			c.readings = slices.Delete(c.readings, k, k+1)
			continue
		}
		if !c.take(r, now, sequence) && r.backwards == nil {
			r.backwards = c.backwards(cell, line)
		}
		forwards = forwards || r.backwards == nil
		k++
	}
	switch {
	case len(c.readings) == 0 && c.started:
		return c.fail(line, fmt.Errorf("%s %w; remove any row of totals or notes", quote(cell), errNoTime))
	case len(c.readings) == 0:
		return c.fail(line, fmt.Errorf("%s %w", quote(cell), errNoTime))
	case !forwards:
		return c.readings[0].backwards
	}
	c.started = true
	return nil
}

// tickAt is tick for a column that holds times or numbers as such.
func (c *clock) tickAt(times *frame.Column, row, sequence, line int) error {
	var now moment
	if c.texts != nil && !times.IsMissing(row) {
		if c.texts.add(c.name, times.Cell(row, new([]byte)).Text); c.readings == nil {
			return nil
		}
	}
	switch c.readings = c.readings[:min(len(c.readings), 1)]; {
	case times.IsMissing(row):
		return c.tick(nil, sequence, line)
	case times.Form == frame.Floats:
		now = momentOf(times.Floats[row])
	default:
		now.whole = times.Wholes[row]
	}
	if !c.take(c.readings[0], now, sequence) {
		return c.backwards(times.Cell(row, new([]byte)).Text, line)
	}
	return nil
}

// take reports whether a row's moment is in order, as any is that will be sorted.
func (c *clock) take(r *reading, now moment, sequence int) bool {
	if c.sorts {
		r.moments.add(now)
	}
	return c.sorts || r.advance(sequence, now)
}

func (c *clock) backwards(cell []byte, line int) error {
	return c.fail(line, settledBy("Time", "the dates run backwards at %s", quote(cell)))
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
			return nil, c.fail(0, settledBy("Dates", "the dates do not show which part is the day, and their order depends on it"))
		}
	}
	return times, nil
}

func (c *clock) fail(line int, err error) error { return inCell(line, c.name, err) }
