package table

import (
	"errors"
	"io"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/trellis-go/hmm/table/internal/xlsx"
)

// A sheet is a table that has its titles and header where delimited text has them.
type sheet struct {
	rowwise
	layout   *layout
	margin   int // the columns to the left of the table
	lastLine int
	readsAll bool // the model reads every column, so a row without values may be one of missing values
	warned   bool
}

func openSheet(r *reader, file *io.SectionReader) (format, error) {
	namesFields := func(row []frame.Cell) bool {
		var line record
		for _, cell := range row {
			line.cells = append(line.cells, cell.Text)
		}
		return line.hasFields(r.Fields)
	}
	book, err := xlsx.NewReader(file, r.Sheet, namesFields, r.spare())
	if errors.Is(err, xlsx.ErrSeveralSheets) {
		return nil, &Error{Err: err, Option: "Sheet"}
	} else if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { book.Close() })
	s := &sheet{}
	s.read = func() (row typedRow, err error) {
		row.cells, row.line, err = book.Next()
		return row, err
	}
	if err := s.fill(headLines); err != nil {
		return nil, err
	}
	records := s.records()
	if s.layout = r.newLayout(',', record{}, records); s.layout == nil {
		return nil, errNoRows
	}
	s.ahead = slices.DeleteFunc(s.ahead, func(row typedRow) bool { return row.line <= s.layout.skip })
	s.head = s.layout.newHeader()
	return s, nil
}

func hasValue(cell frame.Cell) bool { return len(trim(cell.Text)) > 0 }

func filledCells(cells []frame.Cell) (n int) {
	for n = len(cells); n > 0 && cells[n-1].Kind == frame.Missing; {
		n--
	}
	return n
}

// records returns the first rows that have values, all of one width.
func (s *sheet) records() (records []record) {
	width := 0
	s.margin = xlsx.MaxColumns
	for _, row := range s.ahead {
		if first := slices.IndexFunc(row.cells, hasValue); first >= 0 {
			s.margin, width = min(s.margin, first), max(width, len(row.cells))
		}
	}
	for _, row := range s.ahead {
		if slices.ContainsFunc(row.cells, hasValue) {
			cells := make([][]byte, width-s.margin)
			for k := range cells {
				cells[k] = row.cell(s.margin + k).Text
			}
			records = append(records, record{cells, row.line, row.line})
		}
	}
	return records
}

func (s *sheet) sample(column int) [][]byte { return s.layout.sample(column) }

func (s *sheet) start(r *reader, b binding) error {
	s.readsAll = len(b.fields) == s.layout.width
	if err := s.layout.voiceDoubts(r, b); err != nil {
		return err
	}
	s.noteMarks(r, b, s.margin)
	return s.begin(r, b, cells{})
}

func (s *sheet) step(r *reader, _ int) error {
	row, err := s.next()
	if err != nil {
		return s.end(r, err)
	}
	margin := min(s.margin, len(row.cells))
	if slices.ContainsFunc(row.cells[:margin], hasValue) {
		return &Error{Line: row.line, Err: errors.New("has a cell to the left of the table; remove any row of totals or notes")}
	}
	row.cells = row.cells[margin:]
	if err := s.footer.refuse(row.cell(0).Text, filledCells(row.cells) == 1); err != nil {
		return &Error{Line: row.line, Err: err}
	}
	// As in delimited text, a row of empty strings is skipped unless it may be an observation.
	skipped := !s.readsAll && !slices.ContainsFunc(row.cells, hasValue)
	if gap := s.readsAll && s.lastLine > 0 && row.line > s.lastLine+1; (skipped || gap) && !s.warned {
		r.warn(min(s.lastLine+1, row.line), errSkipsEmptyRows)
		s.warned = true
	}
	if s.lastLine = row.line; skipped {
		return nil
	}
	for r.cells != nil && len(r.cells.names) < filledCells(row.cells) {
		r.cells.widen("")
	}
	return s.add(r, row)
}
