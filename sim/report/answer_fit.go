package report

import (
	"fmt"
	"slices"

	"headroom/planner"
)

// Fit is how many more of something can be placed, and how many of those safely.
type Fit struct {
	Common
	Of          Added      `json:"of"`
	Fits        int        `json:"fits"`
	FitsSafely  int        `json:"fits_safely"`
	SafeToday   bool       `json:"safe_today"`
	Stop        *Bound     `json:"stop" doc:"What stops the next from being placed; null if nothing did as far as the search goes."`
	Bound       *Bound     `json:"bound" doc:"Why the next is not safe; null if all that fit are."`
	FitsChanges []string   `json:"fits_changes" doc:"The what-if with all that fit."`
	Sold        []FitShare `json:"sold"`
	Losses      Losses     `json:"losses"`
}

// Added is what is counted.
type Added struct {
	Unit  string `json:"unit" enum:"replica,set"`
	Words string `json:"words"`
}

// FitShare is the most of a pool's sellable that is sold: today, with those that fit safely, and with all that fit.
type FitShare struct {
	Pool   string  `json:"pool"`
	Kind   Limit   `json:"kind"`
	Today  float64 `json:"today"`
	Safely float64 `json:"safely"`
	Full   float64 `json:"full"`
}

// Conclude puts the answer into words.
func (f *Fit) Conclude() *Fit {
	more := fmt.Sprintf("%s of %s %s", Count(f.Fits, "more "+f.Of.Unit), f.Of.Words, verb(f.Fits, "fits", "fit"))
	f.Answered, f.Status, f.WhatIf = true, Good, "those that fit safely"
	switch {
	case f.Fits == 0:
		f.Status, f.Sentence = Bad, fmt.Sprintf("No more %ss of %s fit: with one, %s.", f.Of.Unit, f.Of.Words, f.Stop.Why)
	case f.Stop == nil && f.Bound == nil:
		f.Sentence = fmt.Sprintf("At least %s, all safely; the search went no further.", more)
	case f.Bound == nil:
		f.Sentence = fmt.Sprintf("%s, safely; with the next, %s.", more, f.Stop.Why)
	case f.FitsSafely == 0 && !f.SafeToday:
		f.Obstacle = f.Bound
		f.Status, f.Sentence = Bad, fmt.Sprintf("%s, but none safely: even today, %s.", more, f.Bound.Why)
	case f.FitsSafely == 0:
		f.Status, f.Sentence = Bad, fmt.Sprintf("%s, but none safely: with one, %s.", more, f.Bound.Why)
	default:
		f.Status, f.Sentence = Tight, fmt.Sprintf("%s, %s of them safely; with the next, %s.", more, planner.Grouped(int64(f.FitsSafely)), f.Bound.Why)
	}
	if f.Obstacle == nil && f.Stop != nil && f.Stop.Limit == Quota {
		f.Obstacle = f.Stop
	}
	if f.Fits > 0 && f.Bound != nil && f.Stop != nil {
		f.Note("Past %s, %s.", planner.Grouped(int64(f.Fits)), f.Stop.Why)
	}
	f.Explain("They fit if the replay places every one at once, no service waits longer for it, and no batch work is put at risk.")
	f.noteLosses("the pool", f.Losses)
	return f
}

// Exhibits draws what they take of each kind, and lists what stops the next.
func (f *Fit) Exhibits() []Exhibit {
	picture := &Stacks{
		Name: "fit-sold", Title: "Sold at the peak", Note: "As a share of what the pool may sell.", Unit: "%",
		Parts: []Part{{"today", "Today", QuietInk}, {"safely", "Those that fit safely", MainInk}, {"unsafely", "The rest that fit", SecondInk}, {"left", "Left", FaintInk}},
	}
	for _, s := range f.Sold {
		safely, full := max(s.Today, s.Safely), max(s.Today, s.Safely, s.Full)
		picture.Rows = append(picture.Rows, Stack{
			Label: s.Pool + " · " + s.Kind.Words(), Detail: fmt.Sprintf("%s → %s", Percent(s.Today), Percent(s.Full)),
			Amounts: []float64{100 * s.Today, 100 * (safely - s.Today), 100 * (full - safely), 100 * max(0, 1-full)},
		})
	}
	type row struct {
		title   string
		count   int
		changes []string
		bound   *Bound
	}
	rows := []row{{"Fit", f.Fits, f.FitsChanges, f.Stop}}
	if f.Answered {
		rows = append(rows, row{"Fit safely", f.FitsSafely, f.Changes, f.Bound})
	}
	return []Exhibit{picture, tabulate(Table{Name: "fit", Title: fmt.Sprintf("More %ss of %s", f.Of.Unit, f.Of.Words)}, rows, slices.Concat([]field[row]{
		words("test", "How many", func(r row) Cell { return textCell(r.title) }),
		figure("count", Capital(f.Of.Unit)+"s", func(r row) Cell {
			cell := countCell(r.count)
			cell.Link = whatIfCell("", ToOverview, r.changes).Link
			return cell
		}),
		words("limit", "Short of", func(r row) Cell { return ifSet(r.bound, func(b Bound) Cell { return b.Limit.cell() }) }),
	}, boundFields("What stops the next", func(r row) *Bound { return r.bound }))...)}
}

func (l Limit) cell() Cell { return Cell{Text: Capital(l.Words()), Raw: string(l)} }
