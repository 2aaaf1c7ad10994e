package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

var errLongLine = fmt.Errorf("is longer than the limit of %d MiB", MaxLine>>20)

// lines reads text line by line. What it returns is valid until the next call.
type lines struct {
	text   *bufio.Reader
	number int  // of the line read last, from 1
	inside bool // that line has more pieces
	long   []byte
}

// piece returns the rest of the line without its end, or as much of it as the buffer holds.
func (l *lines) piece() ([]byte, error) {
	piece, err := l.text.ReadSlice('\n')
	switch {
	case err == nil:
		piece = piece[:len(piece)-1]
	case err == io.EOF && len(piece) == 0 && !l.inside:
		return nil, io.EOF
	case err != io.EOF && err != bufio.ErrBufferFull:
		return nil, unreadable(err)
	}
	if !l.inside {
		l.number++
	}
	l.inside = err == bufio.ErrBufferFull
	return piece, nil
}

// next returns the next line, whole.
func (l *lines) next() ([]byte, error) {
	line, err := l.piece()
	if err != nil || !l.inside {
		return line, err
	}
	return l.complete(line)
}

// complete returns the whole line whose first piece was just read.
func (l *lines) complete(first []byte) ([]byte, error) {
	l.long = append(l.long[:0], first...)
	for l.inside {
		piece, err := l.piece()
		if err != nil {
			return nil, err
		}
		if len(l.long)+len(piece) > MaxLine {
			return nil, &Error{Line: l.number, Err: errLongLine}
		}
		l.long = append(l.long, piece...)
	}
	return l.long, nil
}

// unixLineEnds turns CR LF, and CR alone, into LF.
type unixLineEnds struct {
	r       io.Reader
	afterCR bool
	err     error // is final, or a terminal would be asked for more after its end
}

func (u *unixLineEnds) Read(p []byte) (int, error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err := u.r.Read(p)
	if u.err = err; !u.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, c := range p[:n] {
		switch {
		case c == '\r':
			p[kept] = '\n'
			kept++
		case c != '\n' || !u.afterCR:
			p[kept] = c
			kept++
		}
		u.afterCR = c == '\r'
	}
	return kept, err
}
