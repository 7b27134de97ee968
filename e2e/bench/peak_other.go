//go:build !linux

package main

import "os"

func peakOf(*os.ProcessState) int64 { panic(notRun("memory is measured on Linux")) }
