package modelfile

import (
	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

// format is the newest version of the file that this package understands, and the one it writes.
const format = 1

// A document is a file's content before hmm.New has checked it.
type document struct {
	format        int
	states        []string
	sequence      string
	missing       []string
	labels, class string
	chain         chain
	emissions     []hmm.Emission
	fit           *fit.Report
}

func (doc *document) members() object {
	return object{
		optional("format", integer, &doc.format),
		optional("states", names, &doc.states),
		optional("sequence", name, &doc.sequence).omittedIf(doc.sequence == ""),
		optional("missing", names, &doc.missing).omittedIf(len(doc.missing) == 0),
		optional("labels", name, &doc.labels).omittedIf(doc.labels == ""),
		optional("class", name, &doc.class).omittedIf(doc.class == ""),
		doc.chain.startMember(),
		optional("transitions", matrix, &doc.chain.transitions).omittedIf(doc.chain.transitions == nil),
		doc.chain.edgesMember(doc.states),
		optional("second_order", matrices, &doc.chain.after).omittedIf(doc.chain.after == nil),
		optional("covariates", listOf(covariate, maxItems, oneALine), &doc.chain.covariates).omittedIf(doc.chain.covariates == nil),
		optional("durations", durationsCodec, &doc.chain.durations).omittedIf(doc.chain.durations == nil),
		optional("end", names, &doc.chain.end).omittedIf(doc.chain.end == nil),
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
	again := d.fork()
	if err := doc.members().read(d); err != nil {
		return doc, err
	}
	switch dense, sparse := doc.chain.transitions != nil, again.seek("edges"); {
	case dense && sparse:
		err = d.faultIn("edges", `stands in place of "transitions"; give only one of them`)
	case sparse:
		err = doc.chain.readEdges(again, doc.states)
	case !dense:
		err = d.faultIn("model", `lacks the key "transitions", or "edges" in its place`)
	}
	if err == nil {
		err = doc.chain.checkKind(d, doc.states)
	}
	return doc, err
}
