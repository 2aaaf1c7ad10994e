package table_test

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/trellis-go/hmm/table"
)

func TestPartsKeepTheirOrderUpToTheFirstError(t *testing.T) {
	texts := []string{"a", strings.Repeat("b", 3<<20), "", "c", strings.Repeat("d", 2<<20), "e"}
	for _, threads := range []int{0, 1, 2, 16} {
		first := errors.New("first")
		var got strings.Builder
		err := table.WriteParts(&got, threads, func(yield func(table.Part) bool) {
			for _, text := range texts {
				yield(func(w *bufio.Writer) error { _, err := w.WriteString(text); return err })
			}
			for err := first; yield(func(*bufio.Writer) error { return err }); err = errors.New("later") {
				if !yield(func(w *bufio.Writer) error { return w.WriteByte('!') }) {
					return
				}
			}
		})
		if !errors.Is(err, first) || got.String() != strings.Join(texts, "") {
			t.Errorf("%d threads wrote %d bytes, with the error %v", threads, got.Len(), err)
		}
	}
}
