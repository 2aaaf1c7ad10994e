package cli

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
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

func (e emission) isPattern() bool { return strings.Contains(e.column, "*") }

func (e *emissions) hasPattern() bool { return slices.ContainsFunc(*e, emission.isPattern) }

// expand replaces each pattern by the columns that match it and are not yet taken, in the data's order.
func (e *emissions) expand(columns []table.Column) error {
	var expanded emissions
	for _, each := range *e {
		isNamed := func(c table.Column) bool { return strings.EqualFold(c.Name, each.column) }
		if !each.isPattern() || slices.ContainsFunc(columns, isNamed) {
			expanded = append(expanded, each)
			continue
		}
		pattern := regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(each.column, "?")), `\*`, ".*") + `$`)
		taken, before := map[string]bool{}, len(expanded)
		for _, other := range slices.Concat(*e, expanded) {
			taken[strings.ToLower(other.column)] = true
		}
		for _, c := range columns {
			if pattern.MatchString(c.Name) && !taken[strings.ToLower(c.Name)] {
				expanded = append(expanded, emission{c.Name, each.family})
			}
		}
		if len(expanded) == before {
			return fmt.Errorf("no column is left that matches %q; the data has %s", each.column, listed(encodeAll(columns, func(c table.Column) string { return c.Name })))
		}
	}
	*e = expanded
	return nil
}

// choose expands patterns, or stands in for --emit where the data leaves no choice.
func (e *emissions) choose(columns []table.Column) ([]hmm.Field, error) {
	if len(*e) > 0 {
		err := e.expand(columns)
		return e.fields(), err
	}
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
