package modelfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// families lists every emission family that a file can hold, with its keys.
var families = []family{
	familyOf("categorical", func(e *emit.Categorical) object {
		return object{
			required("column", name, &e.Column),
			required("symbols", names, &e.Symbols),
			required("probabilities", byState, &e.Probabilities),
		}
	}),
	familyOf("gaussian", func(e *emit.Gaussian) object {
		return object{
			required("column", name, &e.Column),
			required("mean", numbers, &e.Mean),
			required("sd", numbers, &e.SD),
		}
	}),
	familyOf("poisson", func(e *emit.Poisson) object {
		return object{
			required("column", name, &e.Column),
			required("rate", numbers, &e.Rate),
		}
	}),
}

type family struct {
	name string
	read func(*decoder) (hmm.Emission, error)
	bind func(hmm.Emission) (members object, ok bool) // not ok for an emission of another family
}

func familyOf[E hmm.Emission](title string, parameters func(*E) object) family {
	members := func(e *E) object {
		return append(object{required("family", name, new(title))}, parameters(e)...)
	}
	return family{
		name: title,
		read: func(d *decoder) (hmm.Emission, error) {
			var e E
			err := members(&e).read(d)
			return e, err
		},
		bind: func(emission hmm.Emission) (object, bool) {
			e, ok := emission.(E)
			return members(&e), ok
		},
	}
}

var emission = codec[hmm.Emission]{read: readEmission, write: writeEmission}

// readEmission looks ahead for the family, which decides what the other keys mean.
func readEmission(d *decoder) (hmm.Emission, error) {
	var title string
	if ahead := d.fork(); d.PeekKind() == '{' && ahead.seek("family") {
		title, _ = name.read(ahead) // what is not a name is no family's name
	}
	if k := slices.IndexFunc(families, func(f family) bool { return f.name == title }); k >= 0 {
		return families[k].read(d)
	}

	if _, err := d.expect("an object", '{'); err != nil {
		return nil, err
	}
	known := make([]string, len(families))
	for k, f := range families {
		known[k] = f.name
	}
	if title == "" {
		return nil, d.fault(`needs a "family": one of %s`, strings.Join(known, ", "))
	}
	return nil, d.fault("unknown family %.40q; the families are %s", title, strings.Join(known, ", "))
}

func writeEmission(e *encoder, emission hmm.Emission) {
	for _, f := range families {
		if members, ok := f.bind(emission); ok {
			members.write(e)
			return
		}
	}
	e.fail(fmt.Errorf("a model file cannot hold an emission of type %T", emission))
}
