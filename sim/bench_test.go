package sim_test

import (
	"testing"

	"headroom/planner/demo"
	"headroom/sim"
)

// BenchmarkDemo is the replay behind one move of a lever on the demo.
func BenchmarkDemo(b *testing.B) {
	plan, err := demo.Book().Plan()
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := sim.Replay(b.Context(), plan, sim.Options{Detail: true}); err != nil {
			b.Fatal(err)
		}
	}
}
