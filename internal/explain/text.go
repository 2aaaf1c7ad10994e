package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
)

// Text returns the solution for a terminal.
func (s *Solution) Text(sections Sections) string { return s.document(sections).render(block.text) }

const indent = "  "

var needlessBraces = regexp.MustCompile(`([_^])\{([[:alnum:]]+)\}`)

func plainMath(mathematics string) string {
	return needlessBraces.ReplaceAllString(mathematics, "$1$2")
}

func plainProse(prose string) string {
	return render(prose, plainMath, func(text string) string { return text })
}

// words cuts prose before each space that is not inside a formula or a name.
func words(prose string) []string {
	const held = "\x00"
	prose = inset.ReplaceAllStringFunc(prose, func(part string) string { return strings.ReplaceAll(part, " ", held) })
	cut := strings.NewReplacer(" ", "\n ", held, " ").Replace(plainProse(prose))
	return strings.Split(cut, "\n")
}

func underlined(text, rule string) string {
	return text + "\n" + strings.Repeat(rule, display.Width(text))
}

func (t title) text() string   { return underlined(string(t), "=") }
func (h heading) text() string { return "\n" + underlined(string(h), "-") }

func (p paragraph) text() string {
	return strings.Join(wrap(words(string(p)), pageWidth, pageWidth), "\n")
}

func (f formulas) text() string {
	return indent + indent + strings.Join(display.Map(f, plainMath), "\n"+indent+indent)
}

func (w working) text() string {
	return paragraph(w.label).text() + "\n" + strings.Join(display.Map(w.lines, line.text), "\n")
}

// text lets a long equation go on below its first equals sign.
func (l line) text() string {
	pieces := terms(indent + plainMath(l.equation))
	if remark := " (" + l.remark + ")"; len(remark) > 2*pageWidth/3 {
		pieces = append(pieces, words(remark)...)
	} else if l.remark != "" {
		pieces = append(pieces, plainProse(remark))
	}
	hang := min(display.Width(pieces[0])+1, pageWidth/3)
	return strings.Join(wrap(pieces, pageWidth, pageWidth-hang), "\n"+strings.Repeat(" ", hang))
}

// text cuts a table that is wider than the page into several, each with the key columns.
func (g grid) text() string {
	rows := display.Map(g.rows, func(row []string) []string { return display.Map(row, plainProse) })
	widths := display.Map(display.Widths(rows), func(width int) int { return width + len(display.Gap) })
	room := pageWidth
	for _, width := range widths[:g.keys] {
		room -= width
	}
	var parts []string
	for start, end := g.keys, 0; start < len(widths); start = end {
		used := widths[start]
		for end = start + 1; end < len(widths) && used+widths[end] <= room; end++ {
			used += widths[end]
		}
		part := display.Map(rows, func(row []string) []string { return slices.Concat([]string{""}, row[:g.keys], row[start:end]) })
		parts = append(parts, display.Align(part, 1+g.keys))
	}
	return strings.TrimSuffix(strings.Join(parts, "\n"), "\n")
}
