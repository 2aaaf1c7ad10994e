package emit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shape is what a word looks like in any language.
type shape int

const (
	plain shape = iota // also all words of scripts without capitals
	capitalized
	capitals
	compound // letters with other marks, such as a hyphen
	capitalizedCompound
	number
	lettersAndDigits
	marks
	allShapes
)

var shapeNames = [allShapes]string{"aa", "Aa", "AA", "a-a", "A-a", "9", "a9", "?"}

func shapeOf(word string) shape {
	var upper, lower, digits, others int
	for _, r := range word {
		switch {
		case unicode.IsUpper(r) || unicode.IsTitle(r):
			upper++
		case unicode.IsLetter(r) || unicode.IsMark(r):
			lower++
		case unicode.IsNumber(r):
			digits++
		default:
			others++
		}
	}
	switch letters := upper + lower; {
	case letters == 0 && digits == 0:
		return marks
	case letters == 0:
		return number
	case digits > 0:
		return lettersAndDigits
	case lower == 0:
		return capitals
	case others > 0 && upper > 0:
		return capitalizedCompound
	case others > 0:
		return compound
	case upper > 0:
		return capitalized
	}
	return plain
}

// A kind is the words of one shape that end alike, whatever their case.
type kind struct {
	shape  shape
	ending string
}

const (
	longestEnding = 5 // in characters
	fewestAlike   = 2 // the words that make a kind
	// A kind is broad if it is a whole shape, or has so many words and one in so many of all.
	fewestInBroad, broadShare = 50, 100
)

// eachKind yields a word's kinds, from the widest, until f returns false.
func eachKind(word string, f func(kind) bool) {
	shape, lower := shapeOf(word), strings.ToLower(word)
	for start, runes := len(lower), 0; f(kind{shape, lower[start:]}) && start > 0 && runes < longestEnding; runes++ {
		_, size := utf8.DecodeLastRuneInString(lower[:start])
		start -= size
	}
}

// A lexicon sorts all text into a finite list of symbols: the known words, then their spellings in other letter
// cases, and then a kind for all else. It depends on the words alone, and not on their counts.
type lexicon struct {
	symbols          []string
	words, spellings int     // the symbols up to the end of each
	kindOf           []int32 // by spelling: the narrowest
	firstOf          []int32 // by spelling: the first word that differs from it only in case

	kinds  []kind
	wider  []int32 // by kind; -1 for a whole shape
	byKind map[kind]int32

	broad  []int32 // by kind: which of the broad kinds is the narrowest that has it
	broads int
}

func newLexicon(words []string) *lexicon {
	l := &lexicon{symbols: slices.Clone(words), words: len(words), byKind: make(map[kind]int32, len(words))}
	taken := make(map[string]bool, 3*len(words))
	for _, word := range words {
		taken[word] = true
	}
	l.addSpellings(taken)
	l.addKinds()
	for _, k := range l.kinds {
		name := "<" + shapeNames[k.shape] + ":" + k.ending + ">"
		for taken[name] {
			name += ">"
		}
		l.symbols, taken[name] = append(l.symbols, name), true
	}
	return l
}

func (l *lexicon) addSpellings(taken map[string]bool) {
	firsts := make(map[string]int32, l.words)
	l.firstOf = make([]int32, l.words, 3*l.words)
	for k, word := range l.symbols[:l.words] {
		lower := strings.ToLower(word)
		if first, ok := firsts[lower]; ok {
			l.firstOf[k] = first
			continue
		}
		l.firstOf[k], firsts[lower] = int32(k), int32(k)
		_, size := utf8.DecodeRuneInString(lower)
		for _, other := range []string{lower, strings.ToTitle(lower[:size]) + lower[size:], strings.ToUpper(lower)} {
			if !taken[other] {
				l.symbols, l.firstOf, taken[other] = append(l.symbols, other), append(l.firstOf, int32(k)), true
			}
		}
	}
	l.spellings = len(l.symbols)
}

// addKinds lists each shape, and each kind that enough words have. The wider come first.
func (l *lexicon) addKinds() {
	add := func(k kind, wider int32) {
		l.byKind[k], l.kinds, l.wider = int32(len(l.kinds)), append(l.kinds, k), append(l.wider, wider)
	}
	for s := range allShapes {
		add(kind{shape: s}, -1)
	}
	alike := make(map[kind]int, 2*l.words)
	for _, word := range l.symbols[:l.words] {
		var wider int32
		eachKind(word, func(k kind) bool {
			if alike[k]++; alike[k] == fewestAlike && k.ending != "" {
				add(k, wider)
			}
			wider = l.byKind[k]
			return true
		})
	}
	for k, each := range l.kinds {
		if l.wider[k] < 0 || alike[each] >= max(fewestInBroad, l.words/broadShare) {
			l.broad, l.broads = append(l.broad, int32(l.broads)), l.broads+1
		} else {
			l.broad = append(l.broad, l.broad[l.wider[k]])
		}
	}
	l.kindOf = make([]int32, l.spellings)
	for k, spelling := range l.symbols {
		l.kindOf[k] = l.narrowest(spelling)
	}
}

func (l *lexicon) narrowest(word string) (found int32) {
	eachKind(word, func(k kind) bool {
		index, listed := l.byKind[k]
		if listed {
			found = index
		}
		return listed
	})
	return found
}

func (l *lexicon) classify(word string) int { return l.spellings + int(l.narrowest(word)) }

func (l *lexicon) broadAt(symbol int) int {
	if symbol < l.spellings {
		return int(l.broad[l.kindOf[symbol]])
	}
	return int(l.broad[symbol-l.spellings])
}
