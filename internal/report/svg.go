package report

import (
	"context"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/kernel"
)

// In pixels.
const (
	svgWidth, left, right = 900, 84, 16
	plotWidth             = svgWidth - left - right
)

// A picture is the main plot, from the top down.
type picture struct {
	strings.Builder
	*series
	top float64 // of the next panel
}

// SVG writes the main plot, with all sequences end to end.
func SVG(ctx context.Context, w io.Writer, r Request) error {
	s, err := newStudy(ctx, r)
	if err != nil {
		return err
	}
	p := &picture{series: s.newSeries(1, 2*plotWidth), top: 4}
	if err := s.eachPosterior(ctx, p.add); err != nil {
		return err
	}
	for _, t := range p.Tracks {
		if t.Symbols == nil {
			p.numbers(t)
		} else {
			p.symbols(t)
		}
	}
	p.states()
	p.axis()
	_, err = fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="12" fill="#222">`+
		"\n<title>%s</title>\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", svgWidth, p.top, html.EscapeString(shortened(r.Title, 200)), p.String())
	return err
}

// x returns the left edge of a row.
func (p *picture) x(row float64) float64 {
	return left + plotWidth*min(row/float64(p.Views[0].Rows), 1)
}

func (p *picture) edge(bucket int) float64 { return p.x(float64(bucket * p.Step)) }

func (p *picture) text(x, y float64, anchor, text string) {
	fmt.Fprintf(p, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y+4, anchor, html.EscapeString(text))
}

func (p *picture) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(p, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

// panel draws one under a title, and then its frame and the starts of its sequences.
func (p *picture) panel(title string, height float64, draw func()) {
	p.text(left, p.top+10, "start", title)
	p.top += 22
	draw()
	for _, row := range p.Views[0].Starts {
		p.line(p.x(float64(row)), p.top, p.x(float64(row)), p.top+height, "#777")
	}
	fmt.Fprintf(p, `<rect x="%d" y="%.1f" width="%d" height="%.1f" fill="none" stroke="#bbb"/>`+"\n", left, p.top, plotWidth, height)
	p.top += height + 4
}

// byState writes a path for each state, with the rarest on top. The attributes take its colour.
func (p *picture) byState(attributes string, draw func(add func(state byte, format string, values ...any))) {
	states := p.study.states
	paths, order := make([]strings.Builder, len(states)), kernel.Multiples(nil, len(states), 1)
	draw(func(state byte, format string, values ...any) { fmt.Fprintf(&paths[state], format, values...) })
	slices.SortStableFunc(order, func(a, b int) int { return states[b].Rows - states[a].Rows })
	for _, i := range order {
		if paths[i].Len() > 0 {
			fmt.Fprintf(p, `<path d="%s" `+attributes+"/>\n", paths[i].String(), states[i].Colour)
		}
	}
}

func (p *picture) numbers(t *track) {
	const height = 170
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range t.Extremes {
		if !math.IsNaN(float64(x)) {
			low, high = min(low, float64(x)), max(high, float64(x))
		}
	}
	if !(low < high) {
		low, high = min(low, 0)-1, max(high, 0)+1
	}
	low, high = low-(high-low)/20, high+(high-low)/20
	y := func(x float64) float64 { return p.top + height*(high-x)/(high-low) }
	p.panel(t.Name, height, func() {
		step := roundStep((high - low) / 5)
		for k, first := 0.0, math.Ceil((low+t.Offset)/step); k < 10 && (first+k)*step <= high+t.Offset; k++ {
			tick := (first + k) * step
			p.line(left, y(tick-t.Offset), left+plotWidth, y(tick-t.Offset), "#eee")
			p.text(left-6, y(tick-t.Offset), "end", strconv.FormatFloat(tick, 'g', 15, 64))
		}
		p.byState(`fill="none" stroke="%s" stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round"`, func(add func(byte, string, ...any)) {
			for b := range p.Major {
				x, own := (p.edge(b)+p.edge(b+1))/2, float64(t.Extremes[2*b])
				switch toward := func(other int) float64 { return (own + float64(t.Extremes[other])) / 2 }; {
				case math.IsNaN(own):
				case p.Step > 1:
					add(t.StateOf[2*b], "M%.1f %.1fV%.1f", x, y(own), y(toward(2*b+1)))
					add(t.StateOf[2*b+1], "M%.1f %.1fV%.1f", x, y(float64(t.Extremes[2*b+1])), y(toward(2*b+1)))
				default: // each row has the line from halfway to each neighbour
					add(t.StateOf[2*b], "M%.1f %.1fh0", x, y(own))
					for side, other := range []int{b - 1, b + 1} {
						if other >= 0 && other < len(p.Major) && !math.IsNaN(toward(2*other)) && !slices.Contains(p.Views[0].Starts, b+side) {
							add(t.StateOf[2*b], "M%.1f %.1fL%.1f %.1f", x, y(own), p.edge(b+side), y(toward(2*other)))
						}
					}
				}
			}
		})
	})
}

