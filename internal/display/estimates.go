package display

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/trellis-go/hmm/fit"
)

// EstimateColumns head the cells of [EstimateCells].
var EstimateColumns = []string{"parameter", "state", "estimate", "std. error", "95% interval"}

var statusWords = map[fit.Status]string{fit.Boundary: "on its boundary", fit.Unidentified: "not identified", fit.Fixed: "fixed"}

// EstimateCells rounds an estimate to the digits that its standard error leaves it, and two more.
func EstimateCells(e fit.Estimate) []string {
	name, state := strings.TrimSpace(e.Column+" "+e.Parameter), cmp.Or(e.State, "all")
	if e.Component > 0 {
		name += fmt.Sprintf(" (%d)", e.Component)
	}
	isMove := e.Parameter == "transitions" || e.Parameter == "second_order"
	if isMove || e.Parameter == "effects" {
		state += " to " + e.Of
	} else if e.Of != "" {
		name += ": " + e.Of
	}
	if e.Status == fit.Estimated {
		texts := Rounded([]float64{e.Value, e.SE, e.Low, e.High}, []float64{10 * e.SE, 10 * e.SE, 10 * e.SE, 10 * e.SE})
		if e.Low > 0 && strings.Trim(texts[2], "0.") == "" {
			texts[2] = fmt.Sprintf("%.1e", e.Low)
		}
		return []string{name, state, texts[0], texts[1], texts[2] + " to " + texts[3]}
	}
	value := fmt.Sprintf("%.6g", e.Value)
	if isMove || e.Parameter == "start" || e.Parameter == "probabilities" || e.Parameter == "zero" {
		value = Probability(e.Value)
	} else if math.Abs(e.Value) >= 1e6 && math.Abs(e.Value) < 1e15 {
		value = fmt.Sprintf("%.0f", e.Value)
	}
	return []string{name, state, value, "", statusWords[e.Status]}
}
