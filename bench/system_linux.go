package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

var allowedCores = sync.OnceValues(func() (set unix.CPUSet, err error) {
	err = unix.SchedGetaffinity(0, &set)
	return set, err
})

// pin binds every thread to the last n of the cores that the process had at first. A limit on threads
// would not do: XLA has pools of its own.
func pin(n int) error {
	set, err := allowedCores()
	if err != nil {
		return err
	}
	for core := 0; set.Count() > n; core++ {
		set.Clear(core)
	}
	for range 2 { // a thread may start during the first pass
		tasks, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, task := range tasks {
			id, err := strconv.Atoi(task.Name())
			if err == nil {
				err = unix.SchedSetaffinity(id, &set)
			}
			if err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
		}
	}
	return nil
}

// forgetPeakMemory shrinks this process and resets its peak, which a child would inherit as its own.
func forgetPeakMemory() error {
	runtime.GC() // what is in a pool survives one collection
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakMemory(ended *os.ProcessState) int64 {
	return int64(ended.SysUsage().(*syscall.Rusage).Maxrss) << 10
}
