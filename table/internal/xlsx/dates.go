package xlsx

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

// A date is stored as a serial number, which counts days.
const (
	dayMillis    = 24 * 60 * 60 * 1000
	serialOf1970 = 25569
	serialOf1904 = 1462
	falseLeapDay = 60      // Excel believes in 29 February 1900
	serialsEnd   = 2958466 // the year 10000
)

// A format says what a number stands for, judging by how it is shown.
type format struct{ date, clock, elapsed bool }

// formatPiece captures elapsed units, and seconds without their decimals. The rest is decoration.
var formatPiece = regexp.MustCompile(`(\[[hms]+\])|(s)\\?[.,]0+|"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|;.*`)

func formatOf(code string) format {
	units := formatPiece.ReplaceAllString(strings.ToLower(code), "$1$2")
	if strings.ContainsAny(units, "0#?") {
		return format{}
	}
	clock := strings.ContainsAny(units, "hs") // beside which an m is a minute
	return format{strings.ContainsAny(units, "yd") || !clock && strings.Contains(units, "m"), clock, strings.Contains(units, "[")}
}

func formatsOfStyles(file *excelize.File) []format {
	byID := map[int]format{}
	for code, ids := range map[string][]int{ // built in: ECMA-376, part 1, 18.8.30
		"d": {14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81},
		"h": {18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80}, "d h": {22, 77}, "[h]": {46, 79},
	} {
		for _, id := range ids {
			byID[id] = formatOf(code)
		}
	}
	if file.Styles.NumFmts != nil {
		for _, custom := range file.Styles.NumFmts.NumFmt {
			byID[custom.NumFmtID] = formatOf(custom.FormatCode)
		}
	}
	formats := []format{{}}
	for k := 0; file.Styles.CellXfs != nil && k < len(file.Styles.CellXfs.Xf); k++ {
		formats = append(formats[:k], byID[*cmp.Or(file.Styles.CellXfs.Xf[k].NumFmtID, new(0))])
	}
	return formats
}

// numberCell gives a date or a duration where the format asks for one and the number can be one.
func numberCell(x float64, f format, from1904 bool) frame.Cell {
	millis := int64(math.Round(x * dayMillis))
	day := math.Floor(float64(millis) / dayMillis)
	if f != (format{}) && math.Abs(x) < serialsEnd {
		switch {
		case f.elapsed, !f.date && day <= falseLeapDay, day == 0 && !from1904:
			return durationCell(millis)
		case from1904:
			millis += serialOf1904 * dayMillis
		case 0 < day && day < falseLeapDay:
			millis += dayMillis
		}
		t := time.UnixMilli(millis - serialOf1970*dayMillis).UTC()
		if 1 <= t.Year() && t.Year() <= 9999 && (from1904 || day != falseLeapDay) {
			return timeCell(t, f, false)
		}
	}
	return frame.Cell{Kind: frame.Number, Text: frame.AppendFloat(nil, x, 64)}
}

// isoCell reads a value that is stored in the manner of ISO 8601. What is no date stays text.
func isoCell(stored string, f format) frame.Cell {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, time.RFC3339, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, stored); err == nil {
			return timeCell(t.UTC().Round(time.Millisecond), f, layout == time.RFC3339)
		}
	}
	return textCell(stored)
}

func timeCell(t time.Time, f format, utc bool) frame.Cell {
	return frame.Cell{Kind: frame.Time, Text: frame.AppendTime(nil, t, f.date && !f.clock && t.UnixMilli()%dayMillis == 0, utc)}
}

func durationCell(millis int64) frame.Cell {
	sign := ""
	if millis < 0 {
		sign, millis = "-", -millis
	}
	return textCell(fmt.Sprintf("%s%02d:%s", sign, millis/(dayMillis/24), time.UnixMilli(millis).UTC().Format("04:05.999")))
}
