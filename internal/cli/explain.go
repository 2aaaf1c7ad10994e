package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/explain"
	"github.com/trellis-go/hmm/table"
)

type explainFlags struct {
	dataFlags
	sections           []string
	format, rows, pick string
	window             explain.Window
}

func (a *app) explain() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain MODEL DATA...",
		Short: "Work through a short sequence, with all of the arithmetic",
		Long: fmt.Sprintf(`Work through a short sequence as on a blackboard, with the arithmetic of every
step. It takes up to %d rows and %d states. The sections are:

  %s`, explain.MaxRows, explain.MaxStates, strings.Join(explain.AllSections(), " ")),
		Example: `  hmm explain boxes.json --obs red,white,red
  hmm explain boxes.json --obs red,white,red --section forward,viterbi -o answer.md
  hmm explain nile.json nile.csv --window 25-32 -o trellis.svg`,
		PreRunE: func(*cobra.Command, []string) error { return flags.settle(a.output.path) },
		RunE: a.run(func(ctx context.Context, args []string) error {
			solution, err := flags.solve(ctx, a, args)
			if err != nil {
				return err
			}
			switch flags.format {
			case "svg":
				_, err = fmt.Fprint(a.output.Writer, solution.SVG())
			case "markdown":
				_, err = fmt.Fprint(a.output.Writer, solution.Markdown(flags.sections))
			default:
				_, err = fmt.Fprint(a.output.Writer, solution.Text(flags.sections))
			}
			return err
		}),
	}
	flags.register(cmd, 1)
	cmd.Flags().StringSliceVar(&flags.sections, "section", nil, "write only the sections with these `names` (default all)")
	cmd.Flags().StringVar(&flags.format, "format", "", "write `text|markdown|svg`; svg is the trellis alone (default by the extension of -o, or text)")
	cmd.Flags().StringVar(&flags.rows, "window", strconv.Itoa(explain.DefaultRows), "explain the first N rows, or those from A to B: `N|A-B`")
	cmd.Flags().StringVar(&flags.pick, "pick", "", "explain the sequence with this `name` (default the first)")
	return cmd
}

// settle checks the flags and fills in their defaults.
func (f *explainFlags) settle(output string) (err error) {
	byExtension := map[string]string{".md": "markdown", ".markdown": "markdown", ".svg": "svg"}
	f.format = cmp.Or(f.format, byExtension[strings.ToLower(filepath.Ext(output))], "text")
	switch err := checkChoice("format", f.format, "text", "markdown", "svg"); {
	case err != nil:
		return err
	case len(f.sections) == 0:
		f.sections = explain.AllSections()
	case f.format == "svg":
		return errors.New("an SVG is the trellis alone, so it takes no --section")
	}
	if f.window, err = explain.ParseWindow(f.rows); err != nil {
		return fmt.Errorf("--window %s: %w", f.rows, err)
	}
	return explain.Sections(f.sections).Check()
}

func (f *explainFlags) solve(ctx context.Context, a *app, args []string) (*explain.Solution, error) {
	file, err := a.readModel(args[0])
	if err != nil {
		return nil, err
	}
	if err := explain.Check(file.Model); err != nil {
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	t, err := table.Read(ctx, f.options(a, file), f.sources(a, args[1:])...)
	if err != nil {
		return nil, err
	}
	k := slices.IndexFunc(t.Sequences, func(s table.Sequence) bool { return f.pick == "" || s.Name == f.pick })
	if k < 0 {
		return nil, noSuchSequence(f.pick, t.Sequences)
	}
	solution, err := explain.Solve(ctx, explain.Request{Model: file.Model, Data: t.Data, Sequence: k, Name: t.Sequences[k].Name, Window: f.window})
	return solution, t.Explain(err)
}

func noSuchSequence(name string, sequences []table.Sequence) error {
	if len(sequences) == 0 {
		return errors.New("the data has no sequence")
	}
	return fmt.Errorf("no sequence is named %q; the data has %s", name, listed(display.Map(sequences, func(s table.Sequence) string { return s.Name })))
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 10
	quoted := display.Map(names[:min(len(names), most)], strconv.Quote)
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
