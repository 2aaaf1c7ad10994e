// Package parquet reads and writes Parquet files.
//
// It takes the format's structures from parquet-go, but walks the pages itself: the library's reader
// allocates whatever a damaged file asks for, and its writer takes values one by one.
package parquet

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const magic = "PAR1"

var (
	errNoParquet   = errors.New("is cut short, or is no Parquet file")
	errDamaged     = errors.New("is damaged")
	errUnsupported = errors.New("uses a part of Parquet that cannot be read")
	errMemory      = errors.New("needs more memory")
)

// A fault is a panic that ends the reading of a file. Nearly every step of decoding can meet one.
type fault struct{ error }

func fail(cause error, format string, args ...any) {
	panic(fault{fmt.Errorf("%w: %w", cause, fmt.Errorf(format, args...))})
}

// expect fails with a complaint about the file unless ok.
func expect(ok bool, complaint string) {
	if !ok {
		fail(errDamaged, "%s", complaint)
	}
}

// attempt returns the fault that ends do. Other panics count too: decoders panic on damaged input.
func attempt(do func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			err = cause.error
		default:
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	do()
	return nil
}

// A budget counts the bytes that a reader holds.
type budget struct{ held, limit int64 }

func (b *budget) spend(bytes int64) {
	if b.held += bytes; b.held > b.limit {
		panic(fault{fmt.Errorf("%w than the %d bytes that reading it may take", errMemory, b.limit)})
	}
}

// grow gives s room for n elements in all.
func grow[T any](b *budget, s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	n = max(n, cap(s)+cap(s)/4)
	b.spend(int64(n-cap(s)) * int64(reflect.TypeFor[T]().Size()))
	return append(make([]T, 0, n), s...)
}

func resize[T any](b *budget, s []T, n int) []T { return grow(b, s, n)[:n] }

// add is [frame.Column.Add] within the budget.
func (b *budget) add(c *frame.Column, kind frame.Kind, text []byte) {
	if rows, size := len(c.Ends)+1, len(c.Text)+len(text); size > math.MaxInt32 {
		fail(errUnsupported, "a page with over 2 GiB of text")
	} else if rows > cap(c.Ends) || size > cap(c.Text) {
		c.Kinds, c.Ends, c.Text = grow(b, c.Kinds, rows), grow(b, c.Ends, rows), grow(b, c.Text, size)
	}
	c.Add(kind, text)
}
