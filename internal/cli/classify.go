package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/label"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

func (a *app) classify() *cobra.Command {
	c := &classifying{app: a}
	return c.register(a, &cobra.Command{
		Use:   "classify DIR DATA...",
		Short: "Pick the best of a folder's models for each sequence",
		Long: `Score each sequence under each model DIR/CLASS.json, as fit --by writes them. The
result has the likeliest class and each class's probability, where all are taken
to be equally likely beforehand.`,
		Example: `  hmm fit train.csv --emit 'c*=gaussian' --sequence utterance --states 5 --by speaker -o speakers
  hmm classify speakers test.csv`,
		RunE: a.run(c.run),
	})
}

// A classifying is one run of the command.
type classifying struct {
	*app
	inferenceFlags
	folder  folder
	classes []string // the files' stems
	files   []*modelfile.File
}

func (c *classifying) run(ctx context.Context, args []string) error {
	if err := c.readModels(folder(args[0])); err != nil {
		return err
	}
	models, o := display.Map(c.files, func(f *modelfile.File) *hmm.Model { return f.Model }), c.options(c.app, c.files[0])
	var err error
	o.Fields, err = label.Fields(models)
	if e, ok := errors.AsType[*label.MismatchError](err); ok {
		return c.mismatch(e.Model, e.Cause)
	}
	t, err := table.Read(ctx, o, c.sources(c.app, args[1:])...)
	if err != nil {
		return err
	}
	nodes := slices.Max(display.Map(models, (*hmm.Model).Nodes))
	if err := c.afford(t.Data.Len(), "sequences", 96+8*len(models), engineFor(nodes, 0, oneWay)); err != nil {
		return err
	}
	verdicts, err := label.Classify(ctx, models, t.Data, hmm.Threads(c.threads))
	if err != nil {
		return t.Explain(err)
	}
	if s := slices.IndexFunc(verdicts, func(v label.Verdict) bool { return v.Class < 0 }); s >= 0 {
		c.warn(fmt.Sprintf("a sequence that has probability 0 under every model gets no class; the first is %q", t.Sequences[s].Name))
	}
	if c.json {
		return c.writeJSON(t, verdicts)
	}
	return c.writeTable(t, verdicts)
}

func (c *classifying) readModels(from folder) (err error) {
	c.folder = from
	if c.classes, err = from.stems(); err != nil {
		return err
	}
	if len(c.classes) == 0 {
		return fmt.Errorf("%s has no models, whose names end in .json", from)
	}
	if err := c.output.spare(display.Map(c.classes, from.path)); err != nil {
		return err
	}
	given := c.command.Flags().Changed
	for k, class := range c.classes {
		file, err := c.readModel(from.path(class))
		if err != nil {
			return err
		}
		c.files = append(c.files, file)
		if first := c.files[0]; file.Sequence != first.Sequence && !given("sequence") || !slices.Equal(file.Missing, first.Missing) && !given("missing") {
			return c.mismatch(k, "they read data differently; give --sequence and --missing")
		}
	}
	return nil
}

func (c *classifying) mismatch(model int, cause string) error {
	return fmt.Errorf("%s cannot be compared with %s: %s", c.folder.path(c.classes[model]), c.folder.path(c.classes[0]), cause)
}

// names returns the classes as the data had them, or nil if the files' stems are just that.
func (c *classifying) names() []string {
	names := slices.Clone(c.classes)
	for k, file := range c.files {
		if names[k] == stemOf(file.Class, false) || names[k] == stemOf(file.Class, true) {
			names[k] = file.Class
		}
	}
	if slices.Equal(names, c.classes) {
		return nil
	}
	return names
}

func (c *classifying) writeTable(t *table.Table, verdicts []label.Verdict) error {
	columns, choices := []table.Heading{sequenceColumn, {Name: "class", Kind: table.Text, Symbols: c.classes}}, 1
	if names := c.names(); names != nil {
		columns, choices = append(columns, table.Heading{Name: "name", Kind: table.Text, Symbols: names}), 2
	}
	w, err := c.newTable(nil, append(columns, display.Map(c.classes, func(class string) table.Heading { return numberColumn("p_" + class) })...)...)
	for s := 0; s < len(verdicts) && err == nil; s++ {
		class := float64(verdicts[s].Class)
		if class < 0 {
			class = math.NaN()
		}
		err = w.WriteNamed(t.Sequences[s].Name, append(slices.Repeat([]float64{class}, choices), verdicts[s].Probabilities()...)...)
	}
	return err
}

func (c *classifying) writeJSON(t *table.Table, verdicts []label.Verdict) (err error) {
	choices, names := append([]string{"null"}, display.Map(c.classes, jsonString)...), c.names()
	for k, name := range names {
		choices[k+1] += `,"name":` + jsonString(name)
	}
	for s := 0; s < len(verdicts) && err == nil; s++ {
		v := verdicts[s]
		_, err = fmt.Fprintf(&c.output, `{"sequence":%s,"class":%s,"probabilities":%s,"log_likelihoods":%s}`+"\n", jsonString(t.Sequences[s].Name), choices[v.Class+1],
			jsonObject(c.classes, display.Map(v.Probabilities(), jsonNumber)), jsonObject(c.classes, display.Map(v.LogLikelihoods, jsonNumber)))
	}
	return err
}
