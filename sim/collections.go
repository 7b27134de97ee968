package sim

import (
	"math/bits"
	"slices"
)

// markSet collects indices, each once, in the order that they were first added.
type markSet struct {
	list   []int32
	marked []bool
}

func newMarkSet(size int) markSet { return markSet{marked: make([]bool, size)} }

func (m *markSet) add(i int32) {
	if !m.marked[i] {
		m.marked[i] = true
		m.list = append(m.list, i)
	}
}

// addAll adds every index, and puts them in order.
func (m *markSet) addAll() {
	m.list = m.list[:0]
	for i := range m.marked {
		m.marked[i], m.list = true, append(m.list, int32(i))
	}
}

func (m *markSet) clear() {
	for _, i := range m.list {
		m.marked[i] = false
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
		if node *= 2; t.times[node] != t.times[1] {
			node++
		}
	}
	return int32(node - len(t.times)/2)
}

func (t *timers) set(index int32, time float64) {
	for node := len(t.times)/2 + int(index); node > 0 && t.times[node] != time; node /= 2 {
		t.times[node] = time
		if sibling := t.times[node^1]; sibling < time {
			time = sibling
		}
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
