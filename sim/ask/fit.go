package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var (
	likeOption = Option{Name: "like", Title: "More of workload", Many: true, Example: "shop, or shop=3 in a mix", Suggest: workloadNames,
		Help: "A workload to add replicas to. Several make a mix, in which NAME=3 counts three times."}
	cpuOption     = Option{Name: "cpu", Title: "Or a new one: cores", Help: "The CPU that a new workload's replica asks for.", Example: "4, or 500m"}
	memoryOption  = Option{Name: "memory", Title: "Memory", Help: "Its memory, with a unit.", Example: "8Gi"}
	gpusOption    = Option{Name: "gpus", Title: "GPUs", Help: "Its GPUs, or its share of one.", Example: "0"}
	cpuUseOption  = Option{Name: "cpu-usage", Title: "CPU use", Help: "How much of its CPU it uses.", Example: "100%"}
	tierOption    = Option{Name: "tier", Title: "Tier", Help: "Its tier.", Default: "online", Choices: []string{"online", "online-critical", "offline"}}
	ownerOption   = Option{Name: "quota", Title: "Product:env", Help: "Its quota, if the plan has any.", Suggest: lever.QuotaNames}
	newPoolOption = Option{Name: "pool", Title: "Pool", Help: "Its pool, if the plan has several.", Suggest: poolOption.Suggest}
)

func workloadNames(p *planner.Plan) (names []string) {
	for i := range p.Workloads {
		names = append(names, p.Workloads[i].Name)
	}
	return names
}

var fitQuestion = &Question{
	Name: "fit", Title: "How many more fit?", Help: "Adds replicas of a workload, a mix or a new shape, for as long as every one is placed.",
	Options: []Option{likeOption, cpuOption, memoryOption, gpusOption, cpuUseOption, tierOption, ownerOption, newPoolOption},
	blank:   func() report.Answer { return &report.Fit{} },
	read:    func(f *form) search { return readFitting(f).search },
}

// fitting is a set of replicas, which is added so many times.
type fitting struct {
	plan     *planner.Plan // with the row of a new shape
	base     []string      // that adds it
	added    []int
	replicas []int // of each, in one set
	pools    []int
}

func readFitting(f *form) *fitting {
	fit := &fitting{plan: f.plan}
	if f.text(cpuOption)+f.text(memoryOption)+f.text(gpusOption) != "" {
		fit.addShape(f)
	} else if f.text(likeOption) == "" {
		f.refuse(likeOption, "", "is needed, or else the cpu, memory or gpus of a new workload")
	}
	names := workloadNames(f.plan)
	for _, typed := range f.typed[likeOption.Name] {
		name, replicas := typed, 1
		if cut := strings.LastIndexByte(typed, '='); cut > 0 && !slices.Contains(names, typed) {
			var err error
			if replicas, err = planner.ParseInteger(strings.TrimSpace(typed[cut+1:]), 1, 100_000); err != nil {
				f.refuse(likeOption, typed, "has a count that %v", err)
			}
			name = strings.TrimSpace(typed[:cut])
		}
		switch i := slices.Index(names, name); {
		case i < 0:
			f.refuse(likeOption, name, "is no workload of the plan%s", planner.DidYouMean(name, slices.Values(names)))
		case f.plan.Workloads[i].PerHost:
			f.refuse(likeOption, name, "is per_host, so its replicas follow the hosts")
		case f.plan.Workloads[i].InVM():
			f.refuse(likeOption, name, "runs inside a VM and takes no place of its own; ask about the VM")
		case f.plan.Workloads[i].Start >= f.plan.Settings.Horizon:
			f.refuse(likeOption, name, "does not start within the horizon, so no replay would place it; set a longer one")
		case slices.Contains(fit.added, i):
			f.refuse(likeOption, name, "is given twice; write %s=2", name)
		default:
			fit.add(i, replicas)
		}
	}
	return fit
}

func (fit *fitting) add(workload, replicas int) {
	fit.added, fit.replicas = append(fit.added, workload), append(fit.replicas, replicas)
	if pool := int(fit.plan.Workloads[workload].Pool); !slices.Contains(fit.pools, pool) {
		fit.pools = append(fit.pools, pool)
	}
}

func (fit *fitting) addShape(f *form) {
	if memory := f.text(memoryOption); planner.IsNumber(memory) && memory != "0" {
		f.refuse(memoryOption, memory, "has no unit; write it like 8Gi")
	}
	if f.text(ownerOption) == "" && len(f.plan.Quotas) > 0 {
		f.refuse(ownerOption, "", "is needed, since the plan has quotas; name one like %s", f.plan.Quotas[0].Name())
	}
	if pools := f.pools(); len(pools) > 1 {
		f.refuse(newPoolOption, "", "is needed, since the plan has several")
	}
	names := workloadNames(f.plan)
	name := planner.UnusedName("new", func(name string) bool { return slices.Contains(names, name) })
	tier := tierOption.Choices[f.choice(tierOption)]
	if len(f.problems) > 0 {
		return
	}
	changes, err := lever.NewWorkload(f.plan).Changes(url.Values{
		"name": {name}, "replicas": {"0"}, "pool": {f.text(newPoolOption)}, "tier": {tier}, "quota": {f.text(ownerOption)}, "cpu_usage": {f.text(cpuUseOption)},
		"cpu": {cmp.Or(f.text(cpuOption), "0")}, "memory": {cmp.Or(f.text(memoryOption), "0")}, "gpus": {f.text(gpusOption)},
	})
	var plan *planner.Plan
	if err == nil {
		plan, err = f.plan.Book.WhatIf(changes)
	}
	if problems, refused := errors.AsType[planner.Problems](err); refused {
		f.problems = append(f.problems, problems...)
		return
	}
	fit.plan, fit.base = plan, planner.Written(changes...)
	fit.add(slices.Index(workloadNames(plan), name), 1)
}

