package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trellis-go/hmm/internal/message"
)

// A Source is one input. It is opened when its turn comes.
type Source struct {
	name string
	open func(*reader) (format, error)
}

// File returns the source that reads a file.
func File(path string) Source {
	return FileOf(path, func() (*os.File, error) { return os.Open(path) })
}

// FileOf is [File] for one that the caller opens, as through an [os.Root], and that has that name in errors.
func FileOf(name string, open func() (*os.File, error)) Source {
	return Source{name, func(r *reader) (format, error) {
		file, err := open()
		if err != nil {
			return nil, unreadable(err)
		}
		r.closers = append(r.closers, func() { file.Close() })
		var whole *io.SectionReader
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			whole = io.NewSectionReader(file, 0, info.Size())
		}
		return r.recognize(file, whole)
	}}
}

// Stream returns the source that reads from, and has that name in errors. Parquet, xlsx and npy are
// then held in memory, as they are when they are compressed.
func Stream(name string, from io.Reader) Source {
	return Source{name, func(r *reader) (format, error) { return r.recognize(from, nil) }}
}

const bufferSize = 64 << 10

// A binary format is known by its first bytes, and read from any place in the file.
type binaryFormat struct {
	magic string
	open  func(*reader, *io.SectionReader) (format, error)
}

var binaryFormats = []binaryFormat{
	{"PAR1\x15", openParquet},
	{"\x93NUMPY", openNPY},
	{"PK\x03\x04", openSheet},
	{"\xd0\xcf\x11\xe0", openSheet}, // an old or encrypted workbook
}

// recognize unpacks its input, and picks the format by how that begins. Whole is the same bytes, or nil.
func (r *reader) recognize(raw io.Reader, whole *io.SectionReader) (format, error) {
	waits := r.live != nil && whole == nil
	if waits {
		raw = pausing{raw, r}
	}
	packed := bufio.NewReaderSize(raw, bufferSize)
	input, err := r.unpack(packed)
	if err != nil {
		return nil, unreadable(err)
	}
	for _, binary := range binaryFormats {
		if is, err := begins(input, binary.magic); err != nil {
			return nil, unreadable(err)
		} else if !is || r.Text != "" {
			continue
		}
		if r.noText = true; whole == nil || input != packed {
			if whole, err = r.hold(input); err != nil {
				return nil, err
			}
		}
		return binary.open(r, whole)
	}
	decoder := cmp.Or(r.Encoding, encoding.Nop).NewDecoder().Transformer
	if first, _ := input.Peek(1); len(first) > 0 && first[0] >= 0xef { // or else "5\n" would wait for a third byte
		decoder = unicode.BOMOverride(decoder)
	}
	text := bufio.NewReaderSize(&unixLineEnds{r: transform.NewReader(input, decoder)}, bufferSize)
	size := bufferSize
	if waits {
		size = r.awaitHead(text, func() bool { return packed.Buffered()+input.Buffered() > 0 })
	}
	return r.recognizeText(text, size)
}

// recognizeText looks at so many bytes.
func (r *reader) recognizeText(text *bufio.Reader, size int) (format, error) {
	switch start, err := text.Peek(size); {
	case err != nil && err != io.EOF:
		return nil, unreadable(err)
	case has(start, 0):
		return nil, settledBy("Encoding", "is not text, Parquet, xlsx or npy, plain or compressed with gzip or zstd; save it as one of these")
	case r.Text != "":
		return newPlainText(text, start, r.Text), nil
	case r.Delimiter != 0:
	case isFASTA(start):
		return newFASTA(text, start), nil
	case isCoNLLU(start):
		return newCoNLLU(r, text)
	case isJSON(start):
		return newJSONLines(r, text)
	}
	return newDelimited(r, text)
}

// begins waits for no more bytes than it must.
func begins(input *bufio.Reader, magic string) (bool, error) {
	for n := 1; n <= len(magic); n++ {
		start, err := input.Peek(n)
		if err == io.EOF {
			return false, nil
		}
		if err != nil || start[n-1] != magic[n-1] {
			return false, err
		}
	}
	return true, nil
}

func (r *reader) unpack(packed *bufio.Reader) (*bufio.Reader, error) {
	const gzipMagic, zstdMagic, parallelZstdMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"
	for _, magic := range []string{gzipMagic, zstdMagic, parallelZstdMagic} {
		switch is, err := begins(packed, magic); {
		case err != nil:
			return nil, err
		case is && magic == gzipMagic:
			unpacked, err := gzip.NewReader(packed)
			return bufio.NewReaderSize(unpacked, bufferSize), err
		case is:
			unpacked, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(r.Memory/2, 8<<20))))
			r.closers = append(r.closers, unpacked.Close)
			return bufio.NewReaderSize(unpacked, bufferSize), err
		}
	}
	return packed, nil
}

// hold reads all of the input into memory, which takes twice its size at the peak.
func (r *reader) hold(input io.Reader) (*io.SectionReader, error) {
	all, err := io.ReadAll(io.LimitReader(input, r.spare()/2+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if int64(len(all)) > r.spare()/2 {
		return nil, r.tooLarge()
	}
	r.memory.source += int64(len(all))
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), nil
}

// unreadable words an error of the system or of the decompressor, without the file's name.
func unreadable(err error) error {
	if cause := message.WithoutPath(err); !errors.Is(cause, err) {
		return cause
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("is cut short: %w", err)
	}
	return fmt.Errorf("cannot be read: %w", err)
}
