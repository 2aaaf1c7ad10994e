package main

import "fmt"

var allParts = []suite{
	{"covariances", "Full covariances and mixtures", covariances},
	{"regressions", "Switching regressions", regressions},
	{"families", "The cost of each family", familyCosts},
	{"chains", "The cost of each kind of chain", chainCosts},
}

var modelStates = []int{2, 4, 16}

func models() error {
	for k, part := range *parts {
		if k > 0 {
			fmt.Println()
		}
		fmt.Printf("### %s\n\n", part.title)
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}
