package yarn

import (
	"cmp"
	"slices"

	"headroom/planner/importer/source"
)

// size is MiB, vcores and GPUs, all whole.
type size [3]int64

const (
	memory = iota
	vcores
	gpus
)

func (s size) plus(other size, times int64) size {
	for d := range s {
		s[d] += other[d] * times
	}
	return s
}

func (s size) holds(other size) bool {
	return s[memory] >= other[memory] && s[vcores] >= other[vcores] && s[gpus] >= other[gpus]
}

func (s size) atLeastZero() size { return size{max(0, s[0]), max(0, s[1]), max(0, s[2])} }

func largestFirst(a, b size) int { return slices.Compare(b[:], a[:]) }

// cells writes it for the columns cpu_millicore, memory_mib and gpus.
func (s size) cells() []string {
	return []string{source.Digits(s[vcores] * 1000), source.Digits(s[memory]), source.Digits(s[gpus])}
}

// Containers are granted memory in steps, which this is the smallest usual one of.
const memoryStep = 512

// evenly splits a total into parts that differ by one step at most, the smallest first.
func (s size) evenly(n int64) []size {
	parts := make([]size, n)
	for d, total := range s {
		step := int64(1)
		if d == memory && total%memoryStep == 0 && total/memoryStep >= n {
			step = memoryStep
		}
		for i := range parts {
			parts[i][d] = (total/step + int64(i)) / n * step
		}
	}
	return parts
}

// dividesInto reports whether it makes so many equal containers of a likely size.
func (s size) dividesInto(n, step int64) bool {
	return s[memory] > 0 && s[vcores] > 0 && s[memory]%(n*step) == 0 && s[vcores]%n == 0 && s[gpus]%n == 0
}

// commonest picks the size that most have, or the largest of several such.
func commonest(counts map[size]int) (best size) {
	for s, n := range counts {
		if cmp.Or(cmp.Compare(counts[best], n), largestFirst(s, best)) < 0 {
			best = s
		}
	}
	return best
}
