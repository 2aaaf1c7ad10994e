package hmm_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/trellis-go/hmm"

// goList returns a line for each package, in which the module's own are named as in the docs.
func goList(t *testing.T, args ...string) []string {
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	short := strings.NewReplacer(modulePath+"/", "", modulePath, "hmm").Replace(string(output))
	return strings.FieldsFunc(short, func(r rune) bool { return r == '\n' })
}

// ownImports returns the module's packages that each of them imports. Programs are left out, since nothing can import one.
func ownImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	for _, line := range goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...") {
		names := strings.Fields(line)
		imports[names[0]] = names[1:]
		os.ReadDir(names[0]) // or the test cache would not see a change to what go list has read
	}
	for name, imported := range imports {
		imports[name] = slices.DeleteFunc(imported, func(other string) bool { return imports[other] == nil })
	}
	return imports
}

func TestImportsPointDownTheTableOfPackages(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `[^|]+").FindAllString(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the page has no table of packages")
	}
	// A package is in its own row or its parent's, or else below them all.
	rowOf := func(name string) int {
		for ; name != "."; name = path.Dir(name) {
			if k := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "`"+name+"`") }); k >= 0 {
				return k
			}
		}
		return len(rows)
	}
	for name, imported := range ownImports(t) {
		for _, other := range imported {
			if rowOf(other) < rowOf(name) {
				t.Errorf("%s imports %s, which is above it in docs/architecture.md", name, other)
			}
		}
	}
}

// Naming what is allowed also keeps out the next library for Parquet, spreadsheets, the terminal or Temporal.
func TestTheLibraryLinksOnlyNumericsAndEncodings(t *testing.T) {
	allowed := regexp.MustCompile(`^(gonum\.org/v1/gonum/|golang\.org/x/(sys/cpu$|text/))`)
	const ofOthers = `{{if and .Module (not .Module.Main)}}{{.ImportPath}}{{end}}`
	for _, name := range goList(t, "-deps", "-f", ofOthers, ".", "./emit", "./fit", "./label", "./modelfile") {
		if !allowed.MatchString(name) {
			t.Errorf("the library links %s", name)
		}
	}
}
