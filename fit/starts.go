package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A starter makes the models that runs start from. It gives each row a state, counts as if those
// were known, and softens the result. So a family needs no starts of its own.
type starter struct {
	blank     blank
	data      *hmm.Data
	labels    labeling
	features  features
	states    int
	leftRight bool
	settles   bool // one update does not fit the blank to given states
}

// fresh returns a start that owes nothing to any other.
func (s *starter) fresh(ctx context.Context, r *rand.Rand) (*hmm.Model, error) {
	labels := make([]int32, s.data.Rows())
	s.split(labels, 0, s.states, r)
	return s.roughly(ctx, labels, r)
}

// plain returns the start that most often does well alone: clusters of the numbers as they are.
func (s *starter) plain(ctx context.Context, r *rand.Rand) (*hmm.Model, error) {
	var dimensions [][]float64
	for _, column := range s.features {
		if !column.Symbolic() {
			dimensions = append(dimensions, column.Numbers())
		}
	}
	if dimensions == nil || s.leftRight {
		return s.fresh(ctx, r)
	}
	counted, err := s.counted(ctx, byClusters(dimensions, s.states, r), r)
	if err != nil {
		return nil, err
	}
	return s.soften(counted, 0.1, 1)
}

// taught returns the start that the labelled rows give.
func (s *starter) taught(ctx context.Context, r *rand.Rand) (*hmm.Model, error) {
	if s.labels.complete() {
		return s.counted(ctx, slices.Clone(s.labels.states), r)
	}
	// A labelled stretch can begin anywhere, also in a left-right chain.
	parameters := s.blank.Parameters()
	if start := parameters[0].Values[0]; isStart(parameters[0]) {
		kernel.Fill(start, 1/float64(len(start)))
	}
	open, err := s.blank.WithParameters(parameters)
	if err != nil {
		return nil, err
	}
	stretches := s.labels.stretches()
	labeled := subset(s.data, stretches)
	counted, err := update(ctx, open, labeled, pathsOf(labeled, gather(s.labels.states, stretches)))
	if err == nil && s.settles {
		counted, err = s.scatter(counted, r)
	}
	if err != nil {
		return nil, err
	}
	return s.soften(counted, 0.02, 1)
}

// following returns a start that has another model's states.
func (s *starter) following(ctx context.Context, other *hmm.Model, r *rand.Rand) (*hmm.Model, error) {
	paths, err := s.labels.bestPaths(ctx, other, 1)
	if err != nil {
		return nil, err
	}
	var labels []int32
	for _, path := range paths {
		labels = append(labels, path.States...)
	}
	counted, err := s.counted(ctx, labels, r)
	if err != nil {
		return nil, err
	}
	return s.soften(counted, 0.02, 1)
}

// varied returns a start that has the parent's states, but for one that is split in two. Unless the
// parent has a state too few, two neighbouring ones are merged to make room.
func (s *starter) varied(ctx context.Context, parent *hmm.Model, r *rand.Rand) (*hmm.Model, error) {
	paths, err := s.labels.bestPaths(ctx, parent, 1)
	if err != nil {
		return nil, err
	}
	ranks := make([]int32, len(parent.States()))
	for rank, state := range stateOrder(parent, parent.Parameters()) {
		if ranks[state] = int32(rank); s.leftRight {
			ranks[state] = int32(state)
		}
	}
	merged := int32(s.states)
	if len(ranks) == s.states {
		merged = r.Int32N(int32(s.states - 1))
	}
	labels := make([]int32, 0, s.data.Rows())
	for _, path := range paths {
		for _, state := range path.States {
			if labels = append(labels, ranks[state]); ranks[state] > merged {
				labels[len(labels)-1]--
			}
		}
	}
	s.split(labels, r.Int32N(int32(s.states-1)), 2, r)
	return s.roughly(ctx, labels, r)
}

// split divides the rows that have a label among so many labels from that one on. Higher ones move up.
func (s *starter) split(labels []int32, label int32, parts int, r *rand.Rand) {
	var rows []int
	for row, old := range labels {
		if old == label {
			rows = append(rows, row)
		} else if old > label {
			labels[row] += int32(parts - 1)
		}
	}
	if len(rows) == 0 {
		return
	}
	var groups []int32
	if s.leftRight {
		groups = inTurn(s.data, rows, parts, r)
	} else {
		groups = s.features.group(rows, parts, r)
	}
	for k, row := range rows {
		labels[row] += groups[k]
	}
}

