// Package kernel has the vector primitives that the recursions and the emission families run on.
//
// Each primitive is a plain Go loop, which defines it and serves as the portable build, behind a
// call to generated assembly. The assembly takes a matrix whose columns are a multiple of [Lanes].
// The two differ only in rounding.
package kernel

//go:generate go run -C gen . -out ../vector_amd64.s

import (
	"fmt"
	"os"
	"slices"
)

// Lanes is the number of columns that the assembly handles at once.
const Lanes = 32

// A Tier is a set of kernels.
type Tier uint8

// The tiers. Those of one architecture are in order, from the slowest.
const (
	Go Tier = iota
	AVX2
	AVX512
	NEON
)

var tierNames = []string{"go", "avx2", "avx512", "neon"}

func (t Tier) String() string { return tierNames[t] }

// includes reports whether a machine that can run t can run other.
func (t Tier) includes(other Tier) bool {
	return other == Go || other == t || other == AVX2 && t == AVX512
}

// The assembly reads tier too.
var tier, settingErr = choose(os.Getenv("HMM_KERNEL"), Best())

func choose(setting string, best Tier) (Tier, error) {
	if setting == "" {
		return best, nil
	}
	named := slices.Index(tierNames, setting)
	if named < 0 {
		return best, fmt.Errorf("HMM_KERNEL is %q, which is none of %q", setting, tierNames)
	}
	if !best.includes(Tier(named)) {
		return best, nil
	}
	return Tier(named), nil
}

// Current returns the tier in use, and an error if HMM_KERNEL was ignored because it names none.
func Current() (Tier, error) { return tier, settingErr }

// EachTier calls f with each tier that this machine has in use. It is for tests: no kernel may run
// in another goroutine while the tier changes.
func EachTier(f func(Tier)) {
	defer func(was Tier) { tier = was }(tier)
	for t := range Best() + 1 {
		if Best().includes(t) {
			tier = t
			f(t)
		}
	}
}

func vectorized(cols int) bool { return tier != Go && cols%Lanes == 0 }

// Padded rounds n up to a multiple of [Lanes].
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }
