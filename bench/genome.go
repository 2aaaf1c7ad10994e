package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

// readGenome reads a FASTA file and a model of its bases. Either path may be empty, for the default.
func readGenome(path, modelPath string) (*workload, error) {
	w, err := readGenomeModel(modelPath)
	if err != nil {
		return nil, err
	}
	if path, err = orExample(path, "lambda.fa"); err != nil {
		return nil, err
	}
	field := hmm.Field{Column: "symbol", Symbolic: true, Symbols: w.symbols}
	bases, err := table.Read(context.Background(), table.Options{Fields: []hmm.Field{field}}, table.File(path))
	if err != nil {
		return nil, err
	}
	for sequence := range bases.Data.Len() {
		start, end := bases.Data.Span(sequence)
		w.Lengths = append(w.Lengths, end-start)
	}
	letters, codes := bases.Data.Columns()[0].Codes()
	for _, code := range codes {
		if code < 0 {
			return nil, fmt.Errorf("%s has missing bases, which hmmlearn does not allow", path)
		}
		w.codes = append(w.codes, int32(slices.Index(w.symbols, letters[code])))
	}
	return w, nil
}

func readGenomeModel(path string) (*workload, error) {
	if path == "" {
		return &workload{
			Start:         []float64{0.5, 0.5},
			Transitions:   [][]float64{{0.9999, 0.0001}, {0.0001, 0.9999}},
			Probabilities: [][]float64{{0.28, 0.22, 0.21, 0.29}, {0.23, 0.26, 0.29, 0.22}},
			symbols:       []string{"A", "C", "G", "T"},
		}, nil
	}
	text, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	file, err := modelfile.Read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	chain, _ := file.Model.Chain().(hmm.Matrix)
	emissions := file.Model.Emissions()
	bases, categorical := emissions[0].(emit.Categorical)
	if chain.Stationary || chain.Start == nil || len(emissions) > 1 || !categorical {
		return nil, fmt.Errorf("%s must have start probabilities, a matrix of transitions and one categorical emission", path)
	}
	return &workload{Start: chain.Start, Transitions: chain.Transitions, Probabilities: bases.Probabilities, symbols: bases.Symbols}, nil
}
