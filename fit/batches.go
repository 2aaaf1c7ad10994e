package fit

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/trellis-go/hmm"
)

// A Load is more rows of a stream.
type Load struct {
	Data      *hmm.Data
	Continued []bool // for each sequence, whether earlier parts had its first rows; nil if none did
}

// A batch is the rows of one online update.
type batch struct {
	part             *hmm.Data
	opening, goingOn []stretch // those that begin a sequence, and those that do not
	rows             int
	worth            float64 // in batches of the usual size
}

// A batcher cuts parts into batches that grow as the root of the rows.
type batcher struct {
	fewest, seen int // rows
	random       *rand.Rand
	yield        func(batch, error) bool
}

// batches yields the data, whole or in batches, and then all that follows it.
func (t *trainer) batches(fewest int, whole bool) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		c := batcher{fewest: fewest, random: rand.New(rand.NewPCG(t.Seed, 0)), yield: yield}
		if !c.cut(Load{Data: t.data}, whole) || t.More == nil {
			return
		}
		for part, err := range t.More {
			if err = cmp.Or(err, part.Data.Err()); err != nil {
				yield(batch{}, err)
			}
			if err != nil || !c.cut(part, false) {
				return
			}
		}
	}
}

// cut takes a part's stretches in a random order, so that a long regime does not push out the others.
func (c *batcher) cut(part Load, whole bool) bool {
	const first = 8 // batches that go into the first, since nothing else steadies it
	d := part.Data
	size := max(c.fewest, 2*int(math.Sqrt(float64(c.seen+d.Rows()))))
	longest := size
	if whole {
		longest = d.Rows()
	}
	stretches, b, left := stretchesOf(d, longest), batch{part: d}, d.Rows()
	for _, k := range c.random.Perm(len(stretches)) {
		rows := stretches[k]
		if s, position := d.Locate(rows.start); position > 0 || s < len(part.Continued) && part.Continued[s] {
			b.goingOn = append(b.goingOn, rows)
		} else {
			b.opening = append(b.opening, rows)
		}
		b.rows, left = b.rows+rows.rows(), left-rows.rows()
		if b.worth = float64(b.rows) / float64(size); left > 0 && (whole || b.worth < 1 || c.seen == 0 && b.worth < first) {
			continue
		}
		if c.seen += b.rows; !c.yield(b, nil) {
			return false
		}
		b = batch{part: d}
	}
	return true
}
