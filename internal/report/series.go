package report

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html/template"
	"math"
)

// A series is the data in buckets of so many rows, which keep what would be seen if each row were drawn: each column's
// extremes with their states, and each state that the best path has there.
type series struct {
	Step   int      `json:"step"`
	Views  []view   `json:"views"`
	Times  []string `json:"times"` // of each bucket's first row; may be empty
	Tracks []*track `json:"tracks"`
	// For each bucket and state: its mean probability in 127ths, and 128 more if the path has it.
	States []byte `json:"states"`
	Major  []byte `json:"major"` // the likeliest of each bucket

	study      *study
	view, rows int // the current one, and the rows of its last bucket so far
	sums       []float64
	present    []byte
}

// A view is a sequence, or several end to end where there are too many to pick from.
type view struct {
	Name   string `json:"name"`
	Rows   int    `json:"rows"`
	Bucket int    `json:"bucket"` // its first
	Starts []int  `json:"starts"` // where its further sequences begin, unless they are very many
	first  int    // row
}

// A track is a column's part of a series.
type track struct {
	Name string `json:"name"`

	// Numbers have two for each bucket: the least and the greatest, less the offset, or NaN.
	Offset   float64 `json:"offset"`
	Extremes singles `json:"extremes"`
	StateOf  []byte  `json:"stateOf"`

	// Symbols have each one's share of the bucket, in 255ths.
	Symbols []string `json:"symbols"`
	Shares  []byte   `json:"shares"`

	low, high int // rows; -1 before there is a value
	counts    []int
}

// singles are sent as the bytes of a Float32Array.
type singles []float32

func (s singles) MarshalText() ([]byte, error) {
	encoded, err := binary.Append(nil, binary.LittleEndian, []float32(s))
	return base64.StdEncoding.AppendEncode(nil, encoded), err
}

const longestTime = 32

// bucketBytes is about the most that a bucket takes on a page.
func (s *study) bucketBytes() int {
	bytes := len(s.states) + 1
	for _, c := range s.columns {
		bytes += max(len(c.names), 10)
	}
	bytes, longest := bytes*4/3, 0
	for row := 0; s.Time != nil && row < s.Data.Rows(); row += ceilDiv(s.Data.Rows(), 100) {
		longest = max(longest, len(template.JSEscapeString(shortened(s.Time(row), longestTime)))+3)
	}
	bytes += longest
	return bytes
}

func (s *study) newSeries(mostViews, mostBuckets int) *series {
	out := &series{study: s, sums: make([]float64, len(s.states)), present: make([]byte, len(s.states))}
	for first, each := 0, ceilDiv(s.Data.Len(), mostViews); first < s.Data.Len(); first += each {
		if v := s.viewOf(first, min(first+each, s.Data.Len())); v.Rows > 0 {
			out.Views = append(out.Views, v)
		}
	}
	out.Step = 1
	if s.Data.Rows() > mostBuckets {
		out.Step = ceilDiv(s.Data.Rows(), mostBuckets-len(out.Views))
	}
	for k := 1; k < len(out.Views); k++ {
		out.Views[k].Bucket = out.Views[k-1].Bucket + ceilDiv(out.Views[k-1].Rows, out.Step)
	}
	for _, c := range s.columns {
		out.Tracks = append(out.Tracks, &track{Name: c.name, Offset: offsetOf(c.numbers), Symbols: c.names, low: -1, high: -1, counts: make([]int, len(c.names))})
	}
	return out
}

func (s *study) viewOf(first, end int) view {
	const mostStarts = 50
	v := view{Name: brief(s.Sequences[first])}
	v.first, _ = s.Data.Span(first)
	_, last := s.Data.Span(end - 1)
	if v.Rows = last - v.first; end-first > 1 {
		v.Name = fmt.Sprintf("%s to %s", shortened(v.Name, 20), shortened(s.Sequences[end-1], 20))
	}
	for sequence := first + 1; sequence < end && end-first <= mostStarts; sequence++ {
		start, _ := s.Data.Span(sequence)
		v.Starts = append(v.Starts, start-v.first)
	}
	return v
}

// offsetOf is 0 unless the values are too far from that for a float32 to tell them apart.
func offsetOf(values []float64) float64 {
	sample := sampleOf(values)
	if n := len(sample); n > 0 && math.Abs(sample[n/2]) > 100*(sample[n-1-n/4]-sample[n/4]) {
		return sample[n/2]
	}
	return 0
}

func (s *series) add(row int, probabilities []float64) {
	for i, p := range probabilities {
		s.sums[i] += p
	}
	s.present[s.study.path[row]] = 128
	for k, t := range s.Tracks {
		t.add(s.study.columns[k], row)
	}
	if s.rows++; s.rows == 1 && s.study.Time != nil {
		s.Times = append(s.Times, shortened(s.study.Time(row), longestTime))
	}
	v := &s.Views[s.view]
	if row+1 == v.first+v.Rows {
		s.view++
	} else if s.rows < s.Step {
		return
	}
	s.closeBucket(row)
}

func (s *series) closeBucket(last int) {
	major := s.study.path[last]
	for i, sum := range s.sums {
		s.States = append(s.States, s.present[i]+byte(math.Round(127*sum/float64(s.rows))))
		if s.present[i] > 0 && sum > s.sums[major] {
			major = byte(i)
		}
	}
	for k, t := range s.Tracks {
		t.closeBucket(s.study.columns[k], s.study.path, s.rows)
	}
	s.Major, s.rows = append(s.Major, major), 0
	clear(s.sums)
	clear(s.present)
}

func (t *track) add(c *column, row int) {
	if c.Symbolic {
		if k := c.at(row); k >= 0 {
			t.counts[k]++
		}
		return
	}
	switch x := c.numbers[row]; {
	case math.IsNaN(x):
	case t.low < 0:
		t.low, t.high = row, row
	case x < c.numbers[t.low]:
		t.low = row
	case x > c.numbers[t.high]:
		t.high = row
	}
}

func (t *track) closeBucket(c *column, path []uint8, rows int) {
	for k, count := range t.counts {
		t.Shares, t.counts[k] = append(t.Shares, byte(ceilDiv(255*count, rows))), 0
	}
	for _, row := range []int{t.low, t.high} {
		if row >= 0 {
			t.Extremes, t.StateOf = append(t.Extremes, float32(min(max(c.numbers[row]-t.Offset, -1e38), 1e38))), append(t.StateOf, path[row])
		} else if !c.Symbolic {
			t.Extremes, t.StateOf = append(t.Extremes, float32(math.NaN())), append(t.StateOf, 0)
		}
	}
	t.low, t.high = -1, -1
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
