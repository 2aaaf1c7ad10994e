package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

// columnFlags say which columns a new model reads, and how.
type columnFlags struct {
	emissions              emissions
	lags                   int
	regressors, covariates []string
	labels, by             string
}

// emissions is the value of --emit.
type emissions []emission

type emission struct {
	columns []string
	recipe
}

func (e *emissions) Type() string   { return "COLUMN[,COLUMN...]=FAMILY" }
func (e *emissions) String() string { return "" }

func (e *emissions) Set(value string) error {
	at := strings.LastIndexByte(value, '=')
	if at < 0 {
		return errors.New("write it as COLUMN=FAMILY, such as volume=gaussian")
	}
	r, err := parseRecipe(value[at+1:])
	*e = append(*e, emission{display.Map(strings.Split(value[:at], ","), strings.TrimSpace), r})
	return cmp.Or(err, checkDistinct(e.columns()))
}

func (e emissions) columns() (all []string) {
	for _, each := range e {
		all = append(all, each.columns...)
	}
	return all
}

func checkDistinct(columns []string) error {
	seen := map[string]bool{}
	for _, column := range columns {
		switch key := strings.ToLower(column); {
		case column == "":
			return errors.New("a column's name is empty")
		case seen[key]:
			return fmt.Errorf("the column %q is given twice", column)
		default:
			seen[key] = true
		}
	}
	return nil
}

// given returns the columns that the model depends on.
func (c *columnFlags) given() []string {
	given := slices.Concat(c.regressors, c.covariates)
	for _, e := range c.emissions {
		if column := trialsColumn(e.trials); column != "" {
			given = append(given, column)
		}
	}
	return given
}

func isPattern(column string) bool { return strings.Contains(column, "*") }

// areKnown reports whether the columns can be told without a look at the data.
func (c *columnFlags) areKnown() bool {
	return len(c.emissions) > 0 && !slices.ContainsFunc(append(c.emissions.columns(), c.given()...), isPattern)
}

func (c *columnFlags) fields() (fields []hmm.Field) {
	for _, e := range c.emissions {
		for _, column := range e.columns {
			fields = append(fields, hmm.Field{Column: column, Symbolic: e.is("categorical") || e.is("token")})
		}
	}
	for _, column := range c.given() {
		if !slices.ContainsFunc(fields, func(f hmm.Field) bool { return f.Column == column }) {
			fields = append(fields, hmm.Field{Column: column})
		}
	}
	return fields
}

// families regresses each Gaussian column, though not on itself.
func (c *columnFlags) families() (all []fit.Family, _ error) {
	regresses, used := false, map[string]bool{}
	for _, e := range c.emissions {
		for k := 0; k < len(e.columns) && (k == 0 || !e.is("mvgaussian")); k++ {
			s := subject{column: e.columns[k], columns: e.columns}
			if e.is("gaussian") {
				s.lags, s.on = c.lags, slices.DeleteFunc(slices.Clone(c.regressors), func(on string) bool { return strings.EqualFold(on, s.column) })
				regresses = regresses || s.lags+len(s.on) > 0
				for _, on := range s.on {
					used[on] = true
				}
			}
			all = append(all, e.family(s))
		}
	}
	if c.lags+len(c.regressors) > 0 && !regresses {
		return nil, usagef("--lags and --regress-on act on gaussian columns, and --emit has none but the regressors")
	}
	if k := slices.IndexFunc(c.regressors, func(on string) bool { return !used[on] }); k >= 0 {
		return nil, usagef("%q cannot be regressed on itself; --lags regresses it on its earlier values", c.regressors[k])
	}
	return all, nil
}

// choose expands patterns, and stands in for --emit where the data leaves no choice.
func (c *columnFlags) choose(columns []table.Heading) (_ []hmm.Field, err error) {
	columns = slices.DeleteFunc(columns, func(column table.Heading) bool {
		return strings.EqualFold(column.Name, c.labels) || strings.EqualFold(column.Name, c.by)
	})
	lists := []*[]string{&c.regressors, &c.covariates}
	for k := range c.emissions {
		lists = append(lists, &c.emissions[k].columns)
	}
	for k, list := range lists {
		taken := c.emissions.columns()
		if k >= 2 {
			taken = append(taken, c.given()...)
		}
		if *list, err = expand(*list, columns, taken); err != nil {
			return nil, err
		}
	}
	if len(c.emissions) == 0 {
		err = c.guess(slices.DeleteFunc(columns, func(column table.Heading) bool {
			return column.Kind == table.Dates || slices.ContainsFunc(c.given(), func(name string) bool { return strings.EqualFold(name, column.Name) })
		}))
	}
	if err != nil {
		return nil, err
	}
	return withKeys(c.fields(), c.labels, c.by)
}

// expand replaces each pattern by the columns that match it and are not yet taken, in the data's order.
func expand(names []string, columns []table.Heading, others []string) (expanded []string, _ error) {
	taken := map[string]bool{}
	for _, name := range slices.Concat(names, others) {
		taken[strings.ToLower(name)] = true
	}
	for _, name := range names {
		if !isPattern(name) || slices.ContainsFunc(columns, func(c table.Heading) bool { return strings.EqualFold(c.Name, name) }) {
			expanded = append(expanded, name)
			continue
		}
		pattern := regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "?")), `\*`, ".*") + `$`)
		before := len(expanded)
		for _, c := range columns {
			if key := strings.ToLower(c.Name); pattern.MatchString(c.Name) && !taken[key] {
				expanded, taken[key] = append(expanded, c.Name), true
			}
		}
		if len(expanded) == before {
			return nil, fmt.Errorf("no column is left that matches %q; the data has %s", name, listed(display.Map(columns, func(c table.Heading) string { return c.Name })))
		}
	}
	return expanded, nil
}

// suitable has the families that suit each kind of column.
var suitable = map[table.Kind][]string{
	table.Text:      {"categorical", "token"},
	table.Fractions: {"gaussian"},
	table.Wholes:    {"poisson", "gaussian", "categorical"},
}

func (c *columnFlags) guess(columns []table.Heading) error {
	if len(columns) == 1 && (columns[0].Kind == table.Text || columns[0].Kind == table.Fractions) {
		c.emissions = emissions{{[]string{columns[0].Name}, recipe{components: suitable[columns[0].Kind][:1]}}}
		return nil
	}
	if len(columns) == 0 {
		return errors.New("the data has no other column to model")
	}
	const most = 30
	suggestions := grid{textColumns: 3}
	for _, c := range columns[:min(len(columns), most)] {
		flags := display.Map(suitable[c.Kind], func(family string) string { return "--emit " + shellWord(c.Name+"="+family) })
		suggestions.add("  "+c.Name, string(c.Kind), strings.Join(flags, ", or "))
	}
	if len(columns) > most {
		suggestions.add(fmt.Sprintf("  and %d more", len(columns)-most))
	}
	return usagef("say with --emit which columns to model, and how. Judged by its first rows, the data has:\n%s", suggestions)
}

func shellWord(word string) string {
	if strings.ContainsAny(word, " \t'\"\\$`!&|;<>()[]{}*?#~") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