// lanes draws a bar for each name and bucket, of a share of the lane's height and in the colour of a state.
func (p *picture) lanes(names []string, height, from, most float64, attributes string, bar func(lane, bucket int) (share float64, state byte)) {
	p.byState(attributes, func(add func(byte, string, ...any)) {
		for lane := range names {
			for start, end := 0, 1; start < len(p.Major); start, end = end, end+1 {
				share, state := bar(lane, start)
				for ; end < len(p.Major); end++ {
					if next, its := bar(lane, end); next != share || its != state {
						break
					}
				}
				if share > 0 {
					add(state, "M%.1f %.1fH%.1fv%.1fH%.1[1]fz", p.edge(start), p.top+height*(float64(lane+1)-from), max(p.edge(end), p.edge(start)+1), -height*most*share)
				}
			}
		}
	})
}

func (p *picture) nameLanes(names []string, height float64) {
	for lane, name := range names {
		p.text(left-6, p.top+height*(float64(lane)+0.5), "end", shortened(name, 11))
	}
}

func (p *picture) symbols(t *track) {
	const height = 30
	n, most := len(t.Symbols), float64(max(slices.Max(t.Shares), 1))
	p.panel(t.Name+": each symbol's share", height*float64(n), func() {
		p.nameLanes(t.Symbols, height)
		p.lanes(t.Symbols, height, 0, 0.9, `fill="%s"`, func(lane, b int) (float64, byte) { return float64(t.Shares[b*n+lane]) / most, p.Major[b] })
	})
}

func (p *picture) states() {
	names := display.Map(p.study.states, func(s state) string { return s.Name })
	n, height := len(names), min(max(200/float64(len(names)), 13), 36)
	p.panel("Each state's probability, with a solid line under it where the best path has it", height*float64(n), func() {
		p.nameLanes(names, height)
		p.lanes(names, height, 0.28, 0.64, `fill="%s" opacity="0.5"`, func(i, b int) (float64, byte) { return float64(p.States[b*n+i]%128) / 127, byte(i) })
		p.lanes(names, height, 0.04, 0.24, `fill="%s"`, func(i, b int) (float64, byte) { return float64(p.States[b*n+i] / 128), byte(i) })
	})
}

func (p *picture) axis() {
	rows, name, label := p.Views[0].Rows, "row", func(row int) string { return strconv.Itoa(row + 1) }
	step := int(max(roundStep(float64(rows)/6), 1))
	if p.study.Time != nil {
		name, label = brief(p.study.TimeColumn), func(row int) string { return shortened(p.study.Time(row), 19) }
	}
	for row := step - 1; row < rows; row += step {
		x, anchor := p.x(float64(row)+0.5), "middle"
		if x > svgWidth-50 {
			anchor = "end"
		}
		p.line(x, p.top-4, x, p.top+1, "#777")
		p.text(x, p.top+10, anchor, label(row))
	}
	p.text(left+plotWidth/2, p.top+28, "middle", name)
	p.top += 40
}
