package main

import "math"

// These kernels hold all nodes of one row in a vec. Their weights have a row for each source. A row is one long
// chain of operations that wait for each other, so a sum or a maximum over the nodes is taken on the way.

const few = 8

// The fields of kernel.Extremes.
const extremeTop, extremeTotal, extremeLeast = 0, 1, 2

func storeExtreme(field int, v vec) { storeFirst(records("out", 0).field(field), v) }

// eachWeighted emits body for each source, with its value and its weights.
func eachWeighted(values string, body func(x, weights vec)) {
	x, weights := records(values, 1), matrix("weights")
	eachRow(func() { body(splat(x.field(0)), load(at(weights.row))) }, x, weights)
}

// eachNode emits body with the mask of each node's lane. Values that were just written one by one are also
// loaded so, since a load of several would wait for those stores to reach the cache.
func eachNode(body func(lane vec), cursors ...cursor) {
	places := load(at(parameter("places")))
	eachRow(func() {
		body(compare(predicateEqual, places, constant(0)))
		addTo(places, constant(-1))
	}, cursors...)
}

func forwardRow() {
	unrolled(few/target.lanes, func() {
		priors, logs, logZero := records("prior", 1), records("logs", 1), constant(math.Inf(-1))
		prior, x, top := variable(constant(0)), variable(logZero), constant(-math.MaxFloat64)
		eachNode(func(lane vec) {
			p := splat(priors.field(0))
			log := choose(differs(p, constant(0)), splat(logs.field(0)), logZero)
			setWhere(lane, prior, p)
			setWhere(lane, x, log)
			raiseTo(top, log)
		}, priors, logs)
		terms := mul(exponential(atLeast(sub(x, top), splatParameter("logFloor"))), only(differs(x, logZero), prior))
		store(at(parameter("logs")), terms)
		total, next := constant(0), variable(constant(0))
		eachWeighted("logs", func(term, weights vec) {
			addTo(total, term)
			addProduct(next, term, weights)
		})
		storeExtreme(extremeTop, top)
		storeExtreme(extremeTotal, total)
		next = div(next, total)
		store(at(parameter("next")), next)
		store(at(parameter("logs")), choose(less(terms, splatParameter("flush")), constant(0), div(terms, total)))
		storeExtreme(extremeLeast, across(choose(less(constant(0), next), next, constant(math.Inf(1))), lower))
	})
}

func bestRow() {
	unrolled(few/target.lanes, func() {
		logZero, tie := constant(math.Inf(-1)), splatParameter("tie")
		best, bar, from, source := variable(logZero), variable(logZero), variable(constant(0)), constant(0)
		eachWeighted("scores", func(x, weights vec) {
			score := add(x, weights)
			better := less(bar, score)
			setWhere(better, best, score)
			setWhere(better, from, source)
			setSumWhere(better, bar, score, tie)
			addTo(source, constant(1))
		})
		logs, x := records("logs", 1), variable(logZero)
		eachNode(func(lane vec) { setWhere(lane, x, splat(logs.field(0))) }, logs)
		scores := add(best, x)
		alive := less(logZero, scores)
		storeInt32(at(parameter("from")), choose(alive, from, constant(-1)))
		least := across(choose(alive, scores, constant(math.Inf(1))), lower)
		scores = choose(alive, scores, logZero)
		top := across(scores, higher)
		store(at(parameter("logs")), sub(scores, top))
		storeExtreme(extremeTop, top)
		storeExtreme(extremeLeast, sub(least, top))
	})
}
