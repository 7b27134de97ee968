package report

import (
	"fmt"

	"headroom/sim"
)

// Interim reads a replay that has not ended.
type Interim struct{ *sim.Interim }

// Sentence says what its figures cover.
func (so Interim) Sentence() string {
	clock := ClockOf(so.Plan)
	return fmt.Sprintf("These figures cover only the first %s of %s. The rest can still make them worse.", Span(so.At), Span(clock.Horizon))
}

// Tiles returns the figures so far. None is called good, since only the whole replay could tell.
func (so Interim) Tiles() []Tile {
	clock := ClockOf(so.Plan)
	of := func(what string, f sim.Fullest) string {
		return fmt.Sprintf("of the %s %v in pool %s, %s", what, f.Kind, so.Plan.Pools[f.Pool].Name, clock.when(f.At))
	}
	headroom := Tile{Title: "Least headroom so far", Value: "–", Detail: "nothing has been sold"}
	if f := so.MostSold; f.Share > 0 {
		headroom.Value, headroom.Detail, headroom.Status = Percent(1-f.Share), of("sellable", f), min(Tight, statusOf(f.Share))
	}
	wanted := Tile{Title: "Most wanted so far", Value: "–", Detail: "nothing has been wanted"}
	if f := so.MostWanted; f.Share > 0 {
		wanted.Value, wanted.Detail, wanted.Status = Percent(f.Share), of("real", f), statusOf(f.Share)
	}
	return []Tile{headroom, wanted,
		{Title: "Evictions so far", Value: Number(float64(so.Evictions)), Detail: lostWork(so.LostWork) + "; " + Count(so.TasksFinished, "task") + " finished"},
		{Title: "Waiting or slow", Value: Number(float64(so.Waiting + so.Slow)), Detail: "replicas with an SLA, " + clock.when(so.At)},
	}
}
