package cli

import (
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

func (c *combination) isTheScore(result string) {
	c.equal("scores", logLikelihoods(recordsOf(result)), c.scores())
}

func (c *combination) scoresTheKnownPath(result string) {
	records := recordsOf(result)
	for k, known := range slices.Collect(slices.Chunk(columnOf(combinedRows, "state"), combinedLength)) {
		c.equal("log P(O, I)", records[k].LogLikelihood, c.logOf(k, known))
		c.equal("its factors", records[k].LogPath+records[k].LogGivenPath, records[k].LogLikelihood)
	}
}

func (c *combination) hasTheBestPaths(result string) {
	c.equal("states", columnOf(result, "decoded_state"), c.bestStates())
}

func (c *combination) leavesTheBestPathsOnlyIfForced(result string) {
	states, forced := columnOf(result, "decoded_state"), columnOf(result, "forced")
	for row, best := range c.bestStates() {
		if forced[row] != "1" {
			c.equal(fmt.Sprint("row ", row), states[row], best)
		}
	}
}

func (c *combination) hasEachRowsLikeliestState(result string) {
	records := recordsOf(result)
	for row, state := range slices.Concat(records[0].Path, records[1].Path) {
		if p := c.chance(row, state); p < 0.5 {
			c.Errorf("row %d has %s, of probability %g", row, state, p)
		}
	}
}

func (c *combination) hasPathsWithTheirProbabilities(result string) {
	records := recordsOf(result)
	c.equal("paths", len(records), 3*len(c.paths))
	for _, r := range records {
		c.equal("log P(O, I)", r.LogProbability, c.logOf(r.sequence(), r.Path))
	}
}

func (c *combination) hasTheRunsOfTheBestPaths(result string) {
	var states []string
	for _, run := range recordsOf(result) {
		sum := 0.0
		for range run.Length {
			sum, states = sum+c.chance(len(states), run.State), append(states, run.State)
		}
		c.equal("mean probability", run.MeanProbability, sum/float64(run.Length))
	}
	c.equal("states", states, c.bestStates())
}

func (c *combination) isThePosterior(result string) {
	for _, state := range []string{"a", "b"} {
		cells := columnOf(result, "p_"+state)
		for row := range c.bestStates() {
			c.equal(fmt.Sprint("row ", row), decoded[float64](cells[row]), c.chance(row, state))
		}
	}
}

func (c *combination) hasThePairs(result string) {
	c.isTheScore(result)
	for k, r := range recordsOf(result) {
		for t := range combinedLength - 1 {
			row := k*combinedLength + t
			c.equal(fmt.Sprint("row ", row), r.Pairs[t],
				[][]float64{{c.chance(row, "a", "a"), c.chance(row, "a", "b")}, {c.chance(row, "b", "a"), c.chance(row, "b", "b")}})
		}
	}
}

func (c *combination) addsUpToTheScore(result string) {
	var sums []float64
	for rows := range slices.Chunk(recordsOf(result), combinedLength) {
		sum := floats.Sum(logLikelihoods(rows))
		if strings.HasSuffix(c.chain.name, "with end") { // which a filter cannot know of
			sum += math.Log(rows[combinedLength-1].Probabilities.([]any)[1].(float64))
		}
		sums = append(sums, sum)
	}
	c.equal("sums", sums, c.scores())
}

func (c *combination) isAsIfRowsWereMissing(result string) {
	c.write("longer.csv", combinedRows+unseenRow+unseenRow)
	filtered := c.records("filter MODEL LONGER --json")[2*combinedLength:]
	steps := recordsOf(result)
	c.equal("steps", len(steps), 2*len(c.paths))
	for k, step := range steps[2:] {
		c.equal("states", step.Probabilities, filtered[k].Probabilities)
	}
	for name, column := range steps[0].Columns {
		if q := column.Quantiles; column.Probabilities != nil {
			c.equal(name, floats.Sum(slices.Collect(maps.Values(column.Probabilities))), 1.0)
		} else if c.family.name != "precomputed" && !(q["0.05"] <= q["0.5"] && q["0.5"] <= q["0.95"] && q["0.05"] < q["0.95"]) {
			c.Errorf("%s has the quantiles %v", name, q)
		}
	}
}

func (c *combination) isPossible(result string) {
	states := columnOf(result, "state")
	c.equal("rows", len(states), len(c.bestStates()))
	scores := c.output("score MODEL RESULT --path " + strings.Join(states, ","))
	if strings.Contains(scores, "Inf") {
		c.Errorf("%s\nhas the scores\n%s", result, scores)
	}
}

// fitted is what the checks need of a model file.
type fitted struct {
	Fit struct {
		LogLikelihood float64  `json:"log_likelihood"`
		Warnings      []string `json:"warnings"`
		Errors        []struct {
			Status string  `json:"status"`
			Value  float64 `json:"value"`
			Low    float64 `json:"low"`
			High   float64 `json:"high"`
		} `json:"errors"`
	} `json:"fit"`
}

func (c *combination) isOfTheSameKind(result string) {
	c.isTheModelAskedFor(result)
	c.equal("edges", strings.Contains(result, `"edges"`), strings.Contains(c.chain.keys, `"edges"`))
}

func (c *combination) isTheModelAskedFor(result string) {
	c.contains(result, `"family": "`+c.family.family()+`"`)
	for _, word := range []string{`"zero"`, `"trials_column"`, `"stationary"`, `"covariates"`, `"second_order"`, `"durations"`, `"end"`} {
		c.equal(word, strings.Contains(result, word), strings.Contains(c.family.keys+c.chain.keys, word))
	}
	c.equal("its score", floats.Sum(logLikelihoods(c.records("score RESULT DATA --json"))), decoded[fitted](result).Fit.LogLikelihood)
}

func (c *combination) isNoLessLikely(result string) {
	c.isOfTheSameKind(result)
	if before, after := floats.Sum(c.scores()), decoded[fitted](result).Fit.LogLikelihood; after < before {
		c.Errorf("the log-likelihood fell from %g to %g", before, after)
	}
}

func (c *combination) hasNoWorseBestPaths(result string) {
	c.isOfTheSameKind(result)
	before, after := c.paths[0][0].LogProbability+c.paths[1][0].LogProbability, floats.Sum(logProbabilities(c.records("decode RESULT DATA --json")))
	if after < before {
		c.Errorf("the best paths fell from %g to %g", before, after)
	}
}

func (c *combination) hasIntervals(result string) {
	report := decoded[fitted](result).Fit
	if report.Errors == nil {
		c.Errorf("no errors, and the warnings %q", report.Warnings)
	}
	for _, e := range report.Errors {
		if e.Status == "estimated" && !(e.Low < e.Value && e.Value < e.High) {
			c.Errorf("got %+v", e)
		}
	}
}

func (c *combination) hasAModelForEachKind(string) {
	records := c.records("classify RESULT DATA --json")
	for k, kind := range []string{"p", "q"} {
		c.equal(kind, records[k].LogLikelihoods[kind], decoded[fitted](readText(c.path("result"), kind+".json")).Fit.LogLikelihood)
	}
}

func (c *combination) namesTheParts(result string) {
	c.contains(result, c.family.family(), "\na ", "\nb ")
}

func (c *combination) arrivesAtTheScore(result string) {
	c.contains(result, fmt.Sprintf("= %.6g", c.scores()[0]), "Every sum agrees")
}

func (c *combination) isAPicture(result string) {
	var picture struct {
		XMLName xml.Name `xml:"svg"`
	}
	check(c.T, xml.Unmarshal([]byte(result), &picture))
	c.contains(result, "a</text>", "b</text>")
}

func (c *combination) countsTheRightRows(result string) {
	right, best := 0, c.bestStates()
	for row, known := range columnOf(combinedRows, "state") {
		if known == best[row] {
			right++
		}
	}
	c.equal("right", decoded[record](result).Right, right)
}

func (c *combination) weighsTheModels(result string) {
	records := recordsOf(result)
	for k, score := range c.scores() {
		r := records[k]
		c.equal("score", r.LogLikelihoods["own"], score)
		c.equal("probability", r.Probabilities.(map[string]any)["own"], 1/(1+math.Exp(r.LogLikelihoods["rival"]-score)))
	}
}

func (c *combination) hasThePlots(result string) {
	_, rest, _ := strings.Cut(result, `type="application/json">`)
	text, _, _ := strings.Cut(rest, "</script>")
	plots := decoded[map[string]any](text)
	c.equal("states", len(plots["states"].([]any)), 2)
	c.contains(result, fmt.Sprintf("Log-likelihood: %.2f", floats.Sum(c.scores())))
}
