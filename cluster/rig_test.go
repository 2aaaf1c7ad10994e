package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trellis-go/hmm/internal/cli"
)

// The test's own program stands in for the command that this variable names.
const programVariable = "HMM_TEST_PROGRAM"

var server *devServer // nil without temporal

func TestMain(m *testing.M) {
	switch os.Getenv(programVariable) {
	case "hmm":
		os.Exit(cli.Main())
	case "hmm-cluster":
		os.Exit(Main())
	}
	if _, err := exec.LookPath("temporal"); err == nil {
		if server, err = startServer(context.Background()); err != nil {
			log.Fatal(err)
		}
		defer server.stop()
	}
	m.Run()
}

// A rig is a folder, and two worker processes on a task queue of their own.
type rig struct {
	*testing.T
	folder  string
	workers []*process
}

func newRig(t *testing.T, workerFlags ...string) *rig {
	if server == nil {
		t.Skip("temporal is not on the PATH")
	}
	t.Parallel()
	r := &rig{T: t, folder: t.TempDir()}
	for range 2 {
		w := r.start("hmm-cluster", "worker --folder . "+strings.Join(workerFlags, " "))
		r.until("a worker serves", func() bool { return strings.Contains(w.stderr.String(), "serving") })
		r.workers = append(r.workers, w)
	}
	return r
}

type process struct {
	*exec.Cmd
	stdout, stderr lockedBuffer
	wait           func() error
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

func (r *rig) start(program, line string) *process { return r.startWithInput(program, line, nil) }

func (r *rig) startWithInput(program, line string, input io.Reader) *process {
	args := strings.Fields(line)
	if program == "hmm-cluster" && args[0] != "stop" {
		args = append(args, "--task-queue", r.Name())
	}
	p := &process{Cmd: exec.CommandContext(r.Context(), os.Args[0], args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = r.folder, append([]string{programVariable + "=" + program}, server.env...), &p.stdout, &p.stderr
	p.Stdin = input
	r.check(p.Start())
	p.wait = sync.OnceValue(p.Wait)
	r.Cleanup(func() { p.wait() })
	return p
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) output(p *process) string {
	r.Helper()
	if err := p.wait(); err != nil {
		r.Fatalf("%s: %v\n%s", p.Args[1:], err, &p.stderr)
	}
	return p.stdout.String()
}

// fails waits for a command that must end with this status and message.
func (r *rig) fails(p *process, status int, message string) {
	r.Helper()
	if p.wait(); p.ProcessState.ExitCode() != status || !strings.Contains(p.stderr.String(), message) {
		r.Errorf("%s: got %v and\n%s\nwant status %d and %q", p.Args[1:], p.ProcessState, &p.stderr, status, message)
	}
}

// same fails unless the cluster's process writes the bytes that hmm does for the same line.
func (r *rig) same(p *process, line string) {
	r.Helper()
	if want, got := r.output(r.start("hmm", line)), r.output(p); got != want || want == "" {
		r.Errorf("%s: got\n%.2000s\nwant\n%.2000s", line, got, want)
	}
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			r.Fatalf("gave up waiting until %s", what)
		}
	}
}

// inJobs returns the files of any job that match.
func (r *rig) inJobs(pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(r.folder, jobsFolder, "*", pattern))
	return found
}

func (r *rig) afterPasses(n int) {
	r.Helper()
	r.until(fmt.Sprint(n, " passes are made"), func() bool { return len(r.inJobs("*.replies")) >= n })
}

func (r *rig) jobOf(client *process) (id string) {
	r.until("the job has a name", func() bool {
		id = regexp.MustCompile(`hmm-[0-9a-f]{24}`).FindString(client.stderr.String())
		return id != ""
	})
	return id
}

func (r *rig) logs() string { return r.workers[0].stderr.String() + r.workers[1].stderr.String() }

func (r *rig) write(name, text string) {
	r.check(os.WriteFile(filepath.Join(r.folder, name), []byte(text), 0o666))
}

// writeData writes files, of which the first has so many rows and the others a third more or less, and returns their names.
func (r *rig) writeData(files, rows int) (names string) {
	for k := range files {
		random, state := rand.New(rand.NewPCG(1, uint64(k))), 0
		text := []byte("id,x,y,count,size,angle,share,yes,word,known\n")
		for row := range rows + rows/3*[]int{0, 1, -1}[k%3] {
			if random.IntN(12) == 0 {
				state = 1 - state
			}
			mean, known := float64(state), ""
			if row%5 == 0 {
				known = fmt.Sprint(state, strings.Repeat(".0", k%2))
			}
			text = fmt.Appendf(text, "s%d,%.3f,%.3f,%d,%.3f,%.3f,%.3f,%d,w%d,%s\n", row/5000, 2*mean+random.NormFloat64(), random.NormFloat64()-mean,
				random.IntN(3+4*state), random.ExpFloat64()*(1+3*mean), math.Mod(mean+random.NormFloat64(), 3), 0.1+0.4*mean+0.4*random.Float64(),
				min(random.IntN(2+3*state), 1), random.IntN(4+k)+2*state, known)
		}
		r.write(fmt.Sprint("d", k, ".csv"), string(text))
		names += fmt.Sprint(" d", k, ".csv")
	}
	r.write("start.json", `{"start": [0.5, 0.5], "transitions": [[0.7, 0.3], [0.3, 0.7]],
		"emissions": [{"family": "gaussian", "column": "x", "mean": [0.8, 1.2], "sd": [2, 2]}]}`)
	// With a state too many it never comes to rest, so that each update is a pass.
	r.write("slow.json", `{"start": [0.4, 0.3, 0.3], "transitions": [[0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]],
		"emissions": [{"family": "gaussian", "column": "x", "mean": [0, 1, 2], "sd": [2, 2, 2]}]}`)
	return names + " "
}
