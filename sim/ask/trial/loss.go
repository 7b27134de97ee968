package trial

import (
	"time"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// Loss asks what comes of losing some domains, one at a time.
type Loss struct {
	By      planner.Spread
	Pools   []int // that they have hosts in
	Domains []Aim
}

// Aim is a domain, by its place among the plan's, and the moments at which to lose it.
type Aim struct {
	Domain int
	At     []float64
}

// Lost is the worst that came of one domain's loss.
type Lost struct {
	report.Aftermath
	At      float64
	Changes []string
}

// Losses is the trial that replays them.
var Losses = define("losses", func(b *bench, l Loss) ([]Lost, error) {
	plan, err := b.whatIf(nil)
	if err != nil {
		return nil, err
	}
	domains, losses, all := plan.Domains(l.By), losses{bench: b, plan: plan.Island(l.Pools...), without: map[float64]sim.Standing{}}, make([]Lost, len(l.Domains))
	for i, aim := range l.Domains {
		for n, at := range aim.At {
			aftermath, err := losses.lose(domains[aim.Domain], at)
			if err != nil {
				return nil, err
			}
			if n == 0 || aftermath.WorseThan(all[i].Aftermath) {
				all[i] = Lost{aftermath, at, LossChanges(plan, l.By, domains[aim.Domain], at)}
			}
		}
	}
	return all, nil
})

// Drill asks for the rehearsal of every loss in a pool, at one moment.
type Drill struct {
	By   planner.Spread
	Pool int
	At   float64
}

// Drills is the trial that rehearses them.
var Drills = define("drills", func(b *bench, d Drill) ([]sim.Drilled, error) {
	plan, err := b.whatIf(nil)
	if err != nil {
		return nil, err
	}
	drilled, _, err := sim.Drill(b.ctx, plan.Island(d.Pool), d.Pool, plan.Domains(d.By), d.At, b.options(sim.Options{}))
	return drilled, err
})

// losses replays losses in one plan, and keeps how it stands without any.
type losses struct {
	*bench
	plan    *planner.Plan
	without map[float64]sim.Standing
}

func (l *losses) lose(d planner.Domain, at float64) (report.Aftermath, error) {
	with, err := sim.AfterLoss(l.ctx, l.plan, d.Hosts, at, l.options(sim.Options{}))
	without, known := l.without[with.At]
	if err == nil && !known && len(with.Workloads) > 0 {
		without, err = sim.StandingAt(l.ctx, l.plan, with.At, l.options(sim.Options{}))
		l.without[with.At] = without
	}
	return report.AftermathOf(l.plan, with, without), err
}

// LossChanges is the what-if that loses a domain.
func LossChanges(plan *planner.Plan, by planner.Spread, d planner.Domain, at float64) []string {
	return planner.Written(plan.Loss(by, d, planner.SpanCell(time.Duration(at*1e3+0.5)*time.Millisecond))...)
}
