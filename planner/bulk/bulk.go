// Package bulk makes the long arrays of a plan and its replay, and spreads long loops over cores.
package bulk

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, count), on huge pages where the system gives those on request. On small pages,
// first touching a long array and then reading it at random costs a fifth of a large replay.
func Make[T any](count int) []T {
	items := make([]T, count)
	if memory := Bytes(items); len(memory) >= hugePage {
		askForHugePages(memory)
	}
	return items
}

// Bytes is the memory that the items lie in.
func Bytes[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(items[0])))
}
