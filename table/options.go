package table

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/trellis-go/hmm"
)

// Options says what to read.
type Options struct {
	// Fields are the columns to read, as from [hmm.Model.Fields]. A symbolic field that lists no
	// symbols takes any.
	Fields []hmm.Field

	// Choose picks the fields if Fields is empty. It is given the first source's columns, without
	// row numbers and without those that Sequence and Time name.
	Choose func([]Heading) ([]hmm.Field, error)

	Sequence         string   // the column whose values group rows into sequences
	SequenceOptional bool     // a source without that column is one sequence, not an error
	Time             string   // the column of dates or numbers by which each sequence is sorted
	KeepOrder        bool     // without Time, dates that run backwards are no error
	Missing          []string // further texts that stand for a missing value; a number in any spelling
	Names            []string // columns of symbols in which NA, null and the like are not missing
	UnknownMissing   bool     // a symbol that its field does not list is missing, not an error

	// The zero value of each of these leaves it to the file.
	Text      Tokens            // read plain text, a sequence a line
	Encoding  encoding.Encoding // of text without a byte-order mark; nil means UTF-8
	Sheet     string            // a workbook's sheet, by name or by number from 1
	Delimiter byte              // a space stands for any run of spaces and tabs
	Decimal   byte              // the decimal mark, '.' or ','
	Dates     DateOrder
	Header    Header

	KeepCells  bool  // keep the input's cells for [Table.NewWriter]
	KeepTimes  bool  // keep the cells for [Table.Times], in [Read]
	KeepCoNLLU bool  // take only CoNLL-U, and keep its lines for [Table.WriteCoNLLU]
	Memory     int64 // the most bytes to hold; 0 means DefaultMemory

	// Where other sources of the same job are read apart, these two name the sequences as if all were read together.
	AmongOthers     bool
	SequencesBefore int

	// Live is for [Loads] of rows that are still being written. A load then ends whenever more input must be
	// read, and before a fault. How the text is laid out is judged from the lines that have come.
	Live bool

	// Warn, if set, is told of a reading that the user may not expect.
	Warn func(*Error)
}

// Tokens says what the rows of a plain text are.
type Tokens string

// The ways to cut plain text into rows.
const (
	Characters Tokens = "characters" // code points
	Words      Tokens = "words"      // what white space parts
)

// A DateOrder says how to read a date such as 01/02/03.
type DateOrder string

// The orders of day, month and year.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// Header says whether a line of column names stands above the rows of delimited text or of a sheet.
type Header string

// The values of [Header].
const (
	HasHeader Header = "yes"
	NoHeader  Header = "no"
)

// Check returns an error if an option has a value that it cannot have.
func (o *Options) Check() error {
	switch d := o.Delimiter; {
	case !slices.Contains([]Tokens{"", Characters, Words}, o.Text):
		return fmt.Errorf("text is read as characters or words, not as %q", o.Text)
	case !slices.Contains([]DateOrder{"", DayFirst, MonthFirst, YearFirst}, o.Dates):
		return fmt.Errorf("the order of dates is dmy, mdy or ymd, not %q", o.Dates)
	case !slices.Contains([]Header{"", HasHeader, NoHeader}, o.Header):
		return fmt.Errorf("whether there is a header is yes or no, not %q", o.Header)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("the decimal mark is a point or a comma, not %q", o.Decimal)
	case d >= utf8.RuneSelf || d == '"' || d == '\n' || d == '\r':
		return fmt.Errorf("%q cannot be a delimiter", d)
	}
	return nil
}
