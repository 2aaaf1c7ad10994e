package modelfile

import (
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
)

// A codec reads and writes one kind of JSON value. Unlike json.Unmarshal, none takes null for zero.
type codec[T any] struct {
	read  func(*decoder) (T, error)
	write func(*encoder, T)
}

// maxItems is the longest list that a model can use.
const maxItems = hmm.MaxSymbols

var (
	names    = listOf(name, maxItems, inline)
	numbers  = listOf(number, maxItems, inline)
	matrix   = listOf(numbers, hmm.MaxStates, oneALine)
	byState  = listOf(numbers, hmm.MaxSparseStates, oneALine)
	matrices = listOf(matrix, hmm.MaxSparseStates, oneALine)
)

// A name may be a bare number, as the faces of a die are. It then stands for its own spelling.
var name = codec[string]{
	read: func(d *decoder) (string, error) {
		token, err := d.expect("text in quotes", '"', '0')
		if err != nil {
			return "", err
		}
		return token.String(), nil
	},
	write: func(e *encoder, s string) {
		var err error
		if e.text, err = jsontext.AppendQuote(e.text, s); err != nil {
			e.fail(fmt.Errorf("a model file cannot hold %.40q, which is not UTF-8", s))
		}
	},
}

var number = codec[float64]{
	read: func(d *decoder) (float64, error) {
		token, err := d.expect("a number", '0')
		if err != nil {
			return 0, err
		}
		x, err := token.Float()
		if err != nil || x == 0 && !spellsZero(token.String()) {
			return 0, d.fault("%.40s is beyond the range of 64-bit floating point", token)
		}
		return x, nil
	},
	write: func(e *encoder, x float64) {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			e.fail(fmt.Errorf("a model file cannot hold the number %v", x))
		}
		e.text = jsontext.AppendFloat(e.text, x, 64)
	},
}

// spellsZero tells 0.0 from 1e-400, which parses as 0 and would make a rare event impossible.
func spellsZero(literal string) bool {
	rest := strings.TrimLeft(literal, "-0.")
	return rest == "" || rest[0] == 'e' || rest[0] == 'E'
}

var integer = codec[int]{
	read: func(d *decoder) (int, error) {
		x, err := number.read(d)
		if err == nil && (x != math.Trunc(x) || math.Abs(x) > 1<<53) {
			err = d.fault("want a whole number, found %v", x)
		}
		return int(x), err
	},
	write: func(e *encoder, n int) { e.text = strconv.AppendInt(e.text, int64(n), 10) },
}

var boolean = codec[bool]{
	read: func(d *decoder) (bool, error) {
		token, err := d.expect("true or false", 't', 'f')
		return token.Kind() == 't', err
	},
	write: func(e *encoder, b bool) { e.text = strconv.AppendBool(e.text, b) },
}

func listOf[T any](item codec[T], limit int, l layout) codec[[]T] {
	return codec[[]T]{
		read: func(d *decoder) ([]T, error) {
			if _, err := d.expect("a list", '['); err != nil {
				return nil, err
			}
			list := []T{}
			for d.PeekKind() != ']' {
				value, err := item.read(d)
				if err != nil {
					return nil, err
				}
				if len(list) == limit {
					return nil, d.fault("this list may have at most %d items", limit)
				}
				list = append(list, value)
			}
			_, err := d.next()
			return list, err
		},
		write: func(e *encoder, list []T) {
			e.enclose("[", "]", l, len(list), func(k int) { item.write(e, list[k]) })
		},
	}
}
