package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
)

// Markdown returns the solution with tables and TeX, as GitHub reads them.
func (s *Solution) Markdown(sections Sections) string {
	return s.document(sections).render(block.markdown)
}

// GitHub reads Markdown before TeX. So this TeX has no asterisk, no bar, and no backslash before
// punctuation.
var texSigns = strings.NewReplacer(
	"α", `\alpha`, "β", `\beta`, "γ", `\gamma`, "δ", `\delta`, "ξ", `\xi`, "ψ", `\psi`, "π", `\pi`,
	"θ", `\theta`, "λ", `\lambda`, "μ", `\mu`, "σ", `\sigma`, "Σ", `\sum`, "√(2π)", `\sqrt{2\pi}`,
	" × ", ` \times `, "×", ` \times `, "…", `\ldots`, "|", `\mid`, "*", `^{\ast}`, "≤", `\le`, "≠", `\ne`, "∝", `\propto`,
	"argmax", `\arg\max`, "max", `\max`, "exp", `\exp`, "log", `\log`, "new ", `\text{new }`,
)

var (
	powerOfTen = regexp.MustCompile(`(\d)e\+?(-?)0*(\d+)`)
	divisor    = regexp.MustCompile(`/ ([\d.]+e[-+]\d+)`) // needs brackets once it is a product
)

func tex(mathematics string) string {
	mathematics = divisor.ReplaceAllString(mathematics, "/ ($1)")
	return texSigns.Replace(powerOfTen.ReplaceAllString(mathematics, `$1 \cdot 10^{$2$3}`))
}

func inlineTeX(mathematics string) string { return "$" + tex(mathematics) + "$" }

var harmless = regexp.MustCompile(`^[\pL\pN]+([ _-][\pL\pN]+)*$`)

// codeSpan keeps users' text literal. Backslashes would not stop GitHub from finding formulas, links
// and emoji in it.
func codeSpan(text string) string {
	if harmless.MatchString(text) || text == "" {
		return text
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if strings.Trim(text, " `") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " " // Markdown takes these off again
	}
	return fence + text + fence
}

func markdownProse(prose string) string { return render(prose, inlineTeX, codeSpan) }

func (t title) markdown() string     { return "# " + string(t) }
func (h heading) markdown() string   { return "## " + string(h) }
func (p paragraph) markdown() string { return markdownProse(string(p)) }

func (f formulas) markdown() string {
	return strings.Join(display.Map(f, func(formula string) string { return "$$" + tex(formula) + "$$" }), "\n\n")
}

func (w working) markdown() string {
	return markdownProse(w.label) + "\n\n" + strings.Join(display.Map(w.lines, line.markdown), "\n")
}

// markdown writes a long equation as several formulas, since a browser breaks none.
func (l line) markdown() string {
	const width = 80
	item := "- " + strings.Join(display.Map(wrap(terms(l.equation), width, width), inlineTeX), " ")
	if l.remark != "" {
		item += " (" + markdownProse(l.remark) + ")"
	}
	return item
}

func (g grid) markdown() string {
	rows := display.Map(g.rows, func(row []string) string {
		cells := display.Map(row, func(cell string) string { return strings.ReplaceAll(markdownProse(cell), "|", `\|`) })
		return "| " + strings.Join(cells, " | ") + " |"
	})
	rule := "|" + strings.Repeat(" --- |", g.keys) + strings.Repeat(" ---: |", len(g.rows[0])-g.keys)
	return strings.Join(slices.Insert(rows, 1, rule), "\n")
}
