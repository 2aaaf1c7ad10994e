package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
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
		{encodeAll([]float64{0, 1e-9, 0.25, 0.99999, 1}, probability), []string{"0", "1.0e-09", "0.2500", ">0.9999", "1"}},
		{rounded([]float64{850.76, 1097.15}, []float64{124, 134}), []string{"850.8", "1097.2"}},
		{rounded([]float64{1e9 + 0.125}, []float64{1}), []string{"1000000000.125"}},
		{rounded([]float64{0, 1.23456e-20}, []float64{0, 1e-20}), []string{"0", "1.235e-20"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Error(diff)
		}
	}
}
