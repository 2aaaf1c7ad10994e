package hmm_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

var mixedModel = must(hmm.New(
	hmm.Markov([]float64{.3, .7}, [][]float64{{.9, .1}, {.25, .75}}),
	twoBells,
	emit.Poisson{Column: "n", Rate: []float64{.5, 40}},
	emit.Categorical{Column: "s", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{.7, .3, 0}, {.1, .4, .5}}},
))

func rowsOf(d *hmm.Data, lengths []int, start, end int) *hmm.Data {
	columns := d.Columns()
	for k, c := range columns {
		if symbols, codes := c.Codes(); c.Symbolic() {
			columns[k] = hmm.Coded(c.Name(), symbols, codes[start:end])
		} else {
			columns[k] = hmm.Numbers(c.Name(), c.Numbers()[start:end]...)
		}
	}
	return hmm.Sequences(lengths, columns...)
}

func TestStatisticsAddUpAlsoAfterATrip(t *testing.T) {
	data, _ := mixedModel.Sampler(1).Next(5000)
	whole := must(mixedModel.Expect(t.Context(), rowsOf(data, []int{3000, 10, 1990}, 0, 5000)))

	var sum, sent hmm.Statistics
	if err := json.Unmarshal(must(json.Marshal(must(mixedModel.Expect(t.Context(), rowsOf(data, []int{10, 1990}, 3000, 5000))))), &sent); err != nil {
		t.Fatal(err)
	}
	for _, part := range []*hmm.Statistics{must(mixedModel.Expect(t.Context(), rowsOf(data, []int{3000}, 0, 3000))), {}, &sent} {
		if err := sum.Add(part); err != nil {
			t.Fatal(err)
		}
	}
	flat := func(s *hmm.Statistics) []float64 {
		return slices.Concat([]float64{s.LogLikelihood, float64(s.Rows)}, s.Visits, s.Sums)
	}
	for k, want := range flat(whole) {
		within(t, "sum", flat(&sum)[k], want, 1e-8)
	}
	within(t, "visits", sum.Visits[0]+sum.Visits[1], 5000, 1e-8)
}

func TestStatisticsBelongToTheirModel(t *testing.T) {
	even, uneven := must(evenBoxes.Expect(t.Context(), eightBalls)), must(unevenBoxes.Expect(t.Context(), eightBalls))
	if even.Add(uneven) == nil {
		t.Error("those of two models were added")
	}
	for _, foreign := range []*hmm.Statistics{uneven, nil, {}} {
		if _, _, err := evenBoxes.Maximize(foreign); err == nil {
			t.Errorf("%v was taken", foreign)
		}
	}
}

// The update is held to its textbook form: averages weighted by the posterior.
func TestMaximizeGivesWeightedAverages(t *testing.T) {
	data, _ := mixedModel.Sampler(2).Next(3000)
	xs, ns := data.Columns()[0].Numbers(), data.Columns()[1].Numbers()
	_, codes := data.Columns()[2].Codes()
	for row := 0; row < 2990; row += 7 {
		xs[row], ns[row+row%3], codes[row+row%2] = nan, nan, -1
	}
	posterior := must(mixedModel.Posterior(t.Context(), data))[0]
	next, warnings, err := mixedModel.Maximize(must(mixedModel.Expect(t.Context(), data)))
	if err != nil || warnings != nil {
		t.Fatal(warnings, err)
	}
	for i := range 2 {
		average := func(value func(row int) float64) float64 {
			sum, weight := 0.0, 0.0
			for row := range data.Rows() {
				if x := value(row); !math.IsNaN(x) {
					sum, weight = sum+x*posterior.At(row)[i], weight+posterior.At(row)[i]
				}
			}
			return sum / weight
		}
		e, mean := next.Emissions(), average(func(row int) float64 { return xs[row] })
		within(t, "start", next.Chain().(hmm.Matrix).Start[i], posterior.At(0)[i], 1e-12)
		within(t, "mean", e[0].(emit.Gaussian).Mean[i], mean, 1e-12)
		within(t, "sd", e[0].(emit.Gaussian).SD[i], math.Sqrt(average(func(row int) float64 { return math.Pow(xs[row]-mean, 2) })), 1e-12)
		within(t, "rate", e[1].(emit.Poisson).Rate[i], average(func(row int) float64 { return ns[row] }), 1e-11)
		within(t, "symbol b", e[2].(emit.Categorical).Probabilities[i][1],
			average(func(row int) float64 { return []float64{nan, 0, 1, 0}[codes[row]+1] }), 1e-12)
	}
}

func TestAStateWithNoWeightKeepsItsValues(t *testing.T) {
	model := must(hmm.New(hmm.Markov([]float64{1, 0}, [][]float64{{1, 0}, {.4, .6}}), mixedModel.Emissions()...))
	data, _ := model.Sampler(1).Next(50)
	next, warnings, err := model.Maximize(must(model.Expect(t.Context(), data)))
	if err != nil {
		t.Fatal(err)
	}
	e := next.Emissions()
	got := []any{warnings, next.Chain(), e[0].(emit.Gaussian).SD[1], e[1].(emit.Poisson).Rate[1], e[2].(emit.Categorical).Probabilities[1]}
	want := []any{[]hmm.Warning{
		{Kind: hmm.NoMoves, State: 1},
		{Kind: hmm.NoValues, State: 1, Column: "x"},
		{Kind: hmm.NoValues, State: 1, Column: "n"},
		{Kind: hmm.NoValues, State: 1, Column: "s"},
	}, model.Chain(), 2.0, 40.0, []float64{.1, .4, .5}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSamplesFollowTheModel(t *testing.T) {
	const rows = 200_000
	data, states := mixedModel.Sampler(3).Next(rows)
	_, codes := data.Columns()[2].Codes()
	var count, stays, x, square, n, c [2]float64
	for row, i := range states[:rows-1] {
		value := data.Columns()[0].Numbers()[row]
		count[i]++
		stays[i] += truth(states[row+1] == i)
		x[i] += value
		square[i] += value * value
		n[i] += data.Columns()[1].Numbers()[row]
		c[i] += truth(codes[row] == 2)
	}
	within(t, "stay", stays[0]/count[0], .9, .005)
	within(t, "stay", stays[1]/count[1], .75, .01)
	within(t, "mean", x[1]/count[1], 3, .04)
	within(t, "square", square[1]/count[1], 13, .3)
	within(t, "rate", n[0]/count[0], .5, .01)
	within(t, "rate", n[1]/count[1], 40, .15)
	within(t, "impossible symbol", c[0], 0, 0)
	within(t, "symbol", c[1]/count[1], .5, .01)

	sampler, second := mixedModel.Sampler(3), 0.0
	sampler.Next(10)
	if _, more := sampler.Next(90); !slices.Equal(more, states[10:100]) {
		t.Error("drawing in parts gave another sequence")
	}
	for range 10_000 {
		sampler.Restart()
		_, first := sampler.Next(1)
		second += float64(first[0])
	}
	within(t, "start", second/10_000, .7, .02)
}
