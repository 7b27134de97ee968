package ask

import (
	"encoding/binary"
	"slices"
)

// basket is how many hosts of each model are bought.
type basket []int

func (b basket) minus(other basket) basket {
	left := slices.Clone(b)
	for i := range left {
		left[i] -= other[i]
	}
	return left
}

func (b basket) within(other basket) bool {
	for i, n := range b {
		if n > other[i] {
			return false
		}
	}
	return true
}

func (b basket) key() string {
	key := make([]byte, 0, 3*mostModels)
	for _, n := range b {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return string(key)
}

func (b basket) hosts() (hosts int) {
	for _, n := range b {
		hosts += n
	}
	return hosts
}
