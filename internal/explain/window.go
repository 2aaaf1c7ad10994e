package explain

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// The text grows as rows × states², and as rows × states × columns.
const (
	DefaultRows = 20
	MaxRows     = 100
	MaxStates   = 32
	MaxColumns  = 32
)

const instead = "the commands score, decode and posterior take"

// Check refuses a model that is too large to explain, or whose weights are no probabilities.
func Check(m *hmm.Model) error {
	if kind, _ := display.WithoutEnding(m.Chain()); is[hmm.Varying](kind) {
		return errors.New("a function weighs the model's moves, and a worked solution needs their probabilities")
	}
	if kind, _ := display.WithoutEnding(m.Chain()); is[hmm.SecondOrder](kind) && slices.ContainsFunc(m.Emissions(), func(e hmm.Emission) bool { return is[emit.Token](e) }) {
		return errors.New("the model's words depend on the state before, and a worked solution has one factor for each state; fit it without a second order")
	}
	const refusal = "the model has %d %s, and a worked solution has room for %d; " + instead + " larger models"
	if states := len(m.States()); states > MaxStates {
		return fmt.Errorf(refusal, states, "states", MaxStates)
	}
	if columns := len(m.Fields()); columns > MaxColumns {
		return fmt.Errorf(refusal, columns, "columns", MaxColumns)
	}
	return nil
}

// A Window is the rows of a sequence from start up to, but without, end.
type Window struct{ start, end int }

// ParseWindow reads "N", the first N rows, or "A-B", the rows from A to B as people count them.
func ParseWindow(text string) (Window, error) {
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		from, to = "1", from
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	switch {
	case errFirst != nil || errLast != nil || first < 1 || last < first:
		return Window{}, errors.New("write a number of rows, such as 10, or a range that counts from 1, such as 21-30")
	case last-first >= MaxRows:
		return Window{}, fmt.Errorf("a worked solution has room for %d rows; %s any number", MaxRows, instead)
	}
	return Window{first - 1, last}, nil
}

// within shortens the window to a sequence of so many rows.
func (w Window) within(rows int) (Window, error) {
	if rows == 0 {
		return w, errors.New("the sequence has no rows, so there is nothing to explain; pick another")
	}
	if w.start >= rows {
		return w, fmt.Errorf("the window starts at row %d, but the sequence has %s", w.start+1, display.Count(rows, "row"))
	}
	return Window{w.start, min(w.end, rows)}, nil
}

// of returns the window of the sequence that starts at a row of the columns.
func (w Window) of(columns []hmm.Column, first int) *hmm.Data {
	return hmm.Sequence(display.Map(columns, func(c hmm.Column) hmm.Column {
		return c.Slice(first+w.start, first+w.end)
	})...)
}

// symbolAt returns a row of a column of symbols, or "" if its value is missing.
func symbolAt(c hmm.Column, t int) string {
	if symbols, codes := c.Codes(); codes[t] >= 0 {
		return symbols[codes[t]]
	}
	return ""
}

// cell returns a row of a column as prose, or "" if its value is missing.
func cell(c hmm.Column, t int) string {
	switch {
	case c.Symbolic() && symbolAt(c, t) != "":
		return literal(symbolAt(c, t))
	case !c.Symbolic() && !math.IsNaN(c.Numbers()[t]):
		return exact(c.Numbers()[t])
	}
	return ""
}

// scope says, in paragraphs of prose, which part of the data is explained if that is not all of it.
func (s *Solution) scope() (notes []string) {
	if s.sequences > 1 {
		notes = append(notes, fmt.Sprintf("The data has %d sequences. This is the one named %s; --pick NAME takes another.", s.sequences, literal(s.name)))
	}
	if s.rows == s.whole.Length {
		return notes
	}
	shown := fmt.Sprintf("rows %d to %d of %d are explained, as if they were", s.window.start+1, s.window.end, s.whole.Length)
	if s.rows == 1 {
		shown = fmt.Sprintf("row %d of %d is explained, as if it were", s.window.end, s.whole.Length)
	}
	note := "Only " + shown + " the whole sequence; --window picks others."
	if s.window.start > 0 {
		note += fmt.Sprintf(" So $t = 1$ is row %d.", s.window.start+1)
	}
	if s.window.start > 0 && s.lags() > 0 {
		note += " The rows before it are not used, so lags are missing there as at the start of a sequence."
	}
	if s.window.end < s.whole.Length && s.ends != nil {
		note += fmt.Sprintf(" The condition on the last state falls on row %d.", s.window.end)
	}
	if s.whole.ImpossibleAt >= 0 {
		return append(notes, note+fmt.Sprintf(" The whole sequence has probability 0: no path explains its row %d.", s.whole.ImpossibleAt+1))
	}
	return append(notes, note+fmt.Sprintf(" The whole sequence has $log P(O) = %s$.", decimal(denoised(s.whole.LogLikelihood, 1))))
}
