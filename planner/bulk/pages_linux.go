package bulk

import "golang.org/x/sys/unix"

// A refusal costs only speed.
func askForHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
