package explain

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// randomCase has zeros, ties and missing values, and at times the probability 0.
func randomCase(seed uint64) (*hmm.Model, []hmm.Column) {
	r := rand.New(rand.NewPCG(seed, 0))
	states, rows := 1+r.IntN(7), 1+r.IntN(6)
	distributions := func(count, outcomes int) [][]float64 {
		return tabulate(count, func(int) []float64 {
			row := make([]float64, outcomes)
			for range 5 {
				row[r.IntN(outcomes)] += 0.2
			}
			return row
		})
	}
	uniform := func(low float64) []float64 { return tabulate(states, func(int) float64 { return low + 2*r.Float64() }) }
	numbers := func(draw func() float64) []float64 {
		return tabulate(rows, func(int) float64 { return []float64{draw(), draw(), draw(), math.NaN()}[r.IntN(4)] })
	}
	symbols := []string{"a", "b", "c", ""}
	emissions := []hmm.Emission{
		emit.Categorical{Column: "s", Symbols: symbols[:3], Probabilities: distributions(states, 3)},
		emit.Gaussian{Column: "x", Mean: uniform(-1), SD: uniform(.3)},
		emit.Poisson{Column: "n", Rate: uniform(.1)},
	}
	return must(hmm.New(hmm.Markov(distributions(1, states)[0], distributions(states, states)), emissions[:1+r.IntN(3)]...)), []hmm.Column{
		hmm.Symbols("s", tabulate(rows, func(int) string { return symbols[r.IntN(4)] })...),
		hmm.Numbers("x", numbers(func() float64 { return float64(r.IntN(41)-20) / 10 })...),
		hmm.Numbers("n", numbers(func() float64 { return float64(r.IntN(4)) })...),
	}
}

// calculate works out printed arithmetic, which it reads as Go. It is NaN for anything else. The
// size is that of the terms, before any cancel.
func calculate(e ast.Expr) (result, size float64) {
	switch e := e.(type) {
	case *ast.BasicLit:
		result = must(strconv.ParseFloat(e.Value, 64))
		return result, result
	case *ast.ParenExpr:
		return calculate(e.X)
	case *ast.UnaryExpr:
		result, size = calculate(e.X)
		return -result, size
	case *ast.BinaryExpr:
		x, xSize := calculate(e.X)
		y, ySize := calculate(e.Y)
		switch e.Op {
		case token.ADD:
			return x + y, xSize + ySize
		case token.MUL:
			return x * y, xSize * ySize
		case token.QUO:
			return x / y, xSize / ySize
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && name.Name == "max" {
			result = slices.Max(display.Map(e.Args, func(e ast.Expr) float64 { x, _ := calculate(e); return x }))
			return result, result
		}
	}
	return math.NaN(), 0
}

var (
	continuation = regexp.MustCompile(`\n {5,}`)
	remark       = regexp.MustCompile(` \([a-z].*\)$`)
	square       = regexp.MustCompile(`(\([^()]*\))\^2`)
	unfit        = regexp.MustCompile(`NaN|Inf|node|%!`)
	argmax       = regexp.MustCompile(`argmax\((.*)\) = (\d+)`)
)

func TestPrintedArithmeticIsRight(t *testing.T) {
	for name, vary := range variations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkArithmetic(t, vary)
		})
	}
}

func checkArithmetic(t *testing.T, vary variation) {
	checked := 0
	for seed := range uint64(120) {
		m, columns := vary.of(seed)
		text := solve(t, m, columns...).Text(AllSections())
		wantAll(t, text, "Every sum agrees")
		if widest := slices.Max(display.Map(strings.Split(text, "\n"), display.Width)); widest > pageWidth || unfit.MatchString(text) {
			t.Fatalf("seed %d: an unfit word, or a line of %d columns:\n%s", seed, widest, text)
		}
		for line := range strings.SplitSeq(continuation.ReplaceAllString(text, " "), "\n") {
			if match := argmax.FindStringSubmatch(line); match != nil && firstLargest(match[1]) != match[2] {
				t.Errorf("seed %d: %s", seed, line)
			}
			sides := strings.Split(strings.ReplaceAll(square.ReplaceAllString(remark.ReplaceAllString(line, ""), "$1×$1"), "×", "*"), " = ")
			want, err := strconv.ParseFloat(sides[len(sides)-1], 64)
			if err != nil || !strings.HasPrefix(line, indent) || len(sides) < 3 {
				continue
			}
			for _, side := range sides[1 : len(sides)-1] {
				e, _ := parser.ParseExpr(side)
				got, size := calculate(e)
				if math.Abs(got-want) > 1e-4*size+1e-300 || math.IsNaN(got) && strings.Contains(side, " + ") {
					t.Errorf("seed %d: %s gives %g in %s", seed, side, got, line)
				} else if !math.IsNaN(got) {
					checked++
				}
			}
		}
	}
	if checked < 2_000 {
		t.Errorf("only %d sides were checked", checked)
	}
}

// firstLargest returns the state that wins a list such as "0.1, 0.3" or "2: 0.1, 7: 0.3".
func firstLargest(list string) (winner string) {
	largest := 0.0
	for k, entry := range strings.Split(list, ", ") {
		state, number, labelled := strings.Cut(entry, ": ")
		if !labelled {
			state, number = ordinal(k), entry
		}
		if x := must(strconv.ParseFloat(number, 64)); x > largest {
			winner, largest = state, x
		}
	}
	return winner
}

func TestPictureMarksViterbisPath(t *testing.T) {
	for name, vary := range variations {
		t.Run(name, func(t *testing.T) { checkPicture(t, vary) })
	}
}

func checkPicture(t *testing.T, vary variation) {
	for seed := range uint64(50) {
		m, columns := vary.of(seed)
		var heights []int
		var got, want []int32
		for _, box := range parseSVG(t, solve(t, m, columns...)).Boxes[1:] {
			if heights = append(heights, box.Y); box.Class == "node best" {
				got = append(got, int32(slices.Index(heights, box.Y)))
			}
		}
		if paths, err := m.Viterbi(t.Context(), hmm.Sequence(columns...)); err == nil {
			want = paths[0].States
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: marked %v, want %v", seed, got, want)
		}
	}
}
