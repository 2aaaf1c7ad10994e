package table

import (
	"encoding/json/jsontext"
	"math"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A textFormat is CSV, TSV or JSON Lines. Once it is prepared, goroutines may share it.
type textFormat struct {
	delimiter byte // 0 for JSON

	// The input's lines may stand before the column linesAt, which is otherwise -1.
	linesAt   int
	lineNames []string

	before []string // what comes before each column's cell
	end    string
}

// prepare returns the header.
func (f *textFormat) prepare(headings []frame.Heading, nameKinds []frame.Kind) (header []byte) {
	if f.delimiter == 0 {
		opening := "{"
		for _, h := range headings {
			key, _ := jsontext.AppendQuote([]byte(opening), h.Name) // the names are known to be UTF-8
			f.before, opening = append(f.before, string(key)+":"), ","
		}
		f.end = "}\n"
		return nil
	}
	for k, h := range headings {
		for j := 0; k == f.linesAt && j < len(f.lineNames); j++ {
			header = append(appendQuoted(header, []byte(f.lineNames[j]), f.delimiter), f.delimiter)
		}
		if nameKinds[k] != frame.Untyped {
			h.Name = inert(h.Name)
		}
		header = append(appendQuoted(header, []byte(h.Name), f.delimiter), f.delimiter)
		f.before = append(f.before, string(f.delimiter))
	}
	if f.end, header[len(header)-1] = "\n", '\n'; f.linesAt != 0 {
		f.before[0] = ""
	}
	return header
}

func (f *textFormat) format(p *part, terminal bool) {
	defer close(p.done)
	var scratch []byte
	text, lines, spelled := p.text[:0], p.lines, f.spellSymbols(p)
	for row := range p.Rows {
		for k := range p.Columns {
			if k == f.linesAt {
				if k > 0 {
					text = append(text, f.delimiter)
				}
				n := lineLength(lines, p.spansLines)
				text, lines = append(text, lines[:n]...), lines[n+1:]
			}
			switch c := &p.Columns[k]; {
			case spelled[k] != nil:
				text = append(text, spelled[k][1+c.Codes[row]]...)
			case c.Form == frame.Floats && !c.Single && math.Abs(c.Floats[row]) <= math.MaxFloat64:
				text = frame.AppendFloat(append(text, f.before[k]...), c.Floats[row], 64)
			default:
				text = f.appendCell(append(text, f.before[k]...), c.Cell(row, &scratch), c.Form == frame.Coded)
			}
		}
		if len(f.end) == 1 { // spares a call
			text = append(text, f.end[0])
		} else {
			text = append(text, f.end...)
		}
	}
	if p.text = text; terminal && f.delimiter != 0 {
		p.text = spellOutControls(text)
	}
}

// spellSymbols returns, for each column that has few, what stands for a missing one and then for each.
func (f *textFormat) spellSymbols(p *part) [][][]byte {
	spelled := make([][][]byte, len(p.Columns))
	for k := range p.Columns {
		if c := &p.Columns[k]; c.Form == frame.Coded && len(c.Symbols) < p.Rows {
			spelled[k] = [][]byte{f.appendCell([]byte(f.before[k]), frame.Cell{}, true)}
			for _, symbol := range c.Symbols {
				spelled[k] = append(spelled[k], f.appendCell([]byte(f.before[k]), frame.Cell{Kind: frame.Text, Text: []byte(symbol)}, true))
			}
		}
	}
	return spelled
}

func (f *textFormat) appendCell(text []byte, cell frame.Cell, isName bool) []byte {
	if f.delimiter == 0 {
		return appendJSON(text, cell)
	}
	switch {
	case cell.Kind == frame.Number || isPlain(cell.Text):
		return append(text, cell.Text...)
	case isName:
		cell.Text = []byte(inert(string(cell.Text)))
	case cell.Kind != frame.Untyped:
		if cell.Text = spellOutControls(cell.Text); isFormula(cell.Text) {
			cell.Text = append([]byte("'"), cell.Text...)
		}
	}
	return appendQuoted(text, cell.Text, f.delimiter)
}

func appendJSON(text []byte, cell frame.Cell) []byte {
	switch {
	case cell.Kind == frame.Missing || cell.IsInfinite():
		return append(text, "null"...)
	case cell.Kind == frame.Text || cell.Kind == frame.Time:
		text, _ = jsontext.AppendQuote(text, cell.Text) // it is known to be UTF-8
		return text
	}
	return append(text, cell.Text...)
}
