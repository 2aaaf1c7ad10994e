package fit

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"runtime"

	"github.com/trellis-go/hmm"
)

// The defaults of [Options].
const (
	DefaultMaxIterations = 2000
	DefaultTolerance     = 1e-5
)

// Options are the settings of a fit. In each, 0 stands for the default.
type Options struct {
	Method Method
	// MaxIterations caps the updates of each run of EM. To reach it is not to converge.
	MaxIterations int
	// Tolerance ends a run once its log-likelihood has less than this still to gain. If it is
	// negative, a run makes exactly MaxIterations plain updates.
	Tolerance float64
	// Restarts is the number of starts that [Search] tries, and Seed picks them. By default there
	// are more for more states and fewer for more data.
	Restarts int
	Seed     uint64

	// Labels names a column of symbols that has each row's state, or is missing where that is not known. In a [Search]
	// the states take the labels' names, and for [From] they must have them. Each row of probabilities that has no prior
	// then gets one imagined observation, spread evenly.
	Labels string

	Start Start
	// LeftRight has [Search] fit a chain that starts in its first state, and stays or moves to the next.
	LeftRight bool
	// Ends are the states that a sequence must finish in. A [Search] takes them only with LeftRight or Labels.
	Ends []int

	// [Search] fits a chain of one of these kinds in place of a matrix.
	TransitionsOn []string // the covariates of an [hmm.Logit]
	Order         int      // 2 for an [hmm.SecondOrder]
	Durations     Family   // for the Stays of an [hmm.SemiMarkov], such as emit.Poisson{Column: hmm.StayColumn}
	LongestStay   int      // its Longest, also for [From]; by default it goes by the stays in a plain fit

	// Share names parameters that are the same in all states, and Freeze those that keep the values
	// that [From] is given. A name is that of an [hmm.Parameter], such as "sd"; or that after a column,
	// as in "wind.sd"; "emissions" for all of theirs; or "durations", or "durations.rate" and the like.
	Share, Freeze []string
	// Priors gives so many imagined observations in each state to the named parameters. They are typical
	// of PriorModel, which only [From] takes. Without it they are typical of the data as a whole, and
	// for probabilities there are so many of each outcome.
	Priors     map[string]float64
	PriorModel *hmm.Model

	// Errors adds those of [StandardErrors] to the result; in [Compare], to the one that [Pick] takes.
	Errors bool

	// More has the rows that [Online] goes on to after the data that it is given.
	More iter.Seq2[Load, error]

	// Threads limits the goroutines, and changes no bit of the result. The default is GOMAXPROCS.
	Threads int
	// Progress is called after each update, from one goroutine at a time.
	Progress func(Progress)

	anyNames bool     // Share may name parameters that the model lacks
	names    []string // of the states, if there are Labels
	inClass  bool     // the data is one of several classes
}

// A Method is a way to train.
type Method int

const (
	// Accelerated is Baum-Welch with leaps along its way, each taken only if it raises the likelihood.
	Accelerated Method = iota
	// BaumWelch is the plain iteration of the textbooks.
	BaumWelch
	// Viterbi counts along the best paths alone. It raises their probability, not the likelihood.
	Viterbi
	// Online goes through the rows once, and updates after each batch of them. A [Search] does so
	// only with [Options.More], from the best fit of its data.
	Online
)

// A Start says where the distribution of a sequence's first state comes from.
type Start int

// By default the start is as in the model that [From] is given, and Free in a [Search].
const (
	Free       Start = iota + 1 // it is a parameter
	Stationary                  // it is the chain's equilibrium
)

// Progress says how far a fit has come.
type Progress struct {
	Share         float64 // of a search, roughly; 0 if it is not known
	Iteration     int     // of the run that was just updated
	LogLikelihood float64 // of that run, on the rows that it has
}

// settled checks the options and the data, and fills in the defaults.
func (o Options) settled(c *Corpus) (Options, error) {
	switch {
	case o.MaxIterations < 0 || o.Restarts < 0 || o.Threads < 0 || math.IsNaN(o.Tolerance):
		return o, errors.New("the numbers of iterations, restarts and threads cannot be negative, nor the tolerance NaN")
	case o.Method < Accelerated || o.Method > Online || o.Start < 0 || o.Start > Stationary:
		return o, errors.New("there is no such method, or kind of start")
	case o.Labels != "" && o.Method == Online:
		return o, errors.New("online training takes no labels")
	case o.Errors && (o.Method == Viterbi || o.Method == Online):
		return o, errors.New("standard errors need a maximum of the likelihood, which Viterbi and online training do not reach")
	case o.More != nil && o.Method != Online:
		return o, errors.New("only online training takes more rows")
	case o.Method == Online && c.shards != nil:
		return o, errors.New("online training takes its rows in turn, from More and not from shards")
	}
	o.MaxIterations = cmp.Or(o.MaxIterations, DefaultMaxIterations)
	o.Tolerance = cmp.Or(o.Tolerance, DefaultTolerance)
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return o, cmp.Or(o.checkChain(), c.check())
}
