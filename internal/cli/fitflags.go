package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
)

type fitFlags struct {
	dataFlags
	fit.Options
	states stateRange
	columnFlags
	durations               string
	ends                    []string
	method, start, topology string
	from, priorModel        string
	heldOut                 []string
}

func (f *fitFlags) register(cmd *cobra.Command) {
	f.dataFlags.register(cmd, 0)
	f.Priors = map[string]float64{}
	set := cmd.Flags()
	set.Var(&f.states, "states", "fit so many states, or each number in a range such as 2-6, from which BIC picks")
	set.Var(&f.emissions, "emit", "model these columns, or those that match a pattern such as c*, with this family: "+familyNames+"; binomial:10 or binomial:COLUMN gives the trials, and 3*gaussian or gamma+lognormal is a mixture (repeatable)")
	set.IntVar(&f.lags, "lags", 0, "regress each gaussian column on its last `P` values")
	set.StringSliceVar(&f.regressors, "regress-on", nil, "regress each gaussian column on these `columns`")
	f.registerChain(cmd)
	set.StringVar(&f.labels, "labels", "", "learn from the known states in this `column`, which name them; rows without one are inferred")
	set.StringVar(&f.by, "by", "", "fit a model for each value of this `column`, to the folder that -o names")
	set.StringVar(&f.from, "from", "", "start from this `model`, once, and keep its structure, names and zeros")
	set.StringVar(&f.method, "method", "auto", "the training method: `auto|baum-welch|viterbi|online`")
	set.IntVar(&f.MaxIterations, "max-iter", fit.DefaultMaxIterations, "make at most `K` updates from each start")
	set.Float64Var(&f.Tolerance, "tol", fit.DefaultTolerance, "stop when the log-likelihood has less than `E` to gain; 0 makes exactly K updates")
	set.IntVar(&f.Restarts, "restarts", 0, "try `R` starts (default as many as suit the states and the data)")
	set.Uint64Var(&f.Seed, "seed", defaultSeed, "the `number` that fixes the starts")
	set.StringVar(&f.start, "start", "free", "the first state's distribution is `free|stationary`; --from keeps the model's kind")
	set.StringVar(&f.topology, "topology", "full", "the moves that the chain may make: `full|left-right`")
	set.StringSliceVar(&f.Share, "share", nil, "make these `parameters` the same in all states, such as sd or wind.sd")
	set.StringSliceVar(&f.Freeze, "freeze", nil, "keep the --from values of these `parameters`, such as start,transitions,mean")
	set.Var(priors(f.Priors), "prior", "add so many imagined observations to a parameter in each state, such as transitions=1,sd=2")
	set.StringVar(&f.priorModel, "prior-model", "", "with --from, take the imagined observations to be typical of this `model`")
	set.BoolVar(&f.Errors, "errors", false, "also give each parameter's standard error and 95% interval")
	set.StringArrayVar(&f.heldOut, "held-out", nil, "also give the log-likelihood of this `file`, which is not trained on (repeatable)")
}

// settle checks the flags, and turns them into the library's options.
func (f *fitFlags) settle() error {
	f.labels, f.by = strings.TrimSpace(f.labels), strings.TrimSpace(f.by)
	f.Labels = f.labels
	methods := []string{fit.Accelerated: "auto", fit.BaumWelch: "baum-welch", fit.Viterbi: "viterbi", fit.Online: "online"}
	err := cmp.Or(checkChoice("method", f.method, methods...), checkChoice("start", f.start, "free", "stationary"),
		checkChoice("topology", f.topology, "full", "left-right"), f.checkCombination(), f.settleChain())
	f.Method, f.LeftRight = fit.Method(slices.Index(methods, f.method)), f.topology == "left-right"
	if f.command.Flags().Changed("start") {
		f.Start = map[string]fit.Start{"free": fit.Free, "stationary": fit.Stationary}[f.start]
	}
	if f.Tolerance == 0 {
		f.Tolerance = -1 // the library's way to ask for exactly MaxIterations updates
	}
	for _, names := range [][]string{f.Share, f.Freeze, f.regressors, f.covariates, f.ends} {
		copy(names, display.Map(names, strings.TrimSpace))
	}
	return cmp.Or(err, checkDistinct(f.regressors), checkDistinct(f.covariates))
}

