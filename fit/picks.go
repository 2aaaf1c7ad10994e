package fit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// A pick is a stretch of a shard that may go into a sample. Those of the least keys do.
type pick struct {
	Shard, Start, End int
	Key               float64
}

// best returns the first picks by key, until they have so many rows.
func best(picks []pick, rows int) []pick {
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Compare(a.Key, b.Key) })
	n := 0
	for ; rows > 0 && n < len(picks); n++ {
		rows -= picks[n].End - picks[n].Start
	}
	return picks[:n]
}

func rowsIn(picks []pick) (rows int) {
	for _, p := range picks {
		rows += p.End - p.Start
	}
	return rows
}

// inOrder sorts picks by their place, and drops those that are there twice.
func inOrder(picks []pick) []pick {
	byPlace := func(a, b pick) int { return cmp.Or(a.Shard-b.Shard, a.Start-b.Start, a.End-b.End) }
	slices.SortFunc(picks, byPlace)
	return slices.CompactFunc(picks, func(a, b pick) bool { return byPlace(a, b) == 0 })
}

func (a *Answer) picks() []pick {
	return inOrder(slices.AppendSeq(slices.Clone(a.Ranked), maps.Values(a.Notable)))
}

// note keeps a pick, unless one that is as good shows the same thing.
func (a *Answer) note(thing string, p pick) {
	if a.Notable == nil {
		a.Notable = map[string]pick{}
	}
	if old, ok := a.Notable[thing]; !ok || p.Key < old.Key {
		a.Notable[thing] = p
	}
}

// stretchesInSample is the fewest that long sequences are cut into.
const stretchesInSample = 32

// sampling returns the query for about so many rows from all over the data. Long sequences are cut, unless they must stay whole.
func (o Options) sampling(rows int) *Query {
	q := &Query{Kind: picking, Longest: rows / stretchesInSample, Budget: rows, Seed: o.Seed, Labels: o.Labels}
	if o.LeftRight || o.Ends != nil {
		q.Longest = math.MaxInt / 2
	}
	return q
}

func (q *Query) pick(ctx context.Context, shard int, d *hmm.Data, threads int) (*Answer, error) {
	stretches := stretchesOf(d, q.Longest)
	a := q.atRandom(shard, stretches)
	if q.Model != nil { // a rare state is most likely where it does worst
		scores, err := q.Model.Score(ctx, hmm.Sequences(rowsOf(stretches), d.Columns()...), hmm.Threads(threads))
		if err != nil {
			return nil, err
		}
		for k, score := range scores {
			a.Ranked[k].Key = score.LogLikelihood / float64(score.Length)
		}
	}
	if a.Ranked = slices.Clone(best(a.Ranked, q.Budget)); q.Labels == "" {
		return a, nil
	}
	labels, err := d.Column(hmm.Field{Column: q.Labels, Symbolic: true})
	a.noteLabels(shard, labels, stretches)
	return a, err
}

func (q *Query) atRandom(shard int, stretches []stretch) *Answer {
	a, r := &Answer{Budget: q.Budget}, rand.New(rand.NewPCG(q.Seed, math.MaxUint64-uint64(shard)))
	for _, s := range stretches {
		a.Ranked = append(a.Ranked, pick{shard, s.start, s.end, r.Float64()})
	}
	return a
}

// noteLabels notes some stretches that have each label, without which a state would not know its name.
func (a *Answer) noteLabels(shard int, labels hmm.Column, stretches []stretch) {
	const each = 2
	symbols, codes := labels.Codes()
	noted, last := make([]int, len(symbols)), make([]int, len(symbols))
	for k := 0; k < len(stretches) && codes != nil; k++ {
		s := stretches[k]
		for _, code := range codes[s.start:s.end] {
			if code >= 0 && noted[code] < each && last[code] != s.end {
				noted[code], last[code] = noted[code]+1, s.end
				a.note(fmt.Sprint(noted[code], symbols[code]), pick{Shard: shard, Start: s.start, End: s.end})
			}
		}
	}
}

// outline picks what families need to know of all the data: rows at random, and those that show each column's range.
func outline(shard int, d *hmm.Data) *Answer {
	const values, fewestRows, pastValues = 1 << 18, 1 << 14, 1 << 14
	columns := d.Columns()
	q := Options{}.sampling(max(values/len(columns), fewestRows))
	a := q.atRandom(shard, stretchesOf(d, q.Longest))
	a.Ranked, a.Rows, a.Sequences, a.Present = slices.Clone(best(a.Ranked, q.Budget)), d.Rows(), d.Len(), map[string]int{}
	for _, c := range columns {
		symbols, codes := c.Codes()
		seen, present := make([]bool, len(symbols)), 0
		for row, code := range codes {
			if code < 0 {
				continue
			}
			if present++; !seen[code] {
				seen[code] = true
				a.note(c.Name()+"\x00="+symbols[code], pick{shard, row, row + 1, 0})
			}
		}
		a.Present[c.Name()] = present
		if least, most := a.noteValues(shard, c); least >= 0 { // with the rows that their lags need
			for k, row := range []int{least, most} {
				_, position := d.Locate(row)
				start := row - min(position, hmm.MaxLag, pastValues/len(columns))
				a.note(fmt.Sprint(c.Name(), "\x00extreme", k), pick{shard, start, row + 1, float64(1-2*k) * c.Numbers()[row]})
			}
		}
	}
	return a
}

// noteValues notes some rows whose numbers differ, which a sample lacks where one value fills nearly all rows.
// It returns the rows of the least and the largest, or -1.
func (a *Answer) noteValues(shard int, c hmm.Column) (least, most int) {
	var seen [256]bool // by a hash of the value
	least, most = -1, -1
	low, high := math.NaN(), math.NaN()
	for row, x := range c.Numbers() {
		if math.IsNaN(x) {
			continue
		}
		if !(x >= low) {
			least, low = row, x
		}
		if !(x <= high) {
			most, high = row, x
		}
		if hash := math.Float64bits(x) * 0x9e3779b97f4a7c15 >> 56; !seen[hash] {
			seen[hash] = true
			a.note(fmt.Sprint(c.Name(), "\x00value", hash), pick{shard, row, row + 1, 0})
		}
	}
	return least, most
}
