package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func (a *app) score() *cobra.Command {
	var flags inferenceFlags
	return flags.register(&cobra.Command{
		Use:   "score MODEL DATA...",
		Short: "Give the log-likelihood of each sequence",
		Long: `Give the log-likelihood of each sequence, by the forward algorithm. The data is
streamed, so it may be larger than memory. A sequence of probability 0 scores
-Inf, and impossible_at gives the first position that cannot be explained.`,
		Example: `  hmm score boxes.json --obs red,white,red
  hmm score elk.json elk.csv --sequence id --json`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			s := scorer{app: a, model: file.Model, json: flags.json}
			for t, err := range table.Loads(ctx, flags.options(a, file), flags.sources(args[1:])...) {
				if err == nil {
					err = s.feed(ctx, t)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}),
	})
}

// A scorer keeps each sequence only until its last row.
type scorer struct {
	*app
	model   *hmm.Model
	json    bool
	written int           // sequences
	waiting []namedStream // those after them
}

type namedStream struct {
	name   string
	stream *hmm.Stream
}

func (s *scorer) feed(ctx context.Context, t *table.Table) error {
	const streamBytes = 320 // beside its vector of states, and with what the collector leaves
	streams := make([]*hmm.Stream, len(t.Sequences))
	for k, sequence := range t.Sequences {
		if sequence.Index == s.written+len(s.waiting) {
			s.waiting = append(s.waiting, namedStream{sequence.Name, new(hmm.Stream)})
		}
		streams[k] = s.waiting[sequence.Index-s.written].stream
	}
	states := len(s.model.States())
	if err := s.afford(len(s.waiting), "unfinished sequences", streamBytes+8*states, engineFor(states, 0, oneWay)); err != nil {
		return err
	}
	if err := s.model.Feed(ctx, t.Data, streams, hmm.Threads(s.threads)); err != nil {
		return t.Explain(err)
	}
	for ; s.written < t.Finished; s.written, s.waiting = s.written+1, s.waiting[1:] {
		if err := s.write(s.waiting[0].name, s.waiting[0].stream.Score()); err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) write(name string, score hmm.Score) error {
	impossible := score.ImpossibleAt >= 0
	var line []byte
	if s.json {
		line = fmt.Appendf(line, `{"sequence":%s,"length":%d,"log_likelihood":%s`, jsonString(name), score.Length, jsonNumber(score.LogLikelihood))
		if impossible {
			line = fmt.Appendf(line, `,"impossible_at":%d`, score.ImpossibleAt+1)
		}
		line = append(line, '}')
	} else {
		if s.written == 0 {
			line = append(line, "sequence,length,log_likelihood,impossible_at\n"...)
		}
		line = fmt.Appendf(line, "%s,%d,%s,", table.Cell(name), score.Length, appendNumber(nil, score.LogLikelihood))
		if impossible {
			line = fmt.Append(line, score.ImpossibleAt+1)
		}
	}
	_, err := s.output.Write(append(line, '\n'))
	return err
}
