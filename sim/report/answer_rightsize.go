package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Rightsize is the requests that measured use does not justify.
type Rightsize struct {
	Common
	Workloads  []Resize    `json:"workloads" doc:"The largest savings first."`
	Margin     float64     `json:"margin"`
	HostsFreed int         `json:"hosts_freed" doc:"Beyond those that could go anyway."`
	Pools      []PoolFreed `json:"pools"`
	Left       LeftAlone   `json:"left_alone"`
	Obstacle   string      `json:"obstacle,omitempty" doc:"What goes wrong if the harmful cuts are made too."`
	Clash      string      `json:"clash,omitempty" doc:"What goes wrong if every pool gives up its hosts at once. The what-if then keeps them."`
}

// Resize is one workload's. A kind that stays as it is has none.
type Resize struct {
	Name     string `json:"name"`
	Pool     string `json:"pool"`
	Replicas int    `json:"replicas" doc:"At the most."`
	sim.ByKind[*Size]
}

// Size is one replica's request of one kind.
type Size struct {
	Request  int64   `json:"request"`
	PeakUse  float64 `json:"peak_use"`
	Proposed int64   `json:"proposed"`
}

// LeftAlone counts the workloads with a request that is not cut, by the reason.
type LeftAlone struct {
	Unmeasured int `json:"unmeasured"`
	Fixed      int `json:"fixed" doc:"Programs, VMs with tasks, whole GPUs and profiles."`
	Harmful    int `json:"harmful"`
	Smaller    int `json:"smaller" doc:"Beyond the most that were asked for."`

	SmallerSavings sim.ByKind[float64] `json:"smaller_savings" doc:"What those could give back. It was not replayed."`
}

// AddSmaller counts a workload that is left for its size.
func (l *LeftAlone) AddSmaller(w *Resize) {
	l.Smaller++
	w.addSavings(&l.SmallerSavings)
}

func (w *Resize) addSavings(sum *sim.ByKind[float64]) {
	for _, k := range planner.Kinds {
		if size := *w.Of(k); size != nil {
			*sum.Of(k) += kindResized{size, w, k}.saved()
		}
	}
}

func savingsWords(saved sim.ByKind[float64]) string {
	var each []string
	for _, k := range planner.Kinds {
		if *saved.Of(k) > 0 {
			each = append(each, amountOf(k, *saved.Of(k)))
		}
	}
	return list(each)
}

// PoolFreed is the hosts that a pool is safe without, once requests are cut. Its changes follow the cuts.
type PoolFreed struct {
	Name    string     `json:"name"`
	Without Retirement `json:"without"`
	Anyway  int        `json:"anyway" doc:"How many of them could go with no cuts."`
	Bound   *Bound     `json:"bound" doc:"Why it is not safe even with all its hosts."`
}

// kindResized is one row of the table.
type kindResized struct {
	*Size
	of   *Resize
	kind planner.Kind
}

func (r kindResized) saved() float64 { return float64(r.of.Replicas) * float64(r.Request-r.Proposed) }

func (a *Rightsize) rows(kinds ...planner.Kind) (rows []kindResized) {
	for _, w := range pointers(a.Workloads, nil) {
		for _, k := range kinds {
			if size := *w.Of(k); size != nil {
				rows = append(rows, kindResized{size, w, k})
			}
		}
	}
	return rows
}

func (a *Rightsize) retired() (rows []HostCount) {
	for _, p := range a.Pools {
		rows = append(rows, p.Without.Rows...)
	}
	return rows
}

// Conclude puts the answer into words.
func (a *Rightsize) Conclude() *Rightsize {
	switch left := a.Left; {
	case len(a.Workloads) > 0:
		a.concludeCuts()
	case left.Harmful > 0:
		a.Status, a.Sentence = Tight, fmt.Sprintf("%s %s for more than measured use justifies, but no cut was found harmless: %s.", Count(left.Harmful, "workload"), verb(left.Harmful, "asks", "ask"), a.Obstacle)
	case left.Unmeasured > 0:
		a.Answered, a.Sentence = true, fmt.Sprintf("No request is known to be too large, but %s cannot be judged in full until %s use is measured.", Count(left.Unmeasured, "workload"), verb(left.Unmeasured, "its", "their"))
	default:
		a.Answered, a.Status, a.Sentence = true, Good, "Measured use justifies every request that could be cut."
	}
	if a.WhatIf == "" {
		a.WhatIf = "the plan as it is"
	}
	a.Explain("A request is cut to its peak use and %s, where that takes a tenth or more off it. Use stays as it is, and so does any memory limit.", Percent(a.Margin))
	if a.Left.Smaller > 0 {
		a.Note("On paper, %s could give back %s more; raise the option most to take them in.", Count(a.Left.Smaller, "smaller workload"), savingsWords(a.Left.SmallerSavings))
	}
	var reasons []string
	for i, n := range []int{a.Left.Unmeasured, a.Left.Fixed} {
		if n > 0 {
			reasons = append(reasons, Count(n, "workload")+[]string{" with use that is not measured", " with a program, tasks inside or GPUs owned outright"}[i])
		}
	}
	if reasons != nil {
		a.Note("Some requests are left alone in %s.", list(reasons))
	}
	return a
}

