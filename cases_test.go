package hmm_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/modelfile"
)

// A hardCase is a file of testdata/inference: an input that breaks a common shortcut, with its exact
// answer. Its positions count from 1.
type hardCase struct {
	About        string
	Model        json.RawMessage
	Observations map[string]runsOf[any] // numbers, symbols, or null for a missing value
	Expect       struct {
		ImpossibleAt   int               `json:"impossible_at"`
		LogLikelihood  any               `json:"log_likelihood"` // "-inf" if impossible
		LogProbability float64           `json:"viterbi_log_probability"`
		Path           runsOf[string]    `json:"viterbi_path"`
		Posteriors     map[int][]float64 `json:"posteriors"`
	}
}

type runsOf[T any] []struct {
	Value  T
	Repeat int
}

func (runs runsOf[T]) expand() (values []T) {
	for _, run := range runs {
		values = append(values, slices.Repeat([]T{run.Value}, run.Repeat)...)
	}
	return values
}

func TestHardCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/inference/*.json")
	if len(paths) == 0 {
		t.Fatalf("no cases found: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			c, m := loadHardCase(t, path)
			t.Log(c.About)
			if c.Expect.ImpossibleAt > 0 {
				c.checkRefusals(t, m, c.data(m))
			} else {
				c.checkLikelihoods(t, m, c.data(m))
				c.checkPath(t, m, c.data(m))
				c.checkPosteriors(t, m, c.data(m))
				c.checkStreams(t, m, c.data(m))
			}
		})
	}
}

func loadHardCase(t *testing.T, path string) (c hardCase, m *hmm.Model) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &c); err != nil {
		t.Fatal(err)
	}
	file, err := modelfile.Read(bytes.NewReader(c.Model))
	if err != nil {
		t.Fatal(err)
	}
	return c, file.Model
}

func (c hardCase) data(m *hmm.Model) *hmm.Data {
	var columns []hmm.Column
	for _, field := range m.Fields() {
		values := c.Observations[field.Column].expand()
		if field.Symbolic {
			columns = append(columns, hmm.Symbols(field.Column, valuesOr("", values)...))
		} else {
			columns = append(columns, hmm.Numbers(field.Column, valuesOr(math.NaN(), values)...))
		}
	}
	return hmm.Sequence(columns...)
}

func valuesOr[T any](missing T, values []any) []T {
	typed := slices.Repeat([]T{missing}, len(values))
	for row, value := range values {
		if value != nil {
			typed[row] = value.(T)
		}
	}
	return typed
}

func (c hardCase) checkRefusals(t *testing.T, m *hmm.Model, d *hmm.Data) {
	position := c.Expect.ImpossibleAt - 1
	scores, err := m.Score(t.Context(), d)
	want := []hmm.Score{{Length: d.Rows(), LogLikelihood: math.Inf(-1), ImpossibleAt: position}}
	if err != nil || !slices.Equal(scores, want) {
		t.Errorf("Score: got %+v, %v, want %+v", scores, err, want)
	}

	failures := map[string]error{}
	_, failures["Viterbi"] = m.Viterbi(t.Context(), d)
	_, failures["Posterior"] = m.Posterior(t.Context(), d)
	_, failures["Expect"] = m.Expect(t.Context(), d)
	for method, err := range failures {
		if got, ok := errors.AsType[*hmm.ImpossibleError](err); !ok || *got != (hmm.ImpossibleError{Position: position}) {
			t.Errorf("%s: got the error %v, want one that names position %d", method, err, position)
		}
	}
}

func (c hardCase) checkLikelihoods(t *testing.T, m *hmm.Model, d *hmm.Data) {
	scores, err := m.Score(t.Context(), d)
	if err != nil || scores[0].ImpossibleAt != -1 {
		t.Fatalf("Score: got %+v, %v", scores, err)
	}
	matchExact(t, "Score", scores[0].LogLikelihood, c.Expect.LogLikelihood.(float64))

	statistics, err := m.Expect(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	matchExact(t, "Expect", statistics.LogLikelihood, c.Expect.LogLikelihood.(float64))
}

func (c hardCase) checkPath(t *testing.T, m *hmm.Model, d *hmm.Data) {
	paths, err := m.Viterbi(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	matchExact(t, "Viterbi", paths[0].LogProbability, c.Expect.LogProbability)
	got, want, names := paths[0].States, c.Expect.Path.expand(), m.States()
	if len(got) != len(want) {
		t.Fatalf("the path has %d rows, want %d", len(got), len(want))
	}
	for row, state := range got {
		if names[state] != want[row] {
			t.Errorf("the path first strays at row %d: got %s, want %s", row, names[state], want[row])
			break
		}
	}
}

func (c hardCase) checkPosteriors(t *testing.T, m *hmm.Model, d *hmm.Data) {
	posteriors, err := m.Posterior(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	matchExact(t, "Posterior", posteriors[0].LogLikelihood, c.Expect.LogLikelihood.(float64))
	for position, want := range c.Expect.Posteriors {
		for state, got := range posteriors[0].At(position - 1) {
			matchExact(t, fmt.Sprintf("row %d, state %d", position-1, state), got, want[state])
		}
	}
}

func (c hardCase) checkStreams(t *testing.T, m *hmm.Model, d *hmm.Data) {
	got := follow(t, m, d, 0, d.Rows(), nil)
	if got.err != nil {
		t.Fatal(got.err)
	}
	matchExact(t, "Filter", got.score.LogLikelihood, c.Expect.LogLikelihood.(float64))
	matchExact(t, "Decoder", got.path.LogProbability, c.Expect.LogProbability)
	if names := m.States(); !slices.Equal(mapped(got.path.States, func(state int32) string { return names[state] }), c.Expect.Path.expand()) {
		t.Error("the decoder's path is not the best one")
	}
	for position, want := range c.Expect.Posteriors {
		for state, p := range got.smoothed[position-1].Probabilities {
			matchExact(t, fmt.Sprintf("smoothed row %d, state %d", position-1, state), p, want[state])
		}
	}
}

func matchExact(t *testing.T, what string, got, exact float64) {
	t.Helper()
	if !(math.Abs(got-exact) <= 1e-8+1e-12*math.Abs(exact)) {
		t.Errorf("%s: got %v, want %v", what, got, exact)
	}
}
