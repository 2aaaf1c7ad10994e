package emit_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/modelfile"
)

// A made-up language, in which an ending, a capital or a digit gives a word's class away.
var classes = []string{"noun", "verb", "name", "number", "link"}

func invent(class string, r *rand.Rand) string {
	stem := ""
	for range 3 {
		stem += string([]rune("бгджзклмпрст")[r.IntN(12)]) + string([]rune("аеиоу")[r.IntN(5)])
	}
	return map[string]string{"noun": stem + "ция", "verb": stem + "ать", "name": "Ш" + stem, "number": fmt.Sprint(r.IntN(1e6)), "link": []string{"и", "но"}[r.IntN(2)]}[class]
}

func corpus(sentences, length int, seed uint64) (d *hmm.Data, tags []string) {
	r, words := rand.New(rand.NewPCG(seed, 1)), []string{}
	for range sentences * length {
		tags = append(tags, classes[r.IntN(len(classes))])
		words = append(words, invent(tags[len(tags)-1], r))
	}
	return hmm.Sequences(slices.Repeat([]int{length}, sentences), hmm.Symbols("word", words...), hmm.Symbols("tag", tags...)), tags
}

func eachTagger(t *testing.T, check func(t *testing.T, m *hmm.Model)) {
	training, _ := corpus(60, 8, 1)
	for order := 1; order <= 2; order++ {
		m := must(fit.Search(t.Context(), training, 0, []fit.Family{emit.Token{Column: "word"}}, fit.Options{Labels: "tag", Order: order})).Model
		t.Run(fmt.Sprint("order", order), func(t *testing.T) { check(t, m) })
	}
}

