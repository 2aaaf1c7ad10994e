package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/label"
)

func writeEvaluation(w io.Writer, e *label.Evaluation, states []string) {
	list := func(items []string) string { return "[" + strings.Join(items, ",") + "]" }
	tally := func(t label.Tally) string {
		return fmt.Sprintf(`"accuracy":%s,"rows":%d,"right":%d`, jsonNumber(t.Share()), t.Rows, t.Right)
	}
	fmt.Fprint(w, "{", tally(e.Accuracy))
	if e.Known.Rows+e.Unseen.Rows > 0 {
		fmt.Fprintf(w, `,"known":{%s},"unseen":{%s}`, tally(e.Known), tally(e.Unseen))
	}
	var byLabel []string
	for k := range e.Labels {
		byLabel = append(byLabel, fmt.Sprintf(`{"rows":%d,"precision":%s,"recall":%s,"f1":%s}`,
			e.Recall(k).Rows, jsonNumber(e.Precision(k).Share()), jsonNumber(e.Recall(k).Share()), jsonNumber(e.F1(k))))
	}
	labels := display.Map(e.Labels, jsonString)
	fmt.Fprintf(w, `,"matching":%s,"by_label":%s,"labels":%s,"confusion":%s}`+"\n",
		jsonObject(states, display.Map(e.LabelOf, func(k int) string { return labels[k] })), jsonObject(e.Labels, byLabel), list(labels),
		list(display.Map(e.Confusion, func(row []int) string { return list(display.Map(row, strconv.Itoa)) })))
}

func describeEvaluation(w io.Writer, e *label.Evaluation, states []string, pairing label.Pairing) {
	describe := func(title string, t label.Tally) {
		fmt.Fprintf(w, "%s %s: %d of %s.\n", title, display.Percent(t.Share()), t.Right, count(t.Rows, "row"))
	}
	if describe("Accuracy", e.Accuracy); e.Known.Rows+e.Unseen.Rows > 0 {
		describe("Known words", e.Known)
		describe("Unseen words", e.Unseen)
	}
	if pairing == label.ByMatch {
		g := grid{textColumns: 2}
		g.addColumn("state", states)
		g.addColumn("matched to", display.Map(e.LabelOf, func(k int) string { return e.Labels[k] }))
		fmt.Fprint(w, "\n", g)
	}
	scores, confusion := grid{textColumns: 1}, grid{textColumns: 1}
	scores.add("label", "rows", "precision", "recall", "F1")
	confusion.add(append([]string{"label"}, e.Labels...)...)
	for k, name := range e.Labels {
		scores.add(name, strconv.Itoa(e.Recall(k).Rows), display.Percent(e.Precision(k).Share()), display.Percent(e.Recall(k).Share()), display.Percent(e.F1(k)))
		confusion.add(append([]string{name}, display.Map(e.Confusion[k], strconv.Itoa)...)...)
	}
	fmt.Fprint(w, "\n", scores, "\nThe rows of each label, by what they were decoded as:\n", confusion)
}
