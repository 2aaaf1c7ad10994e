package modelfile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
)

// A decoder walks through valid JSON and knows where it is, so that errors can say so.
type decoder struct {
	*jsontext.Decoder
	text   []byte // the whole file
	base   int    // where in text the Decoder began
	offset int    // where in text the latest token begins
}

// syntax leaves duplicate keys to object.read, which needs no table of all the keys that it met.
var syntax = jsontext.AllowDuplicateNames(true)

func newDecoder(text []byte, base int) *decoder {
	return &decoder{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text[base:]), syntax), text: text, base: base}
}

// ahead returns where in the text the next token begins.
func (d *decoder) ahead() int {
	offset := d.base + int(d.InputOffset())
	for offset < len(d.text) && strings.IndexByte(" \t\r\n,:", d.text[offset]) >= 0 {
		offset++
	}
	return offset
}

// fork returns a decoder of the next value alone, and leaves d where it is.
func (d *decoder) fork() *decoder { return newDecoder(d.text, d.ahead()) }

func (d *decoder) next() (jsontext.Token, error) {
	d.offset = d.ahead()
	return d.ReadToken()
}

// expect reads a token of one of the kinds, which want describes.
func (d *decoder) expect(want string, kinds ...jsontext.Kind) (jsontext.Token, error) {
	token, err := d.next()
	if err == nil && !slices.Contains(kinds, token.Kind()) {
		err = d.unexpected(want, token)
	}
	return token, err
}

// seek enters the next value, and stops before its item with this key or index, if it has one.
func (d *decoder) seek(step string) bool {
	token, _ := d.next()
	switch token.Kind() {
	case '{':
		for d.PeekKind() == '"' {
			if key, _ := d.next(); key.String() == step {
				return true
			}
			if d.SkipValue() != nil {
				break
			}
		}
	case '[':
		index, err := strconv.Atoi(step)
		for ; err == nil && index > 0; index-- {
			err = d.SkipValue()
		}
		return err == nil && d.PeekKind() != ']'
	}
	return false
}

// offsetOf returns where a part such as "emissions[0].sd[2]" begins in the text, or as much of the
// part as the text has.
func offsetOf(text []byte, part string) int {
	d := newDecoder(text, 0)
	offset := d.ahead()
	for step := range strings.FieldsFuncSeq(part, func(r rune) bool { return strings.ContainsRune("[].", r) }) {
		if !d.seek(step) {
			break
		}
		offset = d.ahead()
	}
	return offset
}

// A place is where a value begins in the text, and its name as a part of the model.
type place struct {
	offset int
	part   string
}

// mark returns the place of the latest token.
func (d *decoder) mark() place {
	part, depth := "", 0
	for step := range d.StackPointer().Tokens() {
		depth++
		if kind, _ := d.StackIndex(depth); kind == '[' {
			part += "[" + step + "]"
		} else {
			part += "." + step
		}
	}
	return place{d.offset, cmp.Or(strings.TrimPrefix(part, "."), "model")}
}

func (d *decoder) faultAt(p place, cause string, args ...any) error {
	return errorAt(d.text, p.offset, &hmm.ModelError{Part: p.part, Cause: fmt.Sprintf(cause, args...)})
}

func (d *decoder) fault(cause string, args ...any) error { return d.faultAt(d.mark(), cause, args...) }

// faultIn is for a part other than the one just read.
func (d *decoder) faultIn(part, cause string, args ...any) error {
	return d.faultAt(place{offsetOf(d.text, part), part}, cause, args...)
}

func (d *decoder) unexpected(want string, found jsontext.Token) error {
	switch found.Kind() {
	case '{':
		return d.fault("want %s, found an object", want)
	case '[':
		return d.fault("want %s, found a list", want)
	case '"':
		return d.fault("want %s, found the text %.40q", want, found)
	}
	return d.fault("want %s, found %.40s", want, found)
}
