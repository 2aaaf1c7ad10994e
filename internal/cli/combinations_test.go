package cli

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var allCombinations = flag.Bool("all-combinations", false, "run each command with each family under each chain, and not only each two of the three together")

// A piece is a family or a chain of the states a and b: its part of a model file, and the flags that ask fit for one like it.
type piece struct{ name, keys, flags string }

var familyPieces = []piece{
	{"bernoulli", `"column": "bit", "probability": [0.2, 0.7]`, "--emit bit=bernoulli"},
	{"beta", `"column": "share", "alpha": [2, 5], "beta": [4, 2]`, "--emit share=beta"},
	{"binomial", `"column": "count", "trials": 12, "probability": [0.2, 0.5]`, "--emit count=binomial:12"},
	{"binomial with trials", `"column": "count", "trials": 12, "trials_column": "shots", "probability": [0.2, 0.5]`, "--emit count=binomial:shots"},
	{"categorical", `"column": "color", "symbols": ["red", "blue"], "probabilities": [[0.7, 0.3], [0.2, 0.8]]`, "--emit color=categorical"},
	{"exponential", `"column": "size", "rate": [1, 0.3]`, "--emit size=exponential"},
	{"gamma", `"column": "size", "mean": [1, 3], "shape": [2, 4]`, "--emit size=gamma"},
	{"gamma with zeros", `"column": "rain", "mean": [1, 3], "shape": [2, 4], "zero": [0.4, 0.1]`, "--emit rain=gamma"},
	{"gaussian", `"column": "x", "mean": [0, 2], "sd": [1, 1.5]`, "--emit x=gaussian"},
	{"lognormal", `"column": "size", "meanlog": [0, 1], "sdlog": [0.7, 0.5]`, "--emit size=lognormal"},
	{"mixture", `"weights": [[0.7, 0.3], [0.4, 0.6]], "components": [{"family": "gaussian", "column": "x", "mean": [0, 2], "sd": [1, 1]},
		{"family": "student", "column": "x", "mean": [-1, 3], "scale": [1, 2], "df": [4, 6]}]`, "--emit x=gaussian+student"},
	{"mvgaussian", `"columns": ["x", "size"], "mean": [[0, 1], [2, 3]], "covariance": [[[1, 0.2], [0.2, 1]], [[2, -0.5], [-0.5, 3]]]`, "--emit x,size=mvgaussian"},
	{"negbinomial", `"column": "count", "mean": [2, 6], "size": [3, 5]`, "--emit count=negbinomial"},
	{"poisson", `"column": "count", "rate": [2, 6]`, "--emit count=poisson"},
	{"precomputed", `"columns": ["log_a", "log_b"]`, "--emit log_a,log_b=precomputed"},
	{"regression", `"column": "x", "lags": 1, "on": ["shots"], "intercept": [0, 1], "slopes": [[0.3, -0.02], [0.1, 0.1]], "sd": [1, 1.5], "centers": [1, 10]`,
		"--emit x=gaussian --lags 1 --regress-on shots"},
	{"student", `"column": "x", "mean": [0, 2], "scale": [1, 1.5], "df": [4, 8]`, "--emit x=student"},
	{"token", `"column": "word", "words": ["the", "dog", "barked", "jumped"], "counts": [[5, 3, 0, 1], [1, 1, 4, 2]]`, "--emit word=token"},
	{"vonmises", `"column": "x", "mean": [0, 2.5], "concentration": [2, 1]`, "--emit x=vonmises"},
}

func (p piece) family() string { return strings.Fields(p.name)[0] }

var chainPieces = func() []piece {
	const (
		start = `"start": [0.6, 0.4], `
		moves = `"transitions": [[0.8, 0.2], [0.3, 0.7]]`
	)
	chains := []piece{
		{"matrix", start + moves, ""},
		{"stationary", `"start": "stationary", ` + moves, "--start stationary"},
		{"edges", `"start": [1, 0], "edges": [["a", "a", 0.8], ["a", "b", 0.2], ["b", "b", 1]]`, "--topology left-right"}, // no flag asks for edges
		{"covariates", start + moves + `, "covariates": [{"column": "warmth", "effects": [[0, 0.5], [-0.3, 0]]}]`, "--transitions-on warmth"},
		{"second_order", start + moves + `, "second_order": [[[0.9, 0.1], [0.4, 0.6]], [[0.55, 0.45], [0.15, 0.85]]]`, "--order 2"},
		{"durations", start + `"transitions": [[0, 1], [1, 0]], "durations": {"family": "poisson", "rate": [2, 3], "longest": 4}`, "--durations poisson"},
	}
	for _, c := range chains {
		chains = append(chains, piece{c.name + " with end", c.keys + `, "end": ["b"]`, c.flags + " --topology left-right --end last"})
	}
	return chains
}()

