package emit

import (
	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/simplex"
)

// These weights were chosen on held-out training sentences. A stored model means what it does by them.
const (
	widerWeight = 5    // the words that a wider kind counts as, in a narrower one
	kindWeight  = 0.5  // the words that a kind counts as, beside the other cases of a spelling
	guessedRows = 1.0  // what a known word gains by a guess
	unseenRows  = 0.02 // those of a spelling or a kind that was never seen
)

// smoothed returns each state's probability for each symbol. Each symbol gets a weight for each state, which is
// its rows by Bayes' rule, and then each state's are scaled to sum to 1.
func (l *lexicon) smoothed(counts [][]float64) [][]float64 {
	states := len(counts)
	byKind, byFirst, rare, own := simplex.Zeros(len(l.kinds), states), simplex.Zeros(l.words, states), make([]float64, len(l.kinds)), make([]float64, states)
	for word := range l.words {
		for i, row := range counts {
			own[i] = row[word]
		}
		// Unseen words are like rare ones, so each word has one vote however common it is.
		rows := floats.Sum(own)
		floats.AddScaled(byKind[l.kindOf[word]], 1/max(rows, 1), own)
		floats.AddScaled(byFirst[l.firstOf[word]], 1/max(rows, 1), own)
		if rows < 1.5 { // Good and Turing: unseen words are as frequent as those seen once
			rare[l.kindOf[word]] += rows
		}
	}
	l.guess(byKind)

	weights := simplex.Zeros(states, len(l.symbols))
	for spelling := range l.spellings {
		floats.AddScaledTo(own, byFirst[l.firstOf[spelling]], kindWeight, byKind[l.kindOf[spelling]])
		scale := unseenRows / floats.Sum(own)
		if spelling < l.words {
			scale = guessedRows / floats.Sum(own)
		}
		for i, x := range own {
			weights[i][spelling] = scale * x
		}
	}
	for i, row := range weights {
		floats.Add(row[:l.words], counts[i])
		for k, guess := range byKind {
			row[l.spellings+k] = (rare[k] + unseenRows) * guess[i]
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	return weights
}

// guess replaces the votes of each kind's own words by the probability of each state, given that kind.
func (l *lexicon) guess(votes [][]float64) {
	all := make([]float64, len(votes[0]))
	floats.AddConst(1/float64(len(all)), all)
	widerOf := func(k int) []float64 {
		if l.wider[k] < 0 {
			return all
		}
		return votes[l.wider[k]]
	}
	for k := len(votes) - 1; k >= 0; k-- {
		floats.Add(widerOf(k), votes[k])
	}
	floats.Scale(1/floats.Sum(all), all)
	for k, own := range votes {
		floats.AddScaled(own, widerWeight, widerOf(k))
		floats.Scale(1/floats.Sum(own), own)
	}
}
