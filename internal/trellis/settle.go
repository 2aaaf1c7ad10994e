package trellis

import (
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// resolve walks the pieces in one direction, each from its true prior.
func (p *plan) resolve(pieces []*piece, dir direction) error {
	return p.resolveBy(pieces, dir, sweeper(dir), sweeper(dir))
}

func (p *plan) resolveBy(pieces []*piece, dir direction, warmUp, walk func(*walker, batch)) error {
	return inOrder(
		func() error { return p.guess(dir, warmUp) },
		func() error { return p.run(ready(pieces, dir), p.counted(walk)) },
		func() error { return p.settle(dir, walk) },
	)
}

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func sweeper(dir direction) func(*walker, batch) {
	if dir == forward {
		return func(w *walker, b batch) { w.sweep(b, forward) }
	}
	return func(w *walker, b batch) { w.sweep(b, backward) }
}

// ready keeps the pieces that are worth walking before their neighbours.
func ready(pieces []*piece, dir direction) []*piece {
	return slices.DeleteFunc(pieces, func(p *piece) bool { return p.seams[dir] != nil && p.entry(dir) == nil })
}

// A course is the pieces of a sequence, in the order of a walk.
type course struct {
	pieces []*piece
	right  int // so many are known to enter with the truth
}

// A suspect is a piece that was found wrong.
type suspect struct {
	*course
	k int
}

// eagerRounds is how often settle redoes every wrong piece at once. That repairs a warm-up that was
// a little short. Where the chain does not forget it would be wasted, again and again.
const eagerRounds = 4

// settle walks pieces again until each enters with what its neighbour left with. The first piece of
// a sequence is right, so by induction all are.
func (p *plan) settle(dir direction, walk func(*walker, batch)) error {
	open := make([]*course, len(p.cut))
	for s, pieces := range p.cut {
		if open[s] = (&course{pieces: pointers(pieces)}); dir == backward {
			slices.Reverse(open[s].pieces)
		}
	}
	for round := 0; len(open) > 0; round++ {
		var suspects []suspect
		open = slices.DeleteFunc(open, func(c *course) bool {
			suspects = c.appendSuspects(suspects, dir, round < eagerRounds)
			return c.right == len(c.pieces)
		})
		if err := p.sharpen(suspects, dir); err != nil {
			return err
		}
		if err := p.run(due(suspects, dir), p.counted(walk)); err != nil {
			return err
		}
	}
	return nil
}

// appendSuspects appends the first wrong piece, or all of them.
func (c *course) appendSuspects(suspects []suspect, dir direction, all bool) []suspect {
	for c.right < len(c.pieces) && !c.pieces[c.right].wrong(dir) {
		c.right++
	}
	for k := c.right; k < len(c.pieces) && (all || k == c.right); k++ {
		if c.pieces[k].wrong(dir) {
			suspects = append(suspects, suspect{c, k})
		}
	}
	return suspects
}

// due readies the pieces that must be walked again. A hard one needs an exact prior, so those before
// it become hard too, as far back as the seams are rough.
func due(suspects []suspect, dir direction) []*piece {
	var pieces []*piece
	taken := make(map[*piece]bool, len(suspects))
	for _, s := range slices.Backward(suspects) {
		for k := s.k; !taken[s.pieces[k]] && (k < s.k || s.pieces[k].wrong(dir)); k-- {
			next := s.pieces[k]
			pieces, taken[next] = append(pieces, next), true
			s.reopen(k, dir)
			if !next.hard || !next.rough(dir) {
				break
			}
			s.pieces[k-1].hard = true
		}
	}
	return pieces
}

// reopen lets the kth piece enter with what its neighbour left with.
func (c *course) reopen(k int, dir direction) {
	c.pieces[k].stale, c.right = true, min(c.right, k)
	if k > 0 {
		c.pieces[k].seams[dir].adopt(dir)
	}
}

// sharpen tries to spare the pieces before a hard one. It walks just one of them carefully, from the
// highest and the lowest prior that its tolerance allows. If both end alike, so would the truth.
func (p *plan) sharpen(suspects []suspect, dir direction) error {
	var seams []*seam
	var trials []piece
	for _, s := range suspects {
		next, before := s.pieces[s.k], s.pieces[s.k-1]
		if !next.hard || !next.rough(dir) || before.tolerance(dir) == 0 {
			continue
		}
		seams = append(seams, next.seams[dir])
		// The truth is within the tolerance of the guess. Twice that keeps rounding from lifting the lowest above 0.
		for _, shift := range []float64{before.tolerance(dir), -2 * before.tolerance(dir)} {
			trial := piece{first: before.first, last: before.last, seams: [2]*seam{{}, {}}, hard: true}
			for _, x := range before.entry(dir) {
				if x.M != 0 {
					x = kernel.Widen(max(x.Over(kernel.One)+shift, 0))
				}
				trial.seams[dir].assumed[dir] = append(trial.seams[dir].assumed[dir], x)
			}
			trials = append(trials, trial)
		}
	}
	if err := p.run(pointers(trials), sweeper(dir)); err != nil {
		return err
	}
	for k, s := range seams {
		if highest, lowest := trials[2*k].exit(dir), trials[2*k+1].exit(dir); lowest.confirms(dir, highest.found[dir], 0) {
			s.found[dir], s.slack[dir] = highest.found[dir], 0
		}
	}
	return nil
}

// settleThen settles both directions and then calls finish, until no more pieces turn out hard: those
// need more of their seams than they did.
func (p *plan) settleThen(finish func() error) error {
	for {
		hard := p.countHard()
		err := inOrder(
			func() error { return p.settle(forward, sweeper(forward)) },
			func() error { return p.settle(backward, sweeper(backward)) },
			finish,
		)
		if err != nil || p.countHard() == hard {
			return err
		}
	}
}

func (p *plan) countHard() int { return len(batch(p.cutPieces()).hard()) }

func (p *plan) cutPieces() []*piece {
	var all []*piece
	for _, pieces := range p.cut {
		all = append(all, pointers(pieces)...)
	}
	return all
}
