package report

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A residualPlot has a QQ plot of a column's pseudo-residuals, and their autocorrelations from lag 1.
type residualPlot struct {
	Normal       decimals `json:"normal"`
	Observed     decimals `json:"observed"`
	Correlations decimals `json:"correlations"`
	Bands        decimals `json:"bands"` // within which 95% of those are, if there is none
}

// residualPlots go by as many of the first rows as take about a second.
func (s *study) residualPlots(ctx context.Context) (plots []residualPlot, rows int, _ error) {
	const nanoseconds, fewest = 1e9, 2000
	nodes, columns := s.Model.Nodes(), len(s.columns)+s.unshown
	d := firstRows(s.Data, max(nanoseconds/(400+nodes*min(nodes, 100)/2+100*len(s.shownAs)*columns), fewest))
	residuals, err := s.Model.Residuals(ctx, d, 1)
	if err != nil {
		return nil, 0, err
	}
	for _, c := range residuals[:len(s.columns)] {
		plots = append(plots, newResidualPlot(d, c.Numbers()))
	}
	return plots, d.Rows(), nil
}

// firstRows takes a round number of them, up to so many.
func firstRows(d *hmm.Data, rows int) *hmm.Data {
	if rows >= d.Rows() {
		return d
	}
	rows -= rows % int(math.Pow10(display.Exponent(float64(rows))))
	var lengths []int
	for end := 0; end < rows; {
		start, last := d.Span(len(lengths))
		end = min(last, rows)
		lengths = append(lengths, end-start)
	}
	return hmm.Sequences(lengths, display.Map(d.Columns(), func(c hmm.Column) hmm.Column { return c.Slice(0, rows) })...)
}

func newResidualPlot(d *hmm.Data, residuals []float64) (p residualPlot) {
	const apart, mostLags = 0.02, 30
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(residuals), math.IsNaN)))
	if len(sorted) < 3 {
		return p
	}
	for k, z := range sorted { // which keeps each point of the tails
		if normal := distuv.UnitNormal.Quantile((float64(k) + 0.5) / float64(len(sorted))); k == 0 || normal > p.Normal[len(p.Normal)-1]+apart {
			p.Normal, p.Observed = append(p.Normal, normal), append(p.Observed, z)
		}
	}
	mean, variance := stat.PopMeanVariance(sorted, nil)
	for lag := 1; lag <= min(ceilDiv(len(sorted), 4), mostLags); lag++ {
		var sum, pairs float64
		for sequence := range d.Len() {
			start, end := d.Span(sequence)
			for row := start + lag; row < end; row++ {
				if product := (residuals[row] - mean) * (residuals[row-lag] - mean); !math.IsNaN(product) {
					sum, pairs = sum+product, pairs+1
				}
			}
		}
		p.Correlations, p.Bands = append(p.Correlations, min(max(sum/pairs/variance, -1), 1)), append(p.Bands, min(1.96/math.Sqrt(pairs), 1))
	}
	return p
}
