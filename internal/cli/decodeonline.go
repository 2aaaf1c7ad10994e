package cli

import (
	"fmt"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

// decodeJob's results are the state and, under a cap, whether it was forced.
func (a *app) decodeJob(m *hmm.Model, maxDelay int) liveJob {
	names, row := display.Map(m.States(), jsonString), &decisionRow{values: make([]float64, 1+min(maxDelay, 1)), warn: a.warn}
	return liveJob{
		follower: func() follower {
			decoder, _ := m.Decoder(maxDelay) // the delay has been checked
			return onlineDecoding{decoder, row}
		},
		bytes:  200 * m.Nodes(),
		waits:  true,
		advice: "the paths have not agreed for long, so bound the wait with --max-delay",
		results: func(input []string) []table.Heading {
			return []table.Heading{decodedColumn(input, m), wholeColumn("forced")}[:len(row.values)]
		},
		appendJSON: func(line []byte, values []float64) []byte {
			if line = append(append(line, `,"state":`...), names[int(values[0])]...); len(values) > 1 {
				return fmt.Appendf(line, `,"forced":%t`, values[1] > 0)
			}
			return line
		},
	}
}

// A decisionRow is room for the values of any stream's answer.
type decisionRow struct {
	values []float64
	warn   func(string)
	warned bool
}

func (r *decisionRow) give(answer func([]float64), decisions []hmm.Decision) {
	for _, d := range decisions {
		clear(r.values)
		if r.values[0] = float64(d.State); d.Forced {
			r.values[1] = 1
		}
		if d.Forced && !r.warned {
			r.warned = true
			r.warn("--max-delay has forced a choice; rows that are marked as forced may differ from the best path")
		}
		for range d.End - d.Start {
			answer(r.values)
		}
	}
}

type onlineDecoding struct {
	*hmm.Decoder
	*decisionRow
}

func (d onlineDecoding) update(row []float64, answer func([]float64)) error {
	decisions, err := d.Update(row...)
	d.give(answer, decisions)
	return err
}

func (d onlineDecoding) finish(answer func([]float64)) error {
	decisions, _, err := d.Rest()
	d.give(answer, decisions)
	return err
}
