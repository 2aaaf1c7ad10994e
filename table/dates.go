package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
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

// calendars has the layouts of each way to read a column of dates. Only a date that is ambiguous,
// such as 01/02/2024, fits more than one.
var calendars = [][]string{
	append(withTimes(
		"2006-01-02", "2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日",
		"2/1/2006", "2-1-2006", "2.1.2006", "2/1/06", "02.01.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006"),
		"2006-01", "2006/01", "Jan 2006", "January 2006",
		"2006Q1", "2006-Q1", "2006 Q1"), // a quarter sorts rightly when read as a month
	withTimes("1/2/2006", "1-2-2006", "1/2/06"),
	withTimes("06/01/02", "06.01.02"),
}

func withTimes(dates ...string) []string {
	times := []string{"", " 3:04 PM", " 3:04:05 PM"}
	for _, clock := range []string{"15:04", "15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z0700", "15:04:05 UTC"} {
		times = append(times, " "+clock, "T"+clock)
	}
	var layouts []string
	for _, date := range dates {
		for _, clock := range times {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

// dateStart spares text that is plainly no date the trial of every layout.
var dateStart = regexp.MustCompile(`^(\d{1,4}[-/. Q年]|[A-Za-z]{3,9} \d)`)

// dateParser returns a function that reads dates in any of the layouts.
func dateParser(layouts []string) func([]byte) (moment, bool) {
	recent, iso := 0, layouts[0] == time.DateOnly
	var day isoDay
	return func(cell []byte) (moment, bool) {
		if m, ok := day.parse(cell); ok && iso {
			return m, true
		}
		text := string(cell)
		for tried := range layouts {
			if t, err := time.Parse(layouts[recent], text); err == nil {
				return moment{t.Unix(), float64(t.Nanosecond())}, true
			}
			if tried == 0 && !dateStart.MatchString(text) {
				break
			}
			recent = (recent + 1) % len(layouts)
		}
		return moment{}, false
	}
}

// An isoDay reads the commonest dates, 2024-01-31 with or without 14:30 or 14:30:00, several times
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
	seconds, ok := secondsOfDay(clock)
	if ok && day != d.text {
		var t time.Time
		if t.UnmarshalText(append(append(make([]byte, 0, 32), day[:]...), "T00:00:00Z"...)) != nil {
			return moment{}, false
		}
		d.text, d.midnight = day, t.Unix()
	}
	return moment{whole: d.midnight + seconds}, ok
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
			return moment{int64(math.Floor(x)), x - math.Floor(x)}, err == nil
		}
		whole, err := strconv.ParseInt(string(cell), 10, 64)
		if err != nil && math.Abs(x) < 1<<63 {
			whole, err = int64(x), nil
		}
		return moment{whole: whole}, err == nil
	}
}

func isDate(cell []byte) bool {
	return !isNumber(cell) && slices.ContainsFunc(calendars, func(layouts []string) bool {
		_, ok := dateParser(layouts)(cell)
		return ok
	})
}