func (f *fitFlags) checkCombination() error {
	switch given := f.command.Flags().Changed; {
	case given("labels") && f.labels == "" || given("by") && f.by == "" || f.by != "" && strings.EqualFold(f.by, f.labels):
		return errors.New("--labels and --by each need a column of their own")
	case f.from == "" && f.labels == "" && !given("states"):
		return errors.New("give the number of states with --states N, known states with --labels, or a model to start from with --from")
	case f.method == "online" && f.labels+f.by != "":
		return errors.New("--method online takes no --labels or --by, which need all rows to know the states and the classes")
	case f.Errors && (f.method == "online" || f.method == "viterbi"):
		return errors.New("--errors needs a maximum of the likelihood, which --method viterbi and online do not reach")
	case f.by != "" && f.heldOut != nil:
		return errors.New("--by takes no --held-out; hmm classify scores other data under each class")
	case f.from != "" && (given("emit") || given("topology") || f.Restarts > 1):
		return errors.New("--from starts once and keeps the model's structure, so it takes no --emit, --topology or --restarts")
	case f.from == "" && (given("freeze") || given("prior-model")):
		return errors.New("--freeze and --prior-model need a model to start from, with --from")
	case given("prior-model") && len(f.Priors) == 0:
		return errors.New("--prior-model needs --prior, which says how much it weighs")
	case f.topology == "left-right" && f.start == "stationary":
		return errors.New("a left-right chain starts in its first state, so its --start cannot be stationary")
	case f.method == "online" && (given("max-iter") || given("tol") || f.states.fewest < f.states.most):
		return errors.New("--method online goes through the data once, so it takes no --max-iter, --tol or range of --states")
	case f.MaxIterations < 1 || given("restarts") && f.Restarts < 1:
		return errors.New("--max-iter and --restarts must be at least 1")
	case f.Tolerance < 0 || math.IsNaN(f.Tolerance):
		return errors.New("--tol must be 0 or more")
	}
	return nil
}

// stateRange is the value of --states.
type stateRange struct{ fewest, most int }

func (r *stateRange) Type() string   { return "N|A-B" }
func (r *stateRange) String() string { return "" }

func (r *stateRange) Set(value string) error {
	low, high, isRange := strings.Cut(value, "-")
	if !isRange {
		high = low
	}
	var lowErr, highErr error
	r.fewest, lowErr = strconv.Atoi(strings.TrimSpace(low))
	r.most, highErr = strconv.Atoi(strings.TrimSpace(high))
	if lowErr != nil || highErr != nil || r.fewest < 1 || r.most < r.fewest || r.most > hmm.MaxStates {
		return fmt.Errorf("write a whole number from 1 to the limit of %d, or a rising range such as 2-6", hmm.MaxStates)
	}
	return nil
}

// priors is the value of --prior.
type priors map[string]float64

func (p priors) Type() string   { return "NAME=WEIGHT[,...]" }
func (p priors) String() string { return "" }

func (p priors) Set(value string) error {
	for item := range strings.SplitSeq(value, ",") {
		at := strings.LastIndexByte(item, '=')
		weight, err := strconv.ParseFloat(strings.TrimSpace(item[at+1:]), 64)
		if at < 0 || err != nil || !(weight >= 0 && weight <= hmm.MaxWeight) {
			return fmt.Errorf("write it as NAME=WEIGHT, such as transitions=1, with a weight from 0 to %g", hmm.MaxWeight)
		}
		p[strings.TrimSpace(item[:at])] = weight
	}
	return nil
}
