// Package message makes text and errors fit to be shown.
package message

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
)

// Printable returns text with its control characters spelled out, as in Go.
func Printable(text string) string {
	if !strings.ContainsFunc(text, IsControl) {
		return text
	}
	var printable strings.Builder
	for _, r := range text {
		if IsControl(r) {
			printable.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			printable.WriteRune(r)
		}
	}
	return printable.String()
}

// IsControl reports whether [Printable] spells a character out.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r == unicode.ReplacementChar || unicode.Is(unicode.Bidi_Control, r)
}

// WithoutPath returns the cause of an [fs.PathError], for a message that names the file itself. It
// returns other errors as they are.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
