package table

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/table/internal/frame"
)

// jsonLines reads an object a line. Its keys are the columns, in the order in which they first come.
type jsonLines struct {
	rowwise
	jsonKeys
	text    lines
	decoder jsontext.Decoder
	line    bytes.Buffer

	cells   []frame.Cell
	seenOn  []int    // by column, the last line that had it
	values  []byte   // the text of the cells
	strange []member // those of this object whose keys no column has
}

type member struct {
	key  string // with its quotes
	name string
	cell frame.Cell
}

const asRecords = "JSON Lines has an object for each row on a line of its own, as pandas writes with orient='records', lines=True"

var jsonStart = regexp.MustCompile(`^\s*((#|//).*\n\s*)*(\{\s*["}]|\[\s*([{["]|-?[\d.]+\s*[,\]]))`)

func startsObject(line []byte) bool { return bytes.HasPrefix(trim(line), []byte("{")) }

func isJSON(start []byte) bool { return jsonStart.Match(start) }

func newJSONLines(r *reader, text *bufio.Reader) (format, error) {
	j := &jsonLines{text: lines{text: text}, jsonKeys: newJSONKeys()}
	j.head, j.read = newHeader(nil), j.readObject
	j.newKey = j.head.add
	isFlat := func(cell frame.Cell) bool { return cell.Kind != frame.Nested }
	switch err := j.fill(r.headRows(startsObject)); {
	case errors.Is(err, errLongLine) && len(j.ahead) == 0:
		return nil, inCell(j.text.number, "", fmt.Errorf("%w; %s", errLongLine, asRecords))
	case err != nil:
		return nil, err
	case len(j.ahead) == 1 && len(j.cells) > 0 && !slices.ContainsFunc(j.cells, isFlat):
		return nil, errors.New("is one object of lists or objects; " + asRecords)
	}
	j.endHead(r)
	return j, nil
}

func (j *jsonLines) readObject() (typedRow, error) {
	line, err := j.text.next()
	for err == nil && (len(trim(line)) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//"))) {
		line, err = j.text.next()
	}
	if err != nil {
		return typedRow{}, err
	}
	nonFinite := mayHaveNonFinite(line)
	if nonFinite {
		line = withoutNonFinite(line)
	}
	if err := j.parse(line); err != nil {
		return typedRow{}, inCell(j.text.number, "", rewordJSON(err, line))
	}
	if nonFinite {
		restoreInfinities(j.cells)
	}
	return typedRow{j.cells, j.text.number}, nil
}

var errNoObject = errors.New("is not one JSON object; " + asRecords)

func (j *jsonLines) parse(line []byte) error {
	d := &j.decoder
	j.line = *bytes.NewBuffer(line)
	d.Reset(&j.line, jsontext.AllowDuplicateNames(true)) // seenOn finds them at less cost
	if d.PeekKind() != '{' {
		return errNoObject
	}
	d.ReadToken()
	clear(j.cells)
	j.values, j.strange = j.values[:0], j.strange[:0]
	for column := 0; d.PeekKind() == '"'; column++ {
		key, err := d.ReadValue()
		if err != nil {
			return err
		}
		known := column < len(j.keys) && j.keys[column] == string(key)
		if !known {
			name := j.cell(key).Text
			if column, known = j.exact[string(name)]; !known {
				j.strange = append(j.strange, member{key: string(key), name: string(name)})
			}
		}
		value, err := d.ReadValue()
		switch {
		case err != nil:
			return err
		case !known:
			j.strange[len(j.strange)-1].cell = j.cell(value)
		case j.seenOn[column] == j.text.number:
			return j.twice(column)
		default:
			j.cells[column], j.seenOn[column] = j.cell(value), j.text.number
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	if len(trim(line[d.InputOffset():])) > 0 {
		return errNoObject
	}
	return j.placeStrange()
}

// placeStrange waits for the object's end, since a key stands for one that is alike only if that is absent.
func (j *jsonLines) placeStrange() error {
	for _, m := range j.strange {
		if column, ok := j.exact[m.name]; ok {
			return j.twice(column)
		}
		column, alike := j.folded[fold(m.name)]
		switch {
		case alike && j.seenOn[column] != j.text.number:
			j.cells[column], j.seenOn[column] = m.cell, j.text.number
		case alike || j.keepsNew:
			if err := j.addKey(m.key, m.name); err != nil {
				return err
			}
			j.cells, j.seenOn = append(j.cells, m.cell), append(j.seenOn, j.text.number)
		}
	}
	return nil
}

func (j *jsonLines) cell(value jsontext.Value) frame.Cell {
	start, kind := len(j.values), frame.Number
	switch value[0] {
	case 'n':
		return frame.Cell{}
	case '"':
		j.values, _ = jsontext.AppendUnquote(j.values, value) // the decoder has checked it
		return frame.Cell{Kind: frame.Text, Text: j.values[start:]}
	case 't', 'f':
		kind = frame.Bool
	case '{', '[':
		kind = frame.Nested
	}
	j.values = append(j.values, value...)
	return frame.Cell{Kind: kind, Text: j.values[start:]}
}

func rewordJSON(err error, line []byte) error {
	e, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("ends inside its JSON object; the file is cut short, or has not one object on each line")
	case !ok:
		return err
	case !utf8.Valid(line):
		return notUTF8(line)
	}
	return fmt.Errorf("is not JSON from %s on: %s", quote(line[min(int(e.ByteOffset), len(line)):]), message.Printable(e.Err.Error()))
}
