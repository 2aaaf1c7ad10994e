package table

import (
	"fmt"
	"math"
)

// maxLateKeys bounds the empty cells, which grow with the square of the lines if each has a new key.
const maxLateKeys = 1000

// jsonKeys gives the keys of JSON objects their columns.
type jsonKeys struct {
	keys          []string // by column, as they were spelled: most objects have them in this order
	exact, folded map[string]int
	keepsNew      bool // a key that is like no other gets a column
	newKey        func(name string)
	most          int
}

func newJSONKeys() jsonKeys {
	return jsonKeys{exact: map[string]int{}, folded: map[string]int{}, keepsNew: true, most: math.MaxInt}
}

// endHead makes further keys late ones, which matter only if cells are kept.
func (k *jsonKeys) endHead(r *reader) {
	k.keepsNew, k.most = r.KeepCells, len(k.keys)+maxLateKeys
	k.newKey = func(name string) {
		if r.cells != nil && r.live != nil {
			r.warn(0, fmt.Errorf("the key %s is left out of the result, since the first lines lack it", quote(name)))
		} else if r.cells != nil {
			r.cells.widen(name)
		}
	}
}

func (k *jsonKeys) addKey(key, name string) error {
	switch len(k.keys) {
	case MaxColumns:
		return errManyColumns
	case k.most:
		return fmt.Errorf("has the new key %s, past the limit of %d that the first lines lack", quote(name), maxLateKeys)
	}
	k.newKey(name)
	if _, ok := k.folded[fold(name)]; !ok {
		k.folded[fold(name)] = len(k.keys)
	}
	k.exact[name], k.keys = len(k.keys), append(k.keys, key)
	return nil
}

func (k *jsonKeys) twice(column int) error {
	key := k.keys[column]
	return fmt.Errorf("has the key %s twice", quote(key[1:len(key)-1]))
}
