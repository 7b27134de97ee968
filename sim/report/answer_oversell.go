package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
)

// Oversell is how far pools can safely be oversold. Its own ratio is that of the largest.
type Oversell struct {
	Common
	Kind  Limit          `json:"kind"`
	Pool  string         `json:"pool"`
	Ratio *float64       `json:"ratio" doc:"Sold ÷ capacity at the peak, when the pool is as full as is safe."`
	Pools []PoolOversell `json:"pools"`
}

// PoolOversell is that of one pool. Its ratio is nil if no amount of its work is safe.
type PoolOversell struct {
	Name           string     `json:"name"`
	Capacity       int64      `json:"capacity"`
	Ratio          *float64   `json:"ratio"`
	Untainted      bool       `json:"untainted_only" doc:"Its ratios are those of the hosts without a taint, which are fuller than the pool as a whole."`
	GPUWorkHeld    bool       `json:"gpu_work_held" doc:"Its GPU work does not grow, since that has tainted hosts of its own."`
	Setting        *float64   `json:"setting" doc:"The pool's oversell ratio in that what-if. It is higher where a loss needs room to restart in."`
	Growth         *float64   `json:"growth" doc:"Its replicas then, as a multiple of today's."`
	RatioToday     float64    `json:"ratio_today"`
	SettingToday   float64    `json:"setting_today"`
	MaxUtilization float64    `json:"max_utilization"`
	Bound          *Bound     `json:"bound" doc:"What breaks first beyond it; null if nothing did as far as the search goes."`
	Frees          Retirement `json:"frees" doc:"The hosts that today's work is safe without, at that setting."`
	Changes        []string   `json:"changes"`
	Losses         Losses     `json:"losses"`
	Tried          []Tried    `json:"tried"`
}

// NewOversell puts the pools' answers into words.
func NewOversell(k planner.Kind, pools []PoolOversell) *Oversell {
	slices.SortStableFunc(pools, func(a, b PoolOversell) int { return cmp.Compare(b.Capacity, a.Capacity) })
	o := &Oversell{Kind: LimitOf(k), Pools: pools}
	if len(pools) == 0 {
		o.Sentence = fmt.Sprintf("There is no %v to oversell: no pool that was asked about both has some and runs work that asks for it.", k)
		return o
	}
	p := pools[0]
	if o.Pool, o.Ratio = p.Name, p.Ratio; p.Ratio == nil {
		o.Status, o.Sentence = Bad, fmt.Sprintf("Pool %s is not safe at any ratio: even with little of its work, %s.", p.Name, p.Bound.Why)
		o.Obstacle = p.Bound
		o.noteNoFit(p.Bound)
		o.noteMargin(p.Bound)
		return o
	}
	beyond := "the search went no further"
	if p.Bound != nil {
		beyond = "beyond that, " + p.Bound.Why
	}
	o.Answered, o.Status, o.Changes, o.WhatIf = true, Good, p.Changes, "the pool as full as is safe"
	if o.Sentence = fmt.Sprintf("Pool %s can safely sell %s times its %v", p.Name, ratioWords(*p.Ratio), k); *p.Ratio < 1.01 {
		o.Sentence = fmt.Sprintf("Pool %s cannot safely oversell %v: it can sell %s of it", p.Name, k, Percent(*p.Ratio))
	}
	if o.Sentence += "; " + beyond + "."; *p.Growth < 1 {
		o.Status, o.Obstacle = Bad, p.Bound
		o.Note("That is with %s of today's replicas, so it is not safe today, when it sells %s.", Percent(*p.Growth), Percent(p.RatioToday))
	} else {
		o.Note("That is with %s of today's replicas, and %s at %s. Today it sells %s of its %v.",
			Percent(*p.Growth), k.RatioColumn(), Number(*p.Setting), Percent(p.RatioToday), k)
	}
	if *p.Setting > max(1, *p.Ratio)+0.05 && *p.Growth >= 1 {
		o.Note("The setting is above what is sold, since each replica needs its room on one host, as do those that restart after a loss.")
	}
	if p.Untainted {
		o.Note("The spare %v of its tainted hosts is closed to some of its work, so the figures are those of the other hosts where they are fuller.", k)
	}
	if p.Frees.Hosts > 0 {
		o.Unpriced = p.Frees.Price+p.Frees.CostPerHour == 0
		o.Note("At that setting, today's work is safe without %s.", p.Frees.Words())
	}
	if p.GPUWorkHeld {
		o.Explain("GPU work has tainted hosts of its own, so only the rest of the work grows.")
	}
	o.noteLosses("the pool", p.Losses)
	o.Explain("It is the fullest that a search found safe, and the next steps up were not. Quotas and traffic grow with the replicas.")
	return o
}

