//go:build !purego

package main

import "github.com/trellis-go/hmm/internal/kernel"

// multiplyAddLoop returns a loop of nothing but multiply-adds, and how many it does in a round.
func multiplyAddLoop(tier kernel.Tier) (loop func(rounds int), perRound int) {
	const sums = 12
	switch tier {
	case kernel.AVX512:
		return multiplyAddAVX512, sums * 8
	case kernel.AVX2:
		return multiplyAddAVX2, sums * 4
	}
	return nil, 0
}

func multiplyAddAVX512(rounds int)
func multiplyAddAVX2(rounds int)
