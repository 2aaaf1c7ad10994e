package cli

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Results may hold a value for each of 1e8 rows, so they are appended piece by piece.

// appendNumber gives the shortest digits that read back to x.
func appendNumber(line []byte, x float64) []byte {
	if size := math.Abs(x); size == 0 || 1e-4 <= size && size < 1e21 {
		return strconv.AppendFloat(line, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, x, 'e', -1, 64)
}

func appendNumbers(line []byte, values []float64) []byte {
	for k, x := range values {
		line = appendNumber(appendComma(line, k), x)
	}
	return line
}

// appendComma appends what comes before the kth item of a list.
func appendComma(line []byte, k int) []byte {
	if k > 0 {
		return append(line, ',')
	}
	return line
}

func appendList(line []byte, values []float64) []byte {
	return append(appendNumbers(append(line, '['), values), ']')
}

func jsonNumber(x float64) string {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return "null"
	}
	return string(appendNumber(nil, x))
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string always has an encoding
	return string(encoded)
}

// jsonObject takes values that are JSON already.
func jsonObject(keys, values []string) string {
	members := make([]string, len(keys))
	for k, key := range keys {
		members[k] = jsonString(key) + ":" + values[k]
	}
	return "{" + strings.Join(members, ",") + "}"
}
