package ask_test

import (
	"strings"
	"testing"

	"headroom/planner/demo"
	"headroom/sim/report"
)

func BenchmarkOnTheDemo(b *testing.B) {
	plan, err := demo.Book().Plan()
	if err != nil {
		b.Fatal(err)
	}
	for _, asked := range []string{"oversell", "fit like=shop", "buy", "runway growth=5%/month", "failures by=host"} {
		words := strings.Fields(asked)
		b.Run(words[0], func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(answerTo[report.Answer](b, plan, words[0], words[1:]...).Gist().Replays), "replays")
			}
		})
	}
}
