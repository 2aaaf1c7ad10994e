package fit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

// pieces are shards of one sequence each.
type pieces []*hmm.Data

func (p pieces) Ask(ctx context.Context, q *fit.Query, threads int) (*fit.Answer, error) {
	total := new(fit.Answer)
	for k, d := range p {
		answer, err := q.Answer(ctx, k, d, threads)
		if err == nil {
			err = total.Add(answer)
		}
		if err != nil {
			return nil, fmt.Errorf("piece %d: %w", k, err)
		}
	}
	return total, nil
}

// inPieces cuts columns into three sequences, and returns them as one piece of data and as shards.
func inPieces(t *testing.T, columns ...hmm.Column) (*hmm.Data, *fit.Corpus) {
	rows := columns[0].Len()
	var shards pieces
	whole := hmm.Sequences([]int{rows / 2, rows / 3, rows - rows/2 - rows/3}, columns...)
	for k := range whole.Len() {
		own := slices.Clone(columns)
		for j, c := range own {
			if own[j] = c.Slice(whole.Span(k)); c.Symbolic() {
				own[j] = own[j].Sorted() // so that each has its own codes
			}
		}
		shards = append(shards, hmm.Sequence(own...))
	}
	return whole, must(fit.Survey(t.Context(), shards, 0, 16<<20))
}

func valuesOf(r *fit.Result) []float64 {
	values := []float64{r.LogLikelihood / float64(r.Rows), float64(r.Rows), float64(r.Labeled)}
	for _, p := range r.Model.Parameters() {
		values = append(values, slices.Concat(p.Values...)...)
	}
	return values
}

func TestShardsGiveTheFitOfAllRows(t *testing.T) {
	const rows = 12_000
	data, states := truth.Sampler(2).Next(rows)
	known := hmm.Coded("known", truth.States(), states)
	for row := range states {
		if row%50 > 0 {
			states[row] = -1
		}
	}
	whole, corpus := inPieces(t, append(data.Columns(), known)...)
	if corpus.Rows() != rows || corpus.Len() != 3 {
		t.Errorf("got %d rows in %d sequences", corpus.Rows(), corpus.Len())
	}
	start := must(hmm.New(hmm.Markov([]float64{.3, .3, .4}, slices.Repeat([][]float64{{.3, .3, .4}}, 3)), truth.Emissions()...))
	for _, o := range []fit.Options{{}, {Method: fit.BaumWelch}, {Method: fit.Viterbi}, {Labels: "known"}, {Start: fit.Stationary}} {
		got, want := must(fit.From(t.Context(), start, corpus, o)), must(fit.From(t.Context(), start, whole, o))
		near(t, fmt.Sprintf("%+v", o), valuesOf(got), valuesOf(want), 1e-9)
	}
	for _, o := range []fit.Options{{Restarts: 4}, {Labels: "known"}} {
		got, want := must(fit.Search(t.Context(), corpus, 3, families, o)), must(fit.Search(t.Context(), whole, 3, families, o))
		near(t, fmt.Sprintf("a search with %+v", o), valuesOf(got), valuesOf(want), 1e-3)
	}
}

func TestASurveyMissesNothingRare(t *testing.T) {
	const rows, rare = 1_500_000, 1_234_567
	sizes, flat, codes := make([]float64, rows), slices.Repeat([]float64{math.NaN()}, rows), make([]int32, rows)
	for row := range sizes {
		sizes[row] = float64(1 + row%7)
	}
	sizes[rare], flat[5], flat[rare], codes[rare] = 0, 1, 2, 1
	_, corpus := inPieces(t, hmm.Numbers("size", sizes...), hmm.Numbers("flat", flat...), hmm.Coded("s", []string{"usual", "rare"}, codes))
	if corpus.Specimen().Rows() > rows/10 {
		t.Errorf("the survey has %d rows", corpus.Specimen().Rows())
	}
	got := must(fit.Search(t.Context(), corpus, 1, []fit.Family{emit.Gamma{Column: "size"}, emit.Gaussian{Column: "flat"}, emit.Categorical{Column: "s"}}, fit.Options{})).Model.Emissions()
	near(t, "the shares of 0 and of the rare symbol, and a mean", []float64{rows * got[0].(emit.WithZeros).Zero[0], rows * got[2].(emit.Categorical).Probabilities[0][0],
		got[1].(emit.Gaussian).Mean[0]}, []float64{1, 1, 1.5}, 1e-6)
}

func TestAFaultInASampleNamesItsOwnRow(t *testing.T) {
	const rows = 600_000
	counts, labels := slices.Repeat([]float64{1, 2, 3}, rows/3), slices.Repeat([]int32{-1}, rows)
	counts[rows/2+7] = -4
	_, corpus := inPieces(t, hmm.Numbers("n", counts...))
	_, err := fit.Search(t.Context(), corpus, 2, []fit.Family{emit.Poisson{Column: "n"}}, fit.Options{})
	if e, ok := errors.AsType[*hmm.DataError](err); !ok || e.Row != 7 || !strings.HasPrefix(err.Error(), "piece 1") {
		t.Errorf("got %v", err)
	}

	// A left-right chain cannot begin in its second state, as the last sequence does.
	counts[rows/2+7], labels[0], labels[1], labels[rows-100] = 1, 0, 1, 1
	whole := hmm.Sequences(slices.Repeat([]int{100}, rows/100), hmm.Numbers("n", counts...), hmm.Coded("known", []string{"a", "b"}, labels))
	_, err = fit.Search(t.Context(), whole, 2, []fit.Family{emit.Poisson{Column: "n"}}, fit.Options{Labels: "known", LeftRight: true})
	if e, ok := errors.AsType[*hmm.DataError](err); !ok || e.Row != rows-100 {
		t.Errorf("got %v", err)
	}
}

func TestASampleThatIsTooLargeIsRefused(t *testing.T) {
	_, corpus := inPieces(t, hmm.Numbers("n", slices.Repeat([]float64{1, 2, 3}, 1_200_000)...))
	_, err := fit.Search(t.Context(), corpus, 2, []fit.Family{emit.Poisson{Column: "n"}}, fit.Options{LeftRight: true})
	if err == nil || !strings.Contains(err.Error(), "the limit is 16 MiB") {
		t.Errorf("got %v", err)
	}
}
