package modelfile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readJSON returns, as UTF-8, the one JSON value that r holds in at most limit bytes. It checks the
// syntax as the bytes arrive, so a large data file given by mistake is refused at its first line.
func readJSON(r io.Reader, limit int64) ([]byte, error) {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return nil, ErrTooLarge
		}
	}
	var text bytes.Buffer
	limited := &io.LimitedReader{R: r, N: limit + 1}
	decoded := transform.NewReader(limited, unicode.BOMOverride(transform.Nop))
	tokens := jsontext.NewDecoder(io.TeeReader(decoded, &text), syntax)

	err := tokens.SkipValue()
	if err == nil {
		err = expectEnd(tokens)
	}
	fault, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case limited.N == 0:
		return nil, ErrTooLarge
	case err == io.EOF:
		return nil, errors.New("the model file is empty")
	case malformed:
		return nil, errorAt(text.Bytes(), int(fault.ByteOffset), fmt.Errorf("not valid JSON: %w", fault.Err))
	case err != nil:
		return nil, cmp.Or(errors.Unwrap(err), err) // the reader's own words, without the json package's
	}
	return text.Bytes(), nil
}

func expectEnd(tokens *jsontext.Decoder) error {
	end := tokens.InputOffset()
	_, err := tokens.ReadToken()
	if err == io.EOF {
		return nil
	}
	if _, malformed := errors.AsType[*jsontext.SyntacticError](err); err == nil || malformed {
		return &jsontext.SyntacticError{ByteOffset: end, Err: errors.New("the model ends here, but more text follows")}
	}
	return err
}
