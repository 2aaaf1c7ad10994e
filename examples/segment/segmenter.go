package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

// A character's state is its place in a word: Beginning, Middle, End, or Single.
func places(word string) string {
	if n := len([]rune(word)); n > 1 {
		return "B" + strings.Repeat("M", n-2) + "E"
	}
	return "S"
}

// A row shows each pair among a character, at 0, and its two neighbours. It has them in both orders, since the
// family Token judges a pair that it never saw by its ending.
var pairs = [][2]int{{-1, 0}, {0, -1}, {0, 1}, {1, 0}, {-1, 1}, {1, -1}}

func columnOf(pair [2]int) string { return fmt.Sprint(pair) }

// observed has a row for each character.
func observed(sentences []string, columns ...hmm.Column) *hmm.Data {
	var lengths []int
	shown := make([][]string, len(pairs))
	for _, sentence := range sentences {
		padded := []rune(" " + sentence + " ")
		for at := 1; at < len(padded)-1; at++ {
			for k, pair := range pairs {
				shown[k] = append(shown[k], string([]rune{padded[at+pair[0]], padded[at+pair[1]]}))
			}
		}
		lengths = append(lengths, len(padded)-2)
	}
	for k, pair := range pairs {
		columns = append(columns, hmm.Symbols(columnOf(pair), shown[k]...))
	}
	return hmm.Sequences(lengths, columns...)
}

// train takes the words of each sentence.
func train(ctx context.Context, sentences [][]string) (*hmm.Model, error) {
	var texts, labels []string
	for _, words := range sentences {
		texts = append(texts, strings.Join(words, ""))
		for _, word := range words {
			labels = append(labels, strings.Split(places(word), "")...)
		}
	}
	var families []fit.Family
	for _, pair := range pairs {
		families = append(families, emit.Token{Column: columnOf(pair)})
	}
	result, err := fit.Search(ctx, observed(texts, hmm.Symbols("place", labels...)), 0, families, fit.Options{Labels: "place", Order: 2})
	if err != nil {
		return nil, err
	}
	return result.Model, nil
}

// segment cuts each sentence into words.
func segment(ctx context.Context, m *hmm.Model, sentences []string) ([][]string, error) {
	paths, err := m.Viterbi(ctx, observed(sentences))
	segmented, names := make([][]string, len(paths)), m.States()
	for s, path := range paths {
		for k, character := range []rune(sentences[s]) {
			if place := names[path.States[k]]; k == 0 || place == "B" || place == "S" {
				segmented[s] = append(segmented[s], "")
			}
			segmented[s][len(segmented[s])-1] += string(character)
		}
	}
	return segmented, err
}
