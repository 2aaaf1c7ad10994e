// Bench times the library beside hmmlearn on the same data, after checking that both give the same
// answers, and prints a Markdown table.
//
//	go run ./bench -states 4,32 -emissions gaussian -shapes long
//
// Unless -python names an interpreter that has hmmlearn, the first run installs one with micromamba
// in the user's cache folder.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
)

var (
	states    = flag.String("states", "4,32", "numbers of states")
	emissions = flag.String("emissions", "gaussian,symbols", "gaussian, or symbols for a choice among 32")
	shapes    = flag.String("shapes", "long,many", "long for one sequence, or many for sequences of 100 rows")
	rows      = flag.Int("rows", 0, "rows of data (default: fewer for more states)")
	runs      = flag.Int("runs", 5, "timed runs, of which the best counts")
	threads   = flag.Int("threads", 1, "threads for each side")
	python    = flag.String("python", "", "`path` of a Python that has hmmlearn (default: install one)")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	flag.Parse()
	if flag.NArg() > 0 || *rows < 0 || *runs < 1 || *threads < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	runtime.GOMAXPROCS(*threads) // or the garbage collector would get a core for nothing
	kernel, err := hmm.Kernel()
	if err != nil {
		return err
	}
	workloads, err := grid()
	if err != nil {
		return err
	}
	p, err := startPeer(*python, *threads)
	if err != nil {
		return err
	}
	defer p.stop()

	fmt.Printf("Nanoseconds a row, best of %d runs. CPU: %s. Threads: %d. Kernel: %s. Peer: %s.\n\n",
		*runs, cpuName(), *threads, kernel, p.version)
	fmt.Println("| Emissions | Shape | States | Rows | Job | hmm | hmmlearn | Ratio |")
	fmt.Println("| --- | --- | --: | --: | --- | --: | --: | --: |")
	for _, w := range workloads {
		if err := p.load(w); err != nil {
			return err
		}
		for _, j := range jobs {
			cell := fmt.Sprintf("%s | %s | %d | %d | %s", w.Emissions, w.shape, len(w.Start), w.rows(), j.name)
			ours, theirs, err := race(w, j, p, *runs)
			if err != nil {
				return fmt.Errorf("%s: %w", cell, err)
			}
			perRow := 1e9 / float64(w.rows())
			fmt.Printf("| %s | %.1f | %.1f | %.1fx |\n", cell, ours*perRow, theirs*perRow, theirs/ours)
		}
	}
	return nil
}

// grid returns a workload for each combination that the flags name.
func grid() ([]*workload, error) {
	var workloads []*workload
	for family := range strings.SplitSeq(*emissions, ",") {
		for shape := range strings.SplitSeq(*shapes, ",") {
			for text := range strings.SplitSeq(*states, ",") {
				n, err := strconv.Atoi(text)
				if err != nil || n < 1 || n > hmm.MaxStates {
					return nil, fmt.Errorf("-states: %q is not a number from 1 to %d", text, hmm.MaxStates)
				}
				w, err := newWorkload(family, shape, n, cmp.Or(*rows, defaultRows(n)))
				if err != nil {
					return nil, err
				}
				workloads = append(workloads, w)
			}
		}
	}
	return workloads, nil
}

// defaultRows keeps the peer's slowest job near half a second.
func defaultRows(states int) int { return 400_000_000 / (states * (states + 60)) }

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
