//go:build !linux

package main

import (
	"log"
	"os"
	"sync"
)

var warnUnpinned = sync.OnceFunc(func() { log.Print("only Linux pins cores: JAX may use more than its share") })

func pin(int) error {
	warnUnpinned()
	return nil
}

func forgetPeakMemory() error { return nil }

func peakMemory(*os.ProcessState) int64 { return 0 }
