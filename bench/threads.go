package main

import (
	"errors"
	"fmt"
	"runtime"
)

func twoThreads() error {
	if runtime.NumCPU() < 2 {
		fmt.Println("Not measured: there is one core.")
		return nil
	}
	fmt.Print("Our nanoseconds a row on two cores, and the speed against one.\n\n")
	err := jobTable(*jobs).print(enlarged(recipes(2, 8, 32, 256)), func(_ recipe, w *workload, j job) (string, error) {
		return ourRunner(w, j).onCores(2).against(ourRunner(w, j).onCores(1))
	})
	return errors.Join(err, useCores(*threads))
}

func (r runner) onCores(n int) runner {
	return runner{run: func() (float64, error) {
		if err := useCores(n); err != nil {
			return 0, err
		}
		return r.run()
	}}
}
