package report

import (
	"cmp"
	"fmt"
	"slices"
)

// Failures is what comes of losing each host, rack or zone.
type Failures struct {
	Common
	By           string       `json:"by" enum:"host,rack,zone"`
	Domains      []DomainLoss `json:"domains"`
	RestartDelay float64      `json:"restart_delay_s"`
	Clock        Clock        `json:"clock"`
}

// DomainLoss is what comes of losing one.
type DomainLoss struct {
	Name         string   `json:"name"`
	Survives     bool     `json:"survives"`
	Hosts        int      `json:"hosts"`
	Pools        []string `json:"pools"`
	At           float64  `json:"time_s"`
	WithoutPlace int      `json:"replicas_without_a_place"`
	Replayed     bool     `json:"replayed" doc:"If not, it was only rehearsed, and names no workloads."`
	Aftermath
	Changes []string `json:"changes"`
}

// Replay records what a replay of the loss found.
func (d *DomainLoss) Replay(a Aftermath, at float64, changes []string) {
	d.Aftermath, d.At, d.Changes, d.Replayed, d.Survives, d.WithoutPlace = a, at, changes, true, a.Absorbed(), replicasIn(a.Homeless)
}

func (f *Failures) worstFirst() []DomainLoss {
	return slices.SortedStableFunc(slices.Values(f.Domains), func(a, b DomainLoss) int {
		return cmp.Or(trueFirst(!a.Survives, !b.Survives), trueFirst(a.Replayed, b.Replayed), b.WithoutPlace-a.WithoutPlace,
			trueFirst(a.WorseThan(b.Aftermath), b.WorseThan(a.Aftermath)), b.Hosts-a.Hosts)
	})
}

// Conclude puts the answer into words.
func (f *Failures) Conclude() *Failures {
	if len(f.Domains) == 0 {
		f.Sentence = "There is nothing to lose: the pools that were asked about have no hosts."
		return f
	}
	failing, rehearsed, anyway := 0, 0, 0
	for _, d := range f.Domains {
		if anyway = max(anyway, d.Anyway); !d.Survives {
			failing++
		}
		if !d.Replayed {
			rehearsed++
		}
	}
	worst := f.worstFirst()[0]
	f.Answered, f.Status, f.Changes, f.WhatIf = true, Good, worst.Changes, "the loss of "+DomainName(f.By, worst.Name)
	switch all := len(f.Domains); {
	case failing == 0:
		f.Sentence = fmt.Sprintf("The loss of any one %s at the peak is absorbed: the services that it ran restart elsewhere.", f.By)
	case all == 1:
		f.Status, f.Sentence = Bad, fmt.Sprintf("The only %s cannot be lost at the peak; losing %s %s.", f.By, DomainName(f.By, worst.Name), worst.words())
	case failing == all:
		f.Status, f.Sentence = Bad, fmt.Sprintf("None of the %s can be lost at the peak; losing %s %s.", Count(all, f.By), DomainName(f.By, worst.Name), worst.words())
	default:
		f.Status, f.Sentence = Bad, fmt.Sprintf("%s of %s cannot be lost at the peak; losing %s %s.", Number(float64(failing)), Count(all, f.By), DomainName(f.By, worst.Name), worst.words())
	}
	if anyway > 0 {
		f.Status = max(f.Status, Tight)
		f.Note("Even without a loss, up to %s %s waiting or too slow at the peak. That is not held against any %s.", Count(anyway, "replica"), verb(anyway, "is", "are"), f.By)
	}
	f.Explain("Each is lost at its pool's peak, and read %s later, when the restart delay has passed. It is absorbed if no more replicas of services are then waiting or too slow than without the loss. Batch work may queue.", Span(f.RestartDelay))
	if rehearsed > 0 {
		f.Note("The %d hardest were replayed. The other %s were only rehearsed: their replicas were placed at once, with no time passing.", len(f.Domains)-rehearsed, Count(rehearsed, f.By))
	}
	return f
}

func (d *DomainLoss) words() string {
	switch {
	case !d.Survives && d.Replayed:
		return d.Words()
	case d.WithoutPlace > 0:
		return fmt.Sprintf("leaves %s without a place", Count(d.WithoutPlace, "replica"))
	case !d.Survives:
		return "leaves some replicas too slow"
	case len(d.Queued) > 0:
		return fmt.Sprintf("absorbed; %s of %s must queue", Count(replicasIn(d.Queued), "replica"), whose(d.Queued))
	}
	return "absorbed"
}

func (d *DomainLoss) cell() Cell {
	cell := whatIfCell(cmp.Or(d.Name, "(none)"), ToRisk, d.Changes).with(Bad)
	if d.Survives {
		cell.Status = Good
	}
	return cell
}

// A grid of more than this could not be taken in. The table has them all.
const mostSquares = 120

// Exhibits draws the grid of outcomes, and lists who is hurt.
func (f *Failures) Exhibits() []Exhibit {
	domains := f.worstFirst()
	grid := &Matrix{Name: "failures-grid", Title: "Each " + f.By + " lost at the peak", Note: "Worst first. A click opens that loss as a what-if.", Rows: []MatrixRow{{}}}
	type victim struct {
		Harm
		domain *DomainLoss
		fate   string
	}
	var victims []victim
	for i := range domains {
		d := &domains[i]
		if i < mostSquares {
			square := Square{Cell: d.cell()}
			if d.WithoutPlace > 0 {
				square.Detail = fmt.Sprintf("%d without a place", d.WithoutPlace)
			} else if !d.Survives {
				square.Detail = "too slow"
			}
			grid.Rows[0].Squares = append(grid.Rows[0].Squares, square)
		}
		for _, h := range d.Homeless {
			victims = append(victims, victim{h, d, "no place"})
		}
		for _, h := range d.Slowed {
			victims = append(victims, victim{h, d, "too slow"})
		}
	}
	if len(domains) > mostSquares {
		grid.Note = fmt.Sprintf("The worst %d of %s. A click opens that loss as a what-if.", mostSquares, Count(len(domains), f.By))
	}
	return []Exhibit{grid,
		tabulate(Table{Name: "hurt", Title: "Who is hurt"}, victims,
			words(f.By, Capital(f.By), func(v victim) Cell { return v.domain.cell().with(Plain) }),
			words("workload", "Workload", func(v victim) Cell {
				return Cell{Text: v.Workload, Raw: v.Workload, Link: Link{To: ToWorkload, Name: v.Workload, Changes: v.domain.Changes}}.at(v.domain.At + f.RestartDelay)
			}),
			figure("replicas", "Replicas", func(v victim) Cell { return countCell(v.Replicas) }),
			words("fate", "Outcome", func(v victim) Cell { return textCell(v.fate) }),
			words("why", "Why", func(v victim) Cell { return textCell(Capital(v.Why)) })),
		tabulate(Table{Name: "failures", Title: "Every " + f.By}, pointers(domains, nil),
			words("name", Capital(f.By), (*DomainLoss).cell),
			words("survives", "", func(d *DomainLoss) Cell { return flagCell(d.Survives) }),
			words("pools", "Pools", func(d *DomainLoss) Cell { return textCell(someOf(d.Pools)) }).minor(),
			figure("hosts", "Hosts", func(d *DomainLoss) Cell { return countCell(d.Hosts) }),
			words("time_s", "Lost", func(d *DomainLoss) Cell { return f.Clock.cell(d.At) }),
			words("outcome", "Outcome", func(d *DomainLoss) Cell { return textCell(Capital(d.words())) })),
	}
}
