package explain

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
)

// Sizes are in pixels.
const (
	margin     = 24
	lineHeight = 20
	letter     = 9 // the width of one terminal column in a wide, bold font
	nodeHeight = 32
	rowHeight  = 76
	leastGap   = 84 // between the nodes of two steps
	leastWidth = 720
)

// The kinds of line differ in weight and dashes, so colour is never the only sign.
const (
	blue, ink = "#005a9c", "#333333"

	moveStyle    = `fill="none" stroke="#d4d4d4"`
	pointerStyle = `fill="none" stroke="` + ink + `" stroke-width="1.3" stroke-dasharray="5 3" marker-end="url(#back)"`
	bestStyle    = `fill="none" stroke="` + blue + `" stroke-width="4" marker-end="url(#best)"`

	arrowhead = `<marker id="%s" viewBox="0 0 10 10" refX="%d" refY="5" markerWidth="%d" markerHeight="%[3]d" markerUnits="userSpaceOnUse" orient="auto">` +
		`<path d="M0 0L10 5L0 10z" fill="%s"/></marker>` + "\n"
)

// A drawing is the trellis, as it is drawn from the top down.
type drawing struct {
	*Solution
	body                   strings.Builder
	width, bottom          int
	left, top              int // the centre of the first node
	nodeWidth, columnWidth int
}

