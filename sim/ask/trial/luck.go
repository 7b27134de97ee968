package trial

import (
	"math"

	"headroom/sim"
	"headroom/sim/ask/chance"
	"headroom/sim/report"
)

// Luck asks for one random run. Run 0 is the plan as it stands, and chooses the fans.
type Luck struct {
	Odds chance.Odds
	Run  int
	Fans []report.FanOf // to follow over time
}

// Fate is what came of a run.
type Fate struct {
	report.RiskRun
	AtRiskSet, Evicted Set
	Fans               []report.FanOf
	Grid               sim.Grid
	Left               [][]float64 // by fan, then by bucket
}

// A fan has at most this many buckets.
const fanBuckets = 120

// Fates is the trial that draws a run and replays it.
var Fates = define("fate", func(b *bench, l Luck) (Fate, error) {
	plan, err := b.whatIf(nil)
	draw := chance.Draw{Load: 1}
	if err == nil && l.Run > 0 {
		draw = chance.New(plan, l.Odds).Draw(l.Run)
		plan, err = b.whatIf(draw.Changes)
	}
	if err != nil {
		return Fate{}, err
	}
	result, err := b.replay(plan, sim.Options{Detail: l.Run == 0 || l.Fans != nil})
	if err != nil {
		return Fate{}, err
	}
	fate := Fate{AtRiskSet: atRisk(result), Evicted: setOf(result, func(w *sim.WorkloadResult) bool { return w.Evictions > 0 })}
	s := &result.Summary
	fate.RiskRun = report.RiskRun{Run: l.Run, Load: draw.Load, Outages: draw.Outages, OK: s.OK, AtRisk: len(fate.AtRiskSet.Without(nil)), SLAViolation: s.SLAViolation, Evictions: s.Evictions}
	if l.Run == 0 {
		fate.Fans = report.New(result).TightestFans()
		l.Fans = fate.Fans
	}
	for _, fan := range l.Fans {
		fine, levels := result.Detail.Grid, &result.Detail.Pools[fan.Pool][fan.Kind]
		every := (fine.Len + fanBuckets - 1) / fanBuckets
		fate.Grid = sim.Grid{Step: fine.Step * float64(every), Len: (fine.Len + every - 1) / every}
		least := make([]float64, fate.Grid.Len)
		for i, left := range levels.Headroom {
			if fan.Real {
				left = math.Round(levels.Capacity[i] - levels.Wanted[i])
			}
			if i%every == 0 || left < least[i/every] {
				least[i/every] = left
			}
		}
		fate.Left = append(fate.Left, least)
	}
	return fate, nil
})
