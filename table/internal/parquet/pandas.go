package parquet

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go/format"
)

// pandasNotes asks pandas for its nullable types where whole numbers or booleans have nulls.
// Without that it makes floats of the numbers, and so rounds the large ones.
func pandasNotes(columns []column) []note {
	var entries []string
	for k := range columns {
		c := &columns[k]
		if stored, nullable := c.pandasTypes(); c.hasNulls && nullable != "" {
			name := sure(jsontext.AppendQuote(nil, c.Name))
			entries = append(entries, fmt.Sprintf(
				`{"name":%s,"field_name":%[1]s,"pandas_type":%q,"numpy_type":%q,"metadata":null}`, name, stored, nullable))
		}
	}
	if entries == nil {
		return nil
	}
	return []note{{"pandas", `{"index_columns":[],"column_indexes":[],"columns":[` + strings.Join(entries, ",") + `]}`}}
}

func (s storage) pandasTypes() (stored, nullable string) {
	switch {
	case s.physical == format.Boolean:
		return "bool", "boolean"
	case s.unsigned:
		nullable = fmt.Sprint("UInt", s.integerBits())
	case s.isPlainNumber():
		nullable = fmt.Sprint("Int", s.integerBits())
	}
	return strings.ToLower(nullable), nullable
}
