package trellis

import "math"

// A wide is a number of unlimited range: m·e^(unit·(near+far)). Both exponents are integers. Far
// takes the enormous terms, such as the -5e19 that a fill value of 1e10 gives. They stay apart from
// near, which would round away every ordinary piece of evidence beside them.
type wide struct {
	m, near, far float64
}

const (
	unit = 128

	eUp, eDown = 3.8877084059945950922226736883574780e55, 1 / eUp // e^±unit
	mLargest   = 1e42                                             // between e^(unit/2) and e^unit
	nearest    = 1 << 24                                          // a term above this goes to far

)

// LeastLog is the lowest log-density that is not taken as a density of 0. No sum of such overflows.
const LeastLog = -1e290

var one = wide{m: 1}

func widen(x float64) wide { return wide{m: x}.normalized() }

// splitLog splits a log into rest + unit·exponent, exactly. NaN and +Inf count as -Inf.
func splitLog(x float64) (rest, exponent float64) {
	if !(math.Abs(x) <= -LeastLog) {
		return logZero, 0
	}
	exponent = math.RoundToEven(x / unit)
	return x - unit*exponent, exponent
}

// wideExp is e^x, for an x that is not enormous.
func wideExp(x float64) wide {
	rest, exponent := splitLog(x)
	return wide{m: math.Exp(rest), near: exponent}
}

func (a wide) normalized() wide {
	for a.m < 1/mLargest && a.m != 0 {
		a.m, a.near = a.m*eUp, a.near-1
	}
	for a.m > mLargest {
		a.m, a.near = a.m*eDown, a.near+1
	}
	return a
}

// times is the product. To add or compare a product of two is safe; to multiply it again is safe
// once it is normalized.
func (a wide) times(b wide) wide {
	far, lost := twoSum(a.far, b.far)
	return wide{a.m * b.m, a.near + b.near + lost, far}
}

func (a wide) inverse() wide { return wide{1 / a.m, -a.near, -a.far} }

// lead is by how many units a's exponent is above b's.
func (a wide) lead(b wide) float64 { return (a.far - b.far) + (a.near - b.near) }

// shrunk is m·e^(-unit·units), or 0 where that is negligible beside any other m.
func shrunk(m, units float64) float64 {
	if units > 3 {
		return 0
	}
	return m * shrinkage[int(units)&3]
}

var shrinkage = [4]float64{1, eDown, eDown * eDown, eDown * eDown * eDown}

func (a wide) plus(b wide) wide {
	lead := a.lead(b)
	if a.m == 0 || lead < 0 && b.m != 0 {
		a, b, lead = b, a, -lead
	}
	if b.m != 0 {
		a.m += shrunk(b.m, lead)
	}
	return a
}

// exceeds reports whether a > b·(1+margin).
func (a wide) exceeds(b wide, margin float64) bool {
	if a.m == 0 || b.m == 0 {
		return a.m > b.m
	}
	lead := a.lead(b)
	return shrunk(a.m, max(-lead, 0)) > shrunk(b.m, max(lead, 0))*(1+margin)
}

func (a wide) log() float64 {
	if a.m == 0 {
		return logZero
	}
	return math.Log(a.m) + unit*(a.near+a.far)
}

// over is a/b as a float64, for a ratio that is not far above 1. It is 0 if a is.
func (a wide) over(b wide) float64 {
	lead := a.lead(b)
	if a.m == 0 || lead < -8 {
		return 0
	}
	ratio := a.m / b.m
	for range int(-lead) {
		ratio *= eDown
	}
	for range int(min(lead, 3)) {
		ratio *= eUp
	}
	return ratio
}

// A vector has a value for each node.
type vector []wide

func (v vector) sum() wide {
	var total wide
	for _, x := range v {
		total = total.plus(x)
	}
	return total.normalized()
}

// best returns the node with the largest value; among those that tie, the lowest.
func (v vector) best() int {
	best := 0
	for i, x := range v {
		if x.exceeds(v[best], tie) {
			best = i
		}
	}
	return best
}

func (v vector) divide(by wide) {
	factor := by.inverse()
	for i, x := range v {
		v[i] = x.times(factor).normalized()
	}
}
