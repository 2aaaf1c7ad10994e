package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/label"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

type evaluateFlags struct {
	decodeFlags
	labels string
}

func (a *app) evaluate() *cobra.Command {
	var flags evaluateFlags
	cmd := flags.register(a, &cobra.Command{
		Use:   "evaluate MODEL DATA... --labels COLUMN",
		Short: "Compare decoded states with known ones",
		Long: `Decode the data without its labels, and then compare: accuracy; precision, recall
and F1 for each label; and the confusion matrix. Rows without a label do not count.
States that do not have the labels' names are first matched to them.`,
		Example: `  hmm evaluate tagger.json dev.conllu --labels upos
  hmm evaluate regimes.json known.csv --labels regime --json`,
		PreRunE: func(*cobra.Command, []string) error {
			return checkChoice("method", flags.method, "viterbi", "posterior")
		},
		RunE: a.run(func(ctx context.Context, args []string) error { return flags.run(ctx, a, args) }),
	})
	cmd.Flags().Lookup("json").Usage = "write one JSON object, and not text"
	cmd.Flags().StringVar(&flags.labels, "labels", "", "the `column` of known states (default the one that the model was fitted with)")
	cmd.Flags().StringVar(&flags.method, "method", "viterbi", "take the best path, or each row's likeliest state: `viterbi|posterior`")
	return cmd
}

func (f *evaluateFlags) run(ctx context.Context, a *app, args []string) error {
	if err := a.output.checkText(); err != nil {
		return err
	}
	file, err := a.readModel(args[0])
	if err != nil {
		return err
	}
	if f.labels = cmp.Or(strings.TrimSpace(f.labels), file.Labels); f.labels == "" {
		return usagef("name the column of known states with --labels")
	}
	o := f.options(a, file)
	if o.Fields, err = withKeys(o.Fields, f.labels); err != nil {
		return err
	}
	d := &decoding{app: a, model: file.Model}
	if d.table, err = table.Read(ctx, o, f.sources(a, args[1:])...); err != nil {
		return err
	}
	if err = f.checkMemory(d); err == nil {
		err = f.find(ctx, d)
	}
	if err != nil {
		return d.table.Explain(err)
	}
	e, pairing, err := f.compare(file, d)
	switch {
	case err != nil:
		return d.table.Explain(err)
	case f.json:
		writeEvaluation(a.output.Writer, e, file.Model.States())
	default:
		describeEvaluation(a.output.Writer, e, file.Model.States(), pairing)
	}
	return nil
}

// compare goes by the states' names, if those were learnt from labels or were typed as some of them.
func (f *evaluateFlags) compare(file *modelfile.File, d *decoding) (*label.Evaluation, label.Pairing, error) {
	e, err := label.Evaluate(d.model, d.table.Data, d.only, f.labels, label.ByName)
	if err != nil {
		return nil, 0, err
	}
	shared := slices.ContainsFunc(e.LabelOf, func(k int) bool { return e.Recall(k).Rows > 0 })
	switch {
	case file.Labels != "" && !shared:
		return nil, 0, fmt.Errorf("no label in %q is a state of the model, which learnt them from %q: %s", f.labels, file.Labels, listed(d.model.States()))
	case file.Labels != "" || shared && !isNumbered(d.model):
		return e, label.ByName, nil
	}
	e, err = label.Evaluate(d.model, d.table.Data, d.only, f.labels, label.ByMatch)
	return e, label.ByMatch, err
}

// isNumbered reports whether the states' names only count them, from 0 or from 1.
func isNumbered(m *hmm.Model) bool {
	names := m.States()
	first, _ := strconv.Atoi(names[0])
	for i, name := range names {
		if name != strconv.Itoa(first+i) {
			return false
		}
	}
	return first == 0 || first == 1
}
