package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

func plural(n int, noun string) string {
	_, noun, _ = strings.Cut(display.Count(n, noun), " ")
	return noun
}

// sparing reports whether the states are too many to show terms that are 0.
func (s *Solution) sparing() bool { return s.states > 5 }

func (s *Solution) shown(terms sum) sum {
	if s.sparing() {
		return terms.withoutZeros()
	}
	return terms
}

// overStates returns the sum of a term for each state.
func (s *Solution) overStates(term func(i int) product) sum { return s.shown(tabulate(s.states, term)) }

func cellOrMissing(c hmm.Column, t int) string { return cmp.Or(cell(c, t), "(missing)") }

func namesOf(columns []hmm.Column) string {
	return strings.Join(display.Map(columns, func(c hmm.Column) string { return literal(c.Name()) }), ", ")
}

func (s *Solution) observation(t int) string {
	cells := display.Map(s.seen, func(c hmm.Column) string { return cellOrMissing(c, t) })
	return bracketed(strings.Join(cells, ", "), len(cells))
}

// step labels the arithmetic at t, which uses the observation at another row or the same.
func (s *Solution) step(t, observed int) string {
	return fmt.Sprintf("At $t = %d$, with $o_{%d}$ = %s:", t+1, observed+1, s.observation(observed))
}

// at names an entry of a table, such as α_{2}(1).
func at(letter string, t, i int) string { return fmt.Sprintf("%s_{%d}(%d)", letter, t+1, i+1) }

// move returns the subscript of a move from i to j.
func (s *Solution) move(i, j int) string {
	if s.states > 9 {
		return fmt.Sprintf("_{%d,%d}", i+1, j+1)
	}
	return fmt.Sprintf("_{%d%d}", i+1, j+1)
}

func ordinal[Index int | int32](index Index) string { return strconv.Itoa(int(index) + 1) }

func numbered(path []int32) string { return "(" + strings.Join(display.Map(path, ordinal), ", ") + ")" }

func (s *Solution) named(path []int32) string {
	names := s.model.States()
	return strings.Join(display.Map(path, func(i int32) string { return literal(names[i]) }), ", ")
}

// A series is a column of a table: its title, and its cell in each row.
type series struct {
	title string
	cell  func(row int) string
}

func gridOf(rows int, keys []series, values ...series) grid {
	columns := slices.Concat(keys, values)
	g := grid{len(keys), [][]string{display.Map(columns, func(c series) string { return c.title })}}
	for row := range rows {
		g.rows = append(g.rows, display.Map(columns, func(c series) string { return c.cell(row) }))
	}
	return g
}

func (s *Solution) byStep(rows int, values ...series) grid {
	return gridOf(rows, []series{{"$t$", ordinal[int]}, {"$o_t$", s.observation}}, values...)
}

func (s *Solution) byState(values ...series) grid {
	names := s.model.States()
	return gridOf(s.states, []series{{"$i$", ordinal[int]}, {"state", func(i int) string { return literal(names[i]) }}}, values...)
}

// stacked has matrices one below the other. The key names a matrix's number, and the title is that of [each].
func (s *Solution) stacked(key, title string, matrices [][][]value) grid {
	keys := []series{
		{key, func(row int) string { return ordinal(row / s.states) }},
		{"$i$", func(row int) string { return ordinal(row % s.states) }},
	}
	return gridOf(len(matrices)*s.states, keys, each(title, slices.Concat(matrices...))...)
}

// towards is the title for [each] of a letter whose last subscript is the state that a move leads to.
func (s *Solution) towards(letter string, from ...string) string {
	separator := ""
	if s.states > 9 {
		separator = ","
	}
	return letter + "_{" + strings.Join(append(from, "%d"), separator) + "}"
}

// each returns the columns of a matrix. The title is a format for a column's number.
func each(title string, matrix [][]value) []series {
	return tabulate(len(matrix[0]), func(k int) series {
		return series{fmt.Sprintf(title, k+1), func(row int) string { return matrix[row][k].String() }}
	})
}
