package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultsEndTheJobAndAreNamed(t *testing.T) {
	r := newRig(t)
	files := r.writeData(2, 40_000)
	r.write("text.csv", "x,count\n1.5,1\noops,2\n")
	r.write("odd.csv", "x,count\n1.5,1\n2.5,2\n3.5,-7\n")
	for line, message := range map[string]string{
		"fit" + files + "text.csv --from start.json":              `text.csv, line 3, column "x"`,
		"fit" + files + "odd.csv --emit count=poisson --states 2": `odd.csv, line 4, column "count"`,
		"fit" + files + "--emit nothing=gaussian --states 2":      `has no column "nothing"`,
		"score start.json" + files + "text.csv":                   `text.csv, line 3, column "x"`,
		"decode start.json" + files + "odd.csv":                   "odd.csv: cannot be written in one table",
		"score start.json absent.csv":                             "absent.csv: no such file",
	} {
		r.fails(r.start("hmm-cluster", line), 1, message)
	}
	r.fails(r.start("hmm-cluster", "fit"+files+"--states 2"), 2, "say with --emit")
	r.fails(r.start("hmm-cluster", "score start.json -"), 2, "not --obs or standard input")
	if tries := strings.Count(r.logs(), "leading"); tries != 6 {
		t.Errorf("six jobs were led %d times", tries)
	}
}

func TestAShardChangesDuringAFit(t *testing.T) {
	r := newRig(t)
	client := r.start("hmm-cluster", "fit"+r.writeData(3, 40_000)+"--from slow.json --max-iter 100000 --tol 0 -o model.json")
	r.afterPasses(5)
	r.write("d1.csv", strings.Replace(r.read("d1.csv"), "s0", "s9", 1))
	r.fails(client, 1, "d1.csv: has changed since the job began")
	if _, err := os.Stat(filepath.Join(r.folder, "model.json")); err == nil {
		t.Error("a model was written")
	}
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	r := newRig(t)
	r.writeData(1, 100)
	outside := filepath.Join(t.TempDir(), "private.csv")
	r.check(os.WriteFile(outside, []byte("x\n1.5\n"), 0o666))
	r.check(os.Symlink(outside, filepath.Join(r.folder, "link.csv")))
	for _, name := range []string{outside, "link.csv"} {
		r.fails(r.start("hmm-cluster", "score start.json "+name), 1, "is outside")
	}

	// A worker does not rely on its client for that.
	shared, err := os.OpenRoot(r.folder)
	r.check(err)
	relative, err := filepath.Rel(r.folder, outside)
	r.check(err)
	for _, path := range []string{outside, relative, "link.csv"} {
		f := &folder{shared: shared, job: &job{Files: map[string]stamp{"data": {Path: path}}}}
		if _, err := f.open("data"); err == nil {
			t.Errorf("%s was opened", path)
		}
		if f.id = filepath.Join("..", filepath.Dir(relative)); f.writeText("note", nil) == nil {
			t.Errorf("%s was written to", f.id)
		}
	}
}

func TestWorkersHaveAnotherFolder(t *testing.T) {
	r := newRig(t)
	r.folder = t.TempDir()
	client := r.start("hmm-cluster", "score start.json"+r.writeData(1, 10))
	if r.fails(client, 1, "which must be the client's --folder"); strings.Count(client.stderr.String(), "cannot read the job") != 1 {
		t.Errorf("the cause is not given once in %s", &client.stderr)
	}
}
