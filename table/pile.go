package table

import (
	"runtime/debug"
	"unsafe"
)

const (
	minBlock     = 64
	maxBlock     = 1 << 17
	releaseBytes = 64 << 20
)

// A pile is a list that grows block by block. A slice that grew by append would copy itself again
// and again, and leave several times its size to the collector.
type pile[T any] struct {
	full [][]T
	last []T
	size int    // of the full blocks
	held *int64 // counts the bytes that the pile allocates
}

func (p *pile[T]) add(value T) {
	if len(p.last) == cap(p.last) {
		p.grow(1)
	}
	p.last = append(p.last, value)
}

// extend adds n values in one block, and returns them to be set.
func (p *pile[T]) extend(n int) []T {
	if len(p.last)+n > cap(p.last) {
		p.grow(n)
	}
	p.last = p.last[:len(p.last)+n]
	return p.last[len(p.last)-n:]
}

func (p *pile[T]) grow(n int) { p.start(make([]T, 0, max(n, min(p.len()/2, maxBlock), minBlock))) }

// start makes an empty block the last. If it is the only one, take need not copy it.
func (p *pile[T]) start(block []T) {
	p.full, p.size, p.last = p.blocks(), p.len(), block
	*p.held += int64(p.bytes(cap(block)))
}

// inHugePages makes a slice that is to be filled at once. With small pages, their faults take most of that time.
func inHugePages[T any](n int) []T {
	values := make([]T, n)
	adviseHugePages(bytesOf(values))
	return values
}

// room is how many values fit in the last block.
func (p *pile[T]) room() int { return cap(p.last) - len(p.last) }

func (p *pile[T]) len() int { return p.size + len(p.last) }

func (p *pile[T]) bytes(n int) int { return n * int(unsafe.Sizeof(*new(T))) }

func (p *pile[T]) blocks() [][]T {
	if len(p.last) == 0 {
		return p.full
	}
	return append(p.full, p.last)
}

// truncate leaves at most n values.
func (p *pile[T]) truncate(n int) {
	for p.size > n {
		last := len(p.full) - 1
		p.full, p.last, p.size = p.full[:last], p.full[last], p.size-len(p.full[last])
	}
	p.last = p.last[:min(n-p.size, len(p.last))]
}

// take empties the pile into a slice, with value k at index order[k], or at k if order is nil.
// It hands spent blocks back to the system as it goes, so that the values are not resident twice.
func (p *pile[T]) take(order []int32) []T {
	blocks, size := p.blocks(), p.len()
	if *p = (pile[T]{held: p.held}); len(blocks) == 1 && order == nil {
		return blocks[0]
	}
	values := make([]T, size)
	done, released := 0, 0
	for b, block := range blocks {
		if order == nil {
			copy(values[done:], block)
		} else {
			for k, value := range block {
				values[order[done+k]] = value
			}
		}
		done, blocks[b] = done+len(block), nil
		if p.bytes(done-released) >= releaseBytes {
			debug.FreeOSMemory()
			released = done
		}
	}
	return values
}
