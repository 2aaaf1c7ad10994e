package explain

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// mostSymbols is the largest alphabet of which symbols that are not observed are shown too.
const mostSymbols = 12

func (s *Solution) writeModel(d *document) {
	d.say("The model has three parts. The start $π$ and the transitions $A$ choose a path of states, which is not seen. " +
		"The emissions $B$ choose an observation in each state, which is.")
	d.add(formulas{"π_i = P(i_1 = i)", s.wording().definition, "b_j(o_t) = P(o_t | i_t = j)"})
	if s.stationary {
		d.say("This model starts from its stationary distribution: the $π$ that a move leaves unchanged.")
	}
	if s.writeChain(d, s.chain); is[hmm.Logit](s.kind) {
		s.writeMatrices(d)
	}
	for _, f := range s.factors {
		d.say("%s", f.describe())
		s.writeParameters(d, f, f.emission)
	}
	if len(s.given) > 0 {
		d.say("The values that are given:")
		d.add(s.byStep(s.rows, display.Map(s.given, func(c hmm.Column) series {
			return series{literal(c.Name()), func(t int) string { return cellOrMissing(c, t) }}
		})...))
	}
	if len(s.factors) > 1 {
		d.say("Each emission has its own factor, and $b$ is their product, in the order above.")
		for t := range s.rows {
			d.work(s.step(t, t), tabulate(s.states, func(j int) line {
				factors := product(display.Map(s.factors, func(f factor) value { return f.b[t][j] }))
				return equation(fmt.Sprintf("b_{%d}(o_{%d})", j+1, t+1), factors, s.b[t][j])
			})...)
		}
	}
	missing := ""
	if slices.ContainsFunc(s.seen, func(c hmm.Column) bool { return len(s.observed(c)) < s.rows }) {
		missing = " A missing value says nothing about the state, so its factor is 1."
	}
	d.say("These are the values of $b$ that the sequence needs.%s", missing)
	d.add(s.byStep(s.rows, each("$b_{%d}(o_t)$", s.b)...))
}

func (f factor) names() string { return namesOf(f.columns) }

func (f factor) describe() string {
	switch e := f.emission.(type) {
	case emit.Categorical:
		some := ""
		if len(e.Symbols) > mostSymbols {
			some = fmt.Sprintf(" Of its %d symbols, only those in $O$ are shown.", len(e.Symbols))
		}
		return "The column " + f.names() + " is categorical: each state has a probability for each symbol." + some
	case emit.Gaussian:
		return "The column " + f.names() + " is Gaussian. In state $i$, a value $x$ has the density $exp(-(x - μ_i)^2 / (2 σ_i^2)) / (σ_i √(2π))$."
	case emit.Poisson:
		return "The column " + f.names() + " is Poisson. In state $i$, a count $x$ has the probability $exp(-λ_i) λ_i^x / x!$."
	}
	if len(f.columns) > 1 {
		return "The group of columns " + f.names() + " " + family(f.emission)
	}
	return "The column " + f.names() + " " + family(f.emission)
}

// writeParameters adds a table of a factor's emission, as it is or after the update.
func (s *Solution) writeParameters(d *document, f factor, e hmm.Emission) {
	of := func(title string, values []float64) series {
		return series{title, func(i int) string { return valueOf(values[i]).String() }}
	}
	switch e := e.(type) {
	case emit.Categorical:
		columns := display.Map(f.symbols(e), func(k int) series {
			return of(literal(e.Symbols[k]), display.Map(e.Probabilities, func(row []float64) float64 { return row[k] }))
		})
		if len(columns) > 0 {
			d.add(s.byState(columns...))
		}
	case emit.Gaussian:
		d.add(s.byState(series{"$μ_i$", func(i int) string { return located(e.Mean[i], e.SD[i]) }}, of("$σ_i$", e.SD)))
	case emit.Poisson:
		d.add(s.byState(of("$λ_i$", e.Rate)))
	default:
		s.writeByName(d, e)
	}
}

// symbols returns the indices of the symbols to show.
func (f factor) symbols(e emit.Categorical) (shown []int) {
	seen := tabulate(f.columns[0].Len(), func(t int) string { return symbolAt(f.columns[0], t) })
	for k, symbol := range e.Symbols {
		if len(e.Symbols) <= mostSymbols || slices.Contains(seen, symbol) {
			shown = append(shown, k)
		}
	}
	return shown
}

// rowsWhere returns the steps that pass a test.
func (s *Solution) rowsWhere(test func(t int) bool) (rows []int) {
	for t := range s.rows {
		if test(t) {
			rows = append(rows, t)
		}
	}
	return rows
}

// observed returns the steps at which a column has a value.
func (s *Solution) observed(c hmm.Column) []int {
	return s.rowsWhere(func(t int) bool { return cell(c, t) != "" })
}
