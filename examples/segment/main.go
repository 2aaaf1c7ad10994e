// Segment cuts Chinese text into words. It learns from a file that has a sentence a line, with spaces between its words.
//
//	go run ./examples/segment train.txt < text.txt
//	go run ./examples/segment train.txt test.txt
//
// The first writes the text with spaces between its words. The second takes the spaces out of another such file,
// and says how many of its words come back.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trellis-go/hmm"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string, in io.Reader, out io.Writer) error {
	if len(paths) != 1 && len(paths) != 2 {
		return errors.New("usage: segment TRAIN [TEST]")
	}
	examples, err := sentencesOf(os.ReadFile(paths[0]))
	if err != nil {
		return err
	}
	model, err := train(ctx, examples)
	if err != nil {
		return err
	}
	var given [][]string
	if len(paths) == 2 {
		given, err = sentencesOf(os.ReadFile(paths[1]))
	} else {
		given, err = sentencesOf(io.ReadAll(in))
	}
	if err != nil {
		return err
	}
	if len(paths) == 2 {
		return score(ctx, model, given, out)
	}
	found, err := segment(ctx, model, slices.Concat(given...)) // a space that is there stays
	for k := 0; k < len(given) && err == nil; k++ {
		_, err = fmt.Fprintln(out, strings.Join(slices.Concat(found[:len(given[k])]...), " "))
		found = found[len(given[k]):]
	}
	return err
}

func score(ctx context.Context, model *hmm.Model, truth [][]string, out io.Writer) error {
	var texts []string
	for _, words := range truth {
		texts = append(texts, strings.Join(words, ""))
	}
	began := time.Now()
	found, err := segment(ctx, model, texts)
	if err != nil {
		return err
	}
	speed := float64(utf8.RuneCountInString(strings.Join(texts, ""))) / time.Since(began).Seconds()
	precision, recall := compare(found, truth)
	_, err = fmt.Fprintf(out, "Precision %.2f, recall %.2f, F1 %.2f; %.0f characters a second\n", 100*precision, 100*recall, 200*precision*recall/(precision+recall), speed)
	return err
}

// sentencesOf returns the words of each line.
func sentencesOf(text []byte, err error) (sentences [][]string, _ error) {
	if err == nil && !utf8.Valid(text) {
		err = errors.New("the text must be in UTF-8")
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		sentences = append(sentences, strings.Fields(line))
	}
	return sentences, err
}

// compare counts a word as right if it begins and ends where a true one does.
func compare(found, truth [][]string) (precision, recall float64) {
	var right, claimed, wanted float64
	for s := range found {
		ours, theirs := spans(found[s]), spans(truth[s])
		claimed, wanted = claimed+float64(len(ours)), wanted+float64(len(theirs))
		for span := range ours {
			if theirs[span] {
				right++
			}
		}
	}
	return right / claimed, right / wanted
}

func spans(words []string) map[[2]int]bool {
	all, start := map[[2]int]bool{}, 0
	for _, word := range words {
		all[[2]int{start, start + len(word)}], start = true, start+len(word)
	}
	return all
}
