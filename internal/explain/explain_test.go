package explain

import (
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

var boxesChain = hmm.Markov([]float64{.2, .4, .4}, [][]float64{{.5, .2, .3}, {.3, .5, .2}, {.2, .3, .5}})

func boxes(column string, symbols ...string) *hmm.Model {
	return must(hmm.New(boxesChain, emit.Categorical{Column: column, Symbols: symbols, Probabilities: [][]float64{{.5, .5}, {.4, .6}, {.7, .3}}}))
}

func solve(t *testing.T, m *hmm.Model, columns ...hmm.Column) *Solution {
	t.Helper()
	return must(Solve(t.Context(), Request{Model: m, Data: hmm.Sequence(columns...), Window: Window{0, MaxRows}}))
}

// wantAll looks for each phrase, wherever the lines have been broken.
func wantAll(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func TestTextbook(t *testing.T) {
	s := solve(t, boxes("ball", "red", "white"), hmm.Symbols("ball", "red", "white", "red"))
	wantAll(t, s.Text(AllSections()),
		"α_2(1) = (0.1×0.5 + 0.16×0.3 + 0.28×0.2) × 0.5 = 0.077 ", "× 0.6 = 0.1104 ",
		"P(O) = 0.04187 + 0.035512 + 0.052836 = 0.130218 ",
		"δ_2(2) = max(0.1×0.2, 0.16×0.5, 0.28×0.3) × 0.6 = 0.0504 ψ_2(2) = argmax(0.02, 0.08, 0.084) = 3",
		"P* = max(0.00756, 0.01008, 0.0147) = 0.0147 ", "I* = (3, 3, 3)", "= 0.0147 (the best)", "holds 11.2888% of P(O)")
	wantAll(t, s.Markdown(Sections{"forward"}),
		`$$\alpha_1(i) = \pi_i b_i(o_1)$$`, `- $\alpha_{1}(1) = 0.2 \times 0.5 = 0.1$`, "| 2 | white | 0.077 | 0.1104 | 0.0606 |")
}

func TestNumbers(t *testing.T) {
	for want, v := range map[string]value{
		"0": zero, "1": -1e-16, "0.0035425": valueOf(.0035425) - 1e-14, "0.0123457": valueOf(.01234565) - 1e-14,
		"1.23457e-4000": valueOf(1.234567) - 4000*math.Ln10, "1e-4000": -4000*math.Ln10 - 1e-9, "2e+400": valueOf(2) + 400*math.Ln10,
		"4.94066e-324": valueOf(5e-324), "exp(-5e+39)": -5e39,
	} {
		if got := v.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got, want := tex("1.5e-07 / 2e+10"), `1.5 \cdot 10^{-7} / (2 \cdot 10^{10})`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// stranger is a family that the package does not know.
type stranger struct{ hmm.Density }

func (s stranger) Compile(int) (hmm.Density, error) { return s, nil }

func (s stranger) Emission(p []hmm.Parameter) hmm.Emission {
	return stranger{must(s.Density.Emission(p).Compile(3))}
}

func TestSpecialCases(t *testing.T) {
	sure := emit.Categorical{Column: "x", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{1, 0, 0}, {0, 1, 0}}}
	coin := emit.Categorical{Column: "x", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{.5, .5}, {.5, .5}}}
	even := hmm.Matrix{Stationary: true, Transitions: coin.Probabilities}
	oneWay := hmm.Sparse{Start: []float64{1, 0}, Edges: []hmm.Edge{{From: 0, To: 1, Probability: 1}, {From: 1, To: 1, Probability: 1}}}
	forked := hmm.Markov([]float64{.4, .3, .3}, [][]float64{{1, 0, 0}, {0, 1, 0}, {0, 1, 0}})
	counts := emit.Poisson{Column: "x", Rate: []float64{1, 1, 1}}
	alone, narrow := hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Gaussian{Column: "x", Mean: []float64{.3}, SD: []float64{.1}}
	for _, c := range []struct {
		chain    hmm.Chain
		emission hmm.Emission
		column   hmm.Column
		want     []string
	}{
		{oneWay, sure, hmm.Symbols("x", "a", "b", "a", "b"), []string{"At t = 3 the observation is a, and no path leads", "no posterior", "no best path", "no update"}},
		{oneWay, sure, hmm.Symbols("x", "c"), []string{"no state can give it"}},
		{even, coin, hmm.Symbols("x", "a", ""), []string{"= 1 (states 1 and 2 tie)", "its factor is 1", "has no such update"}},
		{forked, counts, hmm.Numbers("x", 1, 1), []string{"This path is impossible", "a_12 = 0"}},
		{boxesChain, stranger{must(counts.Compile(3))}, hmm.Numbers("x", 0), []string{"α_1(1) = 0.2×0.367879", "has the family that its program defines", "state rate", "each with the weight γ_t(i)"}},
		{alone, narrow, hmm.Numbers("x", .3, 100), []string{"can be above 1", "3.98942", "1.94571e-215846"}},
		{alone, narrow, hmm.Numbers("x", -.1, 0, .1), []string{"1×0.1) / 3 = 0 ", "1×(0)^2"}},
	} {
		s := solve(t, must(hmm.New(c.chain, c.emission)), c.column)
		wantAll(t, s.Text(AllSections()), append(c.want, "Every sum agrees")...)
		parseSVG(t, s)
	}
}

func TestChineseNamesAlign(t *testing.T) {
	m := must(boxes("球", "白", "black").WithStates("盒子一", "b", "盒3"))
	text := solve(t, m, hmm.Symbols("球", "白", "black", "白")).Text(AllSections())
	tables := regexp.MustCompile(`(?m)^  [it]  .*\n(.+\n)+`).FindAllString(text, -1)
	if len(tables) < 10 {
		t.Errorf("only %d tables", len(tables))
	}
	for _, table := range tables {
		if widths := display.Map(strings.Split(strings.TrimSuffix(table, "\n"), "\n"), display.Width); slices.Min(widths) != slices.Max(widths) {
			t.Errorf("ragged:\n%s", table)
		}
	}
}

type picture struct {
	Texts []string `xml:"text"`
	Boxes []struct {
		Class string `xml:"class,attr"`
		Y     int    `xml:"y,attr"`
	} `xml:"rect"`
}

func parseSVG(t *testing.T, s *Solution) (p picture) {
	t.Helper()
	if err := xml.Unmarshal([]byte(s.SVG()), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNamesStayText(t *testing.T) {
	for _, c := range []struct{ name, text, cell string }{
		{"<script>", "<script>", "`<script>`"},
		{"a|b", "a|b", "`a\\|b`"},
		{"$x_{1}$", "$x_{1}$", "`$x_{1}$`"},
		{"*", "*", "`*`"},
		{`\`, `\`, "`\\`"},
		{"[x](y)", "[x](y)", "`[x](y)`"},
		{"`%d", "`%d", "`` `%d ``"},
		{"\x03\x1b[0m\n", `\x03\x1b[0m\n`, "`\\x03\\x1b[0m\\n`"},
	} {
		s := solve(t, must(boxes(c.name, c.name, "other").WithStates(c.name, "b", "c")), hmm.Symbols(c.name, c.name, "other"))
		text, markdown := s.Text(AllSections()), s.Markdown(AllSections())
		wantAll(t, text, "1 is "+c.text+",", "The column "+c.text+" is", "with o_1 = "+c.text+":")
		wantAll(t, markdown, "| 1 | "+c.cell+" | 0.2 |", "| state | "+c.cell+" | other |")
		if texts := parseSVG(t, s).Texts; !slices.Contains(texts, c.text) || !slices.Contains(texts, "1: "+c.text) {
			t.Errorf("%q is not in the picture's %q", c.text, texts)
		}
		if strings.ContainsFunc(text+markdown+s.SVG(), func(r rune) bool { return r < ' ' && r != '\n' }) {
			t.Errorf("%q leaves a control character", c.name)
		}
	}
}
