package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A replay gives the kept cells again, as columns of the types that a format needs.
type replay struct {
	*cells
	typed     bool // the format tells numbers from text, and takes only UTF-8
	splitters map[byte]*splitter
	scratch   []byte
}

// letters has each ASCII character as a symbol.
var letters = func() (all []string) {
	for c := range rune(utf8.RuneSelf) {
		all = append(all, string(c))
	}
	return all
}()

// chooseTypes returns a type for each column. A column keeps the one that it came with, unless that
// is cells and the format wants them uniform. Otherwise all of its cells have a say.
func (p *replay) chooseTypes(uniform bool) ([]frame.Type, error) {
	types, classes := make([]frame.Type, len(p.names)), make([]class, len(p.names))
	for k := range types {
		if len(p.chunks) > 0 {
			types[k] = p.chunks[0].typeOf(k)
		}
		differs := slices.ContainsFunc(p.chunks, func(c *chunk) bool { return c.dialect != nil || c.typeOf(k) != types[k] })
		if differs {
			types[k] = frame.Type{}
		}
		if !p.typed || !differs && (!uniform || types[k] != frame.Type{}) {
			classes[k] = isText // which ends the question
		}
	}
	for _, s := range p.stretches() {
		if !slices.ContainsFunc(classes, func(c class) bool { return c&isText == 0 }) {
			break
		}
		s, text := s.cut(s.rows)
		err := p.eachCell(s, text, func(k int) bool { return classes[k]&isText == 0 }, func(k int, cell frame.Cell, spelled *spelling) {
			classes[k] |= spelled.interpret(cell).class
		})
		if err != nil {
			return nil, err
		}
	}
	for k, c := range classes {
		types[k] = cmp.Or(c.narrowestType(), types[k])
	}
	return types, nil
}

func (c *chunk) typeOf(column int) frame.Type {
	switch {
	case column < len(c.types):
		return c.types[column]
	case c.batch == nil && c.dialect == nil:
		return frame.Type{Form: frame.Coded}
	}
	return frame.Type{}
}

func (c class) narrowestType() frame.Type {
	only := func(classes class) bool { return c&classes != 0 && c&^(classes|isBlank) == 0 }
	switch {
	case only(isWhole | isLongWhole):
		return frame.Type{Form: frame.Wholes}
	case only(isWhole | isFraction):
		return frame.Type{Form: frame.Floats}
	case only(isBool):
		return frame.Type{Form: frame.Bools}
	case only(isDay):
		return frame.Type{Form: frame.Times, Tick: frame.Day}
	case only(isDay|isLocalTime) || only(isInstant):
		return frame.Type{Form: frame.Times, Tick: time.Microsecond, UTC: c&isInstant != 0}
	}
	return frame.Type{}
}

// eachCell visits the wanted columns of a stretch, each from the top down.
func (p *replay) eachCell(s stretch, text []byte, wanted func(column int) bool, visit func(column int, cell frame.Cell, spelled *spelling)) error {
	var typed spelling
	if s.dialect == nil {
		for k := range p.names {
			for row, end := s.from, s.from+s.rows; row < end && wanted(k); row++ {
				switch {
				case s.batch == nil:
					visit(k, frame.Cell{Kind: frame.Text, Text: s.text[row : row+1]}, &typed)
				case k < len(s.batch.Columns):
					visit(k, s.batch.Columns[k].Cell(row, &p.scratch), &typed)
				default:
					visit(k, frame.Cell{}, &typed)
				}
			}
		}
		return nil
	}
	lines := p.splitterOf(text, s.dialect.delimiter)
	for range s.rows {
		line, err := lines.next()
		if err != nil {
			return err
		}
		cells, err := lines.split(line)
		if err != nil {
			return err
		}
		for k := range p.names {
			if k >= len(cells) {
				visit(k, frame.Cell{}, &typed)
			} else if wanted(k) {
				visit(k, frame.Cell{Kind: frame.Untyped, Text: cells[k]}, &s.dialect.columns[k])
			}
		}
	}
	return nil
}

func (p *replay) splitterOf(text []byte, delimiter byte) *splitter {
	if p.splitters[delimiter] == nil {
		p.splitters[delimiter] = newSplitter(nil, delimiter)
	}
	p.splitters[delimiter].text.Reset(bytes.NewReader(text))
	return p.splitters[delimiter]
}

// appendTo adds a stretch to columns that have the chosen types.
func (p *replay) appendTo(columns []frame.Column, s stretch, text []byte) (failure error) {
	asItIs := func(k int) bool { return columns[k].Form != frame.Cells && columns[k].Type == s.typeOf(k) }
	for k := range columns {
		if to := &columns[k]; asItIs(k) && s.batch != nil {
			to.Append(&s.batch.Columns[k], s.from, s.from+s.rows)
		} else if asItIs(k) {
			for _, letter := range text {
				to.Symbols, to.Codes = letters, append(to.Codes, int32(letter))
			}
		}
	}
	err := p.eachCell(s, text, func(k int) bool { return !asItIs(k) }, func(k int, cell frame.Cell, spelled *spelling) {
		if to := &columns[k]; to.Form != frame.Cells {
			appendValue(to, spelled.interpret(cell))
		} else if !p.typed {
			to.Add(cell.Kind, cell.Text)
		} else if to.Add(typedKind(cell), cell.Text); failure == nil && to.Origin == nil && !utf8.Valid(cell.Text) {
			failure = inCell(0, p.names[k], notUTF8(cell.Text))
		}
	})
	return cmp.Or(err, failure)
}

func typedKind(cell frame.Cell) frame.Kind {
	switch {
	case cell.Kind != frame.Untyped && cell.Kind != frame.Formula:
		return cell.Kind
	case len(cell.Text) == 0:
		return frame.Missing
	}
	return frame.Text
}

func appendValue(to *frame.Column, v value) {
	absent := v.class&^isBlank == 0
	switch {
	case to.Form == frame.Floats && absent:
		to.Floats = append(to.Floats, math.NaN())
	case to.Form == frame.Floats:
		to.Floats = append(to.Floats, v.float)
	case to.Tick == frame.Day:
		to.AddWhole(v.whole/frame.Day.Microseconds(), absent)
	default:
		to.AddWhole(v.whole, absent)
	}
}
