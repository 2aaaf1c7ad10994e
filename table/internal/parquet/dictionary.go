package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	dictionaryBytes = 2 << 20
	entryBytes      = 48 // beside its text
	untranslated    = -1
)

// A dictionary gives codes to the texts of a chunk, until there are too many.
type dictionary struct {
	encoded []byte // the entries, in the plain encoding
	entries int
	codes   map[string]int32
	closed  bool

	symbols     []string // of the last batch that was coded
	translation []int32  // from its codes, which spares the map
}

func (d *dictionary) size() int {
	return 2*len(d.encoded) + entryBytes*len(d.codes) + 4*len(d.translation)
}

// close leaves the rest of the chunk to the plain encoding.
func (d *dictionary) close() { *d = dictionary{encoded: d.encoded, entries: d.entries, closed: true} }

func (d *dictionary) translateFrom(symbols []string) {
	if d.closed || len(symbols) == len(d.symbols) && (len(symbols) == 0 || &symbols[0] == &d.symbols[0]) {
		return
	}
	d.symbols, d.translation = symbols, slices.Grow(d.translation[:0], len(symbols))[:len(symbols)]
	fill(d.translation, untranslated)
}

func (c *column) usesCodes() bool { return c.physical == format.ByteArray && !c.dictionary.closed }

// code returns the code of a row that is not missing.
func (c *column) code(from *frame.Column, row int) (int32, error) {
	d, coded := &c.dictionary, from.Form == frame.Coded
	if coded && d.translation[from.Codes[row]] != untranslated {
		return d.translation[from.Codes[row]], nil
	}
	text := from.Cell(row, &c.text).Text
	code, known := d.codes[string(text)]
	if !known {
		if err := c.encode(&d.encoded, text); err != nil {
			return 0, err
		}
		if d.codes == nil {
			d.codes = map[string]int32{}
		}
		code = int32(d.entries)
		d.codes[string(text)] = code
		d.entries++
	}
	if coded {
		d.translation[from.Codes[row]] = code
	}
	return code, nil
}
