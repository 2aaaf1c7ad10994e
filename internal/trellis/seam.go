package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A seam is a row that two pieces share. Each field is by direction.
type seam struct {
	found [2]vector  // the prior that the earlier piece left with; nil if unknown or impossible
	slack [2]float64 // how far that may be above the truth; 0 if it is accurate relative to itself

	assumed   [2]vector  // the prior that the later piece enters with; nil if unknown
	tolerance [2]float64 // how far from the truth each value of that may be, unless the piece is hard
}

const (
	// agreement is the relative difference up to which two priors are the same. It is above what
	// rounding does to them, and below a tie.
	agreement = Tie / 8
	// leastTolerance leaves room for any slack that has not grown much.
	leastTolerance = grownSlack * (1 << 24)
)

// adopt assumes what was found.
func (s *seam) adopt(dir direction) {
	if s.assumed[dir], s.tolerance[dir] = s.found[dir], 0; s.slack[dir] > 0 {
		s.tolerance[dir] = max(2*s.slack[dir], leastTolerance)
	}
}

// confirms reports whether what was found is as assumed, give or take the tolerance.
func (s *seam) confirms(dir direction, assumed vector, tolerance float64) bool {
	if assumed == nil || s.found[dir] == nil || s.slack[dir] > tolerance {
		return false
	}
	margin := kernel.Widen(tolerance - s.slack[dir])
	for i, found := range s.found[dir] {
		if assumed[i].M == 0 && found.M != 0 ||
			found.Exceeds(assumed[i].Plus(margin), agreement) || assumed[i].Exceeds(found.Plus(margin), agreement) {
			return false
		}
	}
	return true
}

// tolerance returns how far from the truth each value that the piece enters with may be.
func (p *piece) tolerance(dir direction) float64 {
	if s := p.seams[dir]; s != nil && !p.hard {
		return s.tolerance[dir]
	}
	return 0
}

// wrong reports whether the piece entered with something else than its neighbour left with.
func (p *piece) wrong(dir direction) bool {
	s := p.seams[dir]
	return s != nil && s.found[dir] != nil && !s.confirms(dir, s.assumed[dir], p.tolerance(dir))
}

// rough reports whether the piece's neighbour left with values that are only upper bounds.
func (p *piece) rough(dir direction) bool { return p.seams[dir] != nil && p.seams[dir].slack[dir] > 0 }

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
			case later.rows() == 1: // nothing is saved by walking it early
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
		s.adopt(dir)
		s.found[dir], s.slack[dir] = nil, 0
	}
	return nil
}
