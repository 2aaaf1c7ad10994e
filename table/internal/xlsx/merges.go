package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// merges copy the value of each merged range down its first column.
type merges struct {
	waiting []merge       // from the top down
	current map[int]merge // by column
}

type merge struct {
	column, top, bottom int
	value               frame.Cell
}

// readMerges takes a pass of its own, since a sheet lists its merged ranges after its rows. That
// also tests the sheet's checksum before any row is given out.
func readMerges(a *archive, part string) (merges, error) {
	content, err := a.open(part)
	if err != nil {
		return merges{}, err
	}
	var list struct {
		Ranges []struct {
			Places string `xml:"ref,attr"`
		} `xml:"mergeCell"`
	}
	rest := bufio.NewReaderSize(content, 64<<10)
	found, err := skipToElement(rest, "mergeCells")
	if found {
		err = xml.NewDecoder(rest).Decode(&list)
	}
	if err = cmp.Or(err, drain(rest)); err != nil {
		return merges{}, damaged(err)
	}
	m := merges{current: map[int]merge{}}
	for _, r := range list.Ranges {
		first, last, _ := strings.Cut(r.Places, ":")
		column, top, firstOK := parsePlace(first)
		_, bottom, lastOK := parsePlace(cmp.Or(last, first))
		if !firstOK || !lastOK {
			return m, damaged(fmt.Errorf("it merges the cells %.40q", r.Places))
		}
		if top < bottom {
			m.waiting = append(m.waiting, merge{column: column, top: top, bottom: bottom})
		}
	}
	slices.SortStableFunc(m.waiting, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return m, nil
}

// skipToElement is many times as fast as parsing. It can rely on < being escaped in text.
func skipToElement(text *bufio.Reader, name string) (found bool, err error) {
	const longestTag = 256
	for err == nil {
		var window []byte
		window, err = text.Peek(text.Size())
		for from := 0; ; {
			k := bytes.Index(window[from:], []byte(name))
			if k < 0 {
				break
			}
			start, end := from+k, from+k+len(name)
			tag := from + bytes.LastIndexAny(window[from:start], "<> ")
			if tag >= from && window[tag] == '<' && (tag == start-1 || window[start-1] == ':') {
				_, err := text.Discard(tag)
				return true, err
			}
			from = end
		}
		text.Discard(max(0, len(window)-longestTag))
	}
	if err == io.EOF {
		err = nil
	}
	return false, err
}

// fill completes a row. Rows must come in order.
func (m *merges) fill(cells []frame.Cell, row int) []frame.Cell {
	for ; len(m.waiting) > 0 && m.waiting[0].top <= row; m.waiting = m.waiting[1:] {
		if next := m.waiting[0]; next.top == row && next.column < len(cells) && cells[next.column].Kind != frame.Missing {
			next.value = frame.Cell{Kind: cells[next.column].Kind, Text: bytes.Clone(cells[next.column].Text)}
			m.current[next.column] = next
		}
	}
	for column, span := range m.current {
		if row > span.bottom {
			delete(m.current, column)
		} else {
			cells = withCell(cells, column, span.value)
		}
	}
	return cells
}
