package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

type section struct {
	name    string
	heading heading
	write   func(*Solution, *document)
}

var allSections = []section{
	{"model", "The model and the observations", (*Solution).writeModel},
	{"forward", "The forward pass", (*Solution).writeForward},
	{"backward", "The backward pass", (*Solution).writeBackward},
	{"viterbi", "The best path, by the Viterbi algorithm", (*Solution).writeViterbi},
	{"posterior", "The posterior probabilities", (*Solution).writePosterior},
	{"check", "A check at every step", (*Solution).writeCheck},
	{"compare", "All paths against the best path", (*Solution).writeCompare},
	{"enumeration", "Direct enumeration", (*Solution).writeEnumeration},
	{"update", "One Baum-Welch update", (*Solution).writeUpdate},
}

// Sections are names of parts of a solution. They are written in the order of [AllSections].
type Sections []string

// AllSections returns the name of every section.
func AllSections() Sections {
	return display.Map(allSections, func(s section) string { return s.name })
}

// Check refuses a name that no section has.
func (names Sections) Check() error {
	for _, name := range names {
		if !slices.Contains(AllSections(), name) {
			return fmt.Errorf("there is no section %q; the sections are %s", name, strings.Join(AllSections(), ", "))
		}
	}
	return nil
}

func (s *Solution) document(names Sections) document {
	d := document{title("A worked solution")}
	s.writeOpening(&d)
	for _, section := range allSections {
		if slices.Contains(names, section.name) {
			d.add(section.heading)
			section.write(s, &d)
		}
	}
	return d
}

// writeOpening has what every section needs, so that each can be read alone.
func (s *Solution) writeOpening(d *document) {
	for _, note := range s.scope() {
		d.add(paragraph(note))
	}
	names := s.model.States()
	key := tabulate(s.states, func(i int) string { return fmt.Sprintf("%d is %s", i+1, literal(names[i])) })
	if numbers := tabulate(s.states, ordinal[int]); slices.Equal(names, numbers) {
		key = numbers
	}
	d.say("The model has $N = %d$ hidden %s: %s.", s.states, plural(s.states, "state"), strings.Join(key, ", "))
	d.say("The sequence $O$ has $T = %d$ %s: %s.", s.rows, plural(s.rows, "observation"), strings.Join(tabulate(s.rows, s.observation), ", "))
	notes := fmt.Sprintf("At step $t$ the state is $i_t$ and the observation is $o_t$. A path starts in state $i$ with probability $π_i$, "+
		"and %s. State $j$ gives $o_t$ with probability $b_j(o_t)$. "+
		"Numbers are shown to %d significant digits, and computed with more.", s.wording().moving, digits)
	if s.sparing() {
		notes += " Terms that are 0 are left out."
	}
	if slices.ContainsFunc(slices.Concat(s.alpha...), value.vast) {
		notes += " A value too small even for a power of ten is written as $exp(x)$."
	}
	d.add(paragraph(notes))
	for _, note := range s.departures() {
		d.add(paragraph(note))
	}
	if len(s.given) > 0 {
		d.say("The model depends on %s, but has no emission for that. So it is no part of $O$, and every probability here takes it as given.", namesOf(s.given))
	}
	if lags := s.lags(); lags > 0 {
		d.say("Here $b$ and $β$ also take earlier observations as given. An emission looks back %s, and so has the factor 1 before $t = %d$.", display.Count(lags, "step"), lags+1)
	}
	if verb := density(s.model.Emissions()...); verb != "" {
		d.say("Here $b$ %s a density, not a probability, and can be above 1. The same goes for $α$, $β$, $δ$ and $P(O)$.", verb)
	}
}

// density returns "is" or "may be" if b is or may be a density, and otherwise "".
func density(emissions ...hmm.Emission) (verb string) {
	for _, e := range emissions {
		switch e := e.(type) {
		case emit.Gaussian, emit.MVGaussian, emit.Regression, emit.Student, emit.LogNormal, emit.Gamma, emit.Exponential, emit.Beta, emit.VonMises:
			return "is"
		case emit.Categorical, emit.Token, emit.Poisson, emit.Bernoulli, emit.Binomial, emit.NegBinomial:
		case emit.Mixture:
			verb = cmp.Or(density(e.Components...), verb)
		default:
			verb = cmp.Or(verb, "may be")
		}
	}
	return verb
}