// The rows suit every family, and their states every chain.
const (
	combinedLength = 8
	combinedRows   = `id,warmth,shots,state,kind,x,size,rain,share,count,bit,color,word,log_a,log_b
1,-1.2,9,a,p,-0.4,0.6,0,0.21,1,0,red,The,-0.5,-2.1
1,0.3,11,a,p,0.9,1.4,1.1,0.44,3,0,red,dog,-1.1,-1.6
1,0.8,8,a,p,-1.3,0.3,0,0.12,0,1,blue,the,-0.2,-3
1,-0.5,12,a,p,0.2,1.1,0.5,0.35,2,0,red,cat,-0.9,-1.3
1,0.1,10,b,p,2.6,3.8,2.9,0.81,7,1,blue,barked,-2.8,-0.4
1,1.4,12,b,p,1.4,2.1,4.4,0.58,4,1,blue,jumped,-1.5,-1
1,-0.9,9,b,p,3.1,4.6,0,0.9,8,0,red,the,-3.3,-0.7
1,0.6,11,b,p,2.2,2.7,2,0.66,5,1,blue,chased,-2,-0.6
2,0.4,10,a,q,0.5,0.9,0.8,0.3,2,0,red,the,-0.6,-1.9
2,-1.6,12,a,q,-0.8,1.7,0,0.17,4,1,red,dog,-0.3,-2.4
2,1.1,8,a,q,1.1,0.5,1.6,0.52,1,0,blue,dog,-1.2,-1.4
2,-0.2,9,a,q,0.1,1.2,0.3,0.26,0,0,red,Rex,-0.8,-2.7
2,0.9,11,b,q,1.8,3.3,3.5,0.73,6,1,blue,barked,-2.2,-0.9
2,-0.7,10,b,q,3.6,1.9,1.8,0.62,9,1,blue,barked,-3.1,-0.1
2,0.2,12,b,q,2.4,5.2,5.1,0.86,3,0,red,jumped,-1.7,-1.2
2,1.7,8,b,q,,,,,,,,,,
`
	// What forecast assumes of the next row: nothing is seen, and the covariate is at its center.
	unseenRow = "2,0,10,,,,,,,,,,,,\n"
)

// A trial is a command, and what must hold of its result. FLAGS are those of the family and the chain.
type trial struct {
	line  string
	check func(c *combination, result string)
}

var trials = []trial{
	{"score MODEL DATA --json", (*combination).isTheScore},
	{"score MODEL DATA --json --method backward", (*combination).isTheScore},
	{"score MODEL DATA --json --method enumerate", (*combination).isTheScore},
	{"score MODEL DATA --json --path " + strings.Join(columnOf(combinedRows, "state"), ","), (*combination).scoresTheKnownPath},
	{"decode MODEL DATA", (*combination).hasTheBestPaths},
	{"decode MODEL DATA --online", (*combination).hasTheBestPaths},
	{"decode MODEL DATA --online --max-delay 1", (*combination).leavesTheBestPathsOnlyIfForced},
	{"decode MODEL DATA --json --method posterior", (*combination).hasEachRowsLikeliestState},
	{"decode MODEL DATA --json --top 3", (*combination).hasPathsWithTheirProbabilities},
	{"decode MODEL DATA --json --draw 3", (*combination).hasPathsWithTheirProbabilities},
	{"decode MODEL DATA --json --segments", (*combination).hasTheRunsOfTheBestPaths},
	{"posterior MODEL DATA", (*combination).isThePosterior},
	{"posterior MODEL DATA --json --pairs", (*combination).hasThePairs},
	{"filter MODEL DATA --json", (*combination).addsUpToTheScore},
	{"filter MODEL DATA --lag 8", (*combination).isThePosterior},
	{"forecast MODEL DATA --json --steps 2", (*combination).isAsIfRowsWereMissing},
	{"sample MODEL --length 8 --sequences 2", (*combination).isPossible},
	{"sample MODEL --given DATA", (*combination).isPossible},
	{"fit DATA FLAGS --states 2 --restarts 2 --max-iter 5", (*combination).isTheModelAskedFor},
	{"fit DATA FLAGS --states 2 --restarts 2 --max-iter 5 --method baum-welch", (*combination).isTheModelAskedFor},
	{"fit DATA FLAGS --states 2 --restarts 2 --max-iter 5 --method viterbi", (*combination).isTheModelAskedFor},
	{"fit DATA FLAGS --states 2 --restarts 1 --method online", (*combination).isTheModelAskedFor},
	{"fit DATA FLAGS --labels state --restarts 1 --max-iter 5", (*combination).isTheModelAskedFor},
	{"fit DATA FLAGS --labels state --restarts 1 --max-iter 5 --topology full", (*combination).isTheModelAskedFor},
	{"fit DATA --from MODEL --max-iter 5", (*combination).isNoLessLikely},
	{"fit DATA --from MODEL --max-iter 5 --method baum-welch", (*combination).isNoLessLikely},
	{"fit DATA --from MODEL --max-iter 5 --method viterbi", (*combination).hasNoWorseBestPaths},
	{"fit DATA --from MODEL --method online", (*combination).isOfTheSameKind},
	{"fit DATA --from MODEL --max-iter 5 --labels state", (*combination).isOfTheSameKind},
	{"fit DATA --from MODEL --errors", (*combination).hasIntervals},
	{"fit DATA --from MODEL --max-iter 5 --by kind", (*combination).hasAModelForEachKind},
	{"show MODEL", (*combination).namesTheParts},
	{"explain MODEL DATA", (*combination).arrivesAtTheScore},
	{"explain MODEL DATA --format markdown", (*combination).arrivesAtTheScore},
	{"explain MODEL DATA --format svg", (*combination).isAPicture},
	{"evaluate MODEL DATA --json --labels state", (*combination).countsTheRightRows},
	{"classify FOLDER DATA --json", (*combination).weighsTheModels},
	{"report MODEL DATA --format html", (*combination).hasThePlots},
	{"report MODEL DATA --format svg", (*combination).isAPicture},
}

