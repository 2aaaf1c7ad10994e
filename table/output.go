package table

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/trellis-go/hmm/table/internal/parquet"
	"github.com/trellis-go/hmm/table/internal/xlsx"
)

// An output takes the parts of a table in turn, and encodes them in its format.
type output struct {
	name, extension, compression string

	textFormat
	headings  []frame.Heading
	nameKinds []frame.Kind

	to      io.Writer
	closers []io.Closer  // from the outermost
	binary  frame.Writer // nil for text
	header  []byte       // of text, until it is written

	part    *part   // the one being filled
	running []*part // those being formatted, in order
}

// A part is adjacent rows of the output.
type part struct {
	frame.Batch
	lines      []byte // the input's, if they stand in for its columns
	spansLines bool   // a cell of those holds a line end
	text       []byte
	done       chan struct{}
}

// Format returns the extension by which a [Writer] picks the format for a file of that name, in
// lower case and without the .gz or .zst that compresses it. It is an error if that names a format which cannot be written.
func Format(name string) (extension string, compressed bool, _ error) {
	o, err := newOutput(name)
	return o.extension, o.compression != "", err
}

func newOutput(name string) (output, error) {
	o, rest := output{name: name}, strings.ToLower(name)
	if o.extension = filepath.Ext(rest); o.extension == ".gz" || o.extension == ".zst" {
		o.compression, o.extension = o.extension, filepath.Ext(strings.TrimSuffix(rest, o.extension))
	}
	switch o.linesAt = -1; o.extension {
	case ".parquet", ".pq":
		o.extension = ".parquet"
	case ".jsonl", ".ndjson", ".json":
		o.extension = ".jsonl"
	case ".tsv", ".tab":
		o.extension, o.delimiter = ".tsv", '\t'
	case ".xlsx":
	case ".xls", ".xlsm", ".xlsb", ".ods", ".npy", ".npz", ".feather", ".arrow", ".h5", ".pkl", ".zip", ".bz2", ".xz":
		return o, fmt.Errorf("%s: tables are written as .csv, .tsv, .jsonl, .parquet or .xlsx, and compressed as .gz or .zst", name)
	default:
		o.delimiter = ','
	}
	return o, nil
}

func (o *output) addHeading(name string, kind frame.Kind, t frame.Type) {
	o.headings, o.nameKinds = append(o.headings, frame.Heading{Name: name, Type: t}), append(o.nameKinds, kind)
}

// A writeError comes from what the table is written to.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

type markingWriter struct{ io.Writer }

func (w markingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		err = writeError{err}
	}
	return n, err
}

// compress sets where the bytes go.
func (o *output) compress(to io.Writer) {
	switch o.to = to; o.compression {
	case ".gz":
		packer := gzip.NewWriter(to)
		o.to, o.closers = packer, []io.Closer{packer}
	case ".zst":
		packer, _ := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1)) // only an option could be wrong
		o.to, o.closers = packer, []io.Closer{packer}
	}
}

func (o *output) open(to io.Writer) (err error) {
	if o.extension == ".conllu" {
		return errors.New("CoNLL-U can hold only a state for each word, and not this table")
	}
	o.compress(markingWriter{to})
	o.part = o.emptied(new(part))
	if o.delimiter == 0 {
		if err := o.checkNames(); err != nil {
			return err
		}
	}
	switch o.extension {
	case ".parquet":
		o.binary, err = parquet.NewWriter(o.to, o.headings)
	case ".xlsx":
		o.binary, err = xlsx.NewWriter(o.to, o.headings)
	default:
		o.header = o.prepare(o.headings, o.nameKinds)
		return nil
	}
	o.closers = append(o.closers, o.binary)
	return err
}

// checkNames also makes them distinct where a column is found by its name alone, as pandas would.
func (o *output) checkNames() error {
	taken := map[string]bool{}
	for k := range o.headings {
		name := o.headings[k].Name
		if !utf8.ValidString(name) {
			return notUTF8([]byte(name))
		}
		if o.extension == ".xlsx" {
			continue
		}
		if name == "" {
			name = unnamed(k)
		}
		for stem, copies := name, 1; taken[name]; copies++ {
			name = stem + "." + strconv.Itoa(copies)
		}
		o.headings[k].Name, taken[name] = name, true
	}
	return nil
}

func (o *output) emptied(p *part) *part {
	p.Rows, p.spansLines, p.lines, p.Columns = 0, false, p.lines[:0], slices.Grow(p.Columns[:0], len(o.headings))[:len(o.headings)]
	for k, h := range o.headings {
		p.Columns[k].Reset(h.Type)
	}
	return p
}

// send hands over the current part, and starts the next.
func (o *output) send(threads int, terminal bool) error {
	p := o.part
	if o.binary != nil {
		defer o.emptied(p)
		return o.binary.Write(&p.Batch)
	}
	p.done, o.running = make(chan struct{}), append(o.running, p)
	if threads <= 1 {
		o.format(p, terminal)
		threads = 0
	} else {
		go o.format(p, terminal)
	}
	if len(o.running) <= threads {
		o.part = o.emptied(new(part))
		return nil
	}
	return o.writeOldest(terminal)
}

// writeOldest frees that part to be the next.
func (o *output) writeOldest(terminal bool) error {
	p := o.running[0]
	<-p.done
	o.running, o.part = o.running[1:], o.emptied(p)
	if err := o.writeHeader(terminal); err != nil {
		return err
	}
	_, err := o.to.Write(p.text)
	return err
}

func (o *output) writeHeader(terminal bool) (err error) {
	if header := o.header; len(header) > 0 {
		if o.header = nil; terminal {
			header = spellOutControls(header)
		}
		_, err = o.to.Write(header)
	}
	return err
}

// drain writes all parts that were sent.
func (o *output) drain(terminal bool) error {
	err := o.writeHeader(terminal)
	for err == nil && len(o.running) > 0 {
		err = o.writeOldest(terminal)
	}
	return err
}

func (o *output) close(terminal bool) error {
	err := o.drain(terminal)
	for k := len(o.closers) - 1; k >= 0 && err == nil; k-- {
		err = o.closers[k].Close()
	}
	return err
}
