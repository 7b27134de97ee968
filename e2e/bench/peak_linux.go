package main

import (
	"os"
	"syscall"
)

func peakOf(ended *os.ProcessState) int64 { return 1024 * ended.SysUsage().(*syscall.Rusage).Maxrss }