func (s *starter) counted(ctx context.Context, labels []int32, r *rand.Rand) (*hmm.Model, error) {
	paths := pathsOf(s.data, labels)
	for k := 0; k < len(paths) && s.leftRight; k++ { // a short sequence must not skip a state
		highest := int32(0)
		for t, state := range paths[k].States {
			paths[k].States[t] = min(state, highest)
			highest = paths[k].States[t] + 1
		}
	}
	s.labels.impose(labels, !s.leftRight)
	model, err := update(ctx, s.blank.Model, s.data, paths)
	if !s.settles || err != nil {
		return model, err
	}
	const updates = 4
	model, err = s.scatter(model, r)
	for k := 0; k < updates && err == nil; k++ {
		if model, err = s.soften(model, revival, 1); err == nil {
			model, err = update(ctx, model, s.data, paths)
		}
	}
	return model, err
}

// update counts along paths. If a stay on them is impossible, as a Binomial can make it, the model stays as it is.
func update(ctx context.Context, m *hmm.Model, d *hmm.Data, paths []hmm.Path) (*hmm.Model, error) {
	statistics, err := m.Count(ctx, d, paths)
	if _, impossible := errors.AsType[*hmm.ImpossibleError](err); impossible {
		return m, nil
	} else if err != nil {
		return nil, err
	}
	next, _, err := m.Maximize(statistics)
	return next, err
}

// scatter sets a mixture's components apart, since EM cannot part those that are alike.
func (s *starter) scatter(m *hmm.Model, r *rand.Rand) (*hmm.Model, error) {
	parameters, width := m.Parameters(), logUniform(r, 0.3, 1.5)
	for _, p := range parameters {
		if p.Part == 0 || ofChain(p) || p.Shared {
			continue
		}
		for i, row := range p.Values {
			factor := math.Exp(width * r.NormFloat64() / 2)
			for k, x := range row {
				switch p.Domain {
				case hmm.Real:
					row[k] += width * r.NormFloat64() * min(unit(p, i, k), 1e100) / math.Sqrt(float64(len(row)))
				case hmm.Probabilities:
					row[k] *= math.Exp(width * r.NormFloat64())
				case hmm.Positive:
					row[k] = inBounds(p, x, x*factor)
				}
			}
			if p.Domain == hmm.Probabilities {
				p.Values[i], _ = simplex.Estimate(row, row)
			}
		}
	}
	if scattered, err := m.WithParameters(parameters); err == nil {
		return scattered, nil
	}
	return m, nil // which was at the edge of the valid models
}

// roughly returns what the labels count to, softened by a random share.
func (s *starter) roughly(ctx context.Context, labels []int32, r *rand.Rand) (*hmm.Model, error) {
	counted, err := s.counted(ctx, labels, r)
	if err != nil {
		return nil, err
	}
	// EM seldom turns a loose chain into a sticky one, so some starts are made so.
	stay := 1.0
	if r.IntN(3) == 0 {
		stay = logUniform(r, 2, max(float64(len(labels))/20, 4))
	}
	return s.soften(counted, logUniform(r, 0.01, 0.5), stay)
}

// soften takes a model a share of the way back to the blank, which revives what it has ruled out,
// and forgets its start. Its states are then left only once in so many rows that they were.
func (s *starter) soften(m *hmm.Model, share, stay float64) (*hmm.Model, error) {
	parameters, blank := m.Parameters(), s.blank.parameters
	for k, p := range parameters {
		switch toward := blank[k].Values; {
		case isStart(p):
			copy(p.Values[0], toward[0])
		case p.Domain == hmm.Real:
		case ofChain(p):
			for i, row := range p.Values {
				surprise := 1 - slices.Max(row) + 1/float64(s.data.Rows()) // so that a sticky state stays so
				row = simplex.Blend(p.Values[i:i+1], toward[i:], share*min(surprise, 1))[0]
				if own := i % len(row); toward[i][own] > 0 {
					row[own] += stay - 1
				}
				p.Values[i], _ = simplex.Estimate(row, nil)
			}
		default:
			copy(p.Values, simplex.Blend(p.Values, toward, share))
		}
	}
	return m.WithParameters(parameters)
}

func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(max(high/low, 1), r.Float64())
}
