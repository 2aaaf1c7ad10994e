package hmm_test

import (
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// With every row labelled, one update gives the counted estimates.
func TestLabeled(t *testing.T) {
	names := []string{"low", "high"}
	plain := must(must(hmm.New(coin, twoBells)).WithStates(names...))
	model := must(plain.Labeled("label"))
	values := hmm.Numbers("x", 1, 3, 10, 14, 2, 12)

	statistics := must(model.Expect(t.Context(), hmm.Sequence(values, hmm.Coded("label", names, []int32{0, 0, 1, 1, 0, 1}))))
	next, _, err := plain.Maximize(statistics)
	if err != nil {
		t.Fatal(err)
	}
	within(t, "move", next.Chain().(hmm.Matrix).Transitions[0][1], 2./3, 1e-12)
	within(t, "mean", next.Emissions()[0].(emit.Gaussian).Mean[1], 12, 1e-12)

	// The other rows are inferred, and 14 is far likelier in the second state.
	paths := must(model.Viterbi(t.Context(), hmm.Sequence(values, hmm.Coded("label", names, []int32{1, -1, 0, -1, -1, -1}))))
	if got := paths[0].States; got[0] != 1 || got[2] != 0 || got[3] != 1 {
		t.Errorf("got the path %v", got)
	}
}
