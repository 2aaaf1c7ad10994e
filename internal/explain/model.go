package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// mostSymbols is the largest alphabet of which symbols that are not observed are shown too.
const mostSymbols = 12

func (s *Solution) writeModel(d *document) {
	d.say("The model has three parts. The start $π$ and the transitions $A$ choose a path of states, which is not seen. " +
		"The emissions $B$ choose an observation in each state, which is.")
	d.add(formulas{"π_i = P(i_1 = i)", "a_{ij} = P(i_{t+1} = j | i_t = i)", "b_j(o_t) = P(o_t | i_t = j)"})
	if s.stationary {
		d.say("This model starts from its stationary distribution: the $π$ that a move leaves unchanged.")
	}
	d.add(s.chainGrid(s.chain))
	for _, f := range s.factors {
		d.say("%s", f.describe())
		s.writeParameters(d, f, f.emission)
	}
	if len(s.factors) > 1 {
		d.say("The columns are independent given the state, so $b$ is the product of their factors, in the order above.")
		for t := range s.rows {
			d.work(s.step(t, t), tabulate(s.states, func(j int) line {
				factors := product(mapped(s.factors, func(f factor) value { return f.b[t][j] }))
				return equation(fmt.Sprintf("b_{%d}(o_{%d})", j+1, t+1), factors, s.b[t][j])
			})...)
		}
	}
	missing := ""
	if slices.ContainsFunc(s.data.Columns(), func(c hmm.Column) bool { return len(s.observed(c)) < s.rows }) {
		missing = " A missing value says nothing about the state, so its factor is 1."
	}
	d.say("These are the values of $b$ that the sequence needs.%s", missing)
	d.add(s.byStep(s.rows, each("$b_{%d}(o_t)$", s.b)...))
}

func (s *Solution) chainGrid(c chain) grid {
	columns := []series{{"$π_i$", func(i int) string { return c.pi[i].String() }}}
	title := "$a_{i%d}$"
	if s.states > 9 {
		title = "$a_{i,%d}$"
	}
	return s.byState(append(columns, each(title, c.a)...)...)
}

func (f factor) names() string {
	return strings.Join(mapped(f.columns, func(c hmm.Column) string { return literal(c.Name()) }), ", ")
}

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
	return "The emission of " + f.names() + " is shown by its values of $b$, and not by its parameters."
}

// writeParameters adds a table of a factor's emission, as it is or after the update.
func (s *Solution) writeParameters(d *document, f factor, e hmm.Emission) {
	of := func(title string, values []float64) series {
		return series{title, func(i int) string { return valueOf(values[i]).String() }}
	}
	switch e := e.(type) {
	case emit.Categorical:
		columns := mapped(f.symbols(e), func(k int) series {
			return of(literal(e.Symbols[k]), mapped(e.Probabilities, func(row []float64) float64 { return row[k] }))
		})
		if len(columns) > 0 {
			d.add(s.byState(columns...))
		}
	case emit.Gaussian:
		d.add(s.byState(series{"$μ_i$", func(i int) string { return mean(e, i) }}, of("$σ_i$", e.SD)))
	case emit.Poisson:
		d.add(s.byState(of("$λ_i$", e.Rate)))
	}
}

// mean has more digits where its spread would be lost in the usual ones, as at 1e9 ± 1.
func mean(e emit.Gaussian, i int) string {
	if more := display.Exponent(e.Mean[i]) - display.Exponent(e.SD[i]) - 2; more > 0 {
		return strconv.FormatFloat(e.Mean[i], 'g', min(digits+more, 15), 64)
	}
	return decimal(e.Mean[i])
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
