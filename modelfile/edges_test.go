package modelfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/modelfile"
)

func readChain(keys string) (*modelfile.File, error) {
	return modelfile.Read(strings.NewReader("{" + keys + `,
"emissions": [{"family": "poisson", "column": "x", "rate": [1, 2]}]}`))
}

func TestEdgesReadBack(t *testing.T) {
	edges := []hmm.Edge{{From: 0, To: 0, Probability: 1.0 / 3}, {From: 0, To: 1, Probability: 2.0 / 3}, {From: 1, To: 0, Probability: 1}}
	list := func(a, b string) string {
		return fmt.Sprintf(`"edges": [[%[2]s, %[1]s, 1], [%[1]s, %[1]s, %[3]v], [%[1]s, %[2]s, %[4]v]]`, a, b, 1.0/3, 2.0/3)
	}
	for keys, want := range map[string]hmm.Sparse{
		list("1", `"2"`) + `, "start": [1, 0]`:                       {Start: []float64{1, 0}, Edges: edges},
		list("1", "2") + `, "start": "stationary"`:                   {Stationary: true, Edges: edges},
		list("2", `"b"`) + `, "start": [1, 0], "states": ["2", "b"]`: {Start: []float64{1, 0}, Edges: edges},
	} {
		file, err := readChain(keys)
		var text strings.Builder
		if err == nil {
			err = modelfile.Write(&text, file)
		}
		if err == nil {
			file, err = modelfile.Read(strings.NewReader(text.String()))
		}
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(hmm.Chain(want), file.Model.Chain()); diff != "" || !strings.Contains(text.String(), ", 1]\n  ],\n") {
			t.Errorf("%s\n%s", diff, &text)
		}
	}
}

func TestFaultsInEdges(t *testing.T) {
	for keys, want := range map[string]string{
		`"edges": [[1, 3, 1]]`:                       `line 1, column 16: edges[0][1]: unknown state "3"`,
		`"edges": [[1, 2, 1]], "states": ["a", "b"]`: `edges[0][0]: unknown state "1"`,
		`"edges": [[1, 2]]`:                          `edges[0]: has too few items`,
		`"edges": [[1, 2, 1, 1]]`:                    `edges[0][3]: want the end of [from, to, probability]`,
		`"edges": [1]`:                               `edges[0]: want [from, to, probability], found 1`,
		`"edges": null`:                              `edges: want a list, found null`,
		`"edges": [[1, 2, 1]]`:                       `column 11: edges: none leaves the state "2"`,
		`"edges": [[1, 2, 1], [2, 2, 0.5]]`:          `column 23: edges[1]: with the others that leave its state`,
		`"edges": [[1, 2, 1], [2, 2, 1], [1, 2, 0]]`: `edges[2]: is a move that was listed before`,
		`"edges": [], "states": ["a", "a"]`:          `states[1]: "a" is there twice`,
		`"edges": [], "states": ["a"]`:               `states: has 1 names for the 2 states`,
		`"edges": [], "transitions": []`:             `give only one of them`,
		`"format": 1`:                                `lacks the key "transitions", or "edges"`,
	} {
		if _, err := readChain(keys + `, "start": [1, 0]`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}
