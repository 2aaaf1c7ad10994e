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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readText(path ...string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(path...)))), "\r\n", "\n")
}

// Each command of the tutorial must print what follows it, where a line of "..." stands for any lines.
func TestTheTutorialIsTrue(t *testing.T) {
	examples := t.TempDir()
	if err := os.CopyFS(examples, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```console\n\\$ hmm (.*?)\n(.*?)```").FindAllStringSubmatch(readText("../../docs/tutorial.md"), -1)
	for _, block := range blocks {
		cmd := exec.Command("hmm", strings.Fields(block[1])...)
		cmd.Dir = filepath.Join(examples, "models")
		got, err := cmd.CombinedOutput()
		if err != nil || !shows(slices.Collect(strings.Lines(string(got))), slices.Collect(strings.Lines(block[2]))) {
			t.Errorf("hmm %s: got %v and\n%s", block[1], err, got)
		}
	}
	if readText(examples, "models", "trellis.svg") != readText("../../docs/trellis.svg") {
		t.Error("docs/trellis.svg is not what its command draws")
	}
}

func shows(got, want []string) bool {
	switch {
	case len(want) > 0 && want[0] == "...\n":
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
		return math.Abs(must(strconv.ParseFloat(a, 64))-must(strconv.ParseFloat(b, 64))) < 1e-7
	}
	return slices.Equal(longDecimal.Split(got, -1), longDecimal.Split(want, -1)) &&
		slices.EqualFunc(longDecimal.FindAllString(got, -1), longDecimal.FindAllString(want, -1), near)
}
