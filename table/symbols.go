package table

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/trellis-go/hmm"
)

const (
	missing = -1 // the code of a missing symbol
	unseen  = -2
)

// entryBytes is about what a symbol or a sequence costs beside its name.
const entryBytes = 128

var errNotUTF8 = errors.New("is not UTF-8; save the file in that encoding")

// An alphabet gives symbols their codes.
type alphabet struct {
	symbols        []string
	codes          map[string]int32
	oneByte        [256]int32 // spares the map for the commonest symbols
	open           bool       // it takes new symbols
	unknownMissing bool
	held           *int64
}

func newAlphabet(known []string, unknownMissing bool, held *int64) *alphabet {
	a := &alphabet{symbols: known, codes: map[string]int32{}, open: len(known) == 0, unknownMissing: unknownMissing, held: held}
	if a.open {
		a.symbols = nil // never append to the caller's array
	}
	for c := range a.oneByte {
		a.oneByte[c] = unseen
	}
	// Later entries replace earlier ones: what the model lists comes before all else.
	for _, spelling := range missingSpellings {
		a.codes[spelling] = missing
	}
	for code, symbol := range known {
		a.codes[inert(symbol)] = int32(code)
	}
	for code, symbol := range known {
		a.set(symbol, int32(code))
	}
	return a
}

func (a *alphabet) set(symbol string, code int32) {
	a.codes[symbol] = code
	if len(symbol) == 1 {
		a.oneByte[symbol[0]] = code
	}
}

func (a *alphabet) code(cell []byte) (int32, error) {
	if len(cell) == 1 && a.oneByte[cell[0]] != unseen {
		return a.oneByte[cell[0]], nil
	}
	if code, ok := a.codes[string(cell)]; ok {
		return code, nil
	}
	switch trimmed := trim(cell); {
	case len(trimmed) < len(cell):
		return a.code(trimmed)
	case !utf8.Valid(cell):
		return 0, fmt.Errorf("%s %w", quote(cell), errNotUTF8)
	case !a.open && a.unknownMissing:
		return missing, nil
	case !a.open:
		return 0, fmt.Errorf("%s %w (%s)", quote(cell), ErrUnknownSymbol, quoteAll(a.symbols))
	case len(a.symbols) == hmm.MaxSymbols:
		return 0, fmt.Errorf("has more symbols than the limit of %d", hmm.MaxSymbols)
	}
	symbol, code := string(cell), int32(len(a.symbols))
	a.symbols = append(a.symbols, symbol)
	a.set(symbol, code)
	*a.held += int64(len(symbol)) + entryBytes
	return code, nil
}

func (a *alphabet) lists(symbol string) bool { return slices.Contains(a.symbols, symbol) }
