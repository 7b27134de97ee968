package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"headroom/e2e/bench/synthetic"
)

// input returns the folder of "demo", of a public trace, or of a made-up shape and its hosts, as in "backlog 1000".
func (b *bench) input(name string) string {
	shape, hosts, isMadeUp := strings.Cut(name, " ")
	if !isMadeUp && name != "demo" {
		if os.Getenv("HEADROOM_DATA") == "" {
			panic(notRun("HEADROOM_DATA is not set"))
		}
		return filepath.Join(os.Getenv("HEADROOM_DATA"), name)
	}
	dir := filepath.Join(b.dir, strings.ReplaceAll(name, " ", "-"))
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	draft := b.scratch("draft")
	if write, ok := synthetic.Plans[shape]; ok {
		check(write.Write(draft, must(strconv.Atoi(hosts))))
	} else if isMadeUp {
		check(synthetic.Exports[shape].Write(draft, must(strconv.Atoi(hosts))))
	} else {
		b.run("demo", "-o", draft)
	}
	check(os.Rename(draft, dir))
	return dir
}

// scratch is a path with nothing at it.
func (b *bench) scratch(name string) string {
	path := filepath.Join(b.dir, name)
	check(os.RemoveAll(path))
	return path
}

func filesIn(dir string) []string { return must(filepath.Glob(filepath.Join(dir, "*"))) }

func sizeOf(files []string) (bytes int64) {
	for _, file := range files {
		bytes += must(os.Stat(file)).Size()
	}
	return bytes
}
