package cli

import (
	"fmt"

	"github.com/trellis-go/hmm/table"
)

func (d *decoding) writeCSV() error {
	added := []string{table.FreeName(d.table.Columns(), "state", "decoded_state")}
	if d.counter != "" {
		added = []string{d.counter, "log_probability", added[0]}
	}
	rows, err := d.table.NewWriter(d.output.Writer, added...)
	if err != nil {
		return err
	}
	rows.Threads = d.threads
	cells := encodeAll(d.model.States(), table.Cell)
	if d.counter == "" {
		return rows.Write(d.table.Data.Rows(), func(line []byte, sequence, position int) []byte {
			return append(line, cells[d.only[sequence].States[position]]...)
		})
	}
	sequences := rows.BySequence()
	for s := range d.several {
		for number, path := range d.paths(s) {
			shared := fmt.Appendf(nil, "%d,%s,", number, appendNumber(nil, path.LogProbability))
			err := sequences.WriteSequence(s, func(line []byte, _, position int) []byte {
				return append(append(line, shared...), cells[path.States[position]]...)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *decoding) writeJSON() error {
	const stretch = 1 << 16
	names := encodeAll(d.model.States(), jsonString)
	var line []byte
	for s := range d.table.Sequences {
		for number, path := range d.paths(s) {
			line = fmt.Appendf(line[:0], `%s"log_probability":%s,"path":[`, d.openJSON(s, number), jsonNumber(path.LogProbability))
			for position, state := range path.States {
				if line = append(appendComma(line, position), names[state]...); len(line) >= stretch {
					d.output.Write(line) // the writer keeps its error
					line = line[:0]
				}
			}
			if _, err := d.output.Write(append(line, "]}\n"...)); err != nil {
				return err
			}
		}
	}
	return nil
}

// openJSON returns the start of an object about a path, up to a comma.
func (d *decoding) openJSON(sequence, number int) string {
	opening := `{"sequence":` + jsonString(d.table.Sequences[sequence].Name) + ","
	if d.counter != "" {
		opening += fmt.Sprintf(`"%s":%d,`, d.counter, number)
	}
	return opening
}
