package sim_test

import (
	"testing"

	"headroom/planner/demo"
	"headroom/sim"
)

// BenchmarkDemo is the replay behind one move of a lever on the demo.
func BenchmarkDemo(b *testing.B) { replayDemo(b, sim.Options{Detail: true}) }

// BenchmarkDemoBare is one of the many replays behind a question.
func BenchmarkDemoBare(b *testing.B) { replayDemo(b, sim.Options{SkipRequests: true}) }

func replayDemo(b *testing.B, options sim.Options) {
	plan, err := demo.Book().Plan()
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := sim.Replay(b.Context(), plan, options); err != nil {
			b.Fatal(err)
		}
	}
}
