package modelfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

const weather = `{
  "states": ["晴", "雨"], "sequence": "day",
  "start": [0.9, 0.1],
  "transitions": [[0.95, 0.05], [0.2, 0.8]],
  "emissions": [
    {"family": "gaussian", "column": "wind", "mean": [3, 17], "sd": [1.5, 6]},
    {"column": "strikes", "rate": [0.1, 12], "family": "poisson"},
    {"family": "categorical", "column": "sky", "symbols": ["clear", "dark"], "probabilities": [[1, 0], [0.1, 0.9]]}
  ],
  "fit": {"log_likelihood": -8.5, "parameters": 11, "converged": true, "warnings": ["few rows"]}
}`

// faults are edits of weather, each with the start of the error that it must cause.
var faults = []struct{ old, new, want string }{
	{weather, " \n", "the model file is empty"},
	{weather, "wind,sky\n3,dark\n", "line 1, column 1: not valid JSON"},
	{weather, "[1]", "line 1, column 1: model: want an object, found a list"},
	{weather, weather + " {}", "line 11, column 2: not valid JSON: the model ends here, but more text follows"},
	{weather, weather + "}", "line 11, column 2: not valid JSON: the model ends here"},
	{"]}\n}", "]}\n", "line 11, column 1: not valid JSON: unexpected EOF"},
	{`"雨"]`, `"雨",]`, "line 2, column 22: not valid JSON: invalid character ','"},
	{`"晴", `, `"晴"，`, "line 2, column 17: not valid JSON: invalid character '，'"},
	{`"day"`, "\"d\xeda\"", "line 2, column 39: not valid JSON: invalid UTF-8"},
	{`[3, 17]`, `[NaN, 17]`, "line 6, column 55: not valid JSON"},

	{`"start"`, `"strat"`, `line 3, column 3: model: unknown key "strat"; the keys here are format, states,`},
	{`"start"`, `"Start"`, `line 3, column 3: model: unknown key "Start"`},
	{`"sd"`, `"rate"`, `line 6, column 63: emissions[0]: unknown key "rate"; the keys here are family, column, mean, sd`},
	{`"converged"`, `"done"`, `line 10, column 53: fit: unknown key "done"`},
	{`"sd"`, `"mean"`, "line 6, column 63: emissions[0].mean: duplicate key"},
	{`"poisson"`, `"poisson", "family": "gaussian"`, "line 7, column 67: emissions[1].family: duplicate key"},
	{`, "sd": [1.5, 6]`, ``, `line 6, column 5: emissions[0]: lacks the key "sd"`},
	{`"start": [0.9, 0.1],`, ``, `line 1, column 1: model: lacks the key "start"`},
	{`"poisson"`, `"normal"`, `line 7, column 5: emissions[1]: unknown family "normal"; the families are bernoulli,`},
	{`, "family": "poisson"`, ``, `line 7, column 5: emissions[1]: needs a "family"`},
	{`"poisson"`, `null`, `line 7, column 5: emissions[1]: needs a "family"`},

	{`0.8]`, `null]`, "line 4, column 39: transitions[1][1]: want a number, found null"},
	{`0.8]`, `"4/5"]`, `line 4, column 39: transitions[1][1]: want a number, found the text "4/5"`},
	{`[0.2, 0.8]`, `0.2`, "line 4, column 33: transitions[1]: want a list, found 0.2"},
	{`[3, 17]`, `[[3], [17]]`, "line 6, column 55: emissions[0].mean[0]: want a number, found a list"},
	{`17`, `1e999`, "line 6, column 58: emissions[0].mean[1]: 1e999 is beyond the range"},
	{`[1, 0]`, `[1, 0.1e-400]`, "line 8, column 100: emissions[2].probabilities[0][1]: 0.1e-400 is beyond the range"},
	{`[0.9, 0.1]`, `"uniform"`, `line 3, column 12: start: want a list or "stationary", found the text "uniform"`},
	{`"雨"`, `{}`, "line 2, column 19: states[1]: want text in quotes, found an object"},
	{`"emissions": [`, `"emissions": [null,`, "line 5, column 17: emissions[0]: want an object, found null"},
	{`11`, `1.5`, "line 10, column 49: fit.parameters: want a whole number, found 1.5"},
	{`true`, `1`, "line 10, column 66: fit.converged: want true or false, found 1"},

	{`"fit"`, `"lags": [null], "format": 2, "fit"`, "line 10, column 29: format: 2 is newer than this version of hmm"},
	{`"fit"`, `"format": 0, "fit"`, "line 10, column 13: format: the first format is 1"},
	{`"fit"`, `"format": "1", "fit"`, "line 10, column 13: format: want a number"},

	{`0.8]`, `0.7]`, "line 4, column 33: transitions[1]: "},
	{`1.5, 6`, `1.5, -6`, "line 6, column 75: emissions[0].sd[1]: "},
	{`["晴", "雨"]`, `[]`, "line 2, column 13: states: "},
	{`[0.2, 0.8]`, strings.Repeat("[],", hmm.MaxStates) + "[]", "line 4, column 12319: transitions[4096]: this list may have at most 4096"},
}

