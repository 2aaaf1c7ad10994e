package table

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A moment is a date or a number. One float64 would confuse nanoseconds.
type moment struct {
	whole int64
	part  float64
}

var beforeAll = moment{math.MinInt64, math.Inf(-1)}

func (m moment) compare(other moment) int {
	if m.whole != other.whole {
		return cmp.Compare(m.whole, other.whole)
	}
	return cmp.Compare(m.part, other.part)
}

func momentOf(x float64) moment {
	whole := math.Floor(max(min(x, 1<<62), -1<<62))
	return moment{int64(whole), x - whole}
}

// plainLayouts can be read in only one way. A quarter sorts rightly when it is read as a month,
// and a week as a second.
var plainLayouts = sync.OnceValue(func() []string {
	return append(withTimes(
		"2006-01-02", "2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日",
		"2 Jan 2006", "2 January 2006", "2. January 2006", "2-Jan-2006", "2-Jan-06", "2Jan2006", "2006-Jan-2",
		"Jan 2, 2006", "Jan 2 2006", "January 2, 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006"),
		"2006-01", "2006/01", "2006M1", "2006m1", "2006年1月", "1/2006", "1.2006", "Jan 2006", "January 2006", "2006 Jan",
		"2006Q1", "2006q1", "2006-Q1", "2006 Q1", "Q1 2006", "2006-W05",
		"20060102T150405Z0700", "20060102T150405", "20060102T1504", "20060102 15:04:05", "02/Jan/2006:15:04:05 -0700", time.ANSIC)
})

var ambiguousLayouts = sync.OnceValue(func() map[DateOrder][]string {
	return map[DateOrder][]string{
		DayFirst:   withTimes("2/1/2006", "2-1-2006", "2.1.2006", "2. 1. 2006", "2/1/06", "02-01-06", "02.01.06"),
		MonthFirst: withTimes("1/2/2006", "1-2-2006", "1/2/06", "01-02-06"),
		YearFirst:  withTimes("06/01/02", "06-01-02", "06.01.02"),
	}
})

// calendar returns the layouts of one way to read a column of dates. One way is enough for the plain ones.
func calendar(order DateOrder, plain bool) []string {
	if plain {
		return slices.Concat(plainLayouts(), ambiguousLayouts()[order])
	}
	return ambiguousLayouts()[order]
}

// partialLayouts can be sorted by on request, but may rightly run backwards: at midnight, or since
// Jan-24 may be a day.
func partialLayouts() []string { return append([]string{"Jan-06"}, timesOfDay...) }

var timesOfDay = []string{
	"15:04", "15:04:05", "3:04 PM", "3:04:05 PM", "3:04 pm", "3:04:05 pm", "3:04PM", "3:04pm",
	"15:04Z07:00", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z0700", "15:04:05 Z07:00", "15:04:05 UTC", "15:04:05 GMT",
}

func withTimes(dates ...string) (layouts []string) {
	for _, date := range dates {
		layouts = append(layouts, date)
		for _, clock := range timesOfDay {
			layouts = append(layouts, date+" "+clock)
			if date == time.DateOnly {
				layouts = append(layouts, date+"T"+clock)
			} else if !strings.Contains(clock, "Z") {
				layouts = append(layouts, date+", "+clock)
			}
		}
	}
	return layouts
}

// dateStart spares text that is plainly no date the trial of every layout.
var dateStart = regexp.MustCompile(`^(\d{1,4}[-/.: QqMm年]|[A-Za-z]{3}-\d|\d{8}[T ]|\d\d?[A-Za-z]{3}\d|Q\d |[A-Za-z]{3,9},? (\w{3,9} +)?\d)`)

// dateParser returns a function that reads dates in any of the layouts.
func dateParser(layouts []string) func([]byte) (moment, bool) {
	recent, iso := layouts[0], layouts[0] == time.DateOnly
	var day isoDay
	return func(cell []byte) (moment, bool) {
		if m, ok := day.parse(cell); ok && iso {
			return m, true
		}
		t, err := time.Parse(recent, string(cell))
		if err != nil && dateStart.Match(cell) {
			t, recent, err = tryLayouts(layouts, string(cell))
		}
		return moment{t.Unix(), float64(t.Nanosecond())}, err == nil
	}
}

