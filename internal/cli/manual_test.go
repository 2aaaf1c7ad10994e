package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-go/hmm/modelfile"
)

const repository = "../.."

// The blocks of these pages measure, install, or need a cluster.
var pagesNotRun = []string{"docs/cluster.md", "docs/install.md", "docs/speed.md"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readText(path ...string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(path...)))), "\r\n", "\n")
}

func manualPages() []string {
	return append([]string{"README.md"}, must(fs.Glob(os.DirFS(repository), "docs/*.md"))...)
}

type codeBlock struct {
	line           int
	language, text string
}

var fenced = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")

func blocksOf(page string) (blocks []codeBlock) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, codeBlock{1 + strings.Count(page[:at[0]], "\n"), page[at[2]:at[3]], page[at[4]:at[5]]})
	}
	return blocks
}

func TestTheManualsBlocksAreTrue(t *testing.T) {
	examples := exampleSources(t)
	for _, name := range manualPages() {
		if slices.Contains(pagesNotRun, name) {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			page, terminal := readText(repository, name), newTerminal(t)
			blocks := blocksOf(page)
			if strings.Count(page, "```") != 2*len(blocks) {
				t.Fatal("a fence belongs to no block")
			}
			for _, block := range blocks {
				t.Run("line"+strconv.Itoa(block.line), func(t *testing.T) { block.check(t, terminal, examples) })
			}
		})
	}
}

func (b codeBlock) check(t *testing.T, terminal *terminal, examples []string) {
	switch b.language {
	case "sh":
		terminal.runScript(t, b.text)
	case "console":
		terminal.replay(t, b.text)
	case "json":
		if _, err := modelfile.Read(strings.NewReader(b.text)); err != nil {
			t.Error(err)
		}
	case "go", "python":
		code := unindented(b.text)
		if !slices.ContainsFunc(examples, func(source string) bool { return strings.Contains(source, code) }) {
			t.Errorf("no example has this code:\n%s", b.text)
		}
	case "text":
		t.Skip("it is not code")
	default:
		t.Errorf("nothing checks a block in the language %q", b.language)
	}
}

// exampleSources returns the example tests and the example programs, unindented.
func exampleSources(t *testing.T) (sources []string) {
	for _, pattern := range []string{"*example_test.go", "*/*example_test.go", "examples/*/*.go", "examples/*/*.py"} {
		names := must(fs.Glob(os.DirFS(repository), pattern))
		if len(names) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, name := range names {
			sources = append(sources, unindented(readText(repository, name)))
		}
	}
	return sources
}

var indentation = regexp.MustCompile(`\n[ \t]+`)

// unindented starts with a line end, so that a match is one of whole lines.
func unindented(code string) string { return indentation.ReplaceAllString("\n"+code, "\n") }

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	var manual strings.Builder
	for _, name := range manualPages() {
		manual.WriteString(readText(repository, name))
	}
	flags := regexp.MustCompile(`--[a-z-]+`).FindAllString(manual.String(), -1)
	reference := readText(repository, "docs/commands.md")

	root := new(app).root()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	var checkFlags func(*cobra.Command)
	checkFlags = func(cmd *cobra.Command) {
		cmd.InitDefaultHelpFlag()
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(flags, "--"+flag.Name) {
				t.Errorf("the manual lacks %s --%s", cmd.CommandPath(), flag.Name)
			}
		})
		for _, below := range cmd.Commands() {
			checkFlags(below)
		}
	}
	checkFlags(root)
	for _, cmd := range root.Commands() {
		if !strings.Contains(reference, "`"+cmd.CommandPath()) {
			t.Errorf("docs/commands.md lacks %s", cmd.CommandPath())
		}
	}
}
