package views

import (
	"testing"

	"headroom/planner/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }
