package main

import (
	"errors"
	"os"
	"strconv"
	"sync"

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
