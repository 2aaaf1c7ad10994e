package cli

import "bytes"

// A lineup holds the rows that wait for their answers, and writes them: each sequence's in order and, if it is
// ordered, all in the order in which they came.
type lineup struct {
	write   func(s *followed, position int, line []byte, values []float64) error
	ordered bool
	rows    queue[waitingRow] // if ordered
	waiting int
	current *followed // which the answers are for
	line    []byte    // its row's, if that does not wait
	err     error     // the first of writing
}

type waitingRow struct {
	of       *followed
	position int
	line     []byte
	values   []float64 // empty until it is answered
}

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
	row.of, row.position, row.line, row.values = s, s.rows, line, row.values[:0]
}

func (l *lineup) answer(values []float64) {
	s := l.current
	if s.turns == nil {
		l.pass(s, s.rows, &l.line, values)
		return
	}
	if position := s.turns.lines.start; !l.ordered {
		l.pass(s, position, s.turns.lines.pop(), values)
		return
	}
	if place := *s.turns.places.pop(); place == l.rows.start {
		row := l.rows.pop()
		l.pass(s, row.position, &row.line, values)
	} else {
		l.rows.at(place).values = append(l.rows.at(place).values, values...)
	}
	for l.rows.start < l.rows.end && len(l.rows.at(l.rows.start).values) > 0 {
		row := l.rows.pop()
		l.pass(row.of, row.position, &row.line, row.values)
	}
}

func (l *lineup) pass(s *followed, position int, line *[]byte, values []float64) {
	if l.err == nil {
		l.err = l.write(s, position, *line, values)
	}
	*line, l.waiting = nil, l.waiting-1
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
