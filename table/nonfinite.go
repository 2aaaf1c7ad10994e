package table

import (
	"bytes"
	"regexp"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// Python's json writes NaN and Infinity, which JSON does not have. These stand in for them while a line is parsed.
var standIns = map[string]string{"NaN": "null", "Infinity": "1e999"}

var (
	infinities        = map[string]string{"1e999": "+Inf", "-1e999": "-Inf"}
	stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|Infinity`)
)

// mayHaveNonFinite looks for one byte first, which is faster.
func mayHaveNonFinite(line []byte) bool {
	return has(line, 'N') && bytes.Contains(line, []byte("NaN")) || has(line, 'I') && bytes.Contains(line, []byte("Infinity"))
}

func withoutNonFinite(line []byte) []byte {
	return stringOrNonFinite.ReplaceAllFunc(line, func(match []byte) []byte {
		if standIn, ok := standIns[string(match)]; ok {
			return []byte(standIn)
		}
		return match
	})
}

func restoreInfinities(cells []frame.Cell) {
	for k, cell := range cells {
		if infinity, ok := infinities[string(cell.Text)]; ok && cell.Kind == frame.Number {
			cells[k].Text = []byte(infinity)
		}
	}
}
