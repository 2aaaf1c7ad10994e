package modelfile

import (
	"slices"

	"github.com/trellis-go/hmm/emit"
)

// families lists every emission family that a file can hold, with its keys.
var families = append(slices.Clip(components), familyOf("mixture", func(e *emit.Mixture) object {
	return object{required("weights", byState, &e.Weights), required("components", listOf(components.codec(), emit.MaxComponents, oneALine), &e.Components)}
}), familyOf("token", func(e *emit.Token) object {
	return object{
		column(&e.Column), required("words", names, &e.Words), required("counts", byState, &e.Counts),
		optional("first", matrix, &e.First).omittedIf(e.First == nil), optional("after", matrices, &e.After).omittedIf(e.After == nil),
	}
}))

var emission = families.codec()

func column(variable *string) member                  { return required("column", name, variable) }
func perState(key string, variable *[]float64) member { return required(key, numbers, variable) }

// components are the families that a mixture can be made of.
var components = catalog{
	familyOf("bernoulli", func(e *emit.Bernoulli) object {
		return object{column(&e.Column), perState("probability", &e.Probability)}
	}),
	familyOf("beta", func(e *emit.Beta) object {
		return object{column(&e.Column), perState("alpha", &e.Alpha), perState("beta", &e.Beta)}
	}),
	familyOf("binomial", func(e *emit.Binomial) object {
		return object{
			column(&e.Column), required("trials", integer, &e.Trials),
			optional("trials_column", name, &e.TrialsColumn).omittedIf(e.TrialsColumn == ""),
			perState("probability", &e.Probability),
		}
	}),
	familyOf("categorical", func(e *emit.Categorical) object {
		return object{column(&e.Column), required("symbols", names, &e.Symbols), required("probabilities", byState, &e.Probabilities)}
	}),
	familyOf("exponential", func(e *emit.Exponential) object {
		return object{column(&e.Column), perState("rate", &e.Rate)}
	}),
	familyOf("gamma", func(e *emit.Gamma) object {
		return object{column(&e.Column), perState("mean", &e.Mean), perState("shape", &e.Shape)}
	}),
	familyOf("gaussian", func(e *emit.Gaussian) object {
		return object{column(&e.Column), perState("mean", &e.Mean), perState("sd", &e.SD)}
	}),
	familyOf("lognormal", func(e *emit.LogNormal) object {
		return object{column(&e.Column), perState("meanlog", &e.MeanLog), perState("sdlog", &e.SDLog)}
	}),
	familyOf("mvgaussian", func(e *emit.MVGaussian) object {
		return object{required("columns", names, &e.Columns), required("mean", byState, &e.Mean), required("covariance", matrices, &e.Covariance)}
	}),
	familyOf("negbinomial", func(e *emit.NegBinomial) object {
		return object{column(&e.Column), perState("mean", &e.Mean), perState("size", &e.Size)}
	}),
	familyOf("poisson", func(e *emit.Poisson) object {
		return object{column(&e.Column), perState("rate", &e.Rate)}
	}),
	familyOf("precomputed", func(e *emit.Precomputed) object {
		return object{required("columns", names, &e.Columns)}
	}),
	familyOf("regression", func(e *emit.Regression) object {
		return object{
			column(&e.Column),
			optional("lags", integer, &e.Lags).omittedIf(e.Lags == 0),
			optional("on", names, &e.On).omittedIf(len(e.On) == 0),
			perState("intercept", &e.Intercept), required("slopes", byState, &e.Slopes), perState("sd", &e.SD),
			optional("centers", numbers, &e.Centers).omittedIf(e.Centers == nil),
		}
	}),
	familyOf("student", func(e *emit.Student) object {
		return object{column(&e.Column), perState("mean", &e.Mean), perState("scale", &e.Scale), perState("df", &e.DF)}
	}),
	familyOf("vonmises", func(e *emit.VonMises) object {
		return object{column(&e.Column), perState("mean", &e.Mean), perState("concentration", &e.Concentration)}
	}),
}
