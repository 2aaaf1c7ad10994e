package npy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const notATime = math.MinInt64

var errYear = errors.New("is a time outside the years 1 to 9999; check the array's unit of time")

// A unit is what datetime64 counts: so many ticks, or so many months.
type unit struct {
	tick   time.Duration
	count  int64
	months bool
}

// parseUnit reads a name such as ns or 15m.
func parseUnit(spelling string) (unit, error) {
	name := strings.TrimLeft(spelling, "0123456789")
	multiple, err := strconv.ParseInt(cmp.Or(strings.TrimSuffix(spelling, name), "1"), 10, 32)
	u, known := map[string]unit{
		"Y": {frame.Day, 12, true}, "M": {frame.Day, 1, true},
		"W": {frame.Day, 7, false}, "D": {frame.Day, 1, false},
		"h": {time.Second, 3600, false}, "m": {time.Second, 60, false}, "s": {time.Second, 1, false},
		"ms": {time.Millisecond, 1, false}, "us": {time.Microsecond, 1, false}, "ns": {time.Nanosecond, 1, false},
	}[name]
	if !known || err != nil || multiple == 0 {
		return u, fmt.Errorf("holds times in the unit %.20q; convert them with astype('datetime64[ns]')", spelling)
	}
	u.count *= multiple
	return u, nil
}

// span returns the first and last counts of a unit that fall in the years 1 to 9999.
func (u unit) span() (first, last int64) {
	const daysBefore1970, daysFrom1970 = 719_162, 2_932_897
	perDay := int64(frame.Day / u.tick)
	switch {
	case u.months:
		first, last = (1-1970)*12, (10000-1970)*12-1
	case u.tick == time.Nanosecond:
		first, last = -math.MaxInt64, math.MaxInt64
	default:
		first, last = -daysBefore1970*perDay, daysFrom1970*perDay-1
	}
	return first / u.count, last / u.count
}

// toTicks converts a column's counts of the unit.
func (u unit) toTicks(c *frame.Column) (row int, err error) {
	first, last := u.span()
	for row, count := range c.Wholes {
		switch {
		case count == notATime:
			if len(c.Absent) == 0 {
				c.Absent = append(c.Absent, make([]bool, len(c.Wholes))...)
			}
			c.Wholes[row], c.Absent[row] = 0, true
		case count < first || count > last:
			return row, errYear
		case u.months:
			start := time.Date(1970, time.January+time.Month(count*u.count), 1, 0, 0, 0, 0, time.UTC)
			c.Wholes[row] = start.Unix() / int64(frame.Day/time.Second)
		default:
			c.Wholes[row] = count * u.count
		}
	}
	return 0, nil
}
