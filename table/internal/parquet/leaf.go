package parquet

import (
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	leafBytes   = 1024
	symbolBytes = 16 // beside its text

	olderDictionary format.Encoding = 2 // PLAIN_DICTIONARY, which Spark and DuckDB still write
)

// levels say, for each value of a page, which of the fields above it are there and which repeats.
type levels struct{ definitions, repetitions []int32 }

// A leaf is a [pager] for a field that has values. It gives a row for each value or null.
type leaf struct {
	pageStream
	storage
	*levels
	field *node
	typ   frame.Type

	unread           int64 // values in the chunk, after the page
	page, dictionary frame.Column
	entries          int   // in the dictionary
	symbolsHeld      int64 // bytes
}

func (s *source) newLeaf(field *node, levels *levels) *leaf {
	s.memory.spend(leafBytes)
	stored := storageOf(field.SchemaElement)
	return &leaf{pageStream: pageStream{source: s}, storage: stored, levels: levels, field: field, typ: typeOf(stored, s.footer, field.first)}
}

func (l *leaf) begin(group *rowGroup) {
	l.pageStream = l.pagesOf(group, l.field.first)
	l.unread, l.entries = l.chunk.Values, 0
	expect(l.unread == group.Rows || l.unread > group.Rows && l.field.repetition > 0, "a column does not have the rows of its group")
}

func (l *leaf) next() (_ *frame.Column, rows int) {
	for rows == 0 {
		switch header, data := l.read(); header.Type {
		case format.DictionaryPage:
			l.setDictionary(int(header.DictionaryPageHeader.V.NumValues), l.open(data, header.UncompressedPageSize))
		case format.DataPage:
			h := &header.DataPageHeader.V
			data = l.open(data, header.UncompressedPageSize)
			repetitions := takeLevels(&data, l.field.repetition, h.RepetitionLevelEncoding)
			definitions := takeLevels(&data, l.field.definition, h.DefinitionLevelEncoding)
			rows = l.setPage(int(h.NumValues), repetitions, definitions, h.Encoding, data)
		case format.DataPageV2:
			h := &header.DataPageHeaderV2.V
			repetitions := data.take(int(h.RepetitionLevelsByteLength))
			definitions := data.take(int(h.DefinitionLevelsByteLength))
			if compressed, said := h.IsCompressed.Get(); compressed || !said {
				data = l.open(data, header.UncompressedPageSize-int32(len(repetitions)+len(definitions)))
			}
			rows = l.setPage(int(h.NumValues), repetitions, definitions, h.Encoding, data)
		}
	}
	return &l.page, rows
}

func takeLevels(data *input, highest int32, encoding format.Encoding) input {
	if highest == 0 {
		return nil
	}
	if encoding != format.RLE {
		fail(errUnsupported, "levels in the encoding %v", encoding)
	}
	return data.sized()
}

func (l *leaf) setDictionary(entries int, data input) {
	expect(0 <= entries && entries <= 8*len(data), "a dictionary has too few values")
	d := &l.dictionary
	l.entries = entries
	l.decode(d, entries, format.Plain, data)
	if d.Form != frame.Cells || l.cellKind() != frame.Text {
		return
	}
	held := int64(len(d.Text)) + int64(entries)*symbolBytes
	l.memory.spend(held - l.symbolsHeld)
	l.symbolsHeld, d.Form, d.Symbols = held, frame.Coded, make([]string, entries)
	text, start := string(d.Text), int32(0)
	for code, end := range d.Ends {
		d.Symbols[code], start = text[start:end], end
	}
}

// setPage returns rows.
func (l *leaf) setPage(rows int, repetitions, definitions input, encoding format.Encoding, data input) int {
	expect(0 <= rows && int64(rows) <= l.unread, "a column has too many values")
	l.unread -= int64(rows)
	l.decodeLevels(&l.repetitions, rows, l.field.repetition, repetitions)
	present := l.decodeLevels(&l.definitions, rows, l.field.definition, definitions)
	switch {
	case present == 0:
		l.page.Reset(l.typ)
	case encoding == format.RLEDictionary || encoding == olderDictionary:
		l.lookUp(present, data)
	default:
		l.decode(&l.page, present, encoding, data)
	}
	if present < rows {
		l.insertNulls()
	}
	return rows
}

// decodeLevels returns how many of them are the highest.
func (l *leaf) decodeLevels(out *[]int32, rows int, highest int32, data input) (count int) {
	*out = resize(&l.memory, *out, rows)
	if highest == 0 || data.startsWithRun(rows, highest) {
		fill(*out, highest)
		return rows
	}
	data.runs(*out, bits.Len32(uint32(highest)))
	for _, level := range *out {
		if level == highest {
			count++
		}
		expect(level <= highest, "a page has a level that is too high")
	}
	return count
}

func (l *leaf) lookUp(n int, data input) {
	page, d := &l.page, &l.dictionary
	page.Reset(d.Type)
	l.codes = resize(&l.memory, l.codes, n)
	width := int(data.take(1)[0])
	data.runs(l.codes, width)
	for _, code := range l.codes {
		expect(uint32(code) < uint32(l.entries), "a page has a code that its dictionary lacks")
	}
	switch d.Form {
	case frame.Coded:
		page.Codes, page.Symbols = append(grow(&l.memory, page.Codes, n), l.codes...), d.Symbols
	case frame.Floats:
		page.Floats = gather(&l.memory, page.Floats, d.Floats, l.codes)
	case frame.Cells:
		for _, code := range l.codes {
			cell := d.Cell(int(code), nil)
			l.memory.add(page, cell.Kind, cell.Text)
		}
	default:
		page.Wholes = gather(&l.memory, page.Wholes, d.Wholes, l.codes)
	}
}

func gather[T any](memory *budget, out, dictionary []T, codes []int32) []T {
	out = resize(memory, out, len(codes))
	for k, code := range codes {
		out[k] = dictionary[code]
	}
	return out
}

func (l *leaf) insertNulls() {
	switch page := &l.page; page.Form {
	case frame.Coded:
		page.Codes = spread(l, page.Codes, -1)
	case frame.Floats:
		page.Floats = spread(l, page.Floats, math.NaN())
	case frame.Cells:
		page.Kinds, page.Ends = spread(l, page.Kinds, frame.Missing), spread(l, page.Ends, 0)
		for row := 1; row < len(page.Ends); row++ {
			page.Ends[row] = max(page.Ends[row], page.Ends[row-1])
		}
	default:
		page.Wholes, page.Absent = spread(l, page.Wholes, 0), resize(&l.memory, page.Absent, len(l.definitions))
		for row, level := range l.definitions {
			page.Absent[row] = level < l.field.definition
		}
	}
}

// spread moves values to the rows that have one.
func spread[T any](l *leaf, values []T, null T) []T {
	last, definitions, highest := len(values)-1, l.definitions, l.field.definition
	values = resize(&l.memory, values, len(definitions))
	for row := len(values) - 1; row > last; row-- {
		if definitions[row] == highest {
			values[row] = values[last]
			last--
		} else {
			values[row] = null
		}
	}
	return values
}
