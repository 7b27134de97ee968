package report

import (
	"fmt"

	"headroom/planner"
)

// Tile is one headline figure.
type Tile struct {
	Title, Value, Detail string
	Status               Status
	Link                 Link

	Was   string // the baseline's value, if there is one to compare with
	Arrow string // blank if the figure is the baseline's
	Trend Status
}

// Tiles returns the headline figures: headroom, SLA risk, evictions and cost. The baseline may be nil.
func (r *Report) Tiles(baseline *Report) []Tile {
	s := &r.Summary
	risk := Tile{Title: "SLA risk", Detail: "of " + Count(len(r.Workloads), "workload"), Status: statusIf(r.AtRisk() > 0, Bad), Link: Link{To: ToRisk}}
	if s.SLAViolation != nil {
		risk.Detail += "; waiting or slow " + Percent(*s.SLAViolation) + " of the time"
	}
	if s.RequestViolation != nil && s.ServicesAtRisk > 0 {
		risk.Detail = "of " + Count(len(r.Workloads), "workload") + "; " + Percent(*s.RequestViolation) + " of requests are slow or fail"
	}
	if s.AtRiskOnUnmeasured > 0 {
		risk.Detail += "; " + Number(float64(s.AtRiskOnUnmeasured)) + " at risk on unmeasured use"
	}
	r.fill(&risk, baseline, func(r *Report) float64 { return float64(r.AtRisk()) }, func(n float64) string { return Number(n) + " at risk" })

	evictions := Tile{Title: "Evictions", Detail: lostWork(s.LostWork), Link: Link{To: ToEvictions}}
	if s.Moves > 0 {
		evictions.Detail += "; " + Count(s.Moves, "move")
	}
	r.fill(&evictions, baseline, func(r *Report) float64 { return float64(r.Summary.Evictions) }, Number)
	return []Tile{r.headroomTile(baseline), risk, evictions, r.costTile(baseline)}
}

func lostWork(seconds float64) string {
	if seconds > 0 {
		return Span(seconds) + " of work lost"
	}
	return "no work lost"
}

// fill gives a tile a total of which less is better. Over another horizon it is neither better nor worse.
func (r *Report) fill(tile *Tile, baseline *Report, total func(*Report) float64, write func(float64) string) {
	if tile.Value = write(total(r)); baseline == nil {
		return
	}
	tile.compare(total(baseline), total(r), write, false)
	if baseline.Summary.Horizon != r.Summary.Horizon {
		tile.Was, tile.Trend = tile.Was+" in "+Span(baseline.Summary.Horizon), Plain
	}
}

func (t *Tile) compare(was, now float64, write func(float64) string, moreIsBetter bool) {
	switch t.Was, t.Trend = write(was), Trend(was, now, moreIsBetter); {
	case t.Trend == Plain:
	case now > was:
		t.Arrow = "↑"
	default:
		t.Arrow = "↓"
	}
}

// headroomTile shows what is left to sell of the tightest supply, against the baseline's of that same supply.
func (r *Report) headroomTile(baseline *Report) Tile {
	s, ok := r.Tightest()
	if !ok {
		return Tile{Title: "Headroom", Value: "–", Detail: "no active hosts", Link: Link{To: ToPool}}
	}
	tile := Tile{
		Title: "Headroom", Value: Percent(1 - *s.PeakSold), Status: max(s.soldStatus(), s.wantedStatus()), Link: s.link(),
		Detail: fmt.Sprintf("of the sellable %v in pool %s, %s", s.Kind, s.PoolName, r.when(*s.PeakSoldAt)),
	}
	short := statusOf(*s.PeakWanted) == Bad
	if short {
		tile.Detail = fmt.Sprintf("of the sellable %v in pool %s, but %s of its real %[1]v is wanted", s.Kind, s.PoolName, Percent(*s.PeakWanted))
	}
	if baseline != nil {
		if was, ok := baseline.Supply(s.PoolName, s.Kind); ok {
			if tile.compare(1-*was.PeakSold, 1-*s.PeakSold, Percent, true); short && tile.Trend == Good {
				tile.Trend = Plain // more to sell of what is already short is no gain
			}
		}
	}
	return tile
}

func (r *Report) costTile(baseline *Report) Tile {
	s := &r.Summary
	tile := Tile{Title: "Cost", Detail: Count(s.Hosts, "host") + " for " + Span(s.Horizon), Link: Link{To: ToPrices}}
	if s.Energy > 0 {
		tile.Detail += "; " + Number(s.Energy) + " kWh"
		if s.Energy == s.GPUEnergy {
			tile.Detail += " for the GPUs alone"
		}
	}
	unpriced := 0
	for _, row := range r.Plan.HostRows {
		if row.CostPerHour == 0 {
			unpriced += row.Count
		}
	}
	if unpriced == s.Hosts {
		tile.Value, tile.Detail = "–", tile.Detail+"; no cost_per_hour given"
		return tile
	}
	if unpriced > 0 {
		tile.Status = Tight
		tile.Detail += fmt.Sprintf("; %s %s %s no cost_per_hour", planner.Grouped(int64(unpriced)), verb(unpriced, "host", "hosts"), verb(unpriced, "has", "have"))
	}
	r.fill(&tile, baseline, func(r *Report) float64 { return r.Summary.Cost }, Money)
	return tile
}
