package cli

import (
	"fmt"
	"io"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// limitMemory returns the bytes that the process may use, and has the collector keep within them.
// Go cannot recover from a failed allocation, so work that will not fit must be refused beforehand.
func limitMemory() int64 {
	limit := debug.SetMemoryLimit(-1) // GOMEMLIMIT
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, rlimits} {
		if bytes, err := provider(); err == nil && bytes <= math.MaxInt64 {
			limit = min(limit, int64(bytes)/10*9)
		}
	}
	if limit == math.MaxInt64 {
		return 2 * table.DefaultMemory
	}
	debug.SetMemoryLimit(limit)
	return limit
}

// The data may take half of the memory, and the work on it the other half.
func (a *app) halfMemory() int64 { return max(a.memory/2, 1) }

// afford refuses work on n things that need so many bytes each, if they will not fit beside the
// engine's own bytes even on one thread. It gives up as many threads as it must.
func (a *app) afford(n int, things string, bytesEach int, engine engineBytes) error {
	need := int64(n)*int64(bytesEach) + engine.shared + engine.eachThread
	if need > a.halfMemory() {
		return fmt.Errorf("the job is too large: %d %s need %d MiB more memory, and the limit is %d MiB", n, things, need>>20, a.halfMemory()>>20)
	}
	a.threads = int(min(int64(a.threads), 1+(a.halfMemory()-need)/max(engine.eachThread, 1)))
	return nil
}

type engineBytes struct{ shared, eachThread int64 }

// The bytes a state that a thread's tiles take in the careful path, going one way or both.
const oneWay, bothWays = 5000, 12_000

// engineFor is about the most that the recursions need as states and rows grow: seams, and for each
// thread tiles and pieces. Work that stores no piece gives 0 rows.
func engineFor(states, rows int, tileBytes int64) engineBytes {
	n, root := int64(states), int64(math.Sqrt(float64(rows)))
	if states <= hmm.MaxStates {
		return engineBytes{200 * root * n, 128 * root * n}
	}
	return engineBytes{64 * root * n, (tileBytes + 80*root) * n}
}

// modelGrowth is the most memory that a byte of a model file takes, with the tables made from it.
const modelGrowth = 16

// A boundedReader refuses to be read past the size that memory allows.
type boundedReader struct {
	io.Reader
	read, limit int64
}

func (f *boundedReader) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if f.read += int64(n); f.read > f.limit {
		return 0, fmt.Errorf("is too large: the memory limit allows a model file of %d MiB", f.limit>>20)
	}
	return n, err
}