// refusals lists all that does not work, by patterns for FAMILY/CHAIN/COMMAND. The first that applies counts.
var refusals = []struct{ cases, except, reason string }{
	{"^precomputed/.*FLAGS", "", "train the chain around it with --from"},
	{"/stationary with end/.*FLAGS", "--topology full", "a left-right chain starts in its first state"},
	{"/(durations|.* with end)/.*--method online", "", "cuts sequences anywhere"},
	{"sample .*--given", "^regression/|^binomial with trials/|/covariates", "the model has no regressor or covariate for --given to supply"},
	{"^token/second_order.*/explain", "", "the model's words depend on the state before"},
	{"^token/.*--errors", "", "counts of words are smoothed and not fitted"},
}

func refusalOf(name string) (reason string) {
	for _, r := range refusals {
		if must(regexp.MatchString(r.cases, name)) && (r.except == "" || !must(regexp.MatchString(r.except, name))) {
			return r.reason
		}
	}
	return ""
}

func TestEveryCombination(t *testing.T) {
	captureStandardError(t)
	for f, family := range familyPieces {
		for k, chain := range chainPieces {
			t.Run(family.name+"/"+chain.name, func(t *testing.T) {
				t.Parallel()
				c := newCombination(t, family, chain)
				for n, trial := range trials {
					// No list is shorter than that of the chains, so any two members of different lists meet.
					if *allCombinations || (f+k+n)%len(chainPieces) == 0 {
						t.Run(trial.line, func(t *testing.T) { c.try(t, trial) })
					}
				}
			})
		}
	}
}

func TestTheCombinationsLackNoCommandOrFamily(t *testing.T) {
	for _, cmd := range new(app).root().Commands() {
		usesModels := strings.Contains(cmd.Use, "MODEL") || strings.Contains(cmd.Use, "DATA")
		if usesModels && !slices.ContainsFunc(trials, func(tr trial) bool { return strings.HasPrefix(tr.line, cmd.Name()+" ") }) {
			t.Errorf("no trial runs %s", cmd.Name())
		}
	}
	for name := range families {
		if !slices.ContainsFunc(familyPieces, func(p piece) bool { return p.name == name }) {
			t.Errorf("no piece is of the family %s", name)
		}
	}
}

// captureStandardError keeps summaries and warnings out of the test's output, and checks them at its end.
func captureStandardError(t *testing.T) {
	original, captured := os.Stderr, must(os.Create(filepath.Join(t.TempDir(), "stderr")))
	os.Stderr = captured
	t.Cleanup(func() {
		os.Stderr = original
		check(t, captured.Close())
		checkNoNaN(t, readText(captured.Name()))
	})
}

// checkNoNaN also finds what fmt writes for a wrong verb.
func checkNoNaN(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.Contains(line, "NaN") || strings.Contains(line, "%!") {
			t.Errorf("it wrote %.300q", line)
		}
	}
}
