package cli

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// A segmentFormat returns the function that appends a run of one path as a line.
type segmentFormat func(sequence, number int) func(line []byte, run hmm.Segment) []byte

func (d *decoding) writeSegments(ctx context.Context, json bool) error {
	var format segmentFormat
	switch {
	case json:
		format = d.segmentsAsJSON()
	case d.suitsBED():
		if err := d.checkBEDNames(); err != nil {
			return err
		}
		format = d.segmentsAsBED()
	default:
		format = d.segmentsAsCSV()
	}
	var runs []hmm.Segment
	write := func(sequence, number int, runs []hmm.Segment) (err error) {
		appendRun := format(sequence, number)
		for _, run := range runs {
			_, err = d.output.Write(append(appendRun(d.output.AvailableBuffer(), run), '\n'))
		}
		return err
	}
	if d.counter == "" {
		return d.model.PosteriorRows(ctx, d.table.Data, func(s, position int, part hmm.Posterior) error {
			runs = d.only[s].AppendSegments(runs, position, part)
			done := len(runs)
			if position+part.Len() < len(d.only[s].States) {
				done-- // the last may go on
			}
			err := write(s, 1, runs[:done])
			runs = slices.Delete(runs, 0, done)
			return err
		}, hmm.Threads(d.threads))
	}
	posteriors, err := d.model.Posterior(ctx, d.table.Data, hmm.Threads(d.threads))
	for s, posterior := range posteriors {
		for number, path := range d.paths(s) {
			runs = path.AppendSegments(runs[:0], 0, posterior)
			if err := write(s, number, runs); err != nil {
				return err
			}
		}
	}
	return err
}

func (d *decoding) suitsBED() bool {
	switch strings.ToLower(filepath.Ext(d.output.path)) {
	case ".bed":
		return true
	case ".csv", ".tsv":
		return false
	}
	return !slices.ContainsFunc(d.table.Sequences, func(s table.Sequence) bool { return !s.FASTA })
}

// checkBEDNames refuses what would be taken for a header or a formula, since BED cannot quote.
func (d *decoding) checkBEDNames() error {
	records := encodeAll(d.table.Sequences, func(s table.Sequence) string { return s.Name })
	for k, name := range slices.Concat(records, d.model.States()) {
		header := k < len(records) && (name[0] == '#' || name == "track" || name == "browser")
		if formula := strings.HasPrefix(strings.TrimPrefix(table.Cell(name), `"`), "'"); header || formula {
			return fmt.Errorf("BED cannot hold the name %q; write the runs with -o FILE.csv, or --json", name)
		}
	}
	return nil
}

// segmentsAsCSV writes the header too.
func (d *decoding) segmentsAsCSV() segmentFormat {
	header := []string{"sequence", d.counter, "state", "start", "end", "length", "mean_probability"}
	fmt.Fprintln(d.output.Writer, strings.Join(slices.DeleteFunc(header, func(name string) bool { return name == "" }), ","))
	states := encodeAll(d.model.States(), table.Cell)
	return func(sequence, number int) func([]byte, hmm.Segment) []byte {
		opening := table.Cell(d.table.Sequences[sequence].Name) + ","
		if d.counter != "" {
			opening += strconv.Itoa(number) + ","
		}
		return func(line []byte, run hmm.Segment) []byte {
			line = fmt.Appendf(line, "%s%s,%d,%d,%d,", opening, states[run.State], run.Start+1, run.End, run.End-run.Start)
			return appendNumber(line, run.Probability)
		}
	}
}

func (d *decoding) segmentsAsJSON() segmentFormat {
	states := encodeAll(d.model.States(), jsonString)
	return func(sequence, number int) func([]byte, hmm.Segment) []byte {
		opening := d.openJSON(sequence, number)
		return func(line []byte, run hmm.Segment) []byte {
			line = fmt.Appendf(line, `%s"state":%s,"start":%d,"end":%d,"length":%d,"mean_probability":`,
				opening, states[run.State], run.Start+1, run.End, run.End-run.Start)
			return append(appendNumber(line, run.Probability), '}')
		}
	}
}

// segmentsAsBED gives BED5, whose starts count from 0 and whose score is a whole number up to 1000.
func (d *decoding) segmentsAsBED() segmentFormat {
	field := func(name string) string { return strings.ReplaceAll(table.Printable(name), " ", "_") } // some readers split at spaces
	states := encodeAll(d.model.States(), field)
	return func(sequence, number int) func([]byte, hmm.Segment) []byte {
		record, suffix := field(d.table.Sequences[sequence].Name), ""
		if d.counter != "" {
			suffix = fmt.Sprintf("/%s%d", d.counter, number)
		}
		return func(line []byte, run hmm.Segment) []byte {
			return fmt.Appendf(line, "%s\t%d\t%d\t%s%s\t%.0f", record, run.Start, run.End, states[run.State], suffix, math.Round(1000*run.Probability))
		}
	}
}
