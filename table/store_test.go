package table_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// fitStore fits twelve streams, which cannot be read twice. Their sequences are interleaved, and the last ends with a given row.
func fitStore(t *testing.T, memory int64, threads int, last string) (*fit.Result, error) {
	var sources []table.Source
	for k := range 12 {
		text := []byte("id,n,s\n")
		for row := range 20_001 {
			text = fmt.Appendf(text, "%d,%d,s%d\n", row%3, row*row%7+row/900%2*5, row%(2+k))
		}
		if k == 11 {
			text = append(text, last...)
		}
		sources = append(sources, table.Stream(fmt.Sprint("in", k), strings.NewReader(string(text))))
	}
	o := table.Options{Fields: []hmm.Field{{Column: "n"}, {Column: "s", Symbolic: true}}, Sequence: "id", Memory: memory}
	store, err := table.NewStore(t.Context(), o, sources...)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	corpus, err := fit.Survey(t.Context(), store, threads, 0)
	if err != nil {
		return nil, err
	}
	families := []fit.Family{emit.Poisson{Column: "n"}, emit.Categorical{Column: "s"}}
	return fit.Search(t.Context(), corpus, 2, families, fit.Options{Restarts: 1, MaxIterations: 3, Threads: threads})
}

const roomForAShard = 2 << 20

func TestAStoreGivesTheSameBitsFromDisk(t *testing.T) {
	want, err := fitStore(t, 0, 1, "")
	if err != nil || want.Rows != 12*20_001 {
		t.Fatalf("got %+v and %v", want, err)
	}
	for _, c := range []struct{ memory, threads int }{{0, 5}, {roomForAShard, 1}, {3 * roomForAShard, 5}} {
		got, err := fitStore(t, int64(c.memory), c.threads, "")
		if err != nil || !reflect.DeepEqual(got.Model.Parameters(), want.Model.Parameters()) {
			t.Errorf("%+v: got %+v and %v, want %+v", c, got, err, want)
		}
	}
}

func TestAStoresErrors(t *testing.T) {
	for _, memory := range []int64{0, roomForAShard} {
		_, err := fitStore(t, memory, 2, "1,2.5,s0\n")
		checkError(t, err, `in11, line 20003, column "n"`)
	}
	_, err := fitStore(t, 100<<10, 2, "")
	checkError(t, err, "split it into several files")
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, "absent")
	}
	if _, err = fitStore(t, 8<<20, 2, ""); err != nil {
		t.Errorf("what fits in memory gives %v", err)
	}
	if _, err = fitStore(t, roomForAShard, 2, ""); err == nil || !strings.Contains(err.Error(), "cannot be kept in a temporary file") {
		t.Errorf("got %v", err)
	}
}

func TestShardEnds(t *testing.T) {
	rows := []int{10, 40_000, 20_000, 20_000, 8_000_000, 500_000, 500_000, 100_000, 1}
	if got, want := table.ShardEnds(rows, 1), []int{2, 4, 5, 8, 9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := table.ShardEnds([]int{600, 600, 600}, 1000), []int{2, 3}; !slices.Equal(got, want) {
		t.Errorf("wide files: got %v, want %v", got, want)
	}
}
