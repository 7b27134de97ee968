package sim

import "testing"

// InParallelFrom makes sweeps of so many hosts parallel until the test ends.
func InParallelFrom(t *testing.T, hosts int) {
	usual := hostsForParallel
	hostsForParallel = hosts
	t.Cleanup(func() { hostsForParallel = usual })
}
