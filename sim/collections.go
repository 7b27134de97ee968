package sim

import (
	"math"
	"math/bits"
	"slices"
)

// markSet collects indices, each once, in the order that they were first added.
type markSet struct {
	list  []int32
	marks []mark
}

type mark uint8

const (
	unmarked mark = iota
	light
	full
)

func newMarkSet(size int) markSet { return markSet{marks: make([]mark, size)} }

func (m *markSet) has(i int32) bool { return m.marks[i] != unmarked }

func (m *markSet) add(i int32) {
	m.addLightly(i)
	m.marks[i] = full
}

func (m *markSet) addLightly(i int32) {
	if !m.has(i) {
		m.marks[i], m.list = light, append(m.list, i)
	}
}

// addAll adds every index, and puts them in order.
func (m *markSet) addAll() {
	m.list = m.list[:0]
	for i := range m.marks {
		m.marks[i], m.list = full, append(m.list, int32(i))
	}
}

func (m *markSet) clear() {
	for _, i := range m.list {
		m.marks[i] = unmarked
	}
	m.list = m.list[:0]
}

// treeSize is the length of an array that holds a binary tree over so many leaves. The root is at
// 1, and the children of i are at 2i and 2i+1.
func treeSize(leaves int) int { return 2 << bits.Len(uint(max(leaves, 1)-1)) }

// timers holds one time for each index, and finds the earliest.
type timers struct{ times []float64 }

func newTimers(count int) timers { return timers{slices.Repeat([]float64{never}, treeSize(count))} }

func (t *timers) earliest() float64 { return t.times[1] }

// first is the lowest index that holds the earliest time.
func (t *timers) first() int32 {
	node := 1
	for node < len(t.times)/2 {
		node = 2*node + oneIf(t.times[2*node] > t.times[1])
	}
	return int32(node - len(t.times)/2)
}

func (t *timers) set(index int32, time float64) {
	for node := len(t.times)/2 + int(index); node > 0 && t.times[node] != time; node /= 2 {
		t.times[node] = time
		time = lesser(time, t.times[node^1])
	}
}

// bitset finds the next member in a few steps, however sparse it is. Each level has one bit for
// each word of the level below.
type bitset struct{ levels [][]uint64 }

func newBitset(size int) bitset {
	var b bitset
	for {
		size = size/64 + 1
		if b.levels = append(b.levels, make([]uint64, size)); size == 1 {
			return b
		}
	}
}

func (b *bitset) add(i int32) {
	for _, level := range b.levels {
		level[i/64] |= 1 << (i % 64)
		i /= 64
	}
}

func (b *bitset) remove(i int32) {
	for _, level := range b.levels {
		if level[i/64] &^= 1 << (i % 64); level[i/64] != 0 {
			return
		}
		i /= 64
	}
}

// next returns the lowest member from i on, or none.
func (b *bitset) next(i int32) int32 {
	for depth, level := range b.levels {
		if int(i/64) >= len(level) {
			break
		}
		if word := level[i/64] >> (i % 64); word != 0 {
			i += int32(bits.TrailingZeros64(word))
			for ; depth > 0; depth-- {
				i = i*64 + int32(bits.TrailingZeros64(b.levels[depth-1][i]))
			}
			return i
		}
		i = i/64 + 1
	}
	return none
}

// none is an index that sorts after every real one.
const none = 1<<31 - 1

// swapRemove removes the item at i by moving the last one there, and returns the one that moved.
func swapRemove[T any](items *[]T, i int32) T {
	last := (*items)[len(*items)-1]
	(*items)[i] = last
	*items = (*items)[:len(*items)-1]
	return last
}

// lesser is min for numbers that are not negative, without its care over NaN.
func lesser(a, b float64) float64 { return math.Float64frombits(uint64(min(ordered(a), ordered(b)))) }

func greater(a, b float64) float64 { return math.Float64frombits(uint64(max(ordered(a), ordered(b)))) }

// catalogue numbers distinct values in the order that they come.
type catalogue[T comparable] struct {
	items   []T
	numbers map[T]int32
	last    int32
}

// add gives a value a number that it shares with no other.
func (c *catalogue[T]) add(item *T) int32 {
	c.items = append(c.items, *item)
	return int32(len(c.items) - 1)
}

func (c *catalogue[T]) number(item *T) int32 {
	if c.numbers == nil {
		c.numbers = map[T]int32{}
	} else if c.items[c.last] == *item { // like rows tend to come together, and hashing costs more
		return c.last
	}
	number, known := c.numbers[*item]
	if !known {
		number = c.add(item)
		c.numbers[*item] = number
	}
	c.last = number
	return number
}

// oneIf compiles to no branch.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// ordered keeps the order of numbers that are not negative, as integers, which compare without a branch.
func ordered(x float64) int64 { return int64(math.Float64bits(x)) }

// lists is a list for each index, all in one array.
type lists[T any] struct {
	items  []T
	starts []int32
}

func (l *lists[T]) of(index int32) []T { return l.items[l.starts[index]:l.starts[index+1]] }

// gather makes lists of what each adds to them. It calls that twice, the first time to count.
func gather[T any](count int, each func(add func(index int32, item T))) lists[T] {
	starts := make([]int32, count+2)
	each(func(index int32, _ T) { starts[index+2]++ })
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	items := make([]T, starts[count+1])
	each(func(index int32, item T) {
		items[starts[index+1]] = item
		starts[index+1]++
	})
	return lists[T]{items, starts}
}
