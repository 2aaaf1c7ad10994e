// Package trellis runs the recursions of a hidden Markov model over a weighted graph.
//
// Forward, backward and Viterbi are one recursion (walk.go). At each row it mixes the last row's
// vector along the graph's edges, and weighs the result by the row's densities:
//
//	prior[j]  = ⊕ latest[i]·w[i][j]
//	latest[j] = prior[j]·density[j]
//
// Backward follows the edges in reverse, and Viterbi takes ⊕ as max.
//
// The recursion walks up to 32 pieces at once, one in each vector lane (batch.go). A piece is a
// sequence, or part of a long one (plan.go). Neighbouring pieces share a row, their seam, where
// one hands its prior to the other. Since a chain forgets, that prior can be guessed from the rows
// nearby (probe.go, seam.go). Every guess is then checked, and a piece that started from a wrong
// one is done again (settle.go).
//
// The lanes compute in float64 (scaled.go, smoother.go, maxplus.go), and keep a bound on what that
// costs in accuracy (slack.go). A piece that fails its bound is hard, and is walked again in numbers
// that cannot underflow (careful.go). A seam is rough if some of its values are only known to be
// tiny. That is enough for a piece that is not hard, which takes the doubt into its bound.
//
// A stream takes the same steps one row at a time (live.go).
//
// Pieces, batches and the order of every sum depend on the data alone, so the number of threads
// changes no bit of a result.
package trellis
