package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A histogram has the shares of a state's rows in some bins, and those that the model expects. Each row counts by the
// state's probability there.
type histogram struct {
	From     float64  `json:"from"`
	Width    float64  `json:"width"` // of a bin
	Observed decimals `json:"observed"`
	// Fitted has several values for each bin where the column is continuous, each as if its bin were all like it.
	// It is empty if the family has no CDF.
	Fitted decimals `json:"fitted"`

	whole    bool // the bins are of a few whole numbers
	circular bool
	total    float64
	sample   []int // some of the rows that the best path has in this state
}

// newHistograms returns one for each of a column's own states, with bins that suit its rows on the best path.
func (s *study) newHistograms(c *column) []*histogram {
	const mostSampled, binsInAll = 4000, 20_000
	mostBins := min(binsInAll/len(s.columns)/len(s.states), 48)
	all, seen := make([]*histogram, len(s.own())), make([]int, len(s.states))
	for i := range all {
		all[i] = &histogram{Width: 1, From: -0.5, Observed: make(decimals, len(c.names))}
	}
	whole := c.unit == 1
	for row, x := range c.numbers {
		if i := int(s.path[row]); i < len(all) && !math.IsNaN(x) {
			if whole = whole && x == math.Trunc(x); seen[i]%ceilDiv(s.states[i].Rows, mostSampled) == 0 {
				all[i].sample = append(all[i].sample, row)
			}
			seen[i]++
		}
	}
	for i, h := range all {
		values, bins := display.Map(h.sample, func(row int) float64 { return c.numbers[row] }), min(max(2*math.Cbrt(float64(seen[i])), 6), float64(mostBins))
		switch {
		case len(values) == 0:
		case c.marginal(h.sample[0], s.states[i].index).Circular:
			h.From, h.Width, h.Observed, h.circular = -math.Pi, 2*math.Pi/math.Ceil(bins), make(decimals, int(math.Ceil(bins))), true
		default:
			h.chooseBins(values, bins, whole)
		}
	}
	return all
}

// chooseBins leaves out the far tails of many rows, and outliers.
func (h *histogram) chooseBins(values []float64, bins float64, whole bool) {
	const tail, fence, finest = 500, 10, 1e-12
	slices.Sort(values)
	low, high := values[len(values)/tail], values[len(values)-1-len(values)/tail]
	if first, third := values[len(values)/4], values[len(values)-1-len(values)/4]; first < third {
		from, _ := slices.BinarySearch(values, first-fence*(third-first))
		to, _ := slices.BinarySearch(values, third+fence*(third-first))
		low, high = max(low, values[from]), min(high, values[max(to-1, from)])
	}
	if h.Width = max((high-low)/bins, finest*max(-low, high), 1e-25); high == low {
		h.Width = max(h.Width, math.Abs(low)/100)
	}
	if h.Width = roundStep(h.Width); whole {
		h.Width, low = max(h.Width, 1), low-0.5
	}
	if h.From = math.Floor(low/h.Width) * h.Width; whole {
		h.From = math.Floor((low+0.5)/h.Width)*h.Width - 0.5
	}
	h.whole, h.Observed = whole && h.Width < 20, make(decimals, int(min(max((high-h.From)/h.Width, 0), 2*bins))+1)
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least x, or about so.
func roundStep(x float64) float64 {
	if !(x > 0) {
		return 0
	}
	power := math.Pow(10, math.Floor(math.Log10(x)))
	steps := []float64{1, 2, 5, 10}
	return power * steps[slices.IndexFunc(steps, func(step float64) bool { return x <= 1.3*step*power })]
}

func addToHistograms(all []*histogram, c *column, row int, probabilities []float64) {
	const negligible = 1e-6
	var x float64
	if !c.Symbolic {
		x = c.numbers[row]
	} else if x = float64(c.at(row)); x < 0 {
		return
	}
	for i, h := range all {
		if p := probabilities[i]; p > negligible && !math.IsNaN(x) {
			bin, n := (x-h.From)/h.Width, float64(len(h.Observed))
			if h.circular {
				bin = math.Mod(bin+n, n)
			}
			if bin >= 0 && bin < n {
				h.Observed[int(bin)] += p
			}
			h.total += p
		}
	}
}

func (h *histogram) finish(c *column, state int) {
	if h.total == 0 || len(h.Observed) == 0 {
		h.Observed = nil
		return
	}
	for k := range h.Observed {
		h.Observed[k] /= h.total
	}
	if c.Symbolic {
		h.fitSymbols(c, state)
	} else {
		h.fitNumbers(c, state)
	}
}

func (h *histogram) fitSymbols(c *column, state int) {
	cdf, rest := c.marginal(0, state).CDF, 1.0
	if cdf == nil {
		return
	}
	for _, code := range c.inModel {
		h.Fitted = append(h.Fitted, cdf(float64(code))-cdf(float64(code-1)))
		rest -= h.Fitted[len(h.Fitted)-1]
	}
	h.Fitted = append(h.Fitted, max(rest, 0))[:len(c.names)]
}

// fitNumbers takes the mean over some of the state's rows, since a regression has another distribution at each.
func (h *histogram) fitNumbers(c *column, state int) {
	const mostRows, finer = 200, 4
	parts, rows := finer, 0.0
	if h.whole {
		parts = 1
	}
	sums, shares := make([]float64, parts*len(h.Observed)), make([]float64, parts*len(h.Observed))
	below := func(m hmm.Marginal, edge int) float64 {
		return m.CDF(math.Nextafter(h.From+float64(edge)*h.Width/float64(parts), math.Inf(-1)))
	}
	var last hmm.Marginal
	for k := 0; k < len(h.sample); k += ceilDiv(len(h.sample), mostRows) {
		m := c.marginal(h.sample[k], state)
		for bin := 0; bin < len(shares) && m.CDF != nil && (rows == 0 || m.Mean != last.Mean || m.SD != last.SD); bin++ {
			shares[bin] = (below(m, bin+1) - below(m, bin)) * float64(parts)
		}
		if m.CDF != nil {
			floats.Add(sums, shares)
			last, rows = m, rows+1
		}
	}
	if rows > 0 {
		h.Fitted = floats.ScaleTo(sums, 1/rows, sums)
	}
}