func mustRead(t *testing.T, text string) *File {
	t.Helper()
	f, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestReadNamesPlaceAndCause(t *testing.T) {
	for _, f := range faults {
		_, err := Read(strings.NewReader(strings.Replace(weather, f.old, f.new, 1)))
		if err == nil || !strings.HasPrefix(err.Error(), f.want) {
			t.Errorf("got  %v\nwant %s", err, f.want)
		}
	}
}

func TestErrorsCanBeInspected(t *testing.T) {
	for _, probability := range []string{"null", "0.7"} {
		_, err := Read(strings.NewReader(strings.Replace(weather, "0.8", probability, 1)))
		place, placed := errors.AsType[*Error](err)
		fault, named := errors.AsType[*hmm.ModelError](err)
		if !placed || !named || place.Line != 4 || !strings.HasPrefix(fault.Part, "transitions[1]") {
			t.Errorf("%s: got %#v", probability, err)
		}
	}
}

func TestReadPassesOnTheReadersError(t *testing.T) {
	for _, text := range []string{"", weather[:50], weather} {
		_, err := Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(os.ErrPermission)))
		if !errors.Is(err, os.ErrPermission) {
			t.Errorf("after %d bytes: got %v", len(text), err)
		}
	}
}

func TestReadWhatWindowsEditorsSave(t *testing.T) {
	want := mustWrite(t, mustRead(t, weather))
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := e.NewEncoder().String(strings.ReplaceAll(weather, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := mustWrite(t, mustRead(t, saved)); got != want {
			t.Errorf("%v: got %s", e, got)
		}
	}
}

func TestBareNumbersAreNames(t *testing.T) {
	m := mustRead(t, strings.NewReplacer(`"晴", "雨"`, `0, 1`, `"clear", "dark"`, `6, 2.50`).Replace(weather)).Model
	got := slices.Concat(m.States(), m.Emissions()[2].(emit.Categorical).Symbols)
	if want := []string{"0", "1", "6", "2.50"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSizeLimit(t *testing.T) {
	size := int64(len(weather))
	if _, err := readJSON(strings.NewReader(weather), size); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, limit := range []int64{10, size - 1} {
		if _, err := readJSON(strings.NewReader(weather), limit); err != ErrTooLarge {
			t.Errorf("limit %d: got %v", limit, err)
		}
	}
}

func TestLargeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "sparse.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(file); err != ErrTooLarge { // its zeros, if read, would be a syntax error
		t.Errorf("got %v", err)
	}
}

func TestDataFileIsRefusedEarly(t *testing.T) {
	data := strings.NewReader(strings.Repeat("wind,sky\n", 100_000))
	_, err := Read(data)
	if read := data.Size() - int64(data.Len()); err == nil || read > 10_000 {
		t.Errorf("got %v after %d bytes", err, read)
	}
}

func TestTheManualsExample(t *testing.T) {
	page, err := os.ReadFile("../docs/model-file.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```json")
	example, _, _ = strings.Cut(example, "```")
	if got := len(mustRead(t, example).Model.Emissions()); got != 3 {
		t.Errorf("got %d emissions, want 3", got)
	}
}

// FuzzRead holds that whatever can be read can be written, and then comes back the same.
func FuzzRead(f *testing.F) {
	f.Add(weather)
	f.Add(strings.Replace(weather, "[0.9, 0.1]", `"stationary"`, 1))
	for _, fault := range faults {
		f.Add(strings.Replace(weather, fault.old, fault.new, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Read(strings.NewReader(text)); err == nil {
			checkRoundTrip(t, file)
		}
	})
}
