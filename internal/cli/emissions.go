package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

var families = map[string]struct {
	symbolic bool
	of       func(column string) fit.Family
}{
	"categorical": {true, func(column string) fit.Family { return emit.Categorical{Column: column} }},
	"gaussian":    {false, func(column string) fit.Family { return emit.Gaussian{Column: column} }},
	"poisson":     {false, func(column string) fit.Family { return emit.Poisson{Column: column} }},
}

var familyNames = strings.Join(slices.Sorted(maps.Keys(families)), ", ")

// suitable has the families that suit each kind of column.
var suitable = map[table.Kind][]string{
	table.Text:      {"categorical"},
	table.Fractions: {"gaussian"},
	table.Wholes:    {"poisson", "gaussian", "categorical"},
}

// emissions is the value of --emit.
type emissions []emission

type emission struct{ column, family string }

func (e *emissions) Type() string   { return "COLUMN[,COLUMN...]=FAMILY" }
func (e *emissions) String() string { return "" }

func (e *emissions) Set(value string) error {
	at := strings.LastIndexByte(value, '=')
	if at < 0 {
		return errors.New("write it as COLUMN=FAMILY, such as volume=gaussian")
	}
	family := strings.ToLower(strings.TrimSpace(value[at+1:]))
	if _, ok := families[family]; !ok {
		return fmt.Errorf("the families are %s", familyNames)
	}
	for column := range strings.SplitSeq(value[:at], ",") {
		column = strings.TrimSpace(column)
		if column == "" {
			return errors.New("a column's name is empty")
		}
		if slices.ContainsFunc(*e, func(other emission) bool { return strings.EqualFold(other.column, column) }) {
			return fmt.Errorf("the column %q is given twice", column)
		}
		*e = append(*e, emission{column, family})
	}
	return nil
}

func (e *emissions) fields() (fields []hmm.Field) {
	for _, each := range *e {
		fields = append(fields, hmm.Field{Column: each.column, Symbolic: families[each.family].symbolic})
	}
	return fields
}

func (e *emissions) families() (all []fit.Family) {
	for _, each := range *e {
		all = append(all, families[each.family].of(each.column))
	}
	return all
}

// choose stands in for --emit where the data leaves no choice.
func (e *emissions) choose(columns []table.Column) ([]hmm.Field, error) {
	columns = slices.DeleteFunc(columns, func(c table.Column) bool { return c.Kind == table.Dates })
	if len(columns) == 1 && len(suitable[columns[0].Kind]) == 1 {
		*e = emissions{{columns[0].Name, suitable[columns[0].Kind][0]}}
		return e.fields(), nil
	}
	const most = 30
	suggestions := grid{textColumns: 3}
	for _, c := range columns[:min(len(columns), most)] {
		flags := encodeAll(suitable[c.Kind], func(family string) string { return "--emit " + shellWord(c.Name+"="+family) })
		suggestions.add("  "+c.Name, string(c.Kind), strings.Join(flags, ", or "))
	}
	if len(columns) > most {
		suggestions.add(fmt.Sprintf("  and %d more", len(columns)-most))
	}
	return nil, usagef("say with --emit which columns to model, and how. Judged by its first rows, the data has:\n%s", suggestions)
}

func shellWord(word string) string {
	if strings.ContainsAny(word, " \t'\"\\$`!&|;<>()[]{}*?#~") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
