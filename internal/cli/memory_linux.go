package cli

import (
	"fmt"
	"os"
	"syscall"
)

// addressSpace returns what is left under "ulimit -v", of which Go's runtime has reserved much.
func addressSpace() (uint64, error) {
	const reserve = 128 << 20 // the heap grows in steps of 64 MiB
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return 0, err
	}
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(status), &pages); err != nil {
		return 0, err
	}
	used := pages*uint64(os.Getpagesize()) + reserve
	return max(limit.Cur, used+reserve/2) - used, nil
}
