package xlsx

import (
	"fmt"
	"math"
	"time"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A date is stored as a serial number, which counts days.
const (
	dayMillis    = 24 * 60 * 60 * 1000
	serialOf1970 = 25569
	serialOf1904 = 1462
	falseLeapDay = 60      // Excel believes in 29 February 1900
	serialsEnd   = 2958466 // the year 10000
	serialsStart = -693593 // the year 1
)

// appendSerial spells a number that has the format of a date or time, unless none has that number.
func appendSerial(text []byte, serial float64, f format, from1904 bool) (_ []byte, _ frame.Kind, ok bool) {
	if !(math.Abs(serial) < serialsEnd) {
		return text, 0, false
	}
	millis := int64(math.Round(serial * dayMillis))
	day := math.Floor(float64(millis) / dayMillis)
	switch {
	case f == durationFormat, f == clockFormat && day <= falseLeapDay, day == 0 && !from1904:
		return appendDuration(text, millis), frame.Text, true
	case from1904:
		millis += serialOf1904 * dayMillis
	case day == falseLeapDay:
		return text, 0, false
	case 0 < day && day < falseLeapDay:
		millis += dayMillis
	}
	if millis < serialsStart*dayMillis || millis >= serialsEnd*dayMillis {
		return text, 0, false
	}
	t := time.UnixMilli(millis - serialOf1970*dayMillis).UTC()
	return frame.AppendTime(text, t, f == dateFormat && millis%dayMillis == 0, false), frame.Time, true
}

func appendDuration(text []byte, millis int64) []byte {
	const hourMillis = dayMillis / 24
	if millis < 0 {
		text, millis = append(text, '-'), -millis
	}
	text = fmt.Appendf(text, "%02d", millis/hourMillis)
	return time.UnixMilli(millis%hourMillis).UTC().AppendFormat(text, ":04:05.999")
}

// appendISO spells a value that is stored in the manner of ISO 8601. What is no date stays text.
func appendISO(text, stored []byte, f format) ([]byte, frame.Kind) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, time.RFC3339, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, string(stored)); err == nil {
			t = t.UTC().Round(time.Millisecond)
			date := (f == dateFormat || f == plainFormat && layout == time.DateOnly) && t.UnixMilli()%dayMillis == 0
			return frame.AppendTime(text, t, date, layout == time.RFC3339), frame.Time
		}
	}
	if t, err := time.Parse(time.TimeOnly, string(stored)); err == nil {
		return appendDuration(text, t.Round(time.Millisecond).Sub(t.Truncate(frame.Day)).Milliseconds()), frame.Text
	}
	return append(text, stored...), frame.Text
}

// serialOf returns a time's number and style, unless a sheet cannot hold it exactly.
func serialOf(text []byte) (serial float64, style string, ok bool) {
	t, date, _, err := frame.ParseTime(text)
	serial = float64(t.UnixMilli()+serialOf1970*dayMillis) / dayMillis
	switch {
	case err != nil || serial < falseLeapDay+1 || t.Nanosecond()%1e6 != 0:
		return 0, "", false
	case date:
		return serial, dateStyle, true
	case t.Nanosecond() == 0:
		return serial, secondsStyle, true
	}
	return serial, millisStyle, true
}
