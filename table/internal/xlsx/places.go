package xlsx

import "strconv"

// The size of a sheet. The header is one of its rows.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// columnName returns A for 0 and AA for 26.
func columnName(column int) string {
	if column < 0 {
		return ""
	}
	return columnName(column/26-1) + string(rune('A'+column%26))
}

// parsePlace returns column 1 and row 7 for B7.
func parsePlace(place string) (column, row int, ok bool) {
	for ; place != "" && 'A' <= place[0] && place[0] <= 'Z' && column <= MaxColumns; place = place[1:] {
		column = column*26 + int(place[0]-'A') + 1
	}
	row, err := strconv.Atoi(place)
	return column - 1, row, err == nil && 1 <= column && column <= MaxColumns
}
