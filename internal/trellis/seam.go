package trellis

// A seam is a row that two pieces share.
type seam struct {
	assumed [2]vector // by direction, the prior that the later piece enters with; nil if unknown
	found   [2]vector // the prior that the earlier piece left with; nil if unknown or impossible
}

// agreement is the relative difference up to which two priors are the same. It is above what
// rounding does to them, and below a tie.
const agreement = tie / 8

func agree(a, b vector) bool {
	if a == nil || b == nil {
		return false
	}
	for i := range a {
		if a[i].Exceeds(b[i], agreement) || b[i].Exceeds(a[i], agreement) {
			return false
		}
	}
	return true
}

// wrong reports whether the piece entered with something else than its neighbour left with.
func (p *piece) wrong(dir direction) bool {
	s := p.seams[dir]
	return s != nil && s.found[dir] != nil && !agree(s.assumed[dir], s.found[dir])
}

// guess assumes at each seam the prior that a walk over the rows before it leaves with.
func (p *plan) guess(dir direction, walk func(*walker, batch)) error {
	if p.warmUp == 0 {
		return nil
	}
	var warmUps []piece
	unknown := new(seam)
	for _, pieces := range p.cut {
		opening, closing := pieces[0], pieces[len(pieces)-1]
		for _, later := range pieces[1:] {
			s, row := later.seams[forward], later.first
			switch {
			case dir == forward && row-p.warmUp <= opening.first:
				warmUps = append(warmUps, piece{first: opening.first, last: row, seams: [2]*seam{opening.seams[forward], s}})
			case dir == forward:
				warmUps = append(warmUps, piece{first: row - p.warmUp, last: row, seams: [2]*seam{unknown, s}})
			default:
				warmUps = append(warmUps, piece{first: row, last: min(row+p.warmUp, closing.last), seams: [2]*seam{s, nil}})
			}
		}
	}
	if err := p.run(pointers(warmUps), walk); err != nil {
		return err
	}
	for k := range warmUps {
		s := warmUps[k].exit(dir)
		s.assumed[dir], s.found[dir] = s.found[dir], nil
	}
	return nil
}

// eagerRounds is how often settle redoes every wrong piece at once. That repairs a warm-up that was
// a little short. Where the chain does not forget it would be wasted, again and again.
const eagerRounds = 3

// settle walks pieces again until each enters with what its neighbour left with. The first piece of
// a sequence is right, so by induction all are.
func (p *plan) settle(dir direction, walk func(*walker, batch)) error {
	open := append([][]piece(nil), p.cut...) // in each sequence, the pieces not yet known to be right
	for round := 0; ; round++ {
		var due []*piece
		kept := open[:0]
		for _, pieces := range open {
			for len(pieces) > 0 && !pieces[dir.nth(0, len(pieces))].wrong(dir) {
				pieces = pieces[1-int(dir) : len(pieces)-int(dir)]
			}
			for k := range pieces {
				if k > 0 && round >= eagerRounds {
					break
				}
				if next := &pieces[dir.nth(k, len(pieces))]; next.wrong(dir) {
					due = append(due, next)
				}
			}
			if len(pieces) > 0 {
				kept = append(kept, pieces)
			}
		}
		if open = kept; len(due) == 0 {
			return nil
		}
		for _, next := range due {
			s := next.seams[dir]
			s.assumed[dir], next.stale = s.found[dir], true
		}
		if err := p.run(due, p.counted(walk)); err != nil {
			return err
		}
	}
}

// resolve walks the pieces in one direction, each from its true prior.
func (p *plan) resolve(pieces []*piece, dir direction) error {
	if err := p.guess(dir, sweeper(dir)); err != nil {
		return err
	}
	if err := p.run(ready(pieces, dir), p.counted(sweeper(dir))); err != nil {
		return err
	}
	return p.settle(dir, sweeper(dir))
}

func sweeper(dir direction) func(*walker, batch) {
	return func(w *walker, b batch) { w.sweep(b, dir) }
}

// ready keeps the pieces that are worth walking before their neighbours.
func ready(pieces []*piece, dir direction) []*piece {
	kept := pieces[:0]
	for _, next := range pieces {
		if next.seams[dir] == nil || next.entry(dir) != nil {
			kept = append(kept, next)
		}
	}
	return kept
}
