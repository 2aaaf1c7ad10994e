package fit

import (
	"cmp"
	"iter"
	"math"

	"github.com/trellis-go/hmm"
)

// A Part is more rows of a stream.
type Part struct {
	Data      *hmm.Data
	Continued []bool // for each sequence, whether earlier parts had its first rows; nil if none did
}

// A batch is the rows of one online update.
type batch struct {
	part             *hmm.Data
	opening, goingOn []stretch // those that begin a sequence, and those that do not
	rows             int
	fill             float64 // below 1 for a short one, at the end of a part
}

// firstBatches is how many batches the first counts as, since nothing else steadies it.
const firstBatches = 4

// batches cuts the data, and then all that follows it, into batches that grow as the root of the rows.
func (t *trainer) batches(fewest int) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		seen := 0
		cut := func(part Part) bool {
			d, b := part.Data, batch{part: part.Data}
			for s := range d.Len() {
				first, end := d.Span(s)
				for start := first; start < end; {
					size := max(fewest, 2*int(math.Sqrt(float64(seen))))
					if seen == 0 {
						size *= firstBatches
					}
					rows := stretch{start, end}
					if end-start > 2*size {
						rows.end = start + size
					}
					if start > first || s < len(part.Continued) && part.Continued[s] {
						b.goingOn = append(b.goingOn, rows)
					} else {
						b.opening = append(b.opening, rows)
					}
					if start, b.rows = rows.end, b.rows+rows.end-start; b.rows >= size || start == d.Rows() {
						if seen, b.fill = seen+b.rows, float64(b.rows)/float64(size); !yield(b, nil) {
							return false
						}
						b = batch{part: d}
					}
				}
			}
			return true
		}
		if !cut(Part{Data: t.data}) || t.More == nil {
			return
		}
		for part, err := range t.More {
			if err = cmp.Or(err, part.Data.Err()); err != nil {
				yield(batch{}, err)
			}
			if err != nil || !cut(part) {
				return
			}
		}
	}
}
