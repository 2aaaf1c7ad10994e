// Package display has what the commands that print for people share.
package display

import (
	"fmt"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"
)

// terminal measures text the same way in every locale.
var terminal = runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the columns that text takes in a terminal.
func Width(text string) int { return terminal.StringWidth(text) }

// Gap stands between the columns of a table.
const Gap = "  "

// Widths returns the width of each column of a table.
func Widths(rows [][]string) []int {
	var widths []int
	for _, row := range rows {
		for k, cell := range row {
			if k == len(widths) {
				widths = append(widths, 0)
			}
			widths[k] = max(widths[k], Width(cell))
		}
	}
	return widths
}

// Align lays out a table, with the first textColumns to the left and the rest to the right. It stands
// in for text/tabwriter, which takes a Chinese character to be as wide as a letter.
func Align(rows [][]string, textColumns int) string {
	widths := Widths(rows)
	var text strings.Builder
	for _, row := range rows {
		padded := make([]string, len(row))
		for k, cell := range row {
			if padded[k] = terminal.FillLeft(cell, widths[k]); k < textColumns {
				padded[k] = terminal.FillRight(cell, widths[k])
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(padded, Gap), " ") + "\n")
	}
	return text.String()
}

// Count returns a number with its noun: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Exponent returns the power of ten of the first digit of x.
func Exponent(x float64) int { return int(math.Floor(math.Log10(max(math.Abs(x), 1e-307)))) }

// Map returns f of each value.
func Map[From, To any](values []From, f func(From) To) []To {
	results := make([]To, len(values))
	for k, value := range values {
		results[k] = f(value)
	}
	return results
}
