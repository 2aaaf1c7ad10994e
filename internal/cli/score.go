package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

type scoreFlags struct {
	inferenceFlags
	method, path string
}

func (a *app) score() *cobra.Command {
	var flags scoreFlags
	cmd := flags.register(a, &cobra.Command{
		Use:   "score MODEL DATA...",
		Short: "Give the log-likelihood of each sequence",
		Long: `Give the log-likelihood of each sequence. The forward algorithm streams the data,
so it may be larger than memory. A sequence of probability 0 scores -Inf, and
impossible_at gives the first position that cannot be explained.`,
		Example: `  hmm score boxes.json --obs red,white,red
  hmm score boxes.json --obs red,white,red --path box3,box2,box2
  hmm score elk.json elk.csv --sequence id --json`,
		PreRunE: func(*cobra.Command, []string) error { return flags.check() },
		RunE:    a.run(func(ctx context.Context, args []string) error { return flags.run(ctx, a, args) }),
	})
	cmd.Flags().StringVar(&flags.method, "method", "forward", "how to sum over the paths: `forward|backward|enumerate`")
	cmd.Flags().StringVar(&flags.path, "path", "", "score the data together with this `list` of states, one for each row")
	return cmd
}

func (f *scoreFlags) check() error {
	if given := f.command.Flags().Changed; given("path") && f.method != "forward" {
		return errors.New("--path scores one path, so there is no sum for --method to find")
	}
	return checkChoice("method", f.method, "forward", "backward", "enumerate")
}

func (f *scoreFlags) run(ctx context.Context, a *app, args []string) error {
	s, byPath := scorer{app: a, json: f.json}, f.command.Flags().Changed("path")
	if f.method == "forward" && !byPath {
		file, err := a.readModel(args[0])
		if err != nil {
			return err
		}
		s.model, s.take = file.Model, func(name string, f *hmm.Filter) error { return s.write(name, f.Score()) }
		return s.stream(ctx, f.options(a, file), f.sources(a, args[1:]))
	}
	file, t, err := f.readAll(ctx, a, args, false)
	if err != nil {
		return err
	}
	if s.model = file.Model; byPath {
		return s.alongPath(ctx, t, f.path)
	}
	var scores []hmm.Score
	if f.method == "enumerate" {
		scores, err = s.model.Enumerate(ctx, t.Data)
	} else if err = a.afford(t.Data.Rows(), "rows", 0, engineFor(s.model.Nodes(), t.Data.Rows(), bothWays)); err == nil {
		scores, err = s.model.ScoreBackward(ctx, t.Data, hmm.Threads(a.threads))
	}
	for k := 0; k < len(scores) && err == nil; k++ {
		err = s.write(t.Sequences[k].Name, scores[k])
	}
	return t.Explain(err)
}

// A scorer keeps each sequence only until its last row.
type scorer struct {
	*app
	model   *hmm.Model
	take    func(name string, finished *hmm.Filter) error
	taken   int           // sequences
	waiting []namedStream // those after them

	json bool // for write
}

type namedStream struct {
	name   string
	stream *hmm.Filter
}

func (s *scorer) stream(ctx context.Context, o table.Options, sources []table.Source) error {
	for t, err := range table.Loads(ctx, o, sources...) {
		if err == nil {
			err = s.feed(ctx, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) feed(ctx context.Context, t *table.Table) error {
	s.part.count(t)
	const streamBytes = 320 // beside its vectors of states, and with what the collector leaves
	streams := make([]*hmm.Filter, len(t.Sequences))
	for k, sequence := range t.Sequences {
		if sequence.Index == s.taken+len(s.waiting) {
			s.waiting = append(s.waiting, namedStream{sequence.Name, s.model.Filter()})
		}
		streams[k] = s.waiting[sequence.Index-s.taken].stream
	}
	states := s.model.Nodes()
	if err := s.afford(len(s.waiting), "unfinished sequences", streamBytes+40*states, engineFor(states, 0, oneWay)); err != nil {
		return err
	}
	if err := s.model.Feed(ctx, t.Data, streams, hmm.Threads(s.threads)); err != nil {
		return t.Explain(err)
	}
	for ; s.taken < t.Finished; s.taken, s.waiting = s.taken+1, s.waiting[1:] {
		if err := s.take(s.waiting[0].name, s.waiting[0].stream); err != nil {
			return err
		}
	}
	return nil
}

// A namedLog is a further column of a score.
type namedLog struct {
	name string
	log  float64
}

func (s *scorer) write(name string, score hmm.Score, more ...namedLog) error {
	if s.json {
		return s.writeJSON(name, score, more)
	}
	if s.output.table == nil {
		columns := []table.Heading{sequenceColumn, wholeColumn("length"), numberColumn("log_likelihood"), wholeColumn("impossible_at")}
		if _, err := s.newTable(nil, append(columns, display.Map(more, func(l namedLog) table.Heading { return numberColumn(l.name) })...)...); err != nil {
			return err
		}
	}
	values := []float64{float64(score.Length), score.LogLikelihood, math.NaN()}
	if score.ImpossibleAt >= 0 {
		values[2] = float64(score.ImpossibleAt + 1)
	}
	for _, column := range more {
		values = append(values, column.log)
	}
	return s.output.table.WriteNamed(name, values...)
}

func (s *scorer) writeJSON(name string, score hmm.Score, more []namedLog) error {
	line := fmt.Appendf(nil, `{"sequence":%s,"length":%d,"log_likelihood":%s`, jsonString(name), score.Length, jsonNumber(score.LogLikelihood))
	if score.ImpossibleAt >= 0 {
		line = fmt.Appendf(line, `,"impossible_at":%d`, score.ImpossibleAt+1)
	}
	for _, column := range more {
		line = fmt.Appendf(line, `,"%s":%s`, column.name, jsonNumber(column.log))
	}
	_, err := s.output.Write(append(line, "}\n"...))
	return err
}
