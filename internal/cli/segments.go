package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/table"
)

// A segmentFormat returns the function that writes a run of one path.
type segmentFormat func(sequence, number int) func(run hmm.Segment) error

func (d *decoding) writeSegments(ctx context.Context, json bool) (err error) {
	var format segmentFormat
	switch {
	case json:
		format = d.segmentsAsJSON()
	case d.suitsBED():
		format, err = d.segmentsAsBED(), d.checkBEDNames()
	default:
		format, err = d.segmentsAsTable()
	}
	if err != nil {
		return err
	}
	var runs []hmm.Segment
	write := func(sequence, number int, runs []hmm.Segment) (err error) {
		writeRun := format(sequence, number)
		for k := 0; k < len(runs) && err == nil; k++ {
			err = writeRun(runs[k])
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
	switch format, _, _ := table.Format(d.output.path); format {
	case ".bed":
		return true
	case ".csv", ".tsv", ".jsonl", ".parquet", ".xlsx":
		return false
	}
	return !slices.ContainsFunc(d.table.Sequences, func(s table.Sequence) bool { return !s.FASTA })
}

// checkBEDNames refuses what would be taken for a header or a formula, since BED cannot quote.
func (d *decoding) checkBEDNames() error {
	records := display.Map(d.table.Sequences, func(s table.Sequence) string { return s.Name })
	for k, name := range slices.Concat(records, d.model.States()) {
		header := k < len(records) && (name[0] == '#' || name == "track" || name == "browser")
		if header || table.IsFormula(name) {
			return fmt.Errorf("BED cannot hold the name %q; write the runs with -o FILE.csv, or --json", name)
		}
	}
	return nil
}

func (d *decoding) segmentsAsTable() (segmentFormat, error) {
	columns := []table.Heading{sequenceColumn, wholeColumn(d.counter), stateColumn("state", d.model),
		wholeColumn("start"), wholeColumn("end"), wholeColumn("length"), numberColumn("mean_probability")}
	columns = slices.DeleteFunc(columns, func(c table.Heading) bool { return c.Name == "" })
	first := 0 // of the values
	if d.counter == "" {
		first = 1
	}
	name, timeAt := d.table.Times()
	if timeAt != nil {
		columns = append(columns, table.Heading{Name: "start_" + name, Kind: table.Text}, table.Heading{Name: "end_" + name, Kind: table.Text})
	}
	w, err := d.newTable(nil, columns...)
	return func(sequence, number int) func(hmm.Segment) error {
		top, _ := d.table.Data.Span(sequence)
		return func(run hmm.Segment) error {
			values := []float64{float64(number), float64(run.State), float64(run.Start + 1), float64(run.End), float64(run.End - run.Start), run.Probability}[first:]
			if timeAt != nil { // the writer keeps its error
				w.SetText(len(columns)-2, timeAt(top+run.Start))
				w.SetText(len(columns)-1, timeAt(top+run.End-1))
				values = append(values, 0, 0)
			}
			return w.WriteNamed(d.table.Sequences[sequence].Name, values...)
		}
	}, err
}

func (d *decoding) segmentsAsJSON() segmentFormat {
	states := display.Map(d.model.States(), jsonString)
	name, timeAt := d.table.Times()
	return func(sequence, number int) func(hmm.Segment) error {
		opening := d.openJSON(sequence, number)
		top, _ := d.table.Data.Span(sequence)
		return func(run hmm.Segment) error {
			times := ""
			if timeAt != nil {
				times = fmt.Sprintf(`,%s:%s,%s:%s`, jsonString("start_"+name), jsonString(timeAt(top+run.Start)), jsonString("end_"+name), jsonString(timeAt(top+run.End-1)))
			}
			_, err := fmt.Fprintf(d.output.Writer, `%s"state":%s,"start":%d,"end":%d,"length":%d,"mean_probability":%s%s}`+"\n",
				opening, states[run.State], run.Start+1, run.End, run.End-run.Start, jsonNumber(run.Probability), times)
			return err
		}
	}
}

// segmentsAsBED gives BED5, whose starts count from 0 and whose score is a whole number up to 1000.
func (d *decoding) segmentsAsBED() segmentFormat {
	field := func(name string) string { return strings.ReplaceAll(message.Printable(name), " ", "_") } // some readers split at spaces
	states := display.Map(d.model.States(), field)
	return func(sequence, number int) func(hmm.Segment) error {
		record, suffix := field(d.table.Sequences[sequence].Name), ""
		if d.counter != "" {
			suffix = fmt.Sprintf("/%s%d", d.counter, number)
		}
		return func(run hmm.Segment) error {
			_, err := fmt.Fprintf(d.output.Writer, "%s\t%d\t%d\t%s%s\t%.0f\n", record, run.Start, run.End, states[run.State], suffix, math.Round(1000*run.Probability))
			return err
		}
	}
}
