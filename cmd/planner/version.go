package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"headroom/sim"
)

// release is set by the linker. Without it, the version is what Go read from the checkout.
var release string

type versionCommand struct{}

func (versionCommand) Run() error {
	var checkout string
	if info, ok := debug.ReadBuildInfo(); ok {
		checkout = info.Main.Version
	}
	_, err := fmt.Printf("Headroom %s, engine %d, built with %s for %s/%s\n",
		cmp.Or(release, checkout, "(devel)"), sim.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