// Exhibits draws each of the largest pools' searches, and lists all.
func (o *Oversell) Exhibits() (exhibits []Exhibit) {
	var freed []HostCount
	for i, p := range o.Pools {
		if freed = append(freed, p.Frees.Rows...); i < 3 {
			exhibits = append(exhibits, o.plot(i))
		}
	}
	type row = PoolOversell
	exhibits = append(exhibits, tabulate(Table{Name: "oversell", Title: "Pools", Note: "Ratios are sold ÷ capacity at the peak. The setting also leaves room to restart in after a loss."}, o.Pools, slices.Concat([]field[row]{
		words("pool", "Pool", func(p row) Cell { return textCell(p.Name) }),
		figure("ratio_today", "Today", func(p row) Cell { return numberCell(p.RatioToday) }),
		figure("ratio", "Safe up to", func(p row) Cell {
			cell := ifSet(p.Ratio, ratioCell)
			if p.Ratio != nil {
				cell.Link = Link{To: ToPool, Name: p.Name, Changes: p.Changes}
			}
			return cell
		}),
		figure("setting", "Setting", func(p row) Cell { return ifSet(p.Setting, numberCell) }),
		figure("growth", "Replicas", func(p row) Cell { return ifSet(p.Growth, shareCell) }).minor(),
		words("limit", "Short of", func(p row) Cell { return ifSet(p.Bound, func(b Bound) Cell { return b.Limit.cell() }) }),
		figure("frees_hosts", "Frees hosts", func(p row) Cell { return p.Frees.cell() }),
	}, boundFields("What breaks first", func(p row) *Bound { return p.Bound }))...))
	return append(exhibits, hostCountTable(Table{Name: "freed", Title: "Hosts that it frees", Note: "Today's work was replayed without them, at the safe setting."}, freed))
}

func (o *Oversell) plot(pool int) *Plot {
	p, k := &o.Pools[pool], o.Kind.kind()
	plot := &Plot{
		Name: fmt.Sprintf("oversell-%d", pool+1), Title: fmt.Sprintf("Pool %s as it fills", p.Name), Note: "Each point is a replay. A click opens it.",
		X: Axis{Key: "ratio", Title: fmt.Sprintf("%s sold ÷ capacity", Capital(k.String())), Unit: Unit{Size: 1}, Fitted: true, Marks: []Mark{{"today", p.RatioToday}}},
		Y: Axis{Key: "wanted_share", Title: fmt.Sprintf("%s wanted at the peak", Capital(k.String())), Unit: Percentage},
	}
	if plot.Traces = triedPoints(p.Tried, func(t *Tried) float64 { return *t.Wanted.Of(k) }); k == planner.CPU {
		plot.Y.Title, plot.Y.Marks = "CPU that online work wants", []Mark{{"max_utilization", p.MaxUtilization}}
		plot.Traces = triedPoints(p.Tried, func(t *Tried) float64 { return t.Utilization })
	}
	return plot
}

// kind is the kind that a limit is; CPU for one that is none.
func (l Limit) kind() planner.Kind {
	return planner.Kind(max(0, slices.IndexFunc(planner.Kinds[:], func(k planner.Kind) bool { return l == LimitOf(k) })))
}
