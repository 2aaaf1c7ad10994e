package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

const hitMargin = 0.01

// A contest has the attempts of each side on one case.
type contest struct {
	fitCase
	ourDefault, ourStopped     tally
	theirDefault, theirStopped tally
}

func fits() error {
	folder, err := orExample(*dataFolder, "")
	if err != nil {
		return err
	}
	var present []fitCase
	for _, c := range fitCases {
		if _, err := os.Stat(filepath.Join(folder, c.file)); errors.Is(err, fs.ErrNotExist) {
			fmt.Printf("- Skipped, as the data folder lacks its file: %s.\n", c)
		} else {
			present = append(present, c)
		}
	}
	if len(present) == 0 {
		return fmt.Errorf("%s has none of the files", folder)
	} else if len(present) < len(fitCases) {
		fmt.Println()
	}
	defer hmmlearnFits.stop()

	fmt.Printf("Each side's defaults. A hit ends at most %g below the best known log-likelihood, with no collapsed state.\n\n", hitMargin)
	printHeader([]string{"Fit"}, "Best known", "Our hits", "Median seconds", "hmmlearn's hits")
	var contested []contest
	for _, c := range present {
		result, err := c.measure(folder)
		if err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
		theirs := "-"
		if result.theirDefault.seconds != nil {
			theirs = result.theirDefault.hitRate()
		}
		if result.theirStopped.seconds != nil {
			contested = append(contested, result)
		}
		printRow(c.String(), fmt.Sprintf("%.4f", c.best), result.ourDefault.hitRate(), fmt.Sprintf("%.3f", result.ourDefault.medianSeconds()), theirs)
	}
	if len(contested) > 0 {
		printTimesToHit(contested)
	}
	return nil
}

func (c fitCase) measure(folder string) (result contest, err error) {
	result.fitCase = c
	data, families, err := c.read(folder)
	if err != nil {
		return result, err
	}
	result.ourDefault, err = c.ourAttempter(data, families, false).until(everySeed)
	if err != nil || !slices.Contains(*peers, hmmlearn) || len(families) > 1 || c.options.Start == fit.Stationary || c.options.Share != nil {
		return result, err
	}
	if err := c.loadInHmmlearn(data); err != nil {
		return result, err
	}
	// These are also the warm-up for the timed ones.
	result.theirDefault, err = c.hmmlearnAttempter("default", data, families[0]).until(everySeed)
	if err != nil || c.upTo > 0 { // a choice among models has no one likelihood to reach
		return result, err
	}
	_, err = race(
		c.hmmlearnAttempter("tuned", data, families[0]).runner(enoughHitsOrTime, &result.theirStopped),
		c.ourAttempter(data, families, true).runner(everySeed, &result.ourStopped),
	)
	return result, err
}

// ourAttempter makes the default search. If it stops at the best known value, it does so as Ctrl-C would.
func (c fitCase) ourAttempter(data *hmm.Data, families []fit.Family, stops bool) attempter {
	return func(seed int) (bool, float64, error) {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		options := c.options
		if options.Seed = uint64(seed); stops {
			options.Progress = func(p fit.Progress) {
				if math.Abs(p.LogLikelihood-c.best) <= hitMargin {
					stop()
				}
			}
		}
		fewest, most := c.stateRange()
		start := time.Now()
		results, err := fit.Compare(ctx, data, fewest, most, families, options)
		if len(results) == 0 {
			return false, 0, err
		}
		picked := fit.Pick(results)
		return c.isHit(len(picked.Model.States()), picked.LogLikelihood, picked.Collapsed), time.Since(start).Seconds(), nil
	}
}

func printTimesToHit(contests []contest) {
	fmt.Print("\nMilliseconds until a hit, with hits/attempts. Each side is stopped when it has the best known value.\n\n")
	printHeader([]string{"Fit"}, "hmmlearn, restarted", "Our search", "Ratio")
	var mean meanRatio
	for _, c := range contests {
		printRow(c.String(), c.theirStopped.String(), c.ourStopped.String(), mean.add(c.theirStopped, c.ourStopped))
	}
	printRow("Geometric mean", "", "", mean.String())
}

// A meanRatio is a geometric mean. It is only a bound if one of its ratios is.
type meanRatio struct {
	logs, count  float64
	lower, upper bool
}

// add returns the new ratio as a table's cell.
func (m *meanRatio) add(theirs, ours tally) string {
	one := meanRatio{math.Log(theirs.secondsToHit() / ours.secondsToHit()), 1, theirs.hits == 0, ours.hits == 0}
	*m = meanRatio{m.logs + one.logs, m.count + 1, m.lower || one.lower, m.upper || one.upper}
	return one.String()
}

func (m meanRatio) String() string {
	return boundSign(m.lower, m.upper) + figure(math.Exp(m.logs/m.count)) + "x"
}
