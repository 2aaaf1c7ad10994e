package fit

import (
	"context"
	"errors"
	"fmt"

	"github.com/trellis-go/hmm"
)

// Search learns a model of so many states, with an emission from each family. Unless the chain is
// left-right, its states are ordered by the first family's mean, or by their labels' names.
// With [Options.Labels], 0 states are as many as there are labels; any more have no label.
//
// It tries starts in rounds: first fresh ones, then also variations of the best so far. On large data
// it does so on a sample, and only the best few are trained on all rows.
func Search[D Input](ctx context.Context, d D, states int, families []Family, o Options) (*Result, error) {
	results, err := Compare(ctx, d, states, states, families, o)
	if len(results) == 0 {
		return nil, err
	}
	return results[0], err
}

// Compare is [Search] for each number of states from fewest to most. [Pick] chooses among the results.
func Compare[D Input](ctx context.Context, d D, fewest, most int, families []Family, o Options) ([]*Result, error) {
	c := corpusOf(d)
	o, one, err := o.beginSearch(ctx, c, fewest, most, families)
	if err != nil {
		return nil, c.blame(ctx, err)
	}
	results, err := o.compare(ctx, c, one, fewest, most)
	return results, c.blame(ctx, err)
}

// beginSearch checks all that it can before any training, and returns a model of one state.
func (o Options) beginSearch(ctx context.Context, c *Corpus, fewest, most int, families []Family) (_ Options, one *hmm.Model, err error) {
	if o, err = o.settled(c); err == nil {
		err = o.checkSearch(fewest, most)
	}
	if err == nil {
		one, err = typical(c.data, families)
	}
	if err == nil {
		_, err = c.ask(ctx, &Query{Kind: scoring, Model: one}, o.Threads) // finds a value that no state can have
	}
	return o, one, err
}

func (o Options) compare(ctx context.Context, c *Corpus, one *hmm.Model, fewest, most int) (results []*Result, _ error) {
	labels, err := o.labelNames(ctx, c, fewest, most)
	if err != nil {
		return nil, err
	}
	if fewest, most = max(fewest, len(labels)), max(most, len(labels)); most > c.rows {
		return nil, &hmm.DataError{Row: -1, Cause: fmt.Sprintf("%d rows have too few distinct values for %d states", c.rows, most)}
	}
	var smaller *hmm.Model
	for states := fewest; states <= most; states++ {
		o.names = withOthers(labels, states)
		result, err := search(ctx, o, c, one, states, smaller)
		if result != nil {
			results, smaller = append(results, result), result.Model
		}
		if failed(ctx, err) {
			return nil, err
		} else if err != nil {
			return results, err
		}
	}
	if best := Pick(results); o.Errors {
		o.names = best.Model.States()
		t, _ := newTrainer(o, c) // as the search has
		return results, t.addErrors(ctx, best)
	}
	return results, nil
}

func (o Options) checkSearch(fewest, most int) error {
	switch {
	case fewest < 0 || fewest == 0 && o.Labels == "":
		return fmt.Errorf("cannot fit %d states", fewest)
	case most > hmm.MaxStates:
		return fmt.Errorf("cannot fit %d states: the limit is %d", most, hmm.MaxStates)
	case fewest > most:
		return fmt.Errorf("there is no number of states from %d to %d", fewest, most)
	case len(o.Freeze) > 0 || o.PriorModel != nil:
		return errors.New("frozen parameters and a prior's model need a model to start from")
	case o.LeftRight && o.Start == Stationary:
		return errors.New("a left-right chain starts in its first state, and so cannot be stationary")
	case o.Ends != nil && (!o.LeftRight && o.Labels == "" || fewest < most):
		return errors.New("end states need labels or a left-right chain, with one number of states, or a model to start from, since other states have no place until they are fitted")
	case o.More != nil && fewest < most:
		return errors.New("rows that are seen once can train only one number of states")
	}
	return nil
}