func TestUnseenWordsAreJudgedByTheirLooks(t *testing.T) {
	eachTagger(t, func(t *testing.T, m *hmm.Model) {
		data, want := corpus(40, 8, 2)
		var got []string
		for _, path := range must(m.Viterbi(t.Context(), data)) {
			for _, state := range path.States {
				got = append(got, m.States()[state])
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if state := must(m.Viterbi(t.Context(), hmm.Sequence(hmm.Symbols("word", "Но"))))[0].States[0]; m.States()[state] != "link" {
			t.Errorf("a known word with a capital is a %s", m.States()[state])
		}
	})
}

func TestRowsWithoutLabelsCountForLittle(t *testing.T) {
	data, _ := corpus(200, 8, 1)
	_, codes := data.Columns()[1].Codes()
	copy(codes[80:], slices.Repeat([]int32{-1}, len(codes)))
	total := 0.0
	for _, row := range must(fit.Search(t.Context(), data, 0, []fit.Family{emit.Token{Column: "word"}}, fit.Options{Labels: "tag", Restarts: 1})).Model.Emissions()[0].(emit.Token).Counts {
		total += floats.Sum(row)
	}
	if math.Abs(total-80*1.02) > 0.1 {
		t.Errorf("80 labelled words and 1,520 others count as %v", total)
	}
}

// secondRows returns each symbol's probability after a first row.
func secondRows(t *testing.T, m *hmm.Model, first string) (probabilities []float64) {
	symbols, rows := m.Fields()[0].Symbols, []string{first}
	for _, symbol := range symbols {
		rows = append(rows, first, symbol)
	}
	scores := must(m.Score(t.Context(), hmm.Sequences(append([]int{1}, slices.Repeat([]int{2}, len(symbols))...), hmm.Symbols("word", rows...))))
	for _, score := range scores[1:] {
		probabilities = append(probabilities, math.Exp(score.LogLikelihood-scores[0].LogLikelihood))
	}
	return probabilities
}

func TestTokensSumToOneAndAreSampledSo(t *testing.T) {
	eachTagger(t, func(t *testing.T, m *hmm.Model) {
		const draws = 40_000
		want, counts, sampler := secondRows(t, m, ""), make([]float64, len(m.Fields()[0].Symbols)), m.Sampler(1)
		for range draws {
			sampler.Restart()
			data, _ := sampler.Next(2)
			_, codes := data.Columns()[0].Codes()
			counts[codes[1]]++
		}
		total, drawn := 0.0, 0.0
		for k, p := range want {
			if total, drawn = total+p, drawn+counts[k]/draws; math.Abs(total-drawn) > 2/math.Sqrt(draws) {
				t.Fatalf("up to symbol %d, %v were drawn and %v are due", k, drawn, total)
			}
		}
		if math.Abs(total-1) > 1e-12 {
			t.Errorf("the probabilities sum to %v", total)
		}
		filter := m.Filter()
		must(filter.Update(must(m.Code("word", "но"))))
		for forecast, err := range filter.Forecast(1, nil) {
			if err != nil || !floats.EqualApprox(forecast.Columns[0].Probabilities, secondRows(t, m, "но"), 1e-12) {
				t.Errorf("the forecast differs from the scores, with the error %v", err)
			}
		}
	})
}

func TestTaggingAgainstEnumeration(t *testing.T) {
	eachTagger(t, func(t *testing.T, m *hmm.Model) {
		data, _ := corpus(40, 4, 3)
		_, codes := data.Columns()[0].Codes()
		codes[1], codes[6] = -1, -1
		sums, tops := make([]float64, data.Len()), slices.Repeat([]float64{math.Inf(-1)}, data.Len())
		for n := range int32(625) {
			paths := slices.Repeat([]hmm.Path{{States: []int32{n % 5, n / 5 % 5, n / 25 % 5, n / 125}}}, data.Len())
			for s, score := range must(m.ScorePaths(t.Context(), data, paths)) {
				sums[s], tops[s] = sums[s]+math.Exp(score.LogJoint), max(tops[s], score.LogJoint)
			}
		}
		kernel.EachTier(func(tier kernel.Tier) {
			scores, paths := must(m.Score(t.Context(), data)), must(m.Viterbi(t.Context(), data))
			for s, own := range must(m.ScorePaths(t.Context(), data, paths)) {
				if math.Abs(scores[s].LogLikelihood-math.Log(sums[s]))+math.Abs(paths[s].LogProbability-tops[s])+math.Abs(own.LogJoint-tops[s]) > 1e-10 {
					t.Fatalf("%v: got %v and %v, want %v and %v", tier, scores[s], paths[s], math.Log(sums[s]), tops[s])
				}
			}
		})
	})
}

// The states move at random, so only the word after "a" or "b" can tell which of them came before.
func TestAWordHeedsTheStateBefore(t *testing.T) {
	words, tags := strings.Repeat("x one x two ", 50), strings.Repeat("a c b c ", 50)
	data := hmm.Sequences(slices.Repeat([]int{2}, 100), hmm.Symbols("word", strings.Fields(words)...), hmm.Symbols("tag", strings.Fields(tags)...))
	m := must(fit.Search(t.Context(), data, 0, []fit.Family{emit.Token{Column: "word"}}, fit.Options{Labels: "tag", Order: 2})).Model
	paths := must(m.Viterbi(t.Context(), hmm.Sequences([]int{2, 2}, hmm.Symbols("word", "x", "one", "x", "two"))))
	if paths[0].States[0] != 0 || paths[1].States[0] != 1 {
		t.Errorf("got %v", paths)
	}
}

func TestATaggersFileChangesNoBit(t *testing.T) {
	eachTagger(t, func(t *testing.T, m *hmm.Model) {
		var text bytes.Buffer
		if err := modelfile.Write(&text, &modelfile.File{Model: m}); err != nil {
			t.Fatal(err)
		}
		data, _ := corpus(5, 8, 4)
		if diff := cmp.Diff(must(m.Score(t.Context(), data)), must(must(modelfile.Read(&text)).Model.Score(t.Context(), data))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestFaultyTokens(t *testing.T) {
	ones := [][]float64{{1, 1}, {1, 1}}
	for part, e := range map[string]emit.Token{
		"words":        {Column: "w"},
		"words[1]":     {Column: "w", Words: []string{"a", ""}, Counts: ones},
		"counts[1][0]": {Column: "w", Words: []string{"a", "b"}, Counts: [][]float64{{1, 1}, {-1, 1}}},
		"after":        {Column: "w", Words: []string{"a", "b"}, Counts: ones, First: ones},
	} {
		if _, err := e.Compile(2); err == nil || !strings.HasPrefix(err.Error(), part+":") {
			t.Errorf("got %v, want a fault in %s", err, part)
		}
	}
}
