package xlsx

import (
	"regexp"
	"strings"
	"sync"
)

// A format says what a number stands for, judging by how it is shown.
type format uint8

const (
	plainFormat format = iota
	dateFormat
	dateTimeFormat
	clockFormat
	durationFormat
)

// readFormats returns the format of each style.
func readFormats(a *archive, part string) ([]format, error) {
	if part == "" {
		return nil, nil
	}
	var sheet struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Styles []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := a.unmarshal(part, &sheet); err != nil {
		return nil, err
	}
	custom := map[int]format{}
	for _, f := range sheet.Custom {
		custom[f.ID] = customFormat(f.Code)
	}
	formats := make([]format, len(sheet.Styles))
	for k, style := range sheet.Styles {
		f, ok := custom[style.Format]
		if !ok {
			f = builtInFormat(style.Format)
		}
		formats[k] = f
	}
	return formats, nil
}

// builtInFormat follows ECMA-376, part 1, 18.8.30. Some of the East Asian formats are dates in one
// language and clocks in another; a value below one day is read as a clock in either case.
func builtInFormat(id int) format {
	switch id {
	case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80:
		return clockFormat
	case 22, 77:
		return dateTimeFormat
	case 46, 79:
		return durationFormat
	}
	if 14 <= id && id <= 17 || 27 <= id && id <= 36 || 50 <= id && id <= 58 || 71 <= id && id <= 74 || id == 81 {
		return dateFormat
	}
	return plainFormat
}

// formatPiece matches, in this order, a literal, something in brackets, a word, seconds with
// their decimals, and a character.
var formatPiece = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|s\\?[.,]0+|.`)
})

func customFormat(code string) format {
	var date, month, clock, elapsed bool
	for _, piece := range formatPiece().FindAllString(strings.ToLower(code), -1) {
		if piece == ";" { // the rest is for negative numbers, zero and text
			break
		}
		switch piece[0] {
		case '0', '#', '?':
			return plainFormat
		case 'y', 'd':
			date = true
		case 'm':
			month = true // or minute
		case 'h', 's':
			clock = true
		case '[':
			elapsed = elapsed || strings.Trim(piece, "hms[") == "]"
		}
	}
	switch {
	case elapsed:
		return durationFormat
	case date && clock:
		return dateTimeFormat
	case clock:
		return clockFormat
	case date || month:
		return dateFormat
	}
	return plainFormat
}
