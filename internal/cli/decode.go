package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

type decodeFlags struct {
	inferenceFlags
	method    string
	top, draw int
	seed      uint64
	segments  bool
	online    bool
	maxDelay  int
	conllu    bool
	field     string
}

func (a *app) decode() *cobra.Command {
	var flags decodeFlags
	cmd := flags.register(a, &cobra.Command{
		Use:   "decode MODEL DATA...",
		Short: "Find the most probable path of states",
		Long: `Find the most probable path of states, by the Viterbi algorithm. The result is
the input with one more column: state, or decoded_state if it has a state.
With --top or --draw, a sequence's rows are written once for each of its paths.
With --online, each row is written as soon as no later one can change its state.`,
		Example: `  hmm decode boxes.json --obs red,white,red
  hmm decode boxes.json --obs red,white,red --top 4 --json
  hmm decode nile.json nile.csv -o regimes.csv
  hmm decode lambda.json lambda.fa --segments -o lambda.bed
  hmm decode tagger.json text.conllu -o tagged.conllu
  tail -n +1 -f log.csv | hmm decode latency.json - --online --max-delay 20`,
		PreRunE: func(*cobra.Command, []string) error { return flags.check(a.output.path) },
		RunE:    a.run(func(ctx context.Context, args []string) error { return flags.run(ctx, a, args) }),
	})
	set := cmd.Flags()
	set.StringVar(&flags.method, "method", "viterbi", "take the best path, or each row's likeliest state: `viterbi|posterior`")
	set.IntVar(&flags.top, "top", 0, "give the `K` best paths of each sequence")
	set.IntVar(&flags.draw, "draw", 0, "draw `K` paths of each sequence from the posterior")
	set.Uint64Var(&flags.seed, "seed", defaultSeed, "the `number` that fixes the draws")
	set.BoolVar(&flags.segments, "segments", false, "write runs of one state with their mean probability; BED for FASTA")
	set.BoolVar(&flags.online, "online", false, "decode rows as they arrive; --json then has an object for each row")
	set.IntVar(&flags.maxDelay, "max-delay", 0, "with --online, force a row's state once `D` more have come, and mark it")
	set.BoolVar(&flags.conllu, "conllu", false, "write CoNLL-U input again with the states in it, as -o FILE.conllu does")
	set.StringVar(&flags.field, "field", "", "the `field` of CoNLL-U that takes the states, such as xpos (default the model's labels)")
	return cmd
}

func (f *decodeFlags) check(output string) error {
	given := f.command.Flags().Changed
	format, _, _ := table.Format(output)
	switch f.conllu = f.conllu || given("field") || format == ".conllu"; {
	case f.conllu && (f.top+f.draw > 0 || f.segments || f.online || f.json):
		return errors.New("CoNLL-U has one state for each word, so it takes no --top, --draw, --segments, --online or --json")
	case f.conllu && slices.Contains([]string{".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"}, format):
		return fmt.Errorf("-o cannot end in %s for CoNLL-U", format)
	case given("top") && (f.top < 1 || f.top > hmm.MaxBestPaths):
		return fmt.Errorf("--top must be from 1 to the limit of %d", hmm.MaxBestPaths)
	case given("draw") && f.draw < 1:
		return errors.New("--draw must be at least 1")
	case given("max-delay") && (!f.online || f.maxDelay < 1):
		return errors.New("--max-delay needs --online, and must be at least 1")
	case f.online && (f.top+f.draw > 0 || f.segments || f.method == "posterior"):
		return errors.New("--top, --draw, --segments and --method posterior need all rows, so --online cannot give them; hmm filter --lag gives probabilities as rows arrive")
	case f.top > 0 && f.draw > 0:
		return errors.New("give either --top or --draw, not both")
	case f.top+f.draw > 0 && f.method == "posterior":
		return errors.New("--top and --draw give whole paths, and --method posterior picks states row by row; give one of them")
	}
	return checkChoice("method", f.method, "viterbi", "posterior")
}

// A decoding is the paths of each sequence of a table.
type decoding struct {
	*app
	model *hmm.Model
	table *table.Table

	only    []hmm.Path           // if each sequence has one
	several []iter.Seq[hmm.Path] // if not
	counter string               // what those are numbered by
}

