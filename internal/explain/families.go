package explain

import (
	"fmt"
	"math"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

const weightless = "State %d has no weight, or next to none, so its parameters stay as they are."

// writeEmissionUpdate shows how the expected visits give a factor's next parameters.
func (s *Solution) writeEmissionUpdate(d *document, f factor, next hmm.Emission) {
	const weights = "w_i = Σ_t γ_t(i)"
	column, rows := f.columns[0], s.observed(f.columns[0])
	opening := "Now the column " + f.names() + ". The weight $w_i$ is the expected number of its values that come from state $i$."
	var estimates func(i int, weight value) []line
	switch next := next.(type) {
	case emit.Categorical:
		d.say("%s A symbol $v_k$ gets the share of that weight which falls on the steps where it is seen.", opening)
		d.add(formulas{weights, "new b_i(v_k) = (Σ_{t: o_t = v_k} γ_t(i)) / w_i"})
		estimates = func(i int, weight value) []line {
			return display.Map(f.symbols(next), func(k int) line {
				seen := s.visits(i, s.rowsWhere(func(t int) bool { return symbolAt(column, t) == next.Symbols[k] }))
				return quotient(fmt.Sprintf("new b_{%d}(v_{%d})", i+1, k+1), seen, weight, valueOf(next.Probabilities[i][k]))
			})
		}
		if symbols := f.symbols(next); len(symbols) > 0 {
			key := display.Map(symbols, func(k int) string { return fmt.Sprintf("$v_{%d}$ is %s", k+1, literal(next.Symbols[k])) })
			d.say("Here %s.", strings.Join(key, ", "))
		}
	case emit.Poisson:
		d.say("%s The rate is the weighted mean of the counts $x_t$.", opening)
		d.add(formulas{weights, "new λ_i = (Σ_t γ_t(i) x_t) / w_i"})
		estimates = func(i int, weight value) []line {
			counts := s.shown(display.Map(rows, func(t int) product { return product{s.gamma[t][i], valueOf(column.Numbers()[t])} }))
			return []line{quotient(fmt.Sprintf("new λ_{%d}", i+1), counts, weight, valueOf(next.Rate[i]))}
		}
	case emit.Gaussian:
		old := f.emission.(emit.Gaussian) // the new mean is found as a shift from the old
		copy(next.Mean, tabulate(s.states, func(i int) float64 { return denoised(next.Mean[i], max(next.SD[i], math.Abs(old.Mean[i]))) }))
		d.say("%s The mean and the variance are weighted means, of the values $x_t$ and of their squared distances from the new mean.", opening)
		d.add(formulas{weights, "new μ_i = (Σ_t γ_t(i) x_t) / w_i", "new σ_i^2 = (Σ_t γ_t(i) (x_t - new μ_i)^2) / w_i"})
		estimates = func(i int, weight value) []line { return s.moments(next, column, i, weight) }
	default:
		s.writeNewByName(d, f, next)
		return
	}
	for i := range s.states {
		if s.update.warns(hmm.NoValues, i, column.Name()) {
			d.say(weightless, i+1)
			continue
		}
		visits := s.visits(i, rows)
		weight := equation(fmt.Sprintf("w_{%d}", i+1), visits, visits.value())
		d.work(fmt.Sprintf("In state %d:", i+1), append([]line{weight}, estimates(i, visits.value())...)...)
	}
	d.say("The new $B$ for %s:", f.names())
	s.writeParameters(d, f, next)
}

// writeNewByName has the result of an update whose arithmetic is not shown.
func (s *Solution) writeNewByName(d *document, f factor, next hmm.Emission) {
	if len(s.compiled(next).Parameters()) == 0 {
		d.say("The emission of %s has no parameters to update.", f.names())
		return
	}
	d.say("Now the emission of %s. The new parameters of state $i$ come from the values of all steps, each with the weight $γ_t(i)$:", f.names())
	s.writeByName(d, next)
	for i := range s.states {
		if column := f.columns[0].Name(); s.update.warns(hmm.NoValues, i, column) {
			d.say(weightless, i+1)
		} else if s.update.warns(hmm.Collapsed, i, column) {
			d.say("State %d has shrunk onto one value or a few, so its new parameters and the new $P(O)$ say little.", i+1)
		}
	}
}

// moments shows a Gaussian's new mean and spread in a state. Its terms have signs, which a sum lacks.
func (s *Solution) moments(next emit.Gaussian, column hmm.Column, i int, weight value) []line {
	var values, squares []string
	var spread sum
	for _, t := range s.observed(column) {
		gamma, x := s.gamma[t][i], column.Numbers()[t]
		if gamma == zero && s.sparing() {
			continue
		}
		factor, distance := exact(x), denoised(x-next.Mean[i], x)
		if x < 0 {
			factor = "(" + factor + ")"
		}
		values = append(values, fmt.Sprint(gamma, "×", factor))
		squares = append(squares, fmt.Sprint(gamma, "×(", decimal(distance), ")^2"))
		spread = append(spread, product{gamma, 2 * valueOf(math.Abs(distance))})
	}
	weighted := func(terms []string) string { return fmt.Sprint("(", strings.Join(terms, " + "), ") / ", weight) }
	sd := valueOf(next.SD[i])
	newMean, newSD := equation(fmt.Sprintf("new μ_{%d}", i+1), weighted(values), located(next.Mean[i], next.SD[i])), equation(fmt.Sprintf("new σ_{%d}", i+1), sd)
	if !(spread.value() - weight).near(2*sd, 1e-6) {
		return []line{newMean, newSD.with("the formula gives too small a spread to use, so it is held here")}
	}
	return []line{newMean, equation(fmt.Sprintf("new σ_{%d}^2", i+1), weighted(squares), 2*sd), newSD}
}
