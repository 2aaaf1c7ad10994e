package emit

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Token is a distribution over words, unseen ones too. Its parameters are counts, which it smooths: a word that is
// rare or unseen is judged by its other letter cases, and by the words that have its shape and its ending.
type Token struct {
	Column string
	Words  []string    // the commonest first
	Counts [][]float64 // Counts[i][k] is how often state i has had Words[k]

	// Under an [hmm.SecondOrder] chain, a word also depends on the state before. First[j] has state j's counts in a sequence's
	// first row, and After[i][j] those after state i. They are of the first so many Words, and then of all others by
	// their shape and broad ending. Both may be nil, and other chains ignore them.
	First [][]float64
	After [][][]float64

	earlier *lexicon // spares each update the making of another
}

type token struct {
	Token
	*lexicon
	probabilities [][]float64
	logs          kernel.Matrix
	wordOf        kernel.Matrix // each symbol's index among the words, or NaN
	lotteries     func() []simplex.Lottery
}

// Compile implements [hmm.Emission].
func (t Token) Compile(states int) (hmm.Density, error) {
	if err := checkSize(states, len(t.Words)); err != nil {
		return nil, &hmm.ModelError{Part: "words", Cause: err.Error()}
	}
	if t.earlier == nil || !slices.Equal(t.earlier.symbols[:t.earlier.words], t.Words) {
		t.earlier = newLexicon(t.Words)
	}
	if err := cmp.Or(checkWords(t.Words), checkCounts("counts", t.Counts, states, len(t.Words)), t.checkPairs(states, t.earlier.broads)); err != nil {
		return nil, err
	}
	d := &token{Token: t.with(t.parameters()), lexicon: t.earlier}
	d.probabilities = d.smoothed(t.Counts)
	d.logs, d.wordOf = logTable(d.probabilities), kernel.NewTable(1, len(t.Words))
	for k := range t.Words {
		d.wordOf.Values[k] = float64(k)
	}
	d.lotteries = sync.OnceValue(func() []simplex.Lottery { return lotteriesOf(d.probabilities) })
	return d, nil
}

func checkWords(words []string) error {
	if k := slices.Index(words, ""); k >= 0 {
		return &hmm.ModelError{Part: fmt.Sprintf("words[%d]", k), Cause: "is empty"}
	}
	return nil
}

func checkCounts(part string, rows [][]float64, states, width int) error {
	return checkRows(part, rows, states, width, tokenCounts)
}

func (t Token) parameters() []hmm.Parameter {
	p := []hmm.Parameter{{Name: "counts", Domain: hmm.Counts, Values: simplex.Clone(t.Counts)}}
	if t.After == nil {
		return p
	}
	return append(p, hmm.Parameter{Name: "first", Domain: hmm.Counts, Values: simplex.Clone(t.First)},
		hmm.Parameter{Name: "after", Domain: hmm.Counts, Values: simplex.Clone(slices.Concat(t.After...)), ByPair: true})
}

func (t Token) with(p []hmm.Parameter) Token {
	next := Token{Column: t.Column, Words: slices.Clone(t.Words), Counts: p[0].Values, earlier: t.earlier}
	if len(p) > 1 {
		next.First, next.After = p[1].Values, slices.Collect(slices.Chunk(p[2].Values, len(p[1].Values)))
	}
	return next
}

func (t *token) Parameters() []hmm.Parameter             { return t.parameters() }
func (t *token) Emission(p []hmm.Parameter) hmm.Emission { return t.with(p) }
func (t *token) Check(int, []float64) error              { return nil }

func (t *token) Fields() []hmm.Field {
	return []hmm.Field{{Column: t.Column, Symbolic: true, Symbols: t.symbols, Classify: t.classify}}
}

func (t *token) LogDensities(b *hmm.Block) {
	kernel.Lookup(matrixOf(b, t.logs.Rows), b.Columns[0], t.logs, 0)
}

func (t *token) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = float64(t.lotteries()[state].Draw(r))
}

// Statistics are each state's count for each word, and a spare row for all else.
func (t *token) Statistics() int { return (t.words + 1) * t.logs.Rows }

func (t *token) Accumulate(sums []float64, b *hmm.Block) {
	tallyAs(sums, t.words, t.logs.Rows, b, t.wordOf)
}

func (t *token) Maximize(sums []float64, p []hmm.Parameter) (warnings []hmm.Warning) {
	for i := 0; i < t.logs.Rows && !p[0].Frozen; i++ {
		if p[0].Values[i] = counted(sums, t.words, t.logs.Rows, i); floats.Sum(p[0].Values[i]) == 0 {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: t.Column})
		}
	}
	share(p[0])
	return warnings
}

// counted is tallied without the counts that are next to nothing, which would only fill the model file.
func counted(sums []float64, outcomes, states, state int) []float64 {
	const least = 1e-6
	counts := tallied(sums, outcomes, states, state)
	for k, count := range counts {
		if count < least {
			counts[k] = 0
		}
	}
	return counts
}

// Typical implements fit.Family. The words are those of the data.
func (t Token) Typical(d *hmm.Data) (hmm.Emission, error) {
	words, counts, err := frequencies(d, t.Column)
	if err != nil {
		return nil, err
	}
	order := kernel.Multiples(nil, len(words), 1)
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), a-b) })
	return Token{Column: t.Column, Words: simplex.Pick(words, order), Counts: [][]float64{simplex.Pick(counts, order)}}, nil
}

// Means implements fit.Family. A state's mean is that of its word's rank.
func (t Token) Means() []float64 {
	shares := make([][]float64, len(t.Counts))
	for i, row := range t.Counts {
		shares[i], _ = simplex.Estimate(row, row)
	}
	return Categorical{Probabilities: shares}.Means()
}
