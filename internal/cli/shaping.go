package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/trellis-go/hmm/table"
)

// shaping is the flags that say how a file becomes sequences.
type shaping struct {
	given                                 table.Options
	unknown, encoding, delimiter, decimal string
	missing                               []string
}

func (s *shaping) register(cmd *cobra.Command) {
	set, o := cmd.Flags(), &s.given
	set.StringVar(&o.Sequence, "sequence", "", "group rows into sequences by this `column` (default the model's)")
	set.StringVar(&o.Time, "time", "", "sort each sequence by this `column` of dates or numbers; --time= keeps the file's order unchecked")
	set.StringArrayVar(&s.missing, "missing", nil, "read this `value`, such as -999, as missing (repeatable; default the model's)")
	set.StringVar(&s.unknown, "unknown", "error", "what a symbol that the model lacks is: `error|missing`")
	set.StringVar((*string)(&o.Text), "text", "", "read plain text, a sequence a line, as `characters|words`")
	set.StringVar(&o.Sheet, "sheet", "", "read the sheet of this `name`, or number, from a workbook")
	set.StringVar(&s.encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 or gbk (default utf-8)")
	set.StringVar(&s.delimiter, "delimiter", "", "the `character` between cells, or tab or space (default as the file shows)")
	set.StringVar(&s.decimal, "decimal", "", "the decimal mark: `point|comma` (default as the file shows)")
	set.StringVar((*string)(&o.Dates), "dates", "", "the order in dates such as 01/02/03: `dmy|mdy|ymd` (default as the file shows)")
	set.StringVar((*string)(&o.Header), "header", "", "whether the table has a line of column names: `yes|no` (default as the file shows)")
}

// settle checks the flags, and turns them into the library's options.
func (s *shaping) settle() (err error) {
	o := &s.given
	o.UnknownMissing = s.unknown == "missing"
	if s.encoding != "" {
		if o.Encoding, err = htmlindex.Get(s.encoding); err != nil {
			return fmt.Errorf("--encoding %q is not known; it is a name such as windows-1252, latin1, gbk, shift_jis or utf-16le", s.encoding)
		}
	}
	return cmp.Or(checkChoice("unknown", s.unknown, "error", "missing"), s.settleMissing(),
		setCharacter(&o.Delimiter, "delimiter", s.delimiter), setCharacter(&o.Decimal, "decimal", s.decimal), o.Check())
}

var (
	characterNames = map[string]string{"tab": "\t", "space": " ", "comma": ",", "semicolon": ";", "point": "."}
	decimalComma   = regexp.MustCompile(`^-?\d+,\d+$`)
)

func setCharacter(c *byte, flag, given string) error {
	switch given = cmp.Or(characterNames[given], given); len(given) {
	case 0:
	case 1:
		*c = given[0]
	default:
		return fmt.Errorf("--%s is one ASCII character or its name, such as comma, not %q", flag, given)
	}
	return nil
}

func (s *shaping) settleMissing() error {
	for _, list := range s.missing {
		if decimalComma.MatchString(list) {
			return fmt.Errorf("--missing %s may be one number or two; write a decimal point, or repeat the flag", list)
		}
		for value := range strings.SplitSeq(list, ",") {
			if value = strings.TrimSpace(value); value != "" {
				s.given.Missing = append(s.given.Missing, value)
			}
		}
	}
	return nil
}

// hints has, for each option of package table, how its flag would help.
var hints = map[string]string{
	"Time":           "sort the rows with --time COLUMN, name their series with --sequence COLUMN, or keep their order with --time=",
	"UnknownMissing": "--unknown missing reads such symbols as missing values",
	"Missing":        "correct it or, if it stands for a missing value, name it with --missing",
	"Text":           "if each line is a sequence, give --text words",
	"Sheet":          "pick one with --sheet NAME",
	"Encoding":       "if it is text in another encoding, name that with --encoding, such as windows-1252, gbk or utf-16le",
	"Delimiter":      "give --delimiter space if spaces part the cells, or --delimiter tab if they do not",
	"Decimal":        "say which is the decimal mark with --decimal point or --decimal comma",
	"Dates":          "say which with --dates dmy, mdy or ymd",
	"Header":         "say whether there is a header with --header yes or --header no",
}

func hint(err error) string {
	if e, ok := errors.AsType[*table.Error](err); ok && e.Option != "" {
		return "; " + hints[e.Option]
	}
	return ""
}
