package requests

import (
	"testing"

	"headroom/planner/seeded"
)

// TestMain fixes the seed. For a longer search: go test ./sim/requests -rapid.seed=0 -rapid.checks=2000
func TestMain(m *testing.M) { seeded.Main(m) }
