package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A cell has the nanoseconds a row of one job on one workload.
type cell struct {
	name   string
	ours   []float64 // for each tier
	theirs []float64 // for each peer
}

func (c cell) fasterPeer() int { return slices.Index(c.theirs, slices.Min(c.theirs)) }

func (c cell) ratio(tier int) float64 { return slices.Min(c.theirs) / c.ours[tier] }

func grid() error {
	fmt.Printf("Our nanoseconds a row on %s, and our speed against the faster peer: hmmlearn (h) or JAX (j).\n\n", (*tiers)[0])
	var cells []cell
	err := jobTable(*jobs).print(recipes(2, 3, 4, 8, 16, 32, 64, 256), func(r recipe, w *workload, j job) (string, error) {
		c, err := measureCell(w, j)
		if err != nil {
			return "", err
		}
		if len(*peers) == 0 {
			return figure(c.ours[0]), nil
		}
		c.name = fmt.Sprintf("%s: %s", j.title, r)
		cells = append(cells, c)
		return fmt.Sprintf("%s (%.1fx %.1s)", figure(c.ours[0]), c.ratio(0), (*peers)[c.fasterPeer()]), nil
	})
	if err == nil && cells != nil {
		printMeans(cells)
		printLowest(cells)
	}
	return err
}

func measureCell(w *workload, j job) (cell, error) {
	timed := *tiers
	if len(*peers) == 0 {
		timed = timed[:1] // the others appear only in ratios
	}
	var runners []runner
	for k, tier := range timed {
		r := ourRunner(w, j).on(tier)
		r.minor = k > 0
		runners = append(runners, r)
	}
	checked := timed
	for _, p := range *peers {
		r, err := peerRunner(p, w, j, checked...)
		if err != nil {
			return cell{}, err
		}
		runners = append(runners, r)
		checked = timed[:1] // one peer's word is enough for the slower tiers
	}
	times, err := race(runners...)
	if err != nil {
		return cell{}, err
	}
	return cell{ours: times[:len(timed)], theirs: times[len(timed):]}, nil
}

func printMeans(cells []cell) {
	mean := func(ratio func(cell) float64) string {
		logs := 0.0
		for _, c := range cells {
			logs += math.Log(ratio(c))
		}
		return fmt.Sprintf("%.2fx", math.Exp(logs/float64(len(cells))))
	}
	fmt.Printf("\nGeometric means of %d cells:\n\n", len(cells))
	printHeader([]string{"Kernel"}, append([]string{"Against the faster peer"}, names(*peers)...)...)
	for t, tier := range *tiers {
		row := []string{tier.String(), mean(func(c cell) float64 { return c.ratio(t) })}
		for p := range *peers {
			row = append(row, mean(func(c cell) float64 { return c.theirs[p] / c.ours[t] }))
		}
		printRow(row...)
	}
}

func printLowest(cells []cell) {
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.ratio(0), b.ratio(0)) })
	fmt.Print("\nThe lowest cells, in nanoseconds a row:\n\n")
	printHeader([]string{"Cell"}, slices.Concat([]string{"Ratio"}, names(*tiers), names(*peers))...)
	for _, c := range cells[:min(len(cells), 10)] {
		row := []string{c.name, fmt.Sprintf("%.1fx", c.ratio(0))}
		for _, took := range slices.Concat(c.ours, c.theirs) {
			row = append(row, figure(took))
		}
		printRow(row...)
	}
}
