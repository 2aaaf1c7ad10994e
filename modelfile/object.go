package modelfile

import (
	"slices"
	"strings"
)

// An object lists the keys that a JSON object may have, in the order in which they are written.
type object []member

// A member ties a key to the variable that holds its value.
type member struct {
	key      string
	read     func(*decoder) error
	write    func(*encoder)
	required bool // when reading
	omitted  bool // when writing
}

func optional[T any](key string, c codec[T], variable *T) member {
	return member{
		key: key,
		read: func(d *decoder) (err error) {
			*variable, err = c.read(d)
			return err
		},
		write: func(e *encoder) { c.write(e, *variable) },
	}
}

func required[T any](key string, c codec[T], variable *T) member {
	m := optional(key, c, variable)
	m.required = true
	return m
}

// objectOf returns the codec of a struct.
func objectOf[T any](members func(*T) object) codec[T] {
	return codec[T]{
		read: func(d *decoder) (value T, err error) {
			err = members(&value).read(d)
			return value, err
		},
		write: func(e *encoder, value T) { members(&value).write(e) },
	}
}

func (m member) omittedIf(empty bool) member {
	m.omitted = empty
	return m
}

func (o object) read(d *decoder) error {
	if _, err := d.expect("an object", '{'); err != nil {
		return err
	}
	opening, seen := d.mark(), make([]bool, len(o))
	for d.PeekKind() != '}' {
		key, err := name.read(d)
		if err != nil {
			return err
		}
		k := slices.IndexFunc(o, func(m member) bool { return m.key == key })
		switch {
		case k < 0:
			return d.faultAt(place{d.offset, opening.part}, "unknown key %.40q; the keys here are %s", key, o.keys())
		case seen[k]:
			return d.fault("duplicate key")
		}
		seen[k] = true
		if err := o[k].read(d); err != nil {
			return err
		}
	}
	for k, m := range o {
		if m.required && !seen[k] {
			return d.faultAt(opening, "lacks the key %q", m.key)
		}
	}
	_, err := d.next()
	return err
}

func (o object) keys() string {
	keys := make([]string, len(o))
	for k, m := range o {
		keys[k] = m.key
	}
	return strings.Join(keys, ", ")
}

func (o object) write(e *encoder) { o.writeIn(e, oneALine) }

func (o object) writeIn(e *encoder, l layout) {
	o = slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.omitted })
	e.enclose("{", "}", l, len(o), func(k int) {
		name.write(e, o[k].key)
		e.put(": ")
		o[k].write(e)
	})
}
