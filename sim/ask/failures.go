package ask

import (
	"cmp"
	"context"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var byOption = Option{Name: "by", Title: "Lose each", Help: "What fails at once.", Default: "host", Choices: []string{"host", "rack", "zone"}}

var failuresQuestion = &Question{
	Name: "failures", Title: "Do we survive a failure?", Help: "Loses each host, rack or zone at its pool's peak, and sees who is left without a place.",
	Options: []Option{byOption, poolOption},
	blank:   func() report.Answer { return &report.Failures{} },
	read: func(f *form) search {
		drill := &failing{by: []planner.Spread{planner.ByHost, planner.ByRack, planner.ByZone}[f.choice(byOption)], pools: f.pools()}
		drill.domains = f.plan.Domains(drill.by)
		if len(drill.domains) == 1 && drill.domains[0].Name == "" {
			f.refuse(byOption, drill.by.String(), "is a column that no host fills in; give the hosts their %v, or ask by host", drill.by)
		}
		return drill.search
	},
}

// failing is the losses of one question.
type failing struct {
	*inquiry
	by      planner.Spread
	pools   []int
	domains []planner.Domain
	losses  []loss
}

// loss is one domain's, with what is known of it so far.
type loss struct {
	trial.Aim
	pools     []int
	rehearsed sim.Drilled
	found     report.DomainLoss
	settled   bool
}

// A plan's size times the losses that are replayed on it stays within this. The rest are only rehearsed.
const lossBudget = 5_000_000

func (f *failing) search(ctx context.Context, q *inquiry) (report.Answer, error) {
	f.inquiry = q
	every := make([]int, len(q.plan.Pools))
	for i := range every {
		every[i] = i
	}
	measured, err := all(ctx, q, trial.Safety, trial.Check{Pools: every, Measure: true})
	if err != nil {
		return nil, err
	}
	if b := slices.IndexFunc(measured[0].Pools, func(p trial.PoolCheck) bool { return p.Bound != nil }); b >= 0 {
		return nil, planner.Problems{{Message: measured[0].Pools[b].Bound.Why}}
	}
	f.aim(measured[0].Pools)
	replayed := make([]*loss, len(f.losses))
	for i := range f.losses {
		replayed[i] = &f.losses[i]
	}
	if most := max(32, lossBudget/trial.Size(q.plan)); len(replayed) > most {
		if err := f.rehearse(ctx, measured[0].Pools); err != nil {
			return nil, err
		}
		slices.SortStableFunc(replayed, func(a, b *loss) int { return sim.HardestFirst(a.rehearsed, b.rehearsed) })
		replayed = replayed[:most]
	}
	if err := f.replay(ctx, replayed); err != nil {
		return nil, err
	}
	return f.answer().Conclude(), nil
}

// aim sets each domain's loss at the peaks of the pools that it has hosts in.
func (f *failing) aim(margins []trial.PoolCheck) {
	for i, d := range f.domains {
		l := loss{Aim: trial.Aim{Domain: i}, found: report.DomainLoss{Name: d.Name, Hosts: d.Count()}}
		for _, r := range d.Hosts {
			if pool := f.plan.HostRow(r.First).Pool; !slices.Contains(l.pools, pool) {
				l.pools, l.At = append(l.pools, pool), append(l.At, margins[pool].Peaks...)
				l.found.Pools = append(l.found.Pools, f.plan.Pools[pool].Name)
			}
		}
		if slices.Sort(l.At); slices.ContainsFunc(l.pools, func(pool int) bool { return slices.Contains(f.pools, pool) }) {
			l.At = slices.Compact(l.At)
			f.losses = append(f.losses, l)
		}
	}
}

func (f *failing) rehearse(ctx context.Context, margins []trial.PoolCheck) error {
	var drills []trial.Drill
	for pool, m := range margins {
		for _, at := range m.Peaks {
			drills = append(drills, trial.Drill{By: f.by, Pool: pool, At: at})
		}
	}
	found, err := all(ctx, f.inquiry, trial.Drills, drills...)
	hardest, when := map[int]sim.Drilled{}, map[int]float64{}
	for i, drilled := range found {
		for _, d := range drilled {
			if sim.HardestFirst(d, hardest[d.Domain]) < 0 {
				hardest[d.Domain], when[d.Domain] = d, drills[i].At
			}
		}
	}
	for i := range f.losses {
		l := &f.losses[i]
		l.rehearsed, l.settled = hardest[l.Domain], true
		l.found.Survives, l.found.WithoutPlace, l.found.At = l.rehearsed.Absorbed(), l.rehearsed.Homeless, cmp.Or(when[l.Domain], l.At[0])
		l.found.Changes = trial.LossChanges(f.plan, f.by, f.domains[l.Domain], l.found.At)
	}
	return err
}

// replay sends losses in batches, which share the replay without any.
func (f *failing) replay(ctx context.Context, losses []*loss) error {
	batches := slices.Collect(slices.Chunk(losses, max(1, min(len(losses)/16, 200_000/trial.Size(f.plan)))))
	given := make([]trial.Loss, len(batches))
	for i, batch := range batches {
		given[i].By = f.by
		for _, l := range batch {
			given[i].Domains, given[i].Pools = append(given[i].Domains, l.Aim), append(given[i].Pools, l.pools...)
		}
	}
	return each(ctx, f.inquiry, trial.Losses, given, func(i int, found []trial.Lost) {
		for n, l := range batches[i] {
			l.found.Replay(found[n].Aftermath, found[n].At, found[n].Changes)
			l.settled = true
		}
		f.show(func() report.Answer { return f.answer() })
	})
}

func (f *failing) answer() *report.Failures {
	answer := &report.Failures{By: f.by.String(), Domains: []report.DomainLoss{}, Clock: report.ClockOf(f.plan), RestartDelay: f.plan.Settings.RestartDelay.Seconds()}
	for _, l := range f.losses {
		if l.settled {
			answer.Domains = append(answer.Domains, l.found)
		}
	}
	return answer
}
