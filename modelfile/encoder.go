package modelfile

import "strings"

// An encoder lays out JSON in memory, and keeps the first error. The json package cannot indent a
// matrix and yet leave each of its rows on one line.
type encoder struct {
	text  []byte
	limit int
	depth int
	err   error
}

type layout bool

const (
	inline   layout = false
	oneALine layout = true
)

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) put(s string) {
	if e.text = append(e.text, s...); len(e.text) > e.limit {
		e.fail(ErrTooLarge)
	}
}

func (e *encoder) newline() { e.put("\n" + strings.Repeat("  ", e.depth)) }

// enclose writes the brackets and commas of a list or an object, and calls item for each of its items.
func (e *encoder) enclose(opening, closing string, l layout, items int, item func(k int)) {
	e.put(opening)
	e.depth++
	for k := 0; k < items && e.err == nil; k++ {
		if k > 0 {
			e.put(",")
		}
		if l == oneALine {
			e.newline()
		} else if k > 0 {
			e.put(" ")
		}
		item(k)
	}
	e.depth--
	if l == oneALine && items > 0 {
		e.newline()
	}
	e.put(closing)
}
