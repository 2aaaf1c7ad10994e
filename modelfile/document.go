package modelfile

import (
	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

// format is the newest version of the file that this package understands, and the one it writes.
const format = 1

// A document is a file's content before hmm.New has checked it.
type document struct {
	format    int
	states    []string
	sequence  string
	chain     hmm.Matrix
	emissions []hmm.Emission
	fit       *fit.Report
}

func (doc *document) members() object {
	return object{
		optional("format", integer, &doc.format),
		optional("states", names, &doc.states),
		optional("sequence", name, &doc.sequence).omittedIf(doc.sequence == ""),
		startMember(&doc.chain),
		required("transitions", matrix, &doc.chain.Transitions),
		required("emissions", listOf(emission, maxItems, oneALine), &doc.emissions),
		optional("fit", report, &doc.fit).omittedIf(doc.fit == nil),
	}
}

// readDocument looks ahead for the format, because a newer one explains any unknown key before it.
func readDocument(d *decoder) (doc document, err error) {
	if ahead := d.fork(); ahead.seek("format") {
		switch version, err := integer.read(ahead); {
		case err != nil:
			return doc, err
		case version > format:
			return doc, ahead.fault("%d is newer than this version of hmm, which reads format %d", version, format)
		case version < 1:
			return doc, ahead.fault("the first format is 1, not %d", version)
		}
	}
	err = doc.members().read(d)
	return doc, err
}

// startMember holds a list of probabilities, or the word "stationary".
func startMember(chain *hmm.Matrix) member {
	const stationary = "stationary"
	start := required("start", numbers, &chain.Start)
	readList := start.read
	start.read = func(d *decoder) error {
		if d.PeekKind() == '[' {
			return readList(d)
		}
		const want = `a list or "` + stationary + `"`
		word, err := d.expect(want, '"')
		if err == nil && word.String() != stationary {
			return d.unexpected(want, word)
		}
		chain.Stationary = true
		return err
	}
	if chain.Stationary {
		start.write = func(e *encoder) { name.write(e, stationary) }
	}
	return start
}

var report = codec[*fit.Report]{
	read: func(d *decoder) (*fit.Report, error) {
		r := new(fit.Report)
		return r, reportMembers(r).read(d)
	},
	write: func(e *encoder, r *fit.Report) { reportMembers(r).write(e) },
}

func reportMembers(r *fit.Report) object {
	return object{
		optional("log_likelihood", number, &r.LogLikelihood),
		optional("parameters", integer, &r.Parameters),
		optional("aic", number, &r.AIC),
		optional("bic", number, &r.BIC),
		optional("iterations", integer, &r.Iterations),
		optional("converged", boolean, &r.Converged),
		optional("warnings", listOf(name, maxItems, oneALine), &r.Warnings),
	}
}