// SVG returns a picture of the trellis, with δ in its nodes and the best path marked.
func (s *Solution) SVG() string {
	names := s.model.States()
	for i, name := range names {
		if names[i] = ordinal(i) + ": " + literal(name); name == ordinal(i) {
			names[i] = "state " + name
		}
	}
	observations := tabulate(s.rows, s.observation)
	d := &drawing{Solution: s, bottom: margin}
	d.nodeWidth = widest(display.Map(slices.Concat(s.delta...), value.String)) + 2*letter
	d.columnWidth = max(d.nodeWidth+leastGap, widest(observations)+2*letter)
	reach := max(d.nodeWidth, widest(observations)) / 2
	d.left = margin + widest(names) + 2*letter + reach
	d.width = max(d.x(s.rows-1)+reach+margin, leastWidth)

	d.paragraph(`font-weight="bold"`, "The Viterbi trellis")
	for _, note := range s.scope() {
		d.paragraph("", note)
	}
	for t, observation := range observations {
		d.text(d.x(t), d.bottom+lineHeight, `text-anchor="middle"`, "t = "+ordinal(t))
		d.text(d.x(t), d.bottom+2*lineHeight, `text-anchor="middle" font-weight="bold"`, observation)
	}
	d.top = d.bottom + 3*lineHeight + nodeHeight/2
	for i, name := range names {
		d.text(margin, d.y(i), "", name)
	}
	d.lines()
	d.nodes()
	d.bottom = d.y(s.states-1) + nodeHeight + lineHeight
	d.legend()
	d.paragraph("", "A node holds δ: the "+s.measure()+" of the best path into it, together with the observations so far.")
	if s.ends != nil {
		d.paragraph("", "At the last step it is 0 in the states where a path may not end.")
	}
	if !s.stepwise() {
		d.paragraph("", "The next state depends on more than the present one. "+detour)
	}
	d.paragraph(`font-weight="bold"`, s.caption())

	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="%s" xml:space="preserve">`+"\n", d.width, d.bottom+margin/2, ink) +
		"<title>The Viterbi trellis</title>\n<desc>" + escaped(s.caption()) + "</desc>\n" +
		"<defs>\n" + fmt.Sprintf(arrowhead, "back", 10, 9, ink) + fmt.Sprintf(arrowhead, "best", 7, 15, blue) + "</defs>\n" +
		`<rect width="100%" height="100%" fill="white"/>` + "\n" + d.body.String() + "</svg>\n"
}

func (s *Solution) caption() string {
	if !s.possible() {
		return s.death() + " There is no best path."
	}
	return fmt.Sprintf("The best path is %s. Its %s is $P(O, path) = %v$.", s.named(s.best.States), s.measure(), value(s.best.LogProbability))
}

func (s *Solution) measure() string {
	return map[string]string{"": "probability", "is": "density", "may be": "likelihood"}[density(s.model.Emissions()...)]
}

func widest(prose []string) int {
	return letter * slices.Max(display.Map(prose, func(p string) int { return display.Width(plainProse(p)) }))
}

func escaped(prose string) string {
	var text strings.Builder
	xml.EscapeText(&text, []byte(plainProse(prose)))
	return text.String()
}

func (d *drawing) x(t int) int { return d.left + t*d.columnWidth }
func (d *drawing) y(i int) int { return d.top + i*rowHeight }

func (d *drawing) onBest(t, i int) bool { return d.possible() && int(d.best.States[t]) == i }

// text writes prose with its middle at the height y.
func (d *drawing) text(x, y int, style, prose string) {
	fmt.Fprintf(&d.body, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y+5, style, escaped(prose))
}

func (d *drawing) paragraph(style, prose string) {
	columns := min((d.width-2*margin)/letter, pageWidth)
	for _, line := range wrap(words(prose), columns, columns) {
		d.text(margin, d.bottom, style, literal(line))
		d.bottom += lineHeight
	}
}

func (d *drawing) path(class, style, segments string) {
	fmt.Fprintf(&d.body, "<path class=\"%s\" %s d=\"%s\"/>\n", class, style, segments)
}

// segment leads from state j at t back to state i. Its ends fan out, so that arrowheads stay apart.
func (d *drawing) segment(t, j, i int) string {
	fan := max(-12, min(8*(j-i), 12))
	return fmt.Sprintf("M%d %dL%d %d", d.x(t)-d.nodeWidth/2, d.y(j)-fan, d.x(t-1)+d.nodeWidth/2+3, d.y(i)+fan)
}

func (d *drawing) lines() {
	for t := 1; t < d.rows; t++ {
		if d.stepwise() {
			d.path("moves", moveStyle, d.possibleMoves(t))
		}
		for j := range d.states {
			if i := int(d.pointer(t, j)); i >= 0 && !(d.onBest(t, j) && d.onBest(t-1, i)) {
				d.path("pointer", pointerStyle, d.segment(t, j, i))
			}
		}
		if d.possible() {
			d.path("best", bestStyle, d.segment(t, int(d.best.States[t]), int(d.best.States[t-1])))
		}
	}
}

func (d *drawing) possibleMoves(t int) string {
	var segments strings.Builder
	for i, row := range d.moves[t-1] {
		for j, a := range row {
			if a != zero {
				segments.WriteString(d.segment(t, j, i))
			}
		}
	}
	return segments.String()
}

func (d *drawing) nodes() {
	for t, row := range d.delta {
		for i, delta := range row {
			box, label := `class="node" fill="white" stroke="`+ink+`"`, ""
			if d.onBest(t, i) {
				box, label = `class="node best" fill="`+blue+`"`, ` fill="white" font-weight="bold"`
			} else if delta == zero {
				box, label = `class="node" fill="white" stroke="#bbbbbb"`, ` fill="#707070"`
			}
			fmt.Fprintf(&d.body, "<rect %s x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n", box, d.x(t)-d.nodeWidth/2, d.y(i)-nodeHeight/2, d.nodeWidth, nodeHeight)
			d.text(d.x(t), d.y(i), `text-anchor="middle"`+label, delta.String())
		}
	}
}

func (d *drawing) legend() {
	const sample, entry = 44, 200
	keys := [][2]string{{bestStyle, "the best path"}, {pointerStyle, "a back pointer, ψ"}}
	if d.stepwise() {
		keys = append(keys, [2]string{moveStyle, "a possible move"})
	}
	for k, key := range keys {
		x := margin + letter/2 + k*entry
		d.path("key", key[0], fmt.Sprintf("M%d %dh%d", x+sample, d.bottom, -sample))
		d.text(x+sample+letter, d.bottom, "", key[1])
	}
	d.bottom += 3 * lineHeight / 2
}
