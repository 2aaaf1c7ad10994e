package cli

import (
	"bytes"
	"cmp"
	"slices"
)

// A lineup holds the rows that wait for their answers, and writes them: each sequence's in order and, if it is
// ordered, all in the order in which they came.
type lineup struct {
	write   func(name string, position int, line []byte, values []float64) error
	ordered bool
	rows    queue[waitingRow] // if ordered
	older   *backlog          // may be nil
	waiting int               // for their own answers
	current *followed         // which the answers are for
	line    []byte            // its row's, if that does not wait
	err     error             // the first of writing
}

type waitingRow struct {
	Name     string // its sequence's
	Position int
	Line     []byte
	Values   []float64 // empty until it is answered
}

// mostAnswered is how many rows an ordered lineup holds in memory, beside those that have no answer.
const mostAnswered = 1 << 16

// turns are a sequence's rows that are not yet answered.
type turns struct {
	places queue[int]    // in an ordered lineup
	lines  queue[[]byte] // in another
}

func (l *lineup) add(s *followed, line []byte) {
	if l.waiting, l.current = l.waiting+1, s; s.turns == nil {
		l.line = line
		return
	}
	if !l.ordered {
		*s.turns.lines.push() = line
		return
	}
	*s.turns.places.push() = l.rows.end
	row := l.rows.push()
	*row = waitingRow{s.name, s.rows, line, row.Values[:0]}
	for l.rows.end-l.rows.start > l.waiting+mostAnswered && l.err == nil {
		if l.older == nil {
			l.older, l.err = newBacklog(l.rows.start)
			continue
		}
		oldest := l.rows.pop()
		l.err, oldest.Line = l.older.push(oldest), nil
	}
}

func (l *lineup) answer(values []float64) {
	s := l.current
	if l.waiting--; s.turns == nil {
		l.pass(s.name, s.rows, &l.line, values)
		return
	}
	if position := s.turns.lines.start; !l.ordered {
		l.pass(s.name, position, s.turns.lines.pop(), values)
		return
	}
	switch place := *s.turns.places.pop(); {
	case place < l.rows.start:
		l.older.open[place].Values = slices.Clone(values)
		l.catchUp()
	case place == l.rows.start && l.older == nil:
		row := l.rows.pop()
		l.pass(s.name, row.Position, &row.Line, values)
	default:
		l.rows.at(place).Values = append(l.rows.at(place).Values, values...)
	}
	for l.older == nil && l.rows.start < l.rows.end && len(l.rows.at(l.rows.start).Values) > 0 {
		row := l.rows.pop()
		l.pass(row.Name, row.Position, &row.Line, row.Values)
	}
}

// catchUp writes what it can of the backlog, and ends it if that is all.
func (l *lineup) catchUp() {
	for l.older.start < l.older.end {
		row, err := l.older.pop()
		if l.err = cmp.Or(l.err, err); row == nil || l.err != nil {
			return
		}
		l.pass(row.Name, row.Position, &row.Line, row.Values)
	}
	l.older.close()
	l.older = nil
}

func (l *lineup) pass(name string, position int, line *[]byte, values []float64) {
	if l.err == nil {
		l.err = l.write(name, position, *line, values)
	}
	*line = nil
}

// detach copies the lines of a sequence's last rows, or else one that has fallen silent would keep its whole load.
func (l *lineup) detach(s *followed, rows int) {
	if s.turns == nil {
		return
	}
	for q, k := &s.turns.lines, 1; k <= min(rows, q.end-q.start); k++ {
		*q.at(q.end - k) = bytes.Clone(*q.at(q.end - k))
	}
}

// A queue has the items from start up to end, counted from the first that it ever had.
type queue[T any] struct {
	ring       []T // of a power of two
	start, end int
}

func (q *queue[T]) at(k int) *T { return &q.ring[k&(len(q.ring)-1)] }

// push returns the new item, which may hold what an earlier one did.
func (q *queue[T]) push() *T {
	if q.end-q.start == len(q.ring) {
		old := *q
		q.ring = make([]T, max(2*len(old.ring), 1))
		for k := q.start; k < q.end; k++ {
			*q.at(k) = *old.at(k)
		}
	}
	q.end++
	return q.at(q.end - 1)
}

func (q *queue[T]) pop() *T {
	q.start++
	return q.at(q.start - 1)
}
