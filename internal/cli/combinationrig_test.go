package cli

import (
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/display"
)

// A combination is a model of one family and one chain, in a folder with the data.
type combination struct {
	*testing.T
	family, chain piece
	folder        string
	// Every possible path of each sequence, the best first. The other results follow from them by definition.
	paths [2][]record
}

// A record has the keys of any command's JSON Lines.
type record struct {
	Sequence        string             `json:"sequence"`
	LogLikelihood   float64            `json:"log_likelihood"`
	LogProbability  float64            `json:"log_probability"`
	LogPath         float64            `json:"log_path"`
	LogGivenPath    float64            `json:"log_given_path"`
	Path            []string           `json:"path"`
	State           string             `json:"state"`
	Length          int                `json:"length"`
	MeanProbability float64            `json:"mean_probability"`
	Probabilities   any                `json:"probabilities"`
	Pairs           [][][]float64      `json:"pairs"`
	Right           int                `json:"right"`
	LogLikelihoods  map[string]float64 `json:"log_likelihoods"`
	Columns         map[string]struct {
		Quantiles     map[string]float64 `json:"quantiles"`
		Probabilities map[string]float64 `json:"probabilities"`
	} `json:"columns"`
}

func (r record) sequence() int { return int(r.Sequence[0] - '1') }

func recordsOf(text string) (records []record) {
	for line := range strings.Lines(text) {
		records = append(records, decoded[record](line))
	}
	return records
}

func decoded[T any](text string) (value T) {
	return *must(&value, json.Unmarshal([]byte(text), &value))
}

func columnOf(table, name string) []string {
	rows := must(csv.NewReader(strings.NewReader(table)).ReadAll())
	k := slices.Index(rows[0], name)
	return display.Map(rows[1:], func(row []string) string { return row[k] })
}

func newCombination(t *testing.T, family, chain piece) *combination {
	c := &combination{T: t, family: family, chain: chain, folder: t.TempDir()}
	check(t, os.Mkdir(c.path("models"), 0o777))
	for name, chain := range map[string]piece{"own": chain, "rival": chainPieces[0]} {
		c.write("models/"+name+".json", fmt.Sprintf(`{"states": ["a", "b"], "sequence": "id", %s, "emissions": [{"family": %q, %s}]}`,
			chain.keys, family.family(), family.keys))
	}
	c.write("data.csv", combinedRows)
	for _, r := range c.records(fmt.Sprint("decode MODEL DATA --json --top ", 1<<combinedLength)) {
		c.paths[r.sequence()] = append(c.paths[r.sequence()], r)
	}
	return c
}

func (c *combination) path(name string) string { return filepath.Join(c.folder, name) }

func (c *combination) write(name, text string) {
	check(c.T, os.WriteFile(c.path(name), []byte(text), 0o666))
}

// run runs a command in this process, with -o to a file of that name. After --by that is a folder, and there is no result.
func (c *combination) run(line, output string) (result string, err error) {
	files := map[string]string{"MODEL": "models/own.json", "FOLDER": "models", "DATA": "data.csv", "LONGER": "longer.csv", "RESULT": "result"}
	args := strings.Fields(strings.Replace(line, "FLAGS", "--sequence id "+c.family.flags+" "+c.chain.flags, 1))
	for k, arg := range args {
		if name, rest, _ := strings.Cut(arg, "/"); files[name] != "" {
			args[k] = filepath.Join(c.path(files[name]), rest)
		}
	}
	a := &app{memory: 1 << 30}
	a.interrupted = c.Context()
	defer a.output.discard()
	root := a.root()
	root.SetArgs(append(args, "-o", c.path(output)))
	check(c.T, os.RemoveAll(c.path(output)))
	if err := root.ExecuteContext(c.Context()); err != nil || slices.Contains(args, "--by") {
		return "", err
	}
	return readText(c.path(output)), nil
}

// output is that of a command that a check needs.
func (c *combination) output(line string) string {
	c.Helper()
	result, err := c.run(line, "other")
	if err != nil {
		c.Fatalf("%s: %v", line, err)
	}
	return result
}

func (c *combination) records(line string) []record { return recordsOf(c.output(line)) }

func (c combination) try(t *testing.T, tr trial) {
	c.T = t
	result, err := c.run(tr.line, "result")
	if reason := refusalOf(c.family.name + "/" + c.chain.name + "/" + tr.line); reason != "" {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a refusal with %q", err, reason)
		}
		return
	}
	check(t, err)
	before, script, _ := strings.Cut(result, "<script>") // a page's code may well speak of NaN
	_, after, _ := strings.Cut(script, "</script>")
	checkNoNaN(t, before+after)
	tr.check(&c, result)
}

func (c *combination) equal(what string, got, want any) {
	if c.Helper(); !cmp.Equal(got, want, cmpopts.EquateApprox(0, 1e-9)) {
		c.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (c *combination) contains(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("%q is not in %.300q", part, text)
		}
	}
}

func logLikelihoods(records []record) []float64 {
	return display.Map(records, func(r record) float64 { return r.LogLikelihood })
}

func logProbabilities(records []record) []float64 {
	return display.Map(records, func(r record) float64 { return r.LogProbability })
}

func (c *combination) scores() []float64 {
	return display.Map(c.paths[:], func(paths []record) float64 { return floats.LogSumExp(logProbabilities(paths)) })
}

// logOf returns log P(O, path).
func (c *combination) logOf(sequence int, path []string) float64 {
	if k := slices.IndexFunc(c.paths[sequence], func(r record) bool { return slices.Equal(r.Path, path) }); k >= 0 {
		return c.paths[sequence][k].LogProbability
	}
	return math.Inf(-1)
}

// chance returns the probability, given its sequence, that these states follow each other from a row of the data on.
func (c *combination) chance(row int, states ...string) float64 {
	var part, all float64
	for _, r := range c.paths[row/combinedLength] {
		p := math.Exp(r.LogProbability)
		if all += p; slices.Equal(r.Path[row%combinedLength:][:len(states)], states) {
			part += p
		}
	}
	return part / all
}

func (c *combination) bestStates() []string {
	return slices.Concat(c.paths[0][0].Path, c.paths[1][0].Path)
}
