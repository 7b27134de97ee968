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

// ShareBandsFrom has more than so many standings share bands, until the test ends.
func ShareBandsFrom(t *testing.T, standings int) {
	bandsInUse = standings
	t.Cleanup(func() { bandsInUse = maxBands })
}
