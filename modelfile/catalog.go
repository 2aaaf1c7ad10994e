package modelfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A catalog reads and writes the emissions of some families.
type catalog []family

type family struct {
	name string
	// bind ties the keys to a copy of an emission, or to a new one for nil, which the function then
	// returns. It gives nil for an emission of another family.
	bind func(hmm.Emission) (object, func() hmm.Emission)
}

func familyOf[E hmm.Emission](title string, parameters func(*E) object) family {
	return family{title, func(emission hmm.Emission) (object, func() hmm.Emission) {
		e, ok := emission.(E)
		if !ok && emission != nil {
			return nil, nil
		}
		return append(object{required("family", name, new(title))}, parameters(&e)...), func() hmm.Emission { return e }
	}}
}

// Family returns the name that a model file has for an emission's family, or "" if it has none. That
// of an emit.WithZeros is that of its positive values.
func Family(emission hmm.Emission) string {
	if w, ok := emission.(emit.WithZeros); ok {
		emission = w.Positive
	}
	for _, f := range families {
		if members, _ := f.bind(emission); members != nil && emission != nil {
			return f.name
		}
	}
	return ""
}

func (c catalog) codec() codec[hmm.Emission] {
	asTheyAre := func(members object) object { return members }
	return codec[hmm.Emission]{
		read:  func(d *decoder) (hmm.Emission, error) { return c.read(d, asTheyAre) },
		write: func(e *encoder, emission hmm.Emission) { c.write(e, emission, asTheyAre) },
	}
}

func zeroMember(zero *[]float64) member {
	return optional("zero", numbers, zero).omittedIf(*zero == nil)
}

// read looks ahead for the family, which decides what the other keys mean. Change may change those.
func (c catalog) read(d *decoder, change func(object) object) (hmm.Emission, error) {
	var title string
	if ahead := d.fork(); d.PeekKind() == '{' && ahead.seek("family") {
		title, _ = name.read(ahead) // what is not a name is no family's name
	}
	k := slices.IndexFunc(c, func(f family) bool { return f.name == title })
	if k < 0 {
		return nil, c.unknown(d, title)
	}
	members, result := c[k].bind(nil)
	var zero []float64
	if d.PeekKind() == '{' && d.fork().seek("zero") {
		members = append(members, zeroMember(&zero))
	}
	if err := change(members).read(d); err != nil || zero == nil {
		return result(), err
	}
	return emit.WithZeros{Zero: zero, Positive: result()}, nil
}

func (c catalog) unknown(d *decoder, title string) error {
	if _, err := d.expect("an object", '{'); err != nil {
		return err
	}
	known := make([]string, len(c))
	for k, f := range c {
		known[k] = f.name
	}
	if title == "" {
		return d.fault(`needs a "family": one of %s`, strings.Join(known, ", "))
	}
	return d.fault("unknown family %.40q; the families are %s", title, strings.Join(known, ", "))
}

func (c catalog) write(e *encoder, emission hmm.Emission, change func(object) object) {
	w, hasZeros := emission.(emit.WithZeros)
	if hasZeros {
		emission = w.Positive
	}
	for _, f := range c {
		if members, _ := f.bind(emission); members != nil {
			change(append(members, zeroMember(&w.Zero))).write(e)
			return
		}
	}
	e.fail(fmt.Errorf("a model file cannot hold an emission of type %T", emission))
}
