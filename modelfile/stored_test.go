package modelfile

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// Every release must open these files, and find the same meaning in them: add to them, but change none.
const storedFolder = "testdata/format1"

// storedScores has the log-likelihood of each NAME.csv under NAME.json. They are sums over all paths,
// made apart from this code with scipy's densities and the manual's formulas.
var storedScores = map[string]float64{
	"counts":            -30.129995364890,
	"covariates":        -6.254553664498,
	"durations":         -30.314043513054,
	"durations-mixture": -4.622767813344,
	"edges":             -9.192171669890,
	"end":               -12.697938522249,
	"fitted":            -13.520237019466,
	"minimal":           -6.562421750193,
	"mixtures":          -20.766932716150,
	"mvgaussian":        -16.250864862300,
	"numbers":           -40.807509787568,
	"precomputed":       -3.772607881132,
	"regression":        -3.171443066161,
	"second-order":      -14.315625444779,
	"stationary":        -13.410920362959,
	"zeros":             -24.962411072081,

	// The manual has no formula for the smoothing of words, so these are our own results, and only show a change.
	"token":              -22.943875192318,
	"token-second-order": -25.071328323835,
}

func storedText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(storedFolder, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// walkJSON visits each value of a text, with a path such as ".emissions[0].mean".
func walkJSON(t *testing.T, text string, visit func(path string, value any)) {
	t.Helper()
	var walk func(path string, value any)
	walk = func(path string, value any) {
		visit(path, value)
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			for k, inner := range value {
				walk(fmt.Sprintf("%s[%d]", path, k), inner)
			}
		}
	}
	var whole any
	if err := json.Unmarshal([]byte(text), &whole); err != nil {
		t.Fatal(err)
	}
	walk("", whole)
}

func TestStoredModelsKeepTheirScores(t *testing.T) {
	for name, want := range storedScores {
		t.Run(name, func(t *testing.T) {
			f := mustRead(t, storedText(t, name))
			rows, err := table.Read(t.Context(), table.Options{Fields: f.Model.Fields(), Sequence: f.Sequence, Missing: f.Missing},
				table.File(filepath.Join(storedFolder, name+".csv")))
			if err != nil {
				t.Fatal(err)
			}
			scores, err := f.Model.Score(t.Context(), rows.Data)
			got := 0.0
			for _, s := range scores {
				got += s.LogLikelihood
			}
			if err != nil || !(math.Abs(got-want) < 1e-10) {
				t.Errorf("got %.12f and the error %v, want %.12f", got, err, want)
			}
		})
	}
}

func TestStoredModelsLoseNothingWhenWrittenAgain(t *testing.T) {
	for name := range storedScores {
		t.Run(name, func(t *testing.T) {
			text := storedText(t, name)
			f, written := mustRead(t, text), map[string]any{}
			walkJSON(t, mustWrite(t, f), func(path string, value any) { written[path] = value })
			walkJSON(t, text, func(path string, value any) {
				switch value.(type) {
				case string, float64, bool:
					rescaled := name == "minimal" && strings.HasPrefix(path, ".start") // its thirds are typed as 0.333
					// A bare number that serves as a name comes back as text.
					if fmt.Sprint(written[path]) != fmt.Sprint(value) && !rescaled {
						t.Errorf("%s was %v, and is written as %v", path, value, written[path])
					}
				}
			})
		})
	}
}

func TestEveryKeyOfTheFormatIsInAStoredModel(t *testing.T) {
	stored := map[[2]string]bool{} // by an object's family, or else its path, and then the key
	for name := range storedScores {
		walkJSON(t, storedText(t, name), func(path string, value any) {
			members, _ := value.(map[string]any)
			family, _ := members["family"].(string)
			list, _, _ := strings.Cut(path, "[")
			for key := range members {
				stored[[2]string{cmp.Or(family, list), key}] = true
			}
		})
	}
	objects := map[string]object{"": new(document).members(), ".fit": reportMembers(new(fit.Report)), ".fit.errors": estimateMembers(new(fit.Estimate))}
	for _, f := range families {
		objects[f.name], _ = f.bind(nil)
	}
	for owner, members := range objects {
		for _, m := range members {
			if !stored[[2]string{owner, m.key}] {
				t.Errorf("no model in %s has %s.%s", storedFolder, owner, m.key)
			}
		}
	}
}
