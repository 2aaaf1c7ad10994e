package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm/modelfile"
)

func TestFitsAreThoseOfOneMachine(t *testing.T) {
	r := newRig(t)
	files := r.writeData(5, 30_000)
	const short = " --restarts 1 --max-iter 2"
	for _, flags := range []string{
		"--from start.json",
		"--from start.json --method viterbi --max-iter 3",
		"--from start.json --method online",
		"--from start.json --freeze start,transitions,sd --prior mean=5 --errors",
		"--emit x=gaussian --states 1-2 --restarts 4 --sequence id --start stationary",
		"--emit s*e=gaussian --states 2 --topology left-right --end last --sequence id" + short,
		"--emit x,y=mvgaussian --emit count=negbinomial --emit size=gamma --emit angle=vonmises --emit share=beta --emit yes=bernoulli --emit word=categorical --states 2" + short,
		"--emit x=student --emit y=2*gaussian --emit count=binomial:9 --emit size=exponential --emit share=lognormal --states 2" + short,
		"--emit x=gaussian --lags 2 --regress-on y --transitions-on angle --states 2" + short,
		"--emit count=poisson --durations poisson --longest-stay 9 --states 2" + short,
		"--emit word=token --labels known --order 2" + short,
	} {
		line := "fit" + files + flags
		r.same(r.start("hmm-cluster", line), line)
	}
	if left := r.inJobs("*"); left != nil {
		t.Errorf("the jobs have left %q", left)
	}
	for k, w := range r.workers {
		if !strings.Contains(w.stderr.String(), "parsed") {
			t.Errorf("worker %d has had no shard", k)
		}
	}
}

func TestAFitThatOneWorkerDoes(t *testing.T) {
	r := newRig(t)
	files := r.writeData(2, 6000)
	line := "fit" + files + "--from start.json --held-out d0.csv"
	r.same(r.start("hmm-cluster", line), line)
	line = "fit" + files + "--from start.json --by id -o "
	r.output(r.start("hmm-cluster", line+"many"))
	r.output(r.start("hmm", line+"one"))
	for _, class := range []string{"s0.json", "s1.json"} {
		if got, want := r.read("many", class), r.read("one", class); got != want {
			t.Errorf("%s: got %s, want %s", class, got, want)
		}
	}
}

func (r *rig) read(path ...string) string {
	text, err := os.ReadFile(filepath.Join(append([]string{r.folder}, path...)...))
	r.check(err)
	return string(text)
}

func TestShardsAreParsedOnceIfThereIsRoom(t *testing.T) {
	for memory, kept := range map[string]bool{"100MB": true, "1kB": false} {
		t.Run(memory, func(t *testing.T) {
			r := newRig(t, "--memory", memory)
			line := "fit" + r.writeData(3, 60_000) + "--from start.json --max-iter 3 --tol 0"
			r.same(r.start("hmm-cluster", line), line)
			if parsed := strings.Count(r.logs(), "parsed"); kept != (parsed == 3) || kept == strings.Contains(r.logs(), "kept=false") {
				t.Errorf("the three files were parsed so:\n%s", r.logs())
			}
		})
	}
}

func TestAClientThatWasKilledAttachesAgain(t *testing.T) {
	r := newRig(t)
	line := "fit" + r.writeData(4, 40_000) + "--from slow.json --max-iter 60"
	first := r.start("hmm-cluster", line)
	r.afterPasses(5)
	r.check(first.Process.Kill())
	second := r.start("hmm-cluster", line)
	if r.same(second, line); !strings.Contains(second.stderr.String(), "attached to the job "+r.jobOf(first)) {
		t.Errorf("the second client says %s", &second.stderr)
	}
}

func TestAResultWaitsForItsClient(t *testing.T) {
	r := newRig(t)
	line := "fit" + r.writeData(2, 40_000) + "--from start.json --max-iter 20 --tol 0"
	first := r.start("hmm-cluster", line)
	id := r.jobOf(first)
	r.check(first.Process.Kill())
	r.check(server.client.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil))
	parsed := strings.Count(r.logs(), "parsed")
	if r.same(r.start("hmm-cluster", line), line); strings.Count(r.logs(), "parsed") != parsed {
		t.Error("the work was done again")
	}
}

func TestAJobThatIsStoppedSavesItsBest(t *testing.T) {
	r := newRig(t)
	client := r.start("hmm-cluster", "fit"+r.writeData(2, 40_000)+"--from slow.json --max-iter 100000 --tol 0 -o best.json")
	r.afterPasses(8)
	r.output(r.start("hmm-cluster", "stop "+r.jobOf(client)))
	r.fails(client, 1, "the best model so far is saved")
	file, err := modelfile.Read(strings.NewReader(r.read("best.json")))
	if r.check(err); file.Fit.Iterations < 3 || !slices.ContainsFunc(file.Fit.Warnings, func(w string) bool { return strings.Contains(w, "interrupted") }) {
		t.Errorf("got %+v", file.Fit)
	}
	r.fails(r.start("hmm-cluster", "stop "+r.jobOf(client)), 1, "is running")
}

func TestOneCommandStartsItAll(t *testing.T) {
	r := newRig(t)
	line := "fit" + r.writeData(2, 40_000) + "--from start.json --max-iter 3"
	r.same(r.start("hmm-cluster", "dev "+line), line)
	r.fails(r.start("hmm-cluster", "dev fit d0.csv"), 2, "give the number of states")
	if strings.Contains(r.logs(), "parsed") {
		t.Error("it took the server that the environment names")
	}
}
