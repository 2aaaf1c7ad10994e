package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trellis-go/hmm/internal/display"
)

// TestMain puts the command on the PATH of the tests.
func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0") // or each command waits a second under -race
	testscript.Main(m, map[string]func(){"hmm": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			if err := os.CopyFS(env.WorkDir, os.DirFS(filepath.Join("..", "..", "examples", "models"))); err != nil {
				return err
			}
			return os.CopyFS(filepath.Join(env.WorkDir, "data"), os.DirFS(filepath.Join("..", "..", "examples", "data")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"fails": fails, "ring": ring},
	})
}

// fails is the script command "fails STATUS ARGUMENT...": hmm must end with that status.
func fails(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("hmm", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range new(app).root().Commands() {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}

func TestRounding(t *testing.T) {
	for _, c := range []struct{ got, want []string }{
		{display.Map([]float64{0, 1e-9, 0.25, 0.99999, 1}, probability), []string{"0", "1.0e-09", "0.2500", ">0.9999", "1"}},
		{rounded([]float64{850.76, 1097.15}, []float64{124, 134}), []string{"850.8", "1097.2"}},
		{rounded([]float64{1e9 + 0.125}, []float64{1}), []string{"1000000000.125"}},
		{rounded([]float64{0, 1.23456e-20}, []float64{0, 1e-20}), []string{"0", "1.235e-20"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEachClassHasAFileNameOfItsOwn(t *testing.T) {
	long, taken := strings.Repeat("é", 200), map[string]string{}
	for _, class := range []string{"a", "A", "%41", ".", "..", "../a", `a\b`, "/", "c:", "nul", "a\x00", "a\n", "é", "e\u0301", long, long + "a"} {
		for _, strict := range []bool{false, true} {
			name := stemOf(class, strict) + modelExtension
			if !filepath.IsLocal(name) || filepath.Base(name) != name || name[0] == '.' || len(name) > 255 {
				t.Errorf("%q gets the name %q", class, name)
			}
		}
		folded := strings.ToLower(stemOf(class, true))
		if other, ok := taken[folded]; ok {
			t.Errorf("%q and %q share a name", class, other)
		}
		taken[folded] = class
	}
}

// Sequence 0 pauses twice, each time for more rows than the lineup holds.
func TestALineupKeepsItsOrderInBoundedMemory(t *testing.T) {
	written, streams := 0, []*followed{{name: "0", turns: new(turns)}, {name: "1", turns: new(turns)}}
	l := lineup{ordered: true, write: func(_ string, _ int, line []byte, values []float64) error {
		if string(line) != fmt.Sprint(written) || values[0] != float64(written) {
			return fmt.Errorf("row %d is %s, with %v", written, line, values)
		}
		written++
		return nil
	}}
	const rows = 7 * mostAnswered
	latest := []int{-1, -1}
	for row := range rows + 2 {
		k := min(row%(3*mostAnswered), 1)
		if row >= rows {
			k, l.current = row-rows, streams[row-rows]
		} else {
			l.add(streams[k], fmt.Append(nil, row))
		}
		if latest[k] >= 0 {
			l.answer([]float64{float64(latest[k])})
		}
		latest[k] = row
	}
	if l.err != nil || written != rows || len(l.rows.ring) > 2*mostAnswered || l.older != nil {
		t.Errorf("%d rows were written through a ring of %d, with the error %v", written, len(l.rows.ring), l.err)
	}
}
