//go:build !amd64 || purego

package main

import "github.com/trellis-go/hmm/internal/kernel"

func multiplyAddLoop(kernel.Tier) (loop func(rounds int), perRound int) { return nil, 0 }
