package cluster

import (
	"compress/gzip"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// rounded keeps 12 digits, since sums depend on which sequences are worked on together.
func rounded(text string) string {
	return regexp.MustCompile(`\d+\.\d+`).ReplaceAllStringFunc(text, func(number string) string {
		x, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(x, 'g', 12, 64)
	})
}

func TestScoresAndPathsAreThoseOfOneMachine(t *testing.T) {
	r := newRig(t)
	files := r.writeData(3, 30)
	r.write("words.json", `{"start": [0.5, 0.5], "transitions": [[0.7, 0.3], [0.2, 0.8]],
		"emissions": [{"family": "categorical", "column": "symbol", "symbols": ["A", "C"], "probabilities": [[0.9, 0.1], [0.2, 0.8]]}]}`)
	r.write("a.txt", "AAC\nCC\nA\n")
	r.write("b.txt", "CA\nAAA\n")
	r.write("a.fa", ">one\nAACC\n>two\nCCA\n")
	r.write("b.fa", ">three\nAAAACCC\n")
	for _, line := range []string{
		"score start.json" + files,
		"score start.json" + files + "--json --sequence id --method backward",
		"decode start.json" + files,
		"decode start.json" + files + "--top 2 --json",
		"decode start.json" + files + "--draw 2",
		"decode start.json" + files + "--online",
		"decode start.json d0.csv --method posterior",
		"score words.json a.txt b.txt a.txt --text characters",
		"decode words.json a.txt b.txt --text characters",
		"decode words.json a.fa b.fa --segments",
	} {
		if got, want := rounded(r.output(r.start("hmm-cluster", line))), rounded(r.output(r.start("hmm", line))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", line, got, want)
		}
	}
	piped := r.startWithInput("hmm-cluster", "score - d0.csv", strings.NewReader(r.read("start.json")))
	r.same(piped, "score start.json d0.csv")
	line := "decode start.json" + files
	r.output(r.start("hmm-cluster", line+"-o many.csv.gz"))
	unpacked, err := gzip.NewReader(strings.NewReader(r.read("many.csv.gz")))
	r.check(err)
	if got, err := io.ReadAll(unpacked); err != nil || string(got) != r.output(r.start("hmm", line)) {
		t.Errorf("got %s and %v", got, err)
	}
	r.output(r.start("hmm-cluster", line+"-o many.parquet"))
	if r.output(r.start("hmm", line+"-o one.parquet")); r.read("many.parquet") != r.read("one.parquet") {
		t.Error("the Parquet files differ")
	}
}
