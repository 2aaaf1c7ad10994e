package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
)

// extends reports whether a search is for more than a matrix.
func (o Options) extends() bool {
	return len(o.TransitionsOn) > 0 || o.Order == 2 || o.Durations != nil
}

func (o Options) checkChain() error {
	kinds := len(slices.DeleteFunc([]bool{len(o.TransitionsOn) > 0, o.Order == 2, o.Durations != nil}, func(is bool) bool { return !is }))
	switch {
	case o.Order < 0 || o.Order > 2 || o.LongestStay < 0:
		return errors.New("the order of a chain is 1 or 2, and its longest stay cannot be negative")
	case kinds > 1:
		return errors.New("a chain can have only one of covariates, a second order and durations")
	}
	return nil
}

// pilot returns a quick fit with a plain matrix, from which a richer chain takes its first start.
func (o Options) pilot(ctx context.Context, c *Corpus, one *hmm.Model, states int) (*hmm.Model, error) {
	const restarts = 8
	plain := Options{Method: Accelerated, Restarts: min(cmp.Or(o.Restarts, restarts), restarts), MaxIterations: 100, Tolerance: sameOptimum,
		Seed: o.Seed, LeftRight: o.LeftRight, Ends: o.Ends, Share: o.Share, Threads: o.Threads, anyNames: true, Labels: o.Labels, names: o.names, inClass: o.inClass}
	if o.Restarts == 0 && o.Labels != "" {
		plain.Restarts = 0 // since one may do
	}
	result, err := search(ctx, plain, c, one, states, nil)
	if err != nil {
		return nil, err
	}
	return result.Model, nil
}

// extended returns the chain that the options ask for, with the moves of a matrix, all alike.
func (t *trainer) extended(ctx context.Context, plain hmm.Matrix, pilot *hmm.Model) (hmm.Chain, error) {
	switch states := len(plain.Start); {
	case t.Order == 2:
		return hmm.SecondOrder{Start: plain.Start, Transitions: plain.Transitions, After: slices.Repeat([][][]float64{plain.Transitions}, states)}, nil
	case t.Durations != nil:
		return t.withDurations(ctx, plain, pilot)
	case len(t.TransitionsOn) > 0:
		chain := hmm.Logit{Start: plain.Start, Transitions: plain.Transitions}
		for _, column := range t.TransitionsOn {
			chain.Covariates = append(chain.Covariates, hmm.Covariate{Column: column, Center: math.NaN(), Effects: simplex.Zeros(states, states)})
		}
		return chain, measure(chain.Covariates, t.data)
	}
	return plain, nil
}

// measure gives covariates their spreads, and a center where that is NaN.
func measure(covariates []hmm.Covariate, d *hmm.Data) error {
	columns, medians, names := make([][]float64, len(covariates)), make([]float64, len(covariates)), []string{}
	for k := range covariates {
		c := &covariates[k]
		column, err := d.Column(hmm.Field{Column: c.Column})
		if err != nil {
			return err
		}
		if columns[k], names = column.Numbers(), append(names, c.Column); slices.ContainsFunc(columns[k], math.IsNaN) {
			return &hmm.DataError{Column: c.Column, Row: slices.IndexFunc(columns[k], math.IsNaN), Cause: "is missing, but a covariate of the transitions must have a value in each row"}
		}
		if medians[k], c.Spread = centerAndSpread(columns[k]); c.Spread == 0 {
			return &hmm.DataError{Column: c.Column, Row: -1, Cause: "is constant, so its effect on the transitions cannot be learnt"}
		}
		if math.IsNaN(c.Center) {
			c.Center = medians[k]
		}
	}
	if k := numeric.Dependent(columns, func(k int) (float64, float64) { return medians[k], covariates[k].Spread }); k >= 0 {
		return &hmm.DataError{Column: names[k], Row: -1, Cause: fmt.Sprintf("is collinear with %q, which determine it; leave one out", names[:k])}
	}
	return nil
}

// withDurations makes the stays typical of those on the pilot's best paths.
func (t *trainer) withDurations(ctx context.Context, plain hmm.Matrix, pilot *hmm.Model) (hmm.Chain, error) {
	paths, err := t.examplePaths(ctx, pilot)
	if err != nil {
		return nil, err
	}
	var ages []float64
	longestSequence, rows, stays := 1, make([]int, len(plain.Start)), make([]int, len(plain.Start))
	for _, path := range paths {
		for k, state := range path.States {
			if k == 0 || state != path.States[k-1] {
				ages, stays[state] = append(ages, -1), stays[state]+1
			}
			ages[len(ages)-1]++
			rows[state]++
		}
		longestSequence = max(longestSequence, len(path.States))
	}
	one, err := typical(hmm.Sequence(hmm.Numbers(hmm.StayColumn, ages...)), []Family{t.Durations})
	if err == nil {
		one, err = copies(one, len(plain.Start), false)
	}
	if err != nil {
		return nil, fmt.Errorf("durations: %s", err) // which is not about a row of the data
	}
	for i, row := range plain.Transitions {
		if row[i] = 0; slices.Max(row) == 0 {
			row[i] = 1
		}
		plain.Transitions[i], _ = simplex.Estimate(row, nil)
	}
	// Stays that are far longer than their mean are about geometric anyway.
	worthwhile := 200
	for i := range rows {
		worthwhile = min(max(worthwhile, 2*rows[i]/max(stays[i], 1)), 2000)
	}
	longest := cmp.Or(t.LongestStay, min(2*int(slices.Max(ages))+12, longestSequence+1, worthwhile))
	return hmm.SemiMarkov{Start: plain.Start, Transitions: plain.Transitions, Stays: one.Emissions()[0], Longest: longest}, nil
}

// ready returns a chain with the options' kind of start and ends, and with what training needs to know of the data.
func (o Options) ready(chain hmm.Chain, d *hmm.Data) (_ hmm.Chain, err error) {
	ends := o.Ends
	if ending, ok := chain.(hmm.Ending); ok {
		if chain = ending.Chain; ends == nil {
			ends = ending.States
		}
	}
	change := func(start *[]float64, stationary *bool) {
		if o.Start == Stationary {
			*start, *stationary = nil, true
		} else if o.Start == Free && *stationary {
			*start, err = chain.Equilibrium()
			*stationary = false
		}
	}
	switch c := chain.(type) {
	case hmm.Matrix:
		change(&c.Start, &c.Stationary)
		chain = c
	case hmm.Sparse:
		change(&c.Start, &c.Stationary)
		chain = c
	default:
		if logit, ok := c.(hmm.Logit); o.Start == Stationary {
			return nil, errors.New("a chain with covariates, a second order or durations cannot have a stationary start")
		} else if ok {
			err = measure(logit.Covariates, d)
		}
	}
	semi, lasts := chain.(hmm.SemiMarkov)
	switch {
	case o.Method == Online && (lasts || ends != nil):
		return nil, errors.New("online training cuts sequences anywhere, so it cannot take durations or end states")
	case o.LongestStay > 0 && !lasts:
		return nil, errors.New("only a chain with durations has a longest stay")
	case o.LongestStay > 0:
		semi.Longest = o.LongestStay
		chain = semi
	}
	if ends != nil {
		chain = hmm.Ending{Chain: chain, States: ends}
	}
	return chain, err
}
