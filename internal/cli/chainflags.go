package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
)

func (f *fitFlags) registerChain(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringSliceVar(&f.covariates, "transitions-on", nil, "make the transitions a multinomial logit of these `columns`")
	set.IntVar(&f.Order, "order", 1, "let the next state depend on the last `1|2` states")
	set.StringVar(&f.durations, "durations", "", "give the lengths of stays this `family`: poisson, negbinomial, or a mixture such as 2*poisson")
	set.IntVar(&f.LongestStay, "longest-stay", 0, "with durations, let stays go on geometrically after `D` rows (default by the stays in a plain fit)")
	set.StringSliceVar(&f.ends, "end", nil, "with left-right, --labels or --from, make sequences finish in one of these `states`, or in the last")
}

func (f *fitFlags) settleChain() error {
	given := f.command.Flags().Changed
	kinds := slices.DeleteFunc([]bool{f.covariates != nil, f.Order == 2, given("durations")}, func(is bool) bool { return !is })
	switch {
	case f.from != "" && slices.ContainsFunc([]string{"lags", "regress-on", "transitions-on", "order", "durations"}, given):
		return errors.New("--from keeps the model's structure, so it takes no --lags, --regress-on, --transitions-on, --order or --durations")
	case f.Order != 1 && f.Order != 2:
		return errors.New("--order is 1 or 2")
	case f.lags < 0 || f.lags > hmm.MaxLag:
		return fmt.Errorf("--lags must be from 0 to the limit of %d", hmm.MaxLag)
	case len(kinds) > 1:
		return errors.New("give only one of --transitions-on, --order 2 and --durations")
	case len(kinds) > 0 && f.start == "stationary":
		return errors.New("a chain with --transitions-on, --order 2 or --durations has a free --start")
	case given("longest-stay") && (!given("durations") && f.from == "" || f.LongestStay < 1):
		return errors.New("--longest-stay needs --durations or --from, and must be at least 1")
	case f.ends != nil && f.from == "" && (f.topology != "left-right" && f.labels == "" || f.states.fewest < f.states.most):
		return errors.New("--end needs --from, or else --labels or --topology left-right with one number of --states, since other states have no names until they are fitted")
	case f.method == "online" && (f.ends != nil || given("durations")):
		return errors.New("--method online cuts sequences anywhere, so it takes no --durations or --end")
	case !given("durations"):
		return nil
	}
	r, err := parseRecipe(f.durations)
	if err != nil || slices.ContainsFunc(r.components, func(name string) bool { return name != "poisson" && name != "negbinomial" }) {
		return fmt.Errorf("--durations is poisson, negbinomial, or a mixture of them such as 2*poisson, not %q", f.durations)
	}
	f.Durations = r.family(subject{column: hmm.StayColumn})
	return nil
}

// settleEnds finds the states of --end among these, or else among those that are numbered from 1.
func (f *fitFlags) settleEnds(states []string) error {
	for numbered := states == nil; numbered && f.ends != nil && len(states) < f.states.most; {
		states = append(states, strconv.Itoa(len(states)+1))
	}
	for _, name := range f.ends {
		state := slices.Index(states, name)
		if state < 0 && name == "last" {
			state = len(states) - 1
		}
		if f.Ends = append(f.Ends, state); state < 0 {
			return usagef("--end %q is not a state; they are %s", name, listed(states))
		}
	}
	return nil
}
