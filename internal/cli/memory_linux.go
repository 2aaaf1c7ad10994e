package cli

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// rlimits returns what is left under "ulimit -v" and "ulimit -d". Go's runtime has reserved much of each.
func rlimits() (left uint64, _ error) {
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var all, data, other uint64 // pages
	if _, err := fmt.Sscan(string(status), &all, &other, &other, &other, &other, &data); err != nil {
		return 0, err
	}
	left = math.MaxUint64
	for _, r := range []struct {
		resource       int
		pages, reserve uint64 // the heap reserves in steps of 64 MiB, and writes in steps of 4
	}{{syscall.RLIMIT_AS, all, 128 << 20}, {syscall.RLIMIT_DATA, data, 16 << 20}} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(r.resource, &limit); err != nil {
			return 0, err
		}
		used := r.pages*uint64(os.Getpagesize()) + r.reserve
		left = min(left, max(limit.Cur, used+r.reserve/2)-used)
	}
	return left, nil
}
