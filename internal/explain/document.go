package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
)

// A document is a solution before it has a format.
//
// Its mathematics is written as on a board, with TeX's subscripts: "α_{t+1}(j) = Σ_i …". Its prose
// has mathematics between dollar signs, and users' text only as [literal] returns it.
type document []block

// A block can write itself in each format, as lines without a last line end.
type block interface {
	text() string
	markdown() string
}

type (
	title     string
	heading   string
	paragraph string   // prose
	formulas  []string // mathematics, set apart

	// A working is the arithmetic of one step.
	working struct {
		label string // prose
		lines []line
	}
	line struct{ equation, remark string } // mathematics and prose

	// A grid is a table of prose with a row of titles. Its first columns say what a row is about.
	grid struct {
		keys int
		rows [][]string
	}
)

func (d *document) add(b block) { *d = append(*d, b) }

func (d *document) say(format string, args ...any) { d.add(paragraph(fmt.Sprintf(format, args...))) }

func (d *document) work(label string, lines ...line) { d.add(working{label, lines}) }

// equation joins sides by equals signs, without any that repeats the one before.
func equation(sides ...any) line {
	return line{equation: strings.Join(slices.Compact(display.Map(sides, func(side any) string { return fmt.Sprint(side) })), " = ")}
}

func (l line) with(remark string) line { return line{l.equation, remark} }

// Users' text stands between two control characters, which it cannot itself hold.
const literalStart, literalEnd = "\x02", "\x03"

func literal(text string) string { return literalStart + message.Printable(text) + literalEnd }

var inset = regexp.MustCompile(literalStart + "[^" + literalEnd + "]*" + literalEnd + `|\$[^$]*\$`)

// render rewrites the mathematics and the users' text in prose.
func render(prose string, mathematics, users func(string) string) string {
	return inset.ReplaceAllStringFunc(prose, func(part string) string {
		if part[0] == '$' {
			return mathematics(part[1 : len(part)-1])
		}
		return users(part[1 : len(part)-1])
	})
}

// pageWidth is the most columns in a line, unless a name alone is longer.
const pageWidth = 100

// wrap fills lines with pieces, each of which has its own space before it.
func wrap(pieces []string, firstWidth, laterWidth int) []string {
	lines, room := []string{pieces[0]}, firstWidth-display.Width(pieces[0])
	for _, piece := range pieces[1:] {
		if room -= display.Width(piece); room >= 0 {
			lines[len(lines)-1] += piece
			continue
		}
		piece = strings.TrimPrefix(piece, " ")
		lines, room = append(lines, piece), laterWidth-display.Width(piece)
	}
	return lines
}

var breaks = strings.NewReplacer(" = ", "\n = ", " + ", "\n + ", " × ", "\n × ", " / ", "\n / ", ", ", ",\n ")

// terms cuts mathematics where a line may end: before an operator, or after a comma.
func terms(mathematics string) []string { return strings.Split(breaks.Replace(mathematics), "\n") }

func (d document) render(format func(block) string) string {
	return strings.Join(display.Map(d, format), "\n\n") + "\n"
}
