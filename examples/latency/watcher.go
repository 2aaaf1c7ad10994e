package main

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

const (
	sure      = 0.95 // a regime is announced at this probability, so that one slow request is no change
	surprise  = 10   // in nats, of the latency's log
	mostHosts = 1_000_000
)

var regimes = []string{"healthy", "slow", "failing"}

// A watcher has a filter for each host, and one model for all.
type watcher struct {
	model *hmm.Model
	mutex sync.Mutex
	hosts map[string]*host
}

type host struct {
	filter *hmm.Filter
	regime int // the one last announced
}

type alert struct {
	Host   string `json:"host,omitempty"`
	Kind   string `json:"kind"` // "change", "surprise" or "refused"
	Detail string `json:"detail"`
}

// newWatcher has a model that is written by hand. A real service would read one that hmm fit has learnt.
func newWatcher() (*watcher, error) {
	model, err := hmm.New(
		hmm.Markov([]float64{.98, .015, .005}, [][]float64{{.998, .0015, .0005}, {.01, .985, .005}, {.005, .015, .98}}),
		emit.LogNormal{Column: "ms", MeanLog: []float64{math.Log(20), math.Log(200), math.Log(3000)}, SDLog: []float64{.5, .6, .6}},
	)
	return &watcher{model: model, hosts: map[string]*host{}}, err
}

func (w *watcher) observe(name string, milliseconds float64) (alerts []alert) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	h := w.hosts[name]
	if h == nil && len(w.hosts) == mostHosts {
		return []alert{{name, "refused", "there are too many hosts"}}
	} else if h == nil {
		h = &host{filter: w.model.Filter()}
		w.hosts[name] = h
	}
	estimate, err := h.filter.Update(milliseconds)
	if err != nil { // the filter is as it was, and takes the next row
		return []alert{{name, "refused", err.Error()}}
	}
	// A density depends on its unit. That of the log does not.
	if estimate.LogLikelihood+math.Log(milliseconds) < -surprise {
		alerts = append(alerts, alert{name, "surprise", fmt.Sprintf("%g ms is unlike what came before", milliseconds)})
	}
	if regime := slices.IndexFunc(estimate.Probabilities, func(p float64) bool { return p >= sure }); regime >= 0 && regime != h.regime {
		alerts, h.regime = append(alerts, alert{name, "change", regimes[h.regime] + " to " + regimes[regime]}), regime
	}
	return alerts
}
