package cli

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
)

// A subject is what a family is to model, and what it is told besides.
type subject struct {
	column  string
	columns []string // with that one first, if they are modelled together
	trials  string   // a number or a column
	lags    int
	on      []string
}

var families = map[string]func(s subject) fit.Family{
	"bernoulli":   func(s subject) fit.Family { return emit.Bernoulli{Column: s.column} },
	"beta":        func(s subject) fit.Family { return emit.Beta{Column: s.column} },
	"categorical": func(s subject) fit.Family { return emit.Categorical{Column: s.column} },
	"exponential": func(s subject) fit.Family { return emit.Exponential{Column: s.column} },
	"gamma":       func(s subject) fit.Family { return emit.Gamma{Column: s.column} },
	"lognormal":   func(s subject) fit.Family { return emit.LogNormal{Column: s.column} },
	"mvgaussian":  func(s subject) fit.Family { return emit.MVGaussian{Columns: s.columns} },
	"negbinomial": func(s subject) fit.Family { return emit.NegBinomial{Column: s.column} },
	"poisson":     func(s subject) fit.Family { return emit.Poisson{Column: s.column} },
	"student":     func(s subject) fit.Family { return emit.Student{Column: s.column} },
	"token":       func(s subject) fit.Family { return emit.Token{Column: s.column} },
	"vonmises":    func(s subject) fit.Family { return emit.VonMises{Column: s.column} },
	"binomial": func(s subject) fit.Family {
		trials, _ := strconv.Atoi(s.trials)
		return emit.Binomial{Column: s.column, Trials: trials, TrialsColumn: trialsColumn(s.trials)}
	},
	"gaussian": func(s subject) fit.Family {
		if s.lags+len(s.on) > 0 {
			return emit.Regression{Column: s.column, Lags: s.lags, On: s.on}
		}
		return emit.Gaussian{Column: s.column}
	},
}

// madeOtherwise has the families of a model file that --emit does not name.
var madeOtherwise = map[string]string{
	"mixture":     "write a mixture by its components, such as 2*gaussian or gaussian+student",
	"precomputed": "precomputed has nothing to learn; write it in a model file, and train the chain around it with --from",
	"regression":  "a regression is a gaussian with --lags or --regress-on",
}

var familyNames = strings.Join(slices.Sorted(maps.Keys(families)), ", ")

func trialsColumn(trials string) string {
	if _, err := strconv.Atoi(trials); err == nil {
		return ""
	}
	return trials
}

// A recipe is a family as it is typed: gamma, binomial:10, or a mixture such as 2*gaussian+student.
type recipe struct {
	components []string
	trials     string
}

var componentTerm = regexp.MustCompile(`^\s*(?:(\d{1,3})\s*\*\s*)?(\w+)\s*$`)

func parseRecipe(text string) (r recipe, _ error) {
	text, r.trials, _ = strings.Cut(text, ":")
	for part := range strings.SplitSeq(strings.ToLower(text), "+") {
		match := componentTerm.FindStringSubmatch(part)
		if match != nil && madeOtherwise[match[2]] != "" {
			return r, errors.New(madeOtherwise[match[2]])
		} else if match == nil || families[match[2]] == nil {
			return r, fmt.Errorf("the families are %s, and mixtures such as 2*gaussian or gaussian+student", familyNames)
		}
		copies, err := strconv.Atoi(match[1])
		if err != nil {
			copies = 1
		}
		r.components = append(r.components, slices.Repeat(match[2:], copies)...)
	}
	r.trials = strings.TrimSpace(r.trials)
	switch trials, err := strconv.Atoi(r.trials); {
	case len(r.components) == 0 || len(r.components) > emit.MaxComponents:
		return r, fmt.Errorf("a mixture has from 1 to %d components", emit.MaxComponents)
	case len(r.components) > 1 && slices.Contains(r.components, "token"):
		return r, errors.New("token cannot be in a mixture, which would be one distribution over words again")
	case r.trials != "" && !slices.Contains(r.components, "binomial") || err == nil && trials < 1:
		return r, errors.New("only binomial takes a number of trials, from 1, or their column, as in binomial:10")
	case slices.ContainsFunc(r.components, func(name string) bool { return kindOfValue(name) != kindOfValue(r.components[0]) }):
		return r, errors.New("a mixture's families must all be of counts, all of one real number, or all the same")
	}
	return r, nil
}

// kindOfValue groups the families that can be mixed. A probability and a density do not add up.
func kindOfValue(family string) string {
	switch family {
	case "bernoulli", "binomial", "negbinomial", "poisson":
		return "count"
	case "categorical", "mvgaussian", "vonmises":
		return family
	}
	return "real"
}

func (r recipe) is(family string) bool {
	return !slices.ContainsFunc(r.components, func(name string) bool { return name != family })
}

func (r recipe) family(s subject) fit.Family {
	s.trials = r.trials
	if len(r.components) == 1 {
		return families[r.components[0]](s)
	}
	return emit.Mixture{Components: display.Map(r.components, func(name string) hmm.Emission { return families[name](s) })}
}
