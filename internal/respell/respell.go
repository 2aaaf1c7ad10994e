// Package respell knows how programs write the same symbol differently.
package respell

import (
	"slices"
	"strings"
)

// Alike returns the spellings of a whole number or a truth value, such as 1 and 1.0, or nil for any other text.
func Alike(text string) []string {
	switch whole := strings.TrimSuffix(text, ".0"); {
	case strings.EqualFold(text, "true"):
		return []string{"true", "True", "TRUE"}
	case strings.EqualFold(text, "false"):
		return []string{"false", "False", "FALSE"}
	case whole != "" && strings.Trim(whole, "-0123456789") == "":
		return []string{whole, whole + ".0"}
	}
	return nil
}

// Unify returns the symbols with one spelling for those that are alike.
func Unify(symbols []string) []string {
	present, unified := map[string]bool{}, slices.Clone(symbols)
	for _, symbol := range symbols {
		present[symbol] = true
	}
	for k, symbol := range symbols {
		alike := Alike(symbol)
		if first := slices.IndexFunc(alike, func(other string) bool { return present[other] }); first >= 0 {
			unified[k] = alike[first]
		}
	}
	return unified
}
