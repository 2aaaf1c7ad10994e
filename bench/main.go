// Bench measures the library beside its peers on the same data and the same cores, after checking
// that they give the same answers, and prints Markdown tables.
//
//	go run ./bench
//	go run ./bench -suite grid -states 4,32 -emissions gaussian -shapes long -jobs score,em -peers jax
//	go run ./bench -suite fits -data DIR
//	go run ./bench -suite models -parts regressions,families -data DIR
//
// Unless -python names an interpreter that has the peers, the first run installs them with micromamba
// in the user's cache folder.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"time"

	"github.com/trellis-go/hmm"
)

type suite struct {
	name, title string
	run         func() error
}

func (s suite) String() string { return s.name }

var allSuites = []suite{
	{"grid", "The grid", grid},
	{"peak", "Share of the multiply-add peak", peak},
	{"threads", "Two threads against one", twoThreads},
	{"beyond", "Beyond the grid", beyond},
	{"sparse", "Sparse chains", sparse},
	{"short", "One call on a short sequence", short},
	{"process", "The whole process", process},
	{"files", "Reading and writing files", files},
	{"fits", "Finding the best fit", fits},
	{"models", "Other families and chains", models},
	{"live", "Streams", live},
}

var (
	suites   = subsetFlag("suite", "suites to run", allSuites)
	families = subsetFlag("emissions", "emissions", []family{gaussian, symbols})
	shapes   = subsetFlag("shapes", "one long sequence, or many of 100 rows", []shape{long, many})
	jobs     = subsetFlag("jobs", "jobs", allJobs)
	peers    = subsetFlag("peers", "peers, or none", []*peer{hmmlearn, jax})
	tiers    = subsetFlag("tiers", "kernels that the grid times, the first in its table", usableTiers())
	cases    = subsetFlag("cases", "cases beyond the grid", allCases)
	formats  = subsetFlag("formats", "formats of the suite files", allFormats)
	parts    = subsetFlag("parts", "parts of the suite models", allParts)
	states   = countsFlag("states", "numbers of states (default: each suite's own)")

	fixedRows = flag.Int("rows", 0, "rows of data (default: fewer for more states)")
	runs      = flag.Int("runs", 5, "the most timed runs, of which the best counts")
	threads   = flag.Int("threads", 1, "cores for each side, except in the suite threads")
	python    = flag.String("python", "", "`path` of a Python that has the peers (default: install one)")

	genome      = flag.String("genome", "", "FASTA `file` of the case genome (default examples/data/lambda.fa)")
	genomeModel = flag.String("genome-model", "", "model `file` of the case genome (default: two very sticky states)")

	dataFolder = flag.String("data", "", "`folder` of the files of the suites fits and models (default examples/data)")
	seeds      = flag.Int("seeds", 30, "seeds for each hit rate in the suite fits, and the hits that end a timing")
	bound      = flag.Duration("bound", 20*time.Second, "the time that ends a timing with fewer hits")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if flag.Parse(); flag.Arg(0) == fileWorker {
		if err := workOnFile(flag.Args()[1:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	if flag.NArg() > 0 || *fixedRows < 0 || *runs < 1 || *threads < 1 || *seeds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	kernel, err := hmm.Kernel()
	if err != nil {
		return err
	}
	if err := useCores(*threads); err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "hmm-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, p := range *peers {
		defer p.stop()
	}

	fmt.Printf("CPU: %s. Cores: %d. Kernel: %s. Best of up to %d runs.\n", cpuName(), *threads, kernel, *runs)
	for _, s := range *suites {
		fmt.Printf("\n## %s\n\n", s.title)
		if err := s.run(); err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
	}
	for _, p := range *peers {
		if p.version != "" {
			fmt.Printf("\nPeer: %s.\n", p.version)
		}
	}
	return nil
}

// scratch is a folder that lasts for this run.
var scratch string

// useCores confines this process, and those that it starts from now on, to n cores.
func useCores(n int) error {
	if n > runtime.NumCPU() {
		return fmt.Errorf("%d cores are wanted, and there are %d", n, runtime.NumCPU())
	}
	runtime.GOMAXPROCS(n)
	return pin(n)
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
