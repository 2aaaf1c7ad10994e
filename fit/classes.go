package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/keys"
)

// MaxClasses is the most that one fit takes.
const MaxClasses = 1 << 16

// A Class is the fit to the rows that have one value in a column.
type Class struct {
	Name      string
	Sequences int
	*Result
}

// Classes learns a model for each value of a column of symbols, in parallel, and returns them by name. Each is what
// [Pick] takes from [Compare]. A sequence that has rows of several classes gives each a sequence of its own.
//
// So that the models can be compared on new data, all know every symbol of the data, and none rules one out.
// If the context ends, there are no results.
func Classes(ctx context.Context, d *hmm.Data, column string, fewest, most int, families []Family, o Options) ([]Class, error) {
	o, one, err := o.beginSearch(ctx, Whole(d), fewest, most, families)
	if err != nil {
		return nil, err
	}
	return o.eachClass(d, column, func(o Options, d *hmm.Data) (*Result, error) {
		results, err := o.compare(ctx, Whole(d), one, fewest, most)
		return Pick(results), err
	})
}

// ClassesFrom is [Classes] with [From]: each class adapts the same model.
func ClassesFrom(ctx context.Context, start *hmm.Model, d *hmm.Data, column string, o Options) ([]Class, error) {
	o, err := o.settled(Whole(d))
	if err != nil {
		return nil, err
	}
	return o.eachClass(d, column, func(o Options, d *hmm.Data) (*Result, error) { return From(ctx, start, d, o) })
}

func (o Options) eachClass(d *hmm.Data, column string, learn func(Options, *hmm.Data) (*Result, error)) ([]Class, error) {
	if o.Method == Online {
		return nil, errors.New("online training takes no classes")
	}
	classes, parts, err := classesOf(d, column)
	if err != nil {
		return nil, err
	}
	together, own := min(o.Threads, len(classes)), o
	own.inClass, own.Threads, own.Progress = true, o.Threads/together, nil
	var mutex sync.Mutex
	var done float64
	return classes, inParallel(len(classes), together, func(k int) (err error) {
		data := joined(d, parts[k])
		if classes[k].Result, err = learn(own, data); err != nil {
			return inWhole(err, classes[k].Name, d, data, parts[k])
		}
		classes[k].Sequences = data.Len()
		mutex.Lock()
		defer mutex.Unlock()
		if done += float64(data.Rows()) / float64(d.Rows()); o.Progress != nil {
			o.Progress(Progress{done, classes[k].Iterations, classes[k].LogLikelihood})
		}
		return nil
	})
}

// classesOf also returns each one's rows.
func classesOf(d *hmm.Data, name string) (classes []Class, parts [][]stretch, _ error) {
	names, codes, err := keys.Of(d, name, "classes", MaxClasses)
	if err != nil {
		return nil, nil, err
	}
	if row := slices.Index(codes, -1); row >= 0 {
		return nil, nil, &hmm.DataError{Column: name, Row: row, Cause: "is missing, but each row needs a class"}
	}
	parts = make([][]stretch, len(names))
	for sequence := range d.Len() {
		start, end := d.Span(sequence)
		for row := start + 1; row <= end; row++ {
			if row == end || codes[row] != codes[start] {
				k := codes[start]
				parts[k], start = append(parts[k], stretch{start, row}), row
			}
		}
	}
	for _, name := range names {
		classes = append(classes, Class{Name: name})
	}
	return classes, parts, nil
}

// joined is subset with one sequence for all stretches of the same one.
func joined(d *hmm.Data, stretches []stretch) *hmm.Data {
	var lengths []int
	last := -1
	for _, s := range stretches {
		if sequence, _ := d.Locate(s.start); sequence != last {
			lengths, last = append(lengths, 0), sequence
		}
		lengths[len(lengths)-1] += s.rows()
	}
	return hmm.Sequences(lengths, subset(d, stretches).Columns()...)
}

// inWhole makes an error about a class speak of the whole data.
func inWhole(err error, class string, whole, part *hmm.Data, stretches []stretch) error {
	original := func(row int) int {
		k := 0
		for ; row >= stretches[k].rows(); k++ {
			row -= stretches[k].rows()
		}
		return stretches[k].start + row
	}
	if e, ok := errors.AsType[*hmm.DataError](err); ok {
		if e.Cause += fmt.Sprintf(" (in the class %q)", class); e.Row >= 0 {
			e.Row = original(e.Row)
		}
	}
	if e, ok := errors.AsType[*hmm.ImpossibleError](err); ok {
		start, _ := part.Span(e.Sequence)
		e.Sequence, e.Position = whole.Locate(original(start + e.Position))
	}
	return err
}
