package cluster

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func TestEveryFamilyAndChainCanBeSent(t *testing.T) {
	apart := []string{"emit.Custom", "hmm.Varying", "hmm.Ending"} // the command cannot make the first two
	for name, pattern := range map[string]string{"emit": "../emit/*.go", "hmm": "../*.go"} {
		paths, _ := filepath.Glob(pattern)
		found := 0
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			for _, match := range regexp.MustCompile(`func \(\w+ ([A-Z]\w*)\) (Compile\(|compile\(\))`).FindAllSubmatch(text, -1) {
				kind := fmt.Sprintf("%s.%s", name, match[1])
				if found++; !slices.Contains(apart, kind) && !slices.ContainsFunc(kinds, func(k any) bool { return fmt.Sprintf("%T", k) == kind }) {
					t.Errorf("%s is not among the kinds", kind)
				}
			}
		}
		if found == 0 {
			t.Errorf("%s has no kinds", pattern)
		}
	}
}

func TestEveryBitArrives(t *testing.T) {
	chain := hmm.Ending{Chain: hmm.Markov([]float64{1. / 3, 2. / 3}, [][]float64{{1, 5e-324}, {0.1, 0.9}}), States: []int{1}}
	m, err := hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{math.Copysign(0, -1), 1e140}, SD: []float64{1, math.Pi}, Floor: 0.25})
	if err != nil {
		t.Fatal(err)
	}
	sent, got := fit.Result{Model: m, LogLikelihood: math.Inf(-1), AIC: math.NaN()}, fit.Result{}
	text, err := marshal(sent)
	if err == nil {
		err = unmarshal(text, &got)
	}
	describe := func(r fit.Result) string {
		return fmt.Sprintf("%#v", []any{r.Report, r.Model.Chain(), r.Model.Emissions()})
	}
	if err != nil || describe(got) != describe(sent) {
		t.Errorf("got %s and %v, want %s", describe(got), err, describe(sent))
	}
}
