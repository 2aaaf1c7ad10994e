package kernel

// InStrands offers another way to form bands: of rows that are a period apart. It is taken if those share far more
// sources than neighbours do, as in a second-order chain. No bit of a result depends on it.
func (w *Weights) InStrands(period int, entries []Entry, zero float64) *Weights {
	if period < 2 || w.size%period != 0 || w.size/period < bandHeight {
		return w
	}
	byStrand := make([][]Entry, period)
	for _, e := range entries {
		byStrand[e.Row%period] = append(byStrand[e.Row%period], Entry{e.Row / period, e.Source, e.Value})
	}
	strands, cost := make([]*Weights, period), 0
	for k, own := range byStrand {
		strands[k] = inBands(w.size/period, w.size, own, zero)
		cost += len(strands[k].sources) + bandHeight // and its call
	}
	if 3*cost < 2*len(w.sources) {
		w.strands = strands
	}
	return w
}

// runStrands takes each step as a matrix product for each strand.
func (r *Recursion) runStrands(s *run) {
	strands := r.Weights.strands
	rowsOf := func(t *track, step, first, apart int) track {
		return track{values: t.values, at: t.at + step*t.step + first*t.stride, stride: apart * t.stride}
	}
	for step := range s.steps {
		latest := rowsOf(&s.latest, step, 0, 1)
		for k, w := range strands {
			one := run{steps: 1, noPriors: s.noPriors, ahead: s.ahead, prior: rowsOf(&s.prior, step, k, len(strands)), tile: rowsOf(&s.tile, step, k, len(strands))}
			r.runVector(&one, &w.bands, w.size, r.Weights.size, r.Lanes, &latest, &track{values: w.flat(), stride: bandHeight})
		}
	}
}
