package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/modelfile"
)

func (s *Solution) compiled(e hmm.Emission) hmm.Density {
	density, _ := e.Compile(s.states) // a model's emissions are valid
	return density
}

// lags returns how many steps back any emission looks.
func (s *Solution) lags() (most int) {
	for _, f := range s.factors {
		most = max(most, slices.Max(display.Map(s.compiled(f.emission).Fields(), func(f hmm.Field) int { return f.Lag })))
	}
	return most
}

// family follows a subject with an emission's family, and with what its parameters' names do not say.
func family(e hmm.Emission) string {
	name := "has the family " + cmp.Or(modelfile.Family(e), "that its program defines")
	switch e := e.(type) {
	case emit.WithZeros:
		return "is 0 with the probability named zero, and otherwise " + family(e.Positive)
	case emit.Mixture:
		parts := tabulate(len(e.Components), func(k int) string { return fmt.Sprintf("Component (%d) %s", k+1, family(e.Components[k])) })
		return "is a mixture: the sum of its components, each times its weight. " + strings.Join(parts, " ")
	case emit.Binomial:
		if e.TrialsColumn != "" {
			return name + ", with the number of trials in " + literal(e.TrialsColumn) + ". A step that lacks it has the factor 1."
		}
		return name + ", with " + display.Count(e.Trials, "trial") + "."
	case emit.MVGaussian:
		return name + ". A step that lacks some of the values has the density of the others."
	case emit.Regression:
		return name + ": it is Gaussian, and its mean is the intercept plus each slope times its regressor. A step that lacks a regressor has the factor 1."
	case emit.Token:
		return name + ", which smooths its counts of words. One that it never saw stands here as its shape and ending, such as " + literal("<aa:ing>") + "."
	case emit.Precomputed:
		return "has no parameters: it holds the log of each state's factor."
	}
	return name + "."
}

// writeByName adds a table of any emission's parameters, under the names that a model file has.
func (s *Solution) writeByName(d *document, e hmm.Emission) {
	var columns []series
	density := s.compiled(e)
	for _, p := range density.Parameters() {
		for k := range p.Values[0] {
			title := titleOf(p, k, density.Fields())
			if title == "" {
				continue
			} else if p.Part > 0 {
				title += fmt.Sprintf(" (%d)", p.Part)
			}
			columns = append(columns, series{title, func(i int) string {
				if p.Domain == hmm.Real && p.Scales != nil {
					return located(p.Values[i][k], p.Scales[i*len(p.Values[i])+k])
				}
				return decimal(p.Values[i][k])
			}})
		}
	}
	if len(columns) > 0 {
		d.add(s.byState(columns...))
	}
}

// titleOf names one of the values that a parameter has in each state, or returns "" if it is not shown.
func titleOf(p hmm.Parameter, k int, fields []hmm.Field) string {
	n, name := len(fields), func(field int) string { return literal(fields[field].Column) }
	switch width := len(p.Values[0]); {
	case p.Domain == hmm.Counts:
		return ""
	case p.Name == "weights":
		return fmt.Sprintf("weight (%d)", k+1)
	case p.Name == "slopes" && fields[k+1].Lag > 0:
		return fmt.Sprint("slope of lag ", fields[k+1].Lag)
	case p.Name == "slopes":
		return "slope of " + name(k+1)
	case p.Domain == hmm.Probabilities && fields[0].Symbolic:
		return literal(fields[0].Symbols[k])
	case p.Domain == hmm.Probabilities && k > 0, p.Domain == hmm.Covariance && k/n > k%n:
		return ""
	case p.Domain == hmm.Covariance:
		return "covariance of " + name(k/n) + ", " + name(k%n)
	case p.Domain == hmm.Real && width > 1 && width == n:
		return p.Name + " of " + name(k)
	}
	return p.Name
}
