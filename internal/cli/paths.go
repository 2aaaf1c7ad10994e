package cli

import (
	"fmt"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

func (d *decoding) writeTable() error {
	added := []table.Heading{decodedColumn(d.table.Columns(), d.model)}
	if d.counter != "" {
		added = []table.Heading{wholeColumn(d.counter), numberColumn("log_probability"), added[0]}
	}
	w, err := d.newTable(d.table, added...)
	if err != nil {
		return err
	}
	if d.counter == "" {
		for sequence, position := range d.table.InputOrder() {
			if err := w.Write(float64(d.only[sequence].States[position])); err != nil {
				return err
			}
		}
	}
	for s := range d.several {
		for number, path := range d.paths(s) {
			w.Seek(s) // the writer keeps its error
			for _, state := range path.States {
				if err := w.Write(float64(number), path.LogProbability, float64(state)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *decoding) writeJSON() error {
	const stretch = 1 << 16
	names := display.Map(d.model.States(), jsonString)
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
