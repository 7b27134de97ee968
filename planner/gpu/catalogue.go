// Package gpu knows GPU models by the names that people and tools give them.
package gpu

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// smallestGiB is each family's memory on its makers' data sheets; where there are several sizes,
// the smallest.
var smallestGiB = map[string]int64{
	"p100": 16, "v100": 16, "t4": 16, "a10": 24, "a30": 24, "a100": 40, "l4": 24, "l40s": 48,
	"h100": 80, "h200": 141, "b200": 180, "mi300x": 192,
}

// statedSize finds the size in names such as A100-SXM4-80GB and V100M32.
var statedSize = regexp.MustCompile(`\b(\d{1,3}) ?gi?b\b|\b(\d{2,3})g$|^v100m(16|32)$`)

var brands = []string{"nvidia", "tesla", "amd", "instinct"}

// Canonical spells a model so that its spellings compare equal: letter case, the maker's brand,
// and hyphens against spaces make no difference.
func Canonical(model string) string {
	var words []string
	for _, word := range strings.FieldsFunc(strings.ToLower(model), func(r rune) bool { return r == ' ' || r == '-' || r == '_' }) {
		if !slices.Contains(brands, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// MemoryMiB is the memory of one device of the model, or 0 if it is not known.
func MemoryMiB(model string) int64 {
	name := Canonical(model)
	if m := statedSize.FindStringSubmatch(name); m != nil {
		gib, _ := strconv.ParseInt(m[1]+m[2]+m[3], 10, 64)
		return gib * 1024
	}
	family, _, _ := strings.Cut(name, " ")
	return smallestGiB[family] * 1024
}