func (fit *fitting) changes(sets int) []string {
	changes := append([]string{}, fit.base...)
	for i := 0; i < len(fit.added) && sets > 0; i++ {
		change := planner.SetCell(planner.Workloads, "replicas", strconv.Itoa(sets*fit.replicas[i]), fit.plan.Workloads[fit.added[i]].Name)
		change.Op = planner.Increase
		changes = append(changes, change.String())
	}
	return changes
}

// Nothing is searched past this many new replicas.
const mostAdded = 1_000_000

func (fit *fitting) search(ctx context.Context, q *inquiry) (report.Answer, error) {
	q.expect(2 * climbTrials)
	before, err := all(ctx, q, trial.Safety, trial.Check{Changes: fit.base, Pools: fit.pools, OnlyFit: true})
	if err != nil {
		return nil, err
	}
	sold := map[int][]trial.PoolCheck{0: before[0].Pools}
	try := func(onlyFit bool) func(int) (trial.PoolCheck, error) {
		return func(sets int) (trial.PoolCheck, error) {
			found, err := all(ctx, q, trial.Safety, trial.Check{Changes: fit.changes(sets), Pools: fit.pools, Fit: &trial.Fit{Added: fit.added, Before: before[0].Queued}, OnlyFit: onlyFit})
			if err != nil {
				return trial.PoolCheck{}, err
			}
			sold[sets] = found[0].Pools
			return found[0].Pools[max(0, slices.IndexFunc(found[0].Pools, func(p trial.PoolCheck) bool { return p.Bound != nil }))], nil
		}
	}
	guess, most := fit.onPaper(before[0].Pools)
	placed := climb{least: 1, most: most, guess: guess, try: try(true)}
	fits, tooMany, err := placed.summit()
	if err != nil {
		return nil, err
	}
	answer := &report.Fit{Of: fit.words(), Fits: max(0, fits), Stop: placed.bound(tooMany), FitsChanges: fit.changes(max(0, fits))}
	q.show(func() report.Answer { return answer })
	safely := climb{least: 0, most: answer.Fits, guess: answer.Fits, try: try(false)}
	if today, err := safely.try(0); err != nil {
		return nil, err
	} else if answer.SafeToday = today.Bound == nil; !answer.SafeToday { // more replicas may mend a service that has too few
		safely.least, safely.most, answer.Bound = min(1, answer.Fits), answer.Fits, today.Bound
	}
	safe, unsafe, err := safely.summit()
	if answer.FitsSafely, answer.Changes = max(0, safe), fit.changes(max(0, safe)); safe != noStep {
		answer.Bound, answer.Losses = safely.bound(unsafe), lossesOf(&fit.plan.Pools[fit.pools[0]], safely.tried[safe])
	}
	for i, pool := range fit.pools {
		for _, k := range planner.Kinds {
			if p := &fit.plan.Pools[pool]; p.Inventory[k] > 0 && err == nil {
				answer.Sold = append(answer.Sold, report.FitShare{
					Pool: p.Name, Kind: report.LimitOf(k), Today: sold[0][i].Sold[k], Safely: sold[answer.FitsSafely][i].Sold[k], Full: sold[answer.Fits][i].Sold[k],
				})
			}
		}
	}
	return answer.Conclude(), err
}

// onPaper is how many sets the pools' headroom would hold, and the most that will be tried.
func (fit *fitting) onPaper(today []trial.PoolCheck) (guess, most int) {
	perSet := 0
	charges := make([]planner.Amounts, len(fit.pools))
	for i, workload := range fit.added {
		w := &fit.plan.Workloads[workload]
		perSet += fit.replicas[i] * w.Runs
		charges[slices.Index(fit.pools, int(w.Pool))].Add(new(fit.plan.Pools[w.Pool].Charge(w)), int64(fit.replicas[i]))
	}
	most = max(1, min(mostAdded, planner.MaxReplicas-fit.plan.Replicas)/max(1, perSet))
	guess = most
	for i, pool := range fit.pools {
		sellable := fit.plan.Pools[pool].Sellable(fit.plan.Pools[pool].Inventory)
		for k, charge := range charges[i] {
			if charge > 0 {
				guess = min(guess, int((sellable[k]-today[i].Needed[k])/charge))
			}
		}
	}
	return guess, most
}

func (fit *fitting) words() report.Added {
	var parts []string
	for i, workload := range fit.added {
		name := fit.plan.Workloads[workload].Name
		if i == 0 && fit.base != nil {
			name = report.Request(&fit.plan.Workloads[workload])
		}
		if len(fit.added) == 1 && fit.replicas[0] == 1 {
			return report.Added{Unit: "replica", Words: name}
		}
		parts = append(parts, fmt.Sprintf("%d × %s", fit.replicas[i], name))
	}
	return report.Added{Unit: "set", Words: strings.Join(parts, " + ")}
}
