package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strconv"

	"github.com/trellis-go/hmm"
)

// An update gives a stream its next row.
type update func(row []float64) error

type streamKind struct {
	name string
	open func(*hmm.Model) (update, any) // also returns the stream
}

// The lag and the delay are valid, so neither stream is refused.
var streamKinds = []streamKind{
	{"Filter", func(m *hmm.Model) (update, any) {
		f := m.Filter()
		return func(row []float64) error { _, err := f.Update(row...); return err }, f
	}},
	{"Decoder", func(m *hmm.Model) (update, any) {
		d, _ := m.Decoder(0)
		return func(row []float64) error { _, err := d.Update(row...); return err }, d
	}},
	{"Smoother, lag 10", func(m *hmm.Model) (update, any) {
		s, _ := m.Smoother(10)
		return func(row []float64) error { _, err := s.Update(row...); return err }, s
	}},
}

func live() error {
	fmt.Print("Nanoseconds a row, given one at a time.\n\n")
	var titles []string
	for _, kind := range streamKinds {
		titles = append(titles, kind.name)
	}
	printHeader([]string{"Model", "States"}, titles...)
	for _, n := range states.or(2, 4, 8, 16, 64) {
		if err := printRowCosts(emitting("gaussian", plainGaussian), n); err != nil {
			return err
		}
	}
	others := []variant{emitting("categorical", categorical), emitting("poisson", poisson(10)), emitting("gamma", gamma), moving("left-right", onwards),
		moving("second order", secondOrder), moving("logit of one covariate", logit), moving(fmt.Sprintf("durations up to %d", longestStay), semiMarkov)}
	for _, v := range others {
		if err := printRowCosts(v, 4); err != nil {
			return err
		}
	}
	return printCrowds()
}

// onwards soon leaves all but its last state behind, and so needs care in each row.
func onwards(m hmm.Matrix) hmm.Chain {
	leftRight(&workload{Start: m.Start, Transitions: m.Transitions, Lengths: []int{100}}, nil)
	return m
}

func printRowCosts(v variant, n int) error {
	s, err := v.draw(n)
	if err != nil {
		return err
	}
	rowAt, err := s.model.StreamRows(s.data)
	if err != nil {
		return err
	}
	rows := min(s.data.Rows(), 50_000)
	var values []float64
	for row := range rows {
		values = append(values, rowAt(row)...)
	}
	width := len(values) / rows
	var runners []runner
	for _, kind := range streamKinds {
		runners = append(runners, runner{run: func() (float64, error) {
			next, _ := kind.open(s.model)
			return clock(rows, func() (err error) {
				for row := 0; row < rows && err == nil; row++ {
					err = next(values[row*width:][:width])
				}
				return err
			})
		}})
	}
	times, err := race(runners...)
	if err != nil {
		return err
	}
	printRow(v.name, strconv.Itoa(n), figure(times[0]), figure(times[1]), figure(times[2]))
	return s.checkFilter(rowAt)
}

func (s specimen) checkFilter(rowAt func(int) []float64) error {
	f := s.model.Filter()
	for row := range s.data.Rows() {
		if _, err := f.Update(rowAt(row)...); err != nil {
			return err
		}
	}
	scores, err := s.model.Score(context.Background(), s.data)
	if err == nil && !(math.Abs(f.Score().LogLikelihood/scores[0].LogLikelihood-1) < 1e-10) {
		err = fmt.Errorf("%s: the filter scores %v, and the batch %v", s.name, f.Score().LogLikelihood, scores[0].LogLikelihood)
	}
	return err
}

// printCrowds gives many streams of one model 20 rows each, in turn, so that each row misses the caches.
func printCrowds() error {
	const rounds = 20
	s, err := emitting("gaussian", plainGaussian).draw(4)
	if err != nil {
		return err
	}
	count, xs := 4*s.data.Rows(), s.data.Columns()[0].Numbers()
	fmt.Printf("\n%d streams at 4 Gaussian states, which take turns.\n\n", count)
	printHeader([]string{"Stream"}, "Bytes each", "MB in all", "Nanoseconds a row")
	for _, kind := range streamKinds {
		before := heapBytes()
		updates, streams := make([]update, count), make([]any, count)
		for k := range updates {
			updates[k], streams[k] = kind.open(s.model)
		}
		took, err := clock(rounds*count, func() (err error) {
			for k := 0; k < rounds*count && err == nil; k++ {
				at := (k%count + k/count) % len(xs)
				err = updates[k%count](xs[at : at+1])
			}
			return err
		})
		if err != nil {
			return err
		}
		bytes := heapBytes() - before // with the list that holds them
		runtime.KeepAlive(streams)
		printRow(kind.name, figure(bytes/float64(count)), figure(bytes/1e6), figure(took))
	}
	return nil
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
