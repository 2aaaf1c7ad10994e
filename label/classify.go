// Package label picks a class for each sequence, and compares decoded states with known labels.
// Package fit learns from labels and classes.
package label

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
)

// A Verdict says which model a sequence came from.
type Verdict struct {
	Class          int       // the likeliest model, or the first of equals; -1 if none can explain the sequence
	LogLikelihoods []float64 // by model
}

// Probabilities returns each model's, if all were equally likely beforehand. They are NaN if there is no Class.
func (v Verdict) Probabilities() []float64 {
	probabilities, best := make([]float64, len(v.LogLikelihoods)), slices.Max(v.LogLikelihoods)
	for k, log := range v.LogLikelihoods {
		probabilities[k] = math.Exp(log - best)
	}
	floats.Scale(1/floats.Sum(probabilities), probabilities)
	return probabilities
}

// Classify gives a verdict for each sequence. The models must be comparable, as [Fields] says.
func Classify(ctx context.Context, models []*hmm.Model, d *hmm.Data, options ...hmm.Option) ([]Verdict, error) {
	if _, err := Fields(models); err != nil {
		return nil, err
	}
	verdicts, logs := make([]Verdict, d.Len()), make([]float64, d.Len()*len(models))
	for k, m := range models {
		scores, err := m.Score(ctx, d, options...)
		if err != nil {
			return nil, err
		}
		for s, score := range scores {
			logs[s*len(models)+k] = score.LogLikelihood
		}
	}
	for s := range verdicts {
		own := slices.Clip(logs[s*len(models):][:len(models)])
		if verdicts[s] = (Verdict{floats.MaxIdx(own), own}); math.IsInf(slices.Max(own), -1) {
			verdicts[s].Class = -1
		}
	}
	return verdicts, nil
}

// A MismatchError says why the likelihoods of a model cannot be compared with those of the first.
type MismatchError struct {
	Model int
	Cause string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("model %d cannot be compared with model 0: %s", e.Model, e.Cause)
}

// Fields returns the columns that any of the models reads, each with the symbols that all of them know.
// It is a [*MismatchError] unless they explain the same values.
func Fields(models []*hmm.Model) ([]hmm.Field, error) {
	if len(models) == 0 {
		return nil, errors.New("there are no models to choose from")
	}
	all := models[0].Fields()
	for k, m := range models {
		if explained(m) != explained(models[0]) {
			return nil, &MismatchError{k, fmt.Sprintf("one explains %s, and the other %s", explained(m), explained(models[0]))}
		}
		for _, f := range m.Fields() {
			switch at := slices.IndexFunc(all, func(other hmm.Field) bool { return other.Column == f.Column }); {
			case at < 0:
				all = append(all, f)
			case slices.Equal(f.Symbols, all[at].Symbols):
			case f.Classify != nil || all[at].Classify != nil:
				return nil, &MismatchError{k, fmt.Sprintf("they know different words of %q; fit them together, by class", f.Column)}
			default:
				if all[at].Symbols = inBoth(all[at].Symbols, f.Symbols); len(all[at].Symbols) == 0 {
					return nil, &MismatchError{k, fmt.Sprintf("no symbol of %q is known to all", f.Column)}
				}
			}
		}
	}
	return all, nil
}

// explained describes the values that a likelihood is of.
func explained(m *hmm.Model) string {
	var columns []string
	for _, f := range m.Fields() {
		if !f.Given {
			columns = append(columns, fmt.Sprintf("the %s of %q", map[bool]string{true: "symbols", false: "numbers"}[f.Symbolic], f.Column))
		}
	}
	if slices.Sort(columns); m.Lags() > 0 {
		columns = append(columns, fmt.Sprintf("from row %d on", m.Lags()+1))
	}
	return strings.Join(columns, ", ")
}

func inBoth(a, b []string) []string {
	slices.Sort(b)
	return slices.DeleteFunc(a, func(symbol string) bool { _, found := slices.BinarySearch(b, symbol); return !found })
}
