package hmm

import (
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"math"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
)

// An identity tells a model from others, also in another process or on another machine.
type identity struct {
	once sync.Once
	hash uint64 // of the structure and the parameters
	// What parameters leave out, such as a family or a number of trials, shows in the densities. The probe
	// sums some of those, and so is the same only up to rounding.
	probe float64
}

func (id *identity) is(hash uint64, probe float64) bool {
	return hash == id.hash && math.Abs(probe-id.probe) <= 1e-11*id.probe
}

func (m *Model) identify() *identity {
	m.identity.once.Do(func() { m.identity.hash, m.identity.probe = m.hash(), m.probe() })
	return m.identity
}

func (m *Model) hash() uint64 {
	h := crc64.New(crc64.MakeTable(crc64.ECMA))
	fmt.Fprintln(h, m.Nodes(), m.ends)
	for _, f := range m.fields {
		fmt.Fprintf(h, "%q %q %t %d %v\n", f.Column, f.Symbols, f.Given, f.Lag, f.Typical)
	}
	var moves []int32
	for _, e := range m.graph.Edges() {
		moves = append(moves, int32(e.From), int32(e.To))
	}
	binary.Write(h, binary.LittleEndian, moves) // a hash takes all
	for _, p := range m.Parameters() {
		fmt.Fprintln(h, p.Name)
		for _, row := range p.Values {
			binary.Write(h, binary.LittleEndian, row)
		}
	}
	return h.Sum64()
}

func (m *Model) probe() (sum float64) {
	d := m.borrowDesk()
	defer d.giveBack()
	logs := kernel.Matrix{Values: make([]float64, len(m.states)), Rows: len(m.states), Cols: 1, Stride: 1}
	for k, x := range []float64{-2.5, 0, 0.3, 1, 2, 17, 1000} {
		kernel.Fill(d.values, x)
		for _, f := range m.factors {
			evaluate(f, d.reader.blockFor(f.fields, logs))
			for state, log := range logs.Values {
				sum += math.Sqrt(float64(1+k+state)) * (700 + math.Asinh(max(orImpossible(log), kernel.LeastLog)))
			}
		}
	}
	return sum
}

// evaluate gives 0 where a user's own density panics, as it may for a value that its data never has.
func evaluate(density Density, b *Block) {
	defer func() {
		if recover() != nil {
			clear(b.Values)
		}
	}()
	density.LogDensities(b)
}
