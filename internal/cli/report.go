package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/report"
	"github.com/trellis-go/hmm/table"
)

type reportFlags struct {
	dataFlags
	format string
}

func (a *app) report() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report MODEL DATA... -o FILE.html",
		Short: "Draw the model beside its data, on one page",
		Long: `Write one page that works offline: the data coloured by state, each state's
distribution, the chain, the lengths of stays, pseudo-residuals and the parameters.
With -o FILE.svg, it writes the first of those plots alone.`,
		Example: `  hmm report nile.json nile.csv -o nile.html
  hmm report nile.json nile.csv -o nile.svg`,
		PreRunE: func(*cobra.Command, []string) error { return flags.settle(&a.output) },
		RunE:    a.run(func(ctx context.Context, args []string) error { return flags.run(ctx, a, args) }),
	}
	flags.register(cmd, 1)
	cmd.Flags().StringVar(&flags.format, "format", "", "write `html|svg` (default by the extension of -o, or html)")
	return cmd
}

func (f *reportFlags) settle(o *output) error {
	extension := strings.ToLower(filepath.Ext(o.path))
	switch {
	case o.path == "" && f.format == "":
		return errors.New("name the page with -o FILE.html, or give --format to write to standard output")
	case f.format != "":
	case extension == ".svg":
		f.format = "svg"
	case extension == ".html" || extension == ".htm" || extension == "":
		f.format = "html"
	default:
		return errors.New("-o must end in .html or .svg")
	}
	return checkChoice("format", f.format, "html", "svg")
}

func (f *reportFlags) run(ctx context.Context, a *app, args []string) error {
	const rowBytes = 48 // for its state, and for a stay of its own
	f.given.KeepTimes = true
	file, t, err := f.readAll(ctx, a, args, false)
	if err != nil {
		return err
	}
	if err := a.afford(t.Data.Rows(), "rows", rowBytes, engineFor(file.Model.Nodes(), t.Data.Rows(), bothWays)); err != nil {
		return err
	}
	r := report.Request{Title: titleOf(args), Model: file.Model, Fit: file.Fit, Labeled: file.Labels != "", Data: t.Data, Threads: a.threads,
		Sequences: display.Map(t.Sequences, func(s table.Sequence) string { return s.Name })}
	if r.TimeColumn, r.Time = t.Times(); f.format == "svg" {
		return t.Explain(report.SVG(ctx, a.output.Writer, r))
	}
	return t.Explain(report.HTML(ctx, a.output.Writer, r))
}

// titleOf leaves out the folders, since a report is for passing on.
func titleOf(args []string) string {
	names := display.Map(args, filepath.Base)
	if len(names) == 1 || names[1] == "-" {
		return names[0]
	}
	if names[0] == "-" {
		return strings.Join(names[1:], ", ")
	}
	return names[0] + " on " + strings.Join(names[1:], ", ")
}
