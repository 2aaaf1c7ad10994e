package cli

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/modelfile"
)

// ring is the script command "ring FILE": it writes a model of 100,000 states with 3 edges each.
func ring(ts *testscript.TestScript, _ bool, args []string) {
	const states = 100_000
	var chain hmm.Sparse
	coin := emit.Categorical{Column: "x", Symbols: []string{"a", "b"}}
	for i := range states {
		chain.Start = append(chain.Start, 1.0/states)
		for step, p := range []float64{0.5, 0.25, 0.25} {
			chain.Edges = append(chain.Edges, hmm.Edge{From: i, To: (i + step) % states, Probability: p})
		}
		p := float64(1+i%7) / 8
		coin.Probabilities = append(coin.Probabilities, []float64{p, 1 - p})
	}
	model, err := hmm.New(chain, coin)
	ts.Check(err)
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	defer file.Close()
	ts.Check(modelfile.Write(file, &modelfile.File{Model: model}))
}