// tryLayouts passes over the layouts that start with one which fails before its end.
func tryLayouts(layouts []string, text string) (t time.Time, layout string, err error) {
	hopeless := "?"
	for _, layout = range layouts {
		if strings.HasPrefix(layout, hopeless) {
			continue
		}
		if t, err = time.Parse(layout, text); err == nil {
			break
		} else if e, ok := err.(*time.ParseError); ok && e.LayoutElem != "" {
			hopeless = layout
		}
	}
	return t, layout, err
}

// An isoDay reads the commonest dates, 2024-01-31 with or without 14:30 or 14:30:00.25Z, several times
// as fast as time.Parse. It remembers the last day, which many rows share.
type isoDay struct {
	text     [len(time.DateOnly)]byte
	midnight int64
}

func (d *isoDay) parse(cell []byte) (moment, bool) {
	if len(cell) < len(d.text) || cell[4] != '-' {
		return moment{}, false
	}
	day, clock := [len(d.text)]byte(cell), cell[len(d.text):]
	var nanoseconds float64
	if len(clock) > 1 {
		clock = bytes.TrimSuffix(clock, []byte("Z"))
	}
	if len(clock) > 10 && len(clock) <= 19 && clock[9] == '.' && isDigit(clock[10]) {
		if digits, ok := parseDecimal(clock[10:], 0); ok {
			clock, nanoseconds = clock[:9], digits*math.Pow10(19-len(clock))
		}
	}
	seconds, ok := secondsOfDay(clock)
	if ok && day != d.text {
		var t time.Time
		if t.UnmarshalText(append(append(make([]byte, 0, 32), day[:]...), "T00:00:00Z"...)) != nil {
			return moment{}, false
		}
		d.text, d.midnight = day, t.Unix()
	}
	return moment{d.midnight + seconds, nanoseconds}, ok
}

// secondsOfDay reads what follows a date: nothing, " 14:30" or " 14:30:00", or those with a T.
func secondsOfDay(clock []byte) (seconds int64, ok bool) {
	if len(clock) == 0 {
		return 0, true
	}
	if len(clock) != 6 && len(clock) != 9 || clock[0] != ' ' && clock[0] != 'T' {
		return 0, false
	}
	for k, unit := 0, int64(3600); k < len(clock); k, unit = k+3, unit/60 {
		tens, ones := clock[k+1]-'0', clock[k+2]-'0'
		if k > 0 && clock[k] != ':' || tens > 5 || ones > 9 {
			return 0, false
		}
		seconds += int64(10*tens+ones) * unit
	}
	return seconds, seconds < 24*3600
}

// numberParser returns a function that reads numbers as moments.
func numberParser(n notation) func([]byte) (moment, bool) {
	return func(cell []byte) (moment, bool) {
		x, err := n.parse(cell)
		if math.Abs(x) < 1<<53 {
			return momentOf(x), err == nil
		}
		whole, err := strconv.ParseInt(string(cell), 10, 64)
		if err != nil && math.Abs(x) < 1<<63 {
			whole, err = int64(x), nil
		}
		return moment{whole: whole}, err == nil
	}
}

func isDate(cell []byte) bool {
	fits := func(layouts []string) bool {
		_, ok := dateParser(layouts)(cell)
		return ok
	}
	return dateStart.Match(cell) && !isNumber(cell) && (fits(plainLayouts()) || slices.ContainsFunc(slices.Collect(maps.Values(ambiguousLayouts())), fits))
}

var dottedMonth = regexp.MustCompile(`^(0?[1-9]|1[0-2])\.(19|20)\d\d$`)

// mayBeMonths knows a column such as 12.2023, of which each cell alone is a number.
func mayBeMonths(cells [][]byte) bool { return all(cells, dottedMonth.Match) }
