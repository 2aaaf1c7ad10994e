package main

import "testing"

func TestMatchIsMostlyRightAndBeatsSnapping(t *testing.T) {
	const least = 0.84 // the roads alone, with no weights on the moves, stay below it
	roads := segments()
	for seed := range uint64(5) {
		fixes, truth := drive(roads, 1000, seed)
		path, err := match(roads, fixes)
		if err != nil {
			t.Fatal(err)
		}
		matched, snapped := shareRight(path, truth), shareRight(snap(roads, fixes), truth)
		if matched < least || matched < snapped+0.08 {
			t.Errorf("seed %d: %.2f of the fixes are right when matched, and %.2f when snapped", seed, matched, snapped)
		}
		for k, next := range path[1:] {
			if next != path[k] && !path[k].leadsTo(next) {
				t.Errorf("seed %d: no road leads from %c to %c", seed, path[k], next)
			}
		}
	}
}
