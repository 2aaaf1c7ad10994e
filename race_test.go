//go:build race

package hmm_test

const underRaceDetector = true