func (a *Rightsize) concludeCuts() {
	var saved sim.ByKind[float64]
	for i := range a.Workloads {
		a.Workloads[i].addSavings(&saved)
	}
	retired, anyway, n := sumOf(a.retired()), 0, len(a.Workloads)
	for _, p := range a.Pools {
		anyway += p.Anyway
	}
	a.Answered, a.Status, a.WhatIf, a.HostsFreed = true, Good, "the smaller requests", retired.Hosts-anyway
	a.Sentence = fmt.Sprintf("%s can give back %s", Count(n, "workload"), savingsWords(saved))
	switch {
	case a.Clash != "":
		a.HostsFreed, a.Sentence = 0, a.Sentence+"."
		a.Note("Each pool by itself is then safe with fewer hosts, but with all %s gone, %s. The what-if keeps them.", Count(retired.Hosts, "host"), a.Clash)
	case a.HostsFreed == 0:
		a.Sentence += ", which frees no host."
	case anyway == 0:
		a.Sentence += ", which frees " + retired.Words() + "."
	default:
		a.Sentence += ", which frees " + Count(a.HostsFreed, "host") + "."
	}
	if a.Clash == "" && retired.Hosts > 0 {
		if a.WhatIf += ", without the spare hosts"; anyway > 0 {
			a.Note("%s could go even with no cuts. The what-if retires them too: %s in all.", Count(anyway, "host"), retired.Words())
		}
		a.Explain("Each pool is safe without its hosts. They are the most that a search found, which may not be the best set.")
	}
	if i := slices.IndexFunc(a.Pools, func(p PoolFreed) bool { return p.Bound != nil }); i >= 0 {
		a.Note("Pool %s frees none, as it is not safe even with them all: %s.", a.Pools[i].Name, a.Pools[i].Bound.Why)
	}
	if a.Note("In a replay of the what-if, nothing is newly at risk."); a.Left.Harmful > 0 {
		a.Note("%s %s not cut, since with every cut made, %s.", Count(a.Left.Harmful, "more workload"), verb(a.Left.Harmful, "is", "are"), a.Obstacle)
	}
}

// Exhibits draws what is asked for against what is used, and lists the cuts and the hosts.
func (a *Rightsize) Exhibits() (exhibits []Exhibit) {
	type row = kindResized
	for _, k := range planner.Kinds {
		rows := a.rows(k)
		if rows == nil {
			continue
		}
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.saved(), a.saved()) })
		unit := UnitFor(k, rows[0].saved())
		bars := &Stacks{Name: "rightsize-" + k.Stem(), Title: Capital(k.String()) + " asked for, by all replicas", Unit: unit.Name,
			Parts: []Part{{"peak_use", "Peak use", MainInk}, {"margin", "Margin", PaleInk}, {"given_back", "Given back", SecondInk}}}
		for _, r := range rows {
			times := float64(r.of.Replicas) / unit.Size
			bars.Rows = append(bars.Rows, Stack{Label: r.of.Name, Detail: "−" + Amount(k, r.saved()), Link: Link{To: ToWorkload, Name: r.of.Name},
				Amounts: []float64{times * r.PeakUse, times * (float64(r.Proposed) - r.PeakUse), r.saved() / unit.Size}})
		}
		exhibits = append(exhibits, bars)
	}
	return append(exhibits,
		tabulate(Table{Name: "rightsize", Title: "Requests of one replica"}, a.rows(planner.Kinds[:]...),
			words("name", "Workload", func(r row) Cell { return linkCell(ToWorkload, r.of.Name) }),
			words("kind", "Kind", func(r row) Cell { return kindCell(r.kind) }),
			figure("replicas", "Replicas", func(r row) Cell { return countCell(r.of.Replicas) }).minor(),
			figure("request", "Asks for", func(r row) Cell { return amountCell(r.kind, r.Request) }),
			figure("peak_use", "Peak use", func(r row) Cell { return amountCell(r.kind, r.PeakUse) }).minor(),
			figure("proposed", "Should be", func(r row) Cell { return amountCell(r.kind, r.Proposed) }),
			figure("given_back", "Given back, in all", func(r row) Cell { return amountCell(r.kind, r.saved()) }).minor()),
		hostCountTable(Table{Name: "freed", Title: "Hosts that could then go", Note: "Each pool was replayed without them, and is safe."}, a.retired()))
}
