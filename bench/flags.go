package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
)

// subsetFlag defines a flag that picks some of all by name, and by default all of them.
func subsetFlag[T any](name, usage string, all []T) *[]T {
	known := names(all)
	picked := all
	flag.Func(name, fmt.Sprintf("%s: a `list` from %s", usage, strings.Join(known, ",")), func(list string) error {
		picked = nil
		if list == "none" && name == "peers" {
			return nil
		}
		for item := range strings.SplitSeq(strings.ToLower(list), ",") {
			k := slices.Index(known, item)
			if k < 0 {
				return fmt.Errorf("%q is not one of %s", item, strings.Join(known, ", "))
			}
			picked = append(picked, all[k])
		}
		return nil
	})
	return &picked
}

func names[T any](items []T) (list []string) {
	for _, item := range items {
		list = append(list, fmt.Sprint(item))
	}
	return list
}

type stateCounts []int

func countsFlag(name, usage string) *stateCounts {
	var counts stateCounts
	flag.Func(name, "a `list` of "+usage, func(list string) error {
		counts = nil
		for item := range strings.SplitSeq(list, ",") {
			n, err := strconv.Atoi(item)
			if err != nil || n < 1 || n > hmm.MaxStates {
				return fmt.Errorf("%q is not a number from 1 to %d", item, hmm.MaxStates)
			}
			counts = append(counts, n)
		}
		return nil
	})
	return &counts
}

func (c stateCounts) or(defaults ...int) []int {
	if c == nil {
		return defaults
	}
	return c
}

// orExample returns a flag's path, or if that is empty the path of name in examples/data.
func orExample(path, name string) (string, error) {
	if path != "" {
		return path, nil
	}
	root, err := goCommand("list", "-m", "-f", "{{.Dir}}")
	return filepath.Join(root, "examples", "data", name), err
}
