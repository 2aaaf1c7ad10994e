package cli

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/trellis-go/hmm/table"
)

// display measures text the same way in every locale.
var display = runewidth.Condition{StrictEmojiNeutral: true}

// A grid is a table for people to read. It stands in for text/tabwriter, which takes a Chinese
// character to be as wide as a letter.
type grid struct {
	rows        [][]string
	textColumns int // these are aligned to the left, and the rest to the right
}

func (g *grid) add(cells ...string) { g.rows = append(g.rows, encodeAll(cells, table.Printable)) }

func (g *grid) addColumn(title string, cells []string) {
	for k, cell := range append([]string{title}, cells...) {
		if k == len(g.rows) {
			g.add()
		}
		g.rows[k] = append(g.rows[k], table.Printable(cell))
	}
}

func (g grid) String() string {
	widths := map[int]int{}
	for _, row := range g.rows {
		for k, cell := range row {
			widths[k] = max(widths[k], display.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range g.rows {
		padded := make([]string, len(row))
		for k, cell := range row {
			if padded[k] = display.FillLeft(cell, widths[k]); k < g.textColumns {
				padded[k] = display.FillRight(cell, widths[k])
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	return text.String()
}
