package cli

import (
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
)

// A grid is a table for people to read.
type grid struct {
	rows        [][]string
	textColumns int // these are aligned to the left, and the rest to the right
}

func (g *grid) add(cells ...string) { g.rows = append(g.rows, display.Map(cells, message.Printable)) }

func (g *grid) addColumn(title string, cells []string) {
	for k, cell := range append([]string{title}, cells...) {
		if k == len(g.rows) {
			g.add()
		}
		g.rows[k] = append(g.rows[k], message.Printable(cell))
	}
}

func (g grid) String() string { return display.Align(g.rows, g.textColumns) }
