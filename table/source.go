package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Source is one input. It is opened when its turn comes.
type Source struct {
	name string
	open func(*Options) (format, io.Closer, error)
}

// File returns the source that reads a file.
func File(path string) Source {
	return Source{path, func(o *Options) (format, io.Closer, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, unreadable(err)
		}
		f, err := recognize(file, o)
		return f, file, err
	}}
}

// Stream returns the source that reads r, and has that name in errors.
func Stream(name string, r io.Reader) Source {
	return Source{name, func(o *Options) (format, io.Closer, error) {
		f, err := recognize(r, o)
		return f, nil, err
	}}
}

const (
	bufferSize = 64 << 10
	gzipMagic  = "\x1f\x8b"
)

// recognize unpacks and decodes its input, and picks the format by how the text begins.
func recognize(raw io.Reader, o *Options) (format, error) {
	r, err := unpack(raw)
	if err != nil {
		return nil, unreadable(err)
	}
	if first, _ := r.Peek(1); len(first) > 0 && first[0] >= 0xef { // no byte order mark starts lower
		r = bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	}
	text := bufio.NewReaderSize(&unixLineEnds{r: r}, bufferSize)
	start, err := text.Peek(bufferSize)
	switch {
	case err != nil && err != io.EOF:
		return nil, unreadable(err)
	case bytes.IndexByte(start, 0) >= 0:
		return nil, errors.New("is not text; save it as CSV, in UTF-8")
	case isFASTA(start):
		return newFASTA(text, start), nil
	}
	return newDelimited(text, o)
}

func unpack(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, bufferSize)
	magic, err := buffered.Peek(len(gzipMagic))
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case string(magic) == gzipMagic:
		unpacked, err := gzip.NewReader(buffered)
		return bufio.NewReader(unpacked), err
	}
	return buffered, nil
}

// unreadable words an error of the system or of the decompressor, without the file's name.
func unreadable(err error) error {
	if cause := WithoutPath(err); !errors.Is(cause, err) {
		return cause
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("is cut short: %w", err)
	}
	return fmt.Errorf("cannot be read: %w", err)
}
