package hmm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A saved stream is little-endian: "hmm", a letter for its kind, a version, the model's hash, float64s, and
// a CRC-32 of all that. The float64s are the model's probe and then the stream's own.
const savedVersion = 1

// ErrOtherModel is the cause if a stream is given a state that was saved under another model.
var ErrOtherModel = errors.New("the state was saved under another model")

var errDamaged = errors.New("the saved state is damaged, or is not one")

func (m *Model) save(kind byte, write func(*archive)) ([]byte, error) {
	if !m.made() {
		return nil, errNoModel
	}
	id := m.identify()
	a := archive{values: []float64{id.probe}}
	write(&a)
	data := binary.LittleEndian.AppendUint64([]byte{'h', 'm', 'm', kind, savedVersion}, id.hash)
	data, err := binary.Append(data, binary.LittleEndian, a.values)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), err
}

func (m *Model) restore(kind byte, data []byte, read func(*archive)) error {
	const head, sum = 13, 4
	if !m.made() {
		return errNoModel
	}
	end := len(data) - sum
	if end < head+8 || string(data[:3]) != "hmm" || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return errDamaged
	}
	a := archive{values: make([]float64, (end-head)/8), reads: true}
	_, err := binary.Decode(data[head:], binary.LittleEndian, a.values)
	switch {
	case data[4] != savedVersion:
		return fmt.Errorf("the saved state has the version %d, and this release reads only %d", data[4], savedVersion)
	case data[3] != kind:
		return errors.New("the state was saved by another kind of stream")
	case !m.identify().is(binary.LittleEndian.Uint64(data[5:]), a.values[0]):
		return ErrOtherModel
	}
	a.values = a.values[1:]
	if read(&a); err != nil || a.damaged || len(a.values) > 0 {
		return errDamaged
	}
	return nil
}

// An archive writes what it is shown, or else reads it. So one function describes a stream for both.
type archive struct {
	values         []float64
	reads, damaged bool
}

func (a *archive) need(holds bool) { a.damaged = a.damaged || !holds }

func (a *archive) number(x *float64) {
	if !a.reads {
		a.values = append(a.values, *x)
	} else if a.need(len(a.values) > 0); !a.damaged {
		*x, a.values = a.values[0], a.values[1:]
	}
}

func (a *archive) whole(n *int, least, most int) {
	x := float64(*n)
	a.number(&x)
	if a.need(x >= float64(least) && x <= float64(most)); !a.damaged {
		*n = int(x)
	}
}

// count takes the length of a list, whose items have at least one number each.
func (a *archive) count(n int) int {
	if a.whole(&n, 0, math.MaxInt32); a.reads {
		a.need(n <= len(a.values))
		return min(n, len(a.values))
	}
	return n
}

func (a *archive) numbers(values *[]float64) {
	n := a.count(len(*values))
	*values = slices.Grow((*values)[:0], n)[:n]
	for k := range *values {
		a.number(&(*values)[k])
	}
}

func (a *archive) belief(b *trellis.Belief, g *trellis.Graph) {
	a.numbers((*[]float64)(b))
	a.need(g.Suits(*b))
}

func (s *stream) visit(a *archive) {
	a.whole(&s.length, 0, math.MaxInt>>1)
	a.number(&s.log.Rounded)
	a.number(&s.log.Lost)
	for k := range s.past {
		a.number(&s.past[k])
	}
}

func (f *Filter) visit(a *archive) {
	f.stream.visit(a)
	a.belief(&f.prior, f.model.graph)
	a.number(&f.endLog)
	a.whole(&f.impossibleAt, -1, f.length)
}

func (s *Smoother) visit(a *archive) {
	s.filter.visit(a)
	a.whole(&s.lag, 0, math.MaxInt32)
	g, rows := s.filter.model.graph, a.count(len(s.window))
	if a.need(rows == min(s.filter.length, s.lag+1)); a.reads {
		s.window = make([]heldRow, rows)
	}
	for k := range s.window {
		held := &s.window[k]
		a.number(&held.log)
		a.belief(&held.filtered, g)
		a.belief(&held.next, g)
		a.numbers(&held.smoothed)
		a.need(len(held.filtered) == len(held.next) && (len(held.smoothed) == 0 || len(held.smoothed) == g.Nodes()))
	}
}

func (d *Decoder) visit(a *archive) {
	g, decided := d.model.graph, d.survivors.Decided
	if d.stream.visit(a); d.length == 0 {
		return
	}
	a.belief(&d.scores, g)
	a.whole(&decided, 0, d.length)
	paths := make([][]trellis.Decision, g.Nodes())
	for node := range paths {
		path := d.survivors.Path(node)
		if stays := a.count(len(path)); a.reads {
			path = make([]trellis.Decision, stays)
		}
		for k := range path {
			a.whole(&path[k].Start, decided, d.length-1)
			a.whole(&path[k].State, 0, g.States()-1)
		}
		paths[node] = path
	}
	if a.reads && !a.damaged {
		d.survivors = trellis.Survivors{Rows: d.length, Decided: decided}
		d.survivors.Regrow(g, paths)
	}
}

// MarshalBinary saves the filter's state.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.model.save('F', f.visit) }

// UnmarshalBinary restores a saved state into a filter that [Model.Filter] made, which then goes on with
// the same bits as the one that was saved. The model may have been loaded anew, but must be the same, or
// the error is [ErrOtherModel]. Only the function of a [Varying] chain is not compared.
func (f *Filter) UnmarshalBinary(data []byte) error {
	restored := f.model.Filter()
	return replace(f, restored, f.model.restore('F', data, restored.visit))
}

// MarshalBinary saves the smoother's state.
func (s *Smoother) MarshalBinary() ([]byte, error) { return s.model().save('S', s.visit) }

// UnmarshalBinary is [Filter.UnmarshalBinary] for a smoother of the same lag.
func (s *Smoother) UnmarshalBinary(data []byte) error {
	restored := &Smoother{filter: s.model().Filter()}
	err := s.model().restore('S', data, restored.visit)
	if err == nil && restored.lag != s.lag {
		err = fmt.Errorf("the state was saved with a lag of %d, not %d", restored.lag, s.lag)
	}
	return replace(s, restored, err)
}

// MarshalBinary saves the decoder's state.
func (d *Decoder) MarshalBinary() ([]byte, error) { return d.model.save('D', d.visit) }

// UnmarshalBinary is [Filter.UnmarshalBinary] for a decoder, which keeps its own greatest delay.
func (d *Decoder) UnmarshalBinary(data []byte) error {
	restored := &Decoder{stream: d.model.newStream(), maxDelay: d.maxDelay}
	return replace(d, restored, d.model.restore('D', data, restored.visit))
}

func replace[T any](old, restored *T, err error) error {
	if err == nil {
		*old = *restored
	}
	return err
}
