package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestDecimalsAreRoundedAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		digits := fmt.Sprintf("%028d", random.Uint64N(1e19)>>random.IntN(32))
		point := 1 + random.IntN(27)
		tie := fmt.Sprint(1<<52+random.Uint64N(1<<52), []string{".5", ".500", ".499", ".501"}[random.IntN(4)])
		for _, cell := range []string{digits, "-" + digits[:point] + "." + digits[point:], tie} {
			want, _ := strconv.ParseFloat(cell, 64)
			if got, ok := parseDecimal([]byte(cell), '.'); !ok || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%s is %v (%v), want %v", cell, got, ok, want)
			}
		}
	}
}

// FuzzISODates holds the short cut for dates to time.Parse.
func FuzzISODates(f *testing.F) {
	for _, cell := range []string{"2024-02-29", "2023-02-29", "2024-01-31T23:59", "2024-01-31 24:00:00", "1901-01-31 07:08:09", "2024-01-31T07:08:09.025Z", "2024-01-31Z", "2024-01-31 07:08Z"} {
		f.Add(cell)
	}
	var day isoDay
	f.Fuzz(func(t *testing.T, cell string) {
		got, ok := day.parse([]byte(cell))
		agrees := func(layout string) bool {
			want, err := time.Parse(layout, cell)
			return err == nil && got == moment{want.Unix(), float64(want.Nanosecond())}
		}
		if ok && !slices.ContainsFunc(withTimes(time.DateOnly), agrees) {
			t.Errorf("%q is read as %v", cell, got)
		}
	})
}
