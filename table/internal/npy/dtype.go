package npy

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A dtype says how a value is stored.
type dtype struct {
	frame.Type
	kind      byte // NumPy's letter
	size      int
	bigEndian bool
	unit      unit // of times
}

// A field is a column's place in the file.
type field struct {
	dtype
	name   string
	offset int64 // of its first value, from the array's start
}

// parseFields returns the fields of one element of an array, which is a record or a lone value.
func parseFields(spelling string) (fields []field, size int64, err error) {
	list, isRecord := strings.CutPrefix(spelling, "[")
	if !isRecord {
		d, err := parseDtype(strings.Trim(spelling, "'"))
		return []field{{dtype: d}}, int64(d.size), err
	}
	flatField := regexp.MustCompile(`^\(('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"), '([^']*)'\)(?:, )?`)
	for list != "]" {
		match := flatField.FindStringSubmatch(list)
		if match == nil {
			return nil, 0, errors.New("has records with nested or titled fields; save one plain value in each field")
		}
		list = list[len(match[0]):]
		name, err := unquote(match[1])
		if err != nil {
			return nil, 0, errHeader
		}
		if padding, err := strconv.ParseUint(strings.TrimPrefix(match[2], "|V"), 10, 24); err == nil && name == "" {
			size += int64(padding)
			continue
		}
		d, err := parseDtype(match[2])
		if err != nil {
			return nil, 0, fmt.Errorf("has a field %q that %w", name, err)
		}
		fields, size = append(fields, field{d, name, size}), size+int64(d.size)
	}
	return fields, size, nil
}

// unquote reads a Python string, in which \xe9 is a character and not a byte.
func unquote(quoted string) (string, error) {
	var text []rune
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		char, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return "", err
		}
		text, rest = append(text, char), tail
	}
	return string(text), nil
}

// parseDtype reads a spelling such as <f8, |S10 or >M8[ns].
func parseDtype(spelling string) (d dtype, err error) {
	unknown := fmt.Errorf("holds values of the type %.20q; convert them with astype(float) or astype(str)", spelling)
	if len(spelling) < 2 || !strings.Contains("<>|=", spelling[:1]) {
		return d, unknown
	}
	digits, unitName, _ := strings.Cut(spelling[2:], "[")
	size, err := strconv.ParseUint(digits, 10, 24)
	d = dtype{kind: spelling[1], size: int(size), bigEndian: spelling[0] == '>'}
	switch d.kind {
	case 'O':
		return d, errors.New("holds Python objects, which are not safe to load; convert them with astype(float) or astype(str)")
	case 'c':
		return d, errors.New("holds complex numbers; save their real and imaginary parts as columns")
	case 'm':
		return d, errors.New("holds durations; divide them by a unit, such as numpy.timedelta64(1, 's')")
	}
	switch code := spelling[1:2] + digits; {
	case err != nil:
		return d, unknown
	case code == "f2" || code == "f4" || code == "f8":
		d.Form, d.Single = frame.Floats, size < 8
	case (d.kind == 'i' || d.kind == 'u') && (size == 1 || size == 2 || size == 4 || size == 8):
		d.Form = frame.Wholes
	case code == "b1":
		d.Form = frame.Bools
	case code == "M8":
		d.unit, err = parseUnit(strings.TrimSuffix(unitName, "]"))
		d.Form, d.Tick = frame.Times, d.unit.tick
	case d.kind == 'U':
		d.size *= 4
	case d.kind != 'S':
		return d, unknown
	}
	return d, err
}
