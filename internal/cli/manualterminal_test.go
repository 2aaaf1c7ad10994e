package cli

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// outsideData has the files that the manual reads and the repository may not hold, each with its
// name in the folder of HMM_DATA.
var outsideData = map[string]string{
	"sp500.csv":              "sp500.csv",
	"elk.csv":                "elk.csv",
	"vowels-train.csv":       "vowels-train.csv",
	"vowels-test.csv":        "vowels-test.csv",
	"en_ewt-ud-train.conllu": "ewt-train.conllu.gz",
	"en_ewt-ud-dev.conllu":   "ewt-dev.conllu.gz",
}

// commandsNotRun gives the reason for leaving out a command that starts so.
var commandsNotRun = map[string]string{
	"go test ":           "this is one of those tests",
	"go install ":        "the command is on the PATH already",
	"go run ./examples/": "the program has its own tests",
	"python ":            "the tests need only Go",
}

// standIns spare a build, and give an endless pipe an end.
var standIns = strings.NewReplacer("go run ./cmd/hmm ", "hmm ", "tail -n +1 -f ", "tail -n +1 ")

// A terminal follows one page as its reader would, from the root of a fresh clone.
type terminal struct {
	folder string
	unmade []string // the results of commands that were left out
}

func newTerminal(t *testing.T) *terminal {
	root := t.TempDir()
	for _, folder := range []string{"examples/data", "examples/models"} {
		if err := os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(repository, folder))); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(filepath.Join(root, "docs"), 0o777); err != nil {
		t.Fatal(err)
	}
	return &terminal{folder: root}
}

// runScript holds that each line succeeds.
func (term *terminal) runScript(t *testing.T, script string) {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
		command, _, _ := strings.Cut(line, " # ")
		t.Run("", func(t *testing.T) {
			if got, err := term.run(t, command); err != nil {
				t.Errorf("%s: got %v and\n%s", command, err, got)
			}
		})
	}
}

// replay holds that each command after a $ prints what follows it. Only one that shows an error may fail.
func (term *terminal) replay(t *testing.T, transcript string) {
	turns := strings.Split("\n"+strings.ReplaceAll(transcript, "\\\n", ""), "\n$ ")
	if turns[0] != "" {
		t.Fatal("the block does not start with a command")
	}
	for _, turn := range turns[1:] {
		lines := splitLines(turn)
		command, want := lines[0], lines[1:]
		showsError := len(want) > 0 && strings.HasPrefix(want[0], "hmm: ") && !strings.HasPrefix(want[0], "hmm: warning: ")
		t.Run("", func(t *testing.T) {
			if got, err := term.run(t, command); (err != nil) != showsError || !shows(splitLines(got), want) {
				t.Errorf("%s: got %v and\n%s", command, err, got)
			}
		})
	}
}

// run returns all that a command prints, or skips the test with the reason why it cannot run.
func (term *terminal) run(t *testing.T, command string) (string, error) {
	command = standIns.Replace(strings.TrimSpace(command))
	words := strings.Fields(command)
	if words[0] == "cd" {
		term.folder = filepath.Join(term.folder, words[1])
		_, err := os.Stat(term.folder)
		return "", err
	}
	if reason := term.prepare(command); reason != "" {
		term.unmade = append(term.unmade, resultOf(words))
		t.Skipf("%s: %s", command, reason)
	}
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	if needsShell(command) {
		cmd = exec.CommandContext(t.Context(), "sh", "-c", command)
	}
	cmd.Dir = term.folder
	printed, err := cmd.CombinedOutput()
	if result := resultOf(words); err == nil && strings.HasSuffix(result, ".svg") {
		picture := "docs/" + filepath.Base(result)
		if readText(term.folder, result) != readText(repository, picture) {
			t.Errorf("%s is not what its command draws", picture)
		}
	}
	return string(printed), err
}

// prepare copies in any outside data that a command reads. It returns the reason if the command cannot run.
func (term *terminal) prepare(command string) (reason string) {
	for start, reason := range commandsNotRun {
		if strings.HasPrefix(command, start) {
			return reason
		}
	}
	if _, err := exec.LookPath("sh"); err != nil && needsShell(command) {
		return "there is no Unix shell"
	}
	for word := range strings.FieldsSeq(command) {
		if slices.Contains(term.unmade, word) {
			return word + " was not made"
		}
		if name, outside := outsideData[word]; outside {
			folder := os.Getenv("HMM_DATA")
			content, err := os.ReadFile(filepath.Join(folder, name))
			if folder == "" || err != nil {
				return "HMM_DATA names no folder with " + name
			}
			if err := os.WriteFile(filepath.Join(term.folder, word), content, 0o666); err != nil {
				panic(err)
			}
		}
	}
	return ""
}

func needsShell(command string) bool {
	return !strings.HasPrefix(command, "hmm ") || strings.ContainsAny(command, `|<>'"`)
}

// resultOf returns the file that a command writes, if any.
func resultOf(words []string) string {
	if at := slices.IndexFunc(words, func(word string) bool { return word == "-o" || word == ">" }); at >= 0 {
		return words[at+1]
	}
	return ""
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// shows takes a line of "..." to stand for any lines.
func shows(got, want []string) bool {
	switch {
	case len(want) > 0 && want[0] == "...":
		return shows(got, want[1:]) || len(got) > 0 && shows(got[1:], want)
	case len(got) == 0 || len(want) == 0:
		return len(got) == len(want)
	}
	return alike(got[0], want[0]) && shows(got[1:], want[1:])
}

var longDecimal = regexp.MustCompile(`\d+\.\d{9,}`)

// alike lets the last digits differ, as they do between kernels.
func alike(got, want string) bool {
	near := func(a, b string) bool {
		x, y := must(strconv.ParseFloat(a, 64)), must(strconv.ParseFloat(b, 64))
		return math.Abs(x-y) < 1e-7*max(1, y)
	}
	return slices.Equal(longDecimal.Split(got, -1), longDecimal.Split(want, -1)) &&
		slices.EqualFunc(longDecimal.FindAllString(got, -1), longDecimal.FindAllString(want, -1), near)
}
