package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// jsonLines reads an object a line. Its keys are the columns, in the order in which they first come.
type jsonLines struct {
	rowwise
	text    lines
	decoder jsontext.Decoder
	line    bytes.Buffer

	columns map[string]int
	keys    []string // by column, as they were spelled: most objects have them in this order
	newKey  func(name string)
	cells   []frame.Cell
	seenOn  []int  // by column, the last line that had it
	values  []byte // the text of the cells
}

var jsonStart = regexp.MustCompile(`^\s*((#|//).*\n\s*)*(\{\s*["}]|\[\s*([{["]|-?[\d.]+\s*[,\]]))`)

func isJSON(start []byte) bool { return jsonStart.Match(start) }

func newJSONLines(r *reader, text *bufio.Reader) (format, error) {
	j := &jsonLines{text: lines{text: text}, columns: map[string]int{}}
	j.head, j.read = newHeader(nil), j.readObject
	j.newKey = j.head.add
	err := j.fill()
	if j.newKey = nil; r.KeepCells {
		j.newKey = func(name string) { r.cells.widen(name) }
	}
	return j, err
}

func (j *jsonLines) readObject() (typedRow, error) {
	line, err := j.text.next()
	for err == nil && (len(trim(line)) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//"))) {
		line, err = j.text.next()
	}
	if err != nil {
		return typedRow{}, err
	}
	if err := j.parse(withoutNaN(line)); err != nil {
		return typedRow{}, inCell(j.text.number, "", rewordJSON(err, line))
	}
	return typedRow{j.cells, j.text.number}, nil
}

var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN`)

// withoutNaN replaces what Python's json writes for a missing number, though JSON does not have it.
func withoutNaN(line []byte) []byte {
	if !bytes.Contains(line, []byte("NaN")) {
		return line
	}
	return stringOrNaN.ReplaceAllFunc(line, func(match []byte) []byte {
		if match[0] == 'N' {
			return []byte("null")
		}
		return match
	})
}

var errNoObject = errors.New("is not one JSON object; JSON Lines has one on each line, as pandas writes with orient='records', lines=True")

func (j *jsonLines) parse(line []byte) error {
	d := &j.decoder
	j.line = *bytes.NewBuffer(line)
	d.Reset(&j.line, jsontext.AllowDuplicateNames(true)) // seenOn finds them at less cost
	if d.PeekKind() != '{' {
		return errNoObject
	}
	d.ReadToken()
	clear(j.cells)
	j.values = j.values[:0]
	for column := 0; d.PeekKind() == '"'; column++ {
		key, err := d.ReadValue()
		if err == nil && (column >= len(j.keys) || j.keys[column] != string(key)) {
			column, err = j.find(key)
		}
		if err != nil {
			return err
		}
		value, err := d.ReadValue()
		switch {
		case err != nil:
			return err
		case column < 0:
		case j.seenOn[column] == j.text.number:
			return fmt.Errorf("has the key %s twice", quote(j.keys[column][1:len(j.keys[column])-1]))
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
	return nil
}

// find returns a key's column, or -1 for a late one that is not kept.
func (j *jsonLines) find(key jsontext.Value) (int, error) {
	name := j.cell(key).Text
	if column, ok := j.columns[string(name)]; ok {
		return column, nil
	}
	if j.newKey == nil {
		return -1, nil
	}
	if len(j.keys) == MaxColumns {
		return 0, errManyColumns
	}
	j.newKey(string(name))
	j.columns[string(name)] = len(j.keys)
	j.keys, j.cells, j.seenOn = append(j.keys, string(key)), append(j.cells, frame.Cell{}), append(j.seenOn, 0)
	return len(j.keys) - 1, nil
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
	return fmt.Errorf("is not JSON from %s on: %s", quote(line[min(int(e.ByteOffset), len(line)):]), Printable(e.Err.Error()))
}
