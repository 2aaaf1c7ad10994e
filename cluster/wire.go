package cluster

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// Values go between processes as JSON that keeps every bit, and is the same for the same value. A model file
// would not do, since it leaves out what only training needs.
var wire = json.JoinOptions(json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(func(e *jsontext.Encoder, x float64) error { return json.MarshalEncode(e, math.Float64bits(x)) }),
		json.MarshalToFunc(marshalNumbers), json.MarshalToFunc(marshalModel),
		json.MarshalToFunc(marshalKind[hmm.Chain]), json.MarshalToFunc(marshalKind[hmm.Emission]))),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalNumber), json.UnmarshalFromFunc(unmarshalNumbers), json.UnmarshalFromFunc(unmarshalModel),
		json.UnmarshalFromFunc(unmarshalKind[hmm.Chain]), json.UnmarshalFromFunc(unmarshalKind[hmm.Emission]))))

func marshal(value any) ([]byte, error) { return json.Marshal(value, wire) }
func encode(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w), value, wire)
}
func unmarshal(text []byte, value any) error { return json.Unmarshal(text, value, wire) }

func unmarshalNumber(d *jsontext.Decoder, x *float64) error {
	var bits uint64
	err := json.UnmarshalDecode(d, &bits)
	*x = math.Float64frombits(bits)
	return err
}

func marshalNumbers(e *jsontext.Encoder, numbers []float64) error {
	bytes, _ := binary.Append(nil, binary.LittleEndian, numbers) // which fails only for another type
	return json.MarshalEncode(e, bytes)
}

func unmarshalNumbers(d *jsontext.Decoder, numbers *[]float64) error {
	var bytes []byte
	if err := json.UnmarshalDecode(d, &bytes); err != nil || len(bytes) == 0 {
		return err
	}
	*numbers = make([]float64, len(bytes)/8)
	_, err := binary.Decode(bytes, binary.LittleEndian, *numbers)
	return err
}

type model struct {
	States    []string
	Chain     hmm.Chain
	Ends      []int
	Emissions []hmm.Emission
}

func marshalModel(e *jsontext.Encoder, m *hmm.Model) error {
	sent := model{States: m.States(), Chain: m.Chain(), Emissions: m.Emissions()}
	if ending, ok := sent.Chain.(hmm.Ending); ok {
		sent.Chain, sent.Ends = ending.Chain, ending.States
	}
	return json.MarshalEncode(e, sent)
}

func unmarshalModel(d *jsontext.Decoder, m **hmm.Model) (err error) {
	var sent *model
	if err = json.UnmarshalDecode(d, &sent); err != nil || sent == nil {
		return err
	}
	if sent.Ends != nil {
		sent.Chain = hmm.Ending{Chain: sent.Chain, States: sent.Ends}
	}
	if *m, err = hmm.New(sent.Chain, sent.Emissions...); err == nil {
		*m, err = (*m).WithStates(sent.States...)
	}
	return err
}

// kinds has each chain and family that the command can make.
var kinds = []any{
	hmm.Matrix{}, hmm.Sparse{}, hmm.Logit{}, hmm.SecondOrder{}, hmm.SemiMarkov{},
	emit.Bernoulli{}, emit.Beta{}, emit.Binomial{}, emit.Categorical{}, emit.Exponential{}, emit.Gamma{}, emit.Gaussian{},
	emit.LogNormal{}, emit.Mixture{}, emit.MVGaussian{}, emit.NegBinomial{}, emit.Poisson{}, emit.Precomputed{},
	emit.Regression{}, emit.Student{}, emit.Token{}, emit.VonMises{}, emit.WithZeros{},
}

type tagged[T any] struct {
	Kind  string
	Value T
}

func marshalKind[T any](e *jsontext.Encoder, value *T) error {
	return json.MarshalEncode(e, tagged[any]{fmt.Sprintf("%T", *value), *value})
}

func unmarshalKind[T any](d *jsontext.Decoder, value *T) error {
	var sent tagged[jsontext.Value]
	if err := json.UnmarshalDecode(d, &sent); err != nil {
		return err
	}
	k := slices.IndexFunc(kinds, func(kind any) bool { _, suits := kind.(T); return suits && fmt.Sprintf("%T", kind) == sent.Kind })
	if k < 0 {
		return fmt.Errorf("a model with %s cannot be sent", sent.Kind)
	}
	own := reflect.New(reflect.TypeOf(kinds[k]))
	err := json.Unmarshal(sent.Value, own.Interface(), d.Options())
	*value = own.Elem().Interface().(T)
	return err
}