// paths yields a sequence's paths, with their numbers from 1.
func (d *decoding) paths(sequence int) iter.Seq2[int, hmm.Path] {
	return func(yield func(int, hmm.Path) bool) {
		if d.counter == "" {
			yield(1, d.only[sequence])
			return
		}
		number := 0
		for path := range d.several[sequence] {
			if number++; !yield(number, path) {
				return
			}
		}
	}
}

func (f *decodeFlags) run(ctx context.Context, a *app, args []string) error {
	if f.online {
		return f.follow(ctx, a, args, func(m *hmm.Model) liveJob { return a.decodeJob(m, f.maxDelay) })
	}
	f.given.KeepCoNLLU, f.given.KeepTimes = f.conllu, f.segments
	file, t, err := f.readAll(ctx, a, args, !f.json && !f.segments && !f.conllu)
	if err != nil {
		return err
	}
	if f.field = strings.ToLower(cmp.Or(f.field, file.Labels)); f.conllu && !slices.Contains(table.CoNLLUFields(), f.field) {
		return usagef("say with --field which field of CoNLL-U takes the states: %s", listed(table.CoNLLUFields()))
	}
	d := &decoding{app: a, model: file.Model, table: t}
	if err := f.checkMemory(d); err != nil {
		return err
	}
	switch err := f.find(ctx, d); {
	case err != nil:
		return t.Explain(err)
	case f.segments:
		return t.Explain(d.writeSegments(ctx, f.json))
	case f.conllu:
		return t.WriteCoNLLU(a.output.Writer, a.output.path, f.field, d.model.States(), d.only)
	case f.json:
		return d.writeJSON()
	}
	return d.writeTable()
}

func (f *decodeFlags) checkMemory(d *decoding) error {
	const pathBytes, tableBytes, stretchBytes = 4, 56, 112 // for each row; a table's for each state too
	const rankBytes = 200                                  // for each path
	states, rows := d.model.Nodes(), d.table.Data.Rows()
	bytes, ways := pathBytes, int64(oneWay)
	if f.top+f.draw > 0 {
		if bytes += 2*pathBytes + tableBytes*states; d.table.Reordered() {
			bytes += stretchBytes
		}
	}
	if f.segments || f.method == "posterior" {
		ways = bothWays
	}
	engine := engineFor(states, rows, ways)
	engine.shared += rankBytes * int64(min(float64(f.top), math.Pow(float64(states), float64(rows))))
	return d.afford(rows, "rows", bytes, engine)
}

func (f *decodeFlags) find(ctx context.Context, d *decoding) (err error) {
	switch data, threads := d.table.Data, hmm.Threads(d.threads); {
	case f.top > 0:
		d.counter = "rank"
		d.several, err = d.model.BestPaths(ctx, data, f.top, threads)
	case f.draw > 0:
		d.counter = "draw"
		d.several, err = d.model.DrawPaths(ctx, data, f.draw, f.seed, threads)
	case f.method == "posterior":
		if d.only, err = d.model.PosteriorPaths(ctx, data, threads); err == nil {
			err = d.warnIfImpossible(ctx)
		}
	default:
		d.only, err = d.model.Viterbi(ctx, data, threads)
	}
	return err
}

func (d *decoding) warnIfImpossible(ctx context.Context) error {
	possible := func(p hmm.Path) bool { return !math.IsInf(p.LogProbability, -1) }
	first := slices.IndexFunc(d.only, func(p hmm.Path) bool { return !possible(p) })
	if first < 0 {
		return nil
	}
	scores, err := d.model.ScorePaths(ctx, d.table.Data, d.only)
	if err != nil {
		return err
	}
	// Each state of the path is possible at its row, so the fault is in a move.
	at, path, names := scores[first].ImpossibleAt, d.only[first].States, d.model.States()
	message := fmt.Sprintf("the path of sequence %q is impossible: at position %d it moves from %q to %q, which has probability 0",
		d.table.Sequences[first].Name, at+1, names[path[at-1]], names[path[at]])
	if others := len(slices.DeleteFunc(slices.Clone(d.only[first+1:]), possible)); others > 0 {
		message += fmt.Sprintf(" (and so are those of %s)", count(others, "other sequence"))
	}
	d.warn(message + "; --method viterbi gives a possible path")
	return nil
}
