package table

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/respell"
)

const (
	missing = -1 // the code of a missing symbol
	unseen  = -2
)

// entryBytes is about what a symbol or a sequence costs beside its name.
const entryBytes = 128

func notUTF8(text []byte) error { return settledBy("Encoding", "%s is not UTF-8", quote(text)) }

// An alphabet gives symbols their codes.
type alphabet struct {
	symbols        []string
	codes          map[string]int32
	oneByte        [256]int32       // spares the map for the commonest symbols
	open           bool             // it takes new symbols
	literal        bool             // the source is no table, so that NA is a word and a space is a symbol
	names          bool             // NA is a symbol
	classify       func(string) int // gives any other symbol a code; may be nil
	unknownMissing bool
	missing        missingValues
	held           *int64
}

func newAlphabet(f hmm.Field, r *reader) *alphabet {
	known := f.Symbols
	a := &alphabet{codes: make(map[string]int32, len(known)), open: len(known) == 0, names: slices.Contains(r.Names, f.Column), classify: f.Classify, unknownMissing: r.UnknownMissing, missing: r.missing, held: &r.memory.lasting}
	for c := range a.oneByte {
		a.oneByte[c] = unseen
	}
	// Later entries replace earlier ones.
	for code, symbol := range known {
		a.codes[inert(symbol)] = int32(code)
	}
	for code, symbol := range known {
		a.set(symbol, int32(code))
	}
	for _, text := range r.missing.texts {
		a.set(text, missing)
	}
	a.symbols = slices.Clip(known) // never append to the caller's array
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
	if !a.open && !a.literal && a.classify == nil {
		if code, ok := a.respelled(string(cell)); ok {
			return code, nil
		}
	}
	switch trimmed := trim(cell); {
	case len(trimmed) < len(cell) && !a.literal:
		return a.code(trimmed)
	case len(cell) == 0 || !a.literal && !a.names && slices.Contains(missingSymbols, string(cell)) || a.missing.given(cell):
		return missing, nil
	case !utf8.Valid(cell):
		return 0, notUTF8(cell)
	case !a.open && a.classify != nil:
		return int32(a.classify(string(cell))), nil
	case !a.open && a.unknownMissing:
		return missing, nil
	case !a.open:
		return 0, settledBy("UnknownMissing", "%s is not one of the model's symbols (%s)", quote(cell), quoteAll(a.symbols))
	case len(a.symbols) == hmm.MaxSymbols:
		return 0, fmt.Errorf("has more symbols than the limit of %d", hmm.MaxSymbols)
	}
	symbol, code := string(cell), int32(len(a.symbols))
	a.symbols = append(a.symbols, symbol)
	a.set(symbol, code)
	*a.held += int64(len(symbol)) + entryBytes
	return code, nil
}

// respelled finds a whole number or a truth value as another program spells it, such as 1.0 for 1.
func (a *alphabet) respelled(cell string) (code int32, ok bool) {
	for _, other := range respell.Alike(cell) {
		if code, ok = a.codes[other]; ok {
			a.set(cell, code)
			break
		}
	}
	return code, ok
}

func (a *alphabet) lists(symbol string) bool { return slices.Contains(a.symbols, symbol) }
