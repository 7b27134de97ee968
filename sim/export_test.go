package sim

import "testing"

// InParallelFrom makes sweeps of so many hosts parallel until the test ends.
func InParallelFrom(t *testing.T, hosts int) {
	usual := hostsForParallel
	hostsForParallel = hosts
	t.Cleanup(func() { hostsForParallel = usual })
}

// WakeAllFrom has so many freed hosts wake every shape that they suit, until the test ends.
func WakeAllFrom(t *testing.T, hosts int) {
	usual := hostsForWaking
	hostsForWaking = hosts
	t.Cleanup(func() { hostsForWaking = usual })
}

// LoosenIndexes has small plans meet the bounds of large ones, until the test ends.
func LoosenIndexes(t *testing.T) {
	bands, parts := bandsInUse, slackParts
	bandsInUse, slackParts = 8, 3
	t.Cleanup(func() { bandsInUse, slackParts = bands, parts })
}
