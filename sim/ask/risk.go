package ask

import (
	"context"
	"math"
	"slices"
	"time"

	"headroom/planner"
	"headroom/sim/ask/chance"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var (
	runsOption         = Option{Name: "runs", Title: "Runs", Help: "How many random runs to replay.", Default: "200"}
	hostFailuresOption = Option{Name: "host-failures", Title: "Failures of a host, a year", Help: "How often each host goes down, in a year.", Default: "1"}
	rackFailuresOption = Option{Name: "rack-failures", Title: "Failures of a rack, a year", Help: "How often each named rack goes down whole, in a year.", Default: "0.1"}
	zoneFailuresOption = Option{Name: "zone-failures", Title: "Failures of a zone, a year", Help: "How often each named zone goes down whole, in a year.", Default: "0"}
	repairOption       = Option{Name: "repair", Title: "Time to repair", Help: "How long a failure lasts.", Default: "8h"}
	togetherOption     = Option{Name: "together", Title: "Varies together by", Help: "One run in six has all work more than this far above the plan.", Default: "10%"}
	apartOption        = Option{Name: "apart", Title: "Varies apart by", Help: "The same for each workload by itself, on top of that.", Default: "5%"}
	variesOption       = Option{Name: "varies", Title: "What varies", Help: "Load, which leaves memory as it is; or the use of every kind; or replicas. Traffic varies with all three.", Default: "load", Choices: growOption.Choices}
	seedOption         = Option{Name: "seed", Title: "Seed", Help: "Another seed gives other runs.", Default: "1"}
	showRunOption      = Option{Name: "show-run", Title: "Open run", Help: "The run that the answer leads to, if not the worst.", Example: "17"}
)

var riskQuestion = &Question{
	Name: "risk", Title: "How likely is harm?", Help: "Replays the plan many times, with random failures and a load that varies.",
	Options: []Option{runsOption, hostFailuresOption, repairOption, togetherOption, apartOption, variesOption, rackFailuresOption, zoneFailuresOption, seedOption, showRunOption},
	blank:   func() report.Answer { return &report.Risk{} },
	read: func(f *form) search {
		const mostAYear = 100_000
		r := risking{runs: value(f, runsOption, parseRuns), odds: chance.Odds{
			Seed: f.integer(seedOption, 0, math.MaxInt32), Repair: f.span(repairOption).Seconds(), Varies: variesOption.Choices[f.choice(variesOption)],
			HostFailures: f.number(hostFailuresOption, mostAYear), RackFailures: f.number(rackFailuresOption, mostAYear), ZoneFailures: f.number(zoneFailuresOption, mostAYear),
			Together: f.number(togetherOption, 1), Apart: f.number(apartOption, 1),
		}}
		if len(f.problems) > 0 {
			return nil
		}
		if r.shown = f.integer(showRunOption, 1, r.runs); r.odds.Repair < time.Second.Seconds() {
			f.refuse(repairOption, f.text(repairOption), "must be at least 1s")
		} else if r.model = chance.New(f.plan, r.odds); r.model.TooMany() {
			f.refuse(hostFailuresOption, f.text(hostFailuresOption), "comes to too many outages in one run; shorten the horizon, or give fewer failures or longer repairs")
		}
		return r.search
	},
}

// parseRuns leaves one replay for the plan as it stands.
func parseRuns(text string) (int, error) { return planner.ParseInteger(text, 1, MaxReplays-1) }

// risking is the question, and the tally of the runs so far.
type risking struct {
	odds        chance.Odds
	model       *chance.Model
	runs, shown int

	plan      *planner.Plan
	planned   trial.Fate
	done      []*report.RiskRun
	workloads []riskTally
	left      [][][]float64 // by run, fan and bucket
}

type riskTally struct {
	atRisk, evicted int
	worst           *report.RiskRun // of those that put it at risk
}

// So that an answer stays small: the runs that fans are drawn from, and the most that it lists.
const (
	mostRunsInFans   = 1000
	mostRowsListed   = 1000
	mostChangesBytes = 256 << 10
)

func (r risking) search(ctx context.Context, q *inquiry) (report.Answer, error) {
	q.expect(r.runs + 1)
	planned, err := all(ctx, q, trial.Fates, trial.Luck{})
	if err != nil {
		return nil, err
	}
	r.plan, r.planned, r.workloads = q.plan, planned[0], make([]riskTally, len(q.plan.Workloads))
	given := make([]trial.Luck, r.runs)
	for i := range given {
		if given[i] = (trial.Luck{Odds: r.odds, Run: i + 1}); i < mostRunsInFans {
			given[i].Fans = r.planned.Fans
		}
	}
	err = each(ctx, q, trial.Fates, given, func(_ int, fate trial.Fate) {
		r.count(fate)
		q.show(func() report.Answer { return r.soFar() })
	})
	if err != nil {
		return nil, err
	}
	return r.withChanges(r.soFar()).Conclude(), nil
}

func (r *risking) count(fate trial.Fate) {
	run := new(fate.RiskRun)
	if r.done = append(r.done, run); fate.Left != nil {
		r.left = append(r.left, fate.Left)
	}
	for _, i := range fate.AtRiskSet.Without(nil) {
		w := &r.workloads[i]
		if w.atRisk++; w.worst == nil || report.WorseRunFirst(run, w.worst) < 0 {
			w.worst = run
		}
	}
	for _, i := range fate.Evicted.Without(nil) {
		r.workloads[i].evicted++
	}
}

func (r *risking) soFar() *report.Risk {
	runs, harmed := len(r.done), 0
	answer := &report.Risk{Odds: r.odds, Shortcuts: r.model.Shortcuts(), Clock: report.ClockOf(r.plan), Replayed: runs, Planned: r.planned.RiskRun, AllWorkloads: len(r.workloads), Grid: r.planned.Grid, Fans: []report.Fan{}, Workloads: []report.WorkloadRisk{}}
	slices.SortFunc(r.done, report.WorseRunFirst)
	for i, run := range r.done {
		if run.AtRisk > 0 {
			harmed++
		}
		if i < mostRowsListed || run.Run == r.shown {
			answer.Runs = append(answer.Runs, *run)
		}
	}
	answer.Chance, answer.Shown = report.ChanceOf(harmed, runs), r.shown
	order := make([]int, len(r.workloads))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		x, y := &r.workloads[a], &r.workloads[b]
		return (y.atRisk-x.atRisk)*(runs+1) + y.evicted - x.evicted
	})
	for _, i := range order[:min(len(order), mostRowsListed)] {
		tally := r.workloads[i]
		w := report.WorkloadRisk{Name: r.plan.Workloads[i].Name, Chance: report.ChanceOf(tally.atRisk, runs), Evicted: report.ChanceOf(tally.evicted, runs), AsPlanned: r.planned.AtRiskSet.Has(i)}
		if tally.worst != nil {
			w.WorstRun = &tally.worst.Run
		}
		answer.Workloads = append(answer.Workloads, w)
	}
	for i, of := range r.planned.Fans {
		var left [][]float64
		for _, run := range r.left {
			left = append(left, run[i])
		}
		answer.Fans = append(answer.Fans, report.NewFan(r.plan, of, r.planned.Left[i], left))
	}
	return answer
}

// withChanges draws again the runs most worth opening, as far as there is room for their what-ifs.
func (r *risking) withChanges(answer *report.Risk) *report.Risk {
	if answer.Shown == 0 {
		answer.Shown = answer.Runs[0].Run
	}
	wanted, listed, size := []int{answer.Shown, answer.Runs[0].Run}, map[int]*report.RiskRun{}, 0
	for _, w := range answer.Workloads {
		if w.WorstRun != nil {
			wanted = append(wanted, *w.WorstRun)
		}
	}
	for i, run := range answer.Runs {
		wanted, listed[run.Run] = append(wanted, run.Run), &answer.Runs[i]
	}
	for i, number := range wanted {
		if run := listed[number]; run != nil && run.Changes == nil && (i < 2 || size < mostChangesBytes) {
			run.Changes = r.model.Draw(number).Changes
			for _, change := range run.Changes {
				size += len(change)
			}
		}
	}
	return answer
}
