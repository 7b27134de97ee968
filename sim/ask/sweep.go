package ask

import (
	"context"
	"errors"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var varyOption = Option{Name: "vary", Title: "Vary", Many: true, Example: "pools/games/cpu_ratio=1,1.2,1.5", Suggest: suggestLevers,
	Help: "A change with its values, split by commas. Give it once for each lever; every combination is replayed."}

var sweepQuestion = &Question{
	Name: "sweep", Title: "What if we move several levers?", Help: "Replays a grid of what-ifs, and sets their cost against their risk.",
	Options: []Option{varyOption, poolOption},
	blank:   func() report.Answer { return &report.Sweep{} },
	read: func(f *form) search {
		levers, pool := f.levers(), f.text(poolOption)
		f.pools()
		return func(ctx context.Context, q *inquiry) (report.Answer, error) { return q.sweep(ctx, levers, pool) }
	},
}

func suggestLevers(p *planner.Plan) []string {
	const mostOfEach = 8
	levers := []string{"workloads/*/replicas*=1,1.1,1.25,1.5", "workloads/*/cpu_usage*=1,1.1,1.25,1.5"}
	for _, pool := range p.Pools[:min(len(p.Pools), mostOfEach)] {
		levers = append(levers, planner.SetCell(planner.Pools, planner.CPU.RatioColumn(), "1,1.25,1.5,2", pool.Name).String())
	}
	for _, row := range p.HostRows[:min(len(p.HostRows), mostOfEach)] {
		more := planner.SetCell(planner.Hosts, "count", "0,2,4,8", row.Name)
		more.Op = planner.Increase
		levers = append(levers, more.String())
	}
	return levers
}

// levers reads what a sweep varies.
func (f *form) levers() (levers []report.Lever) {
	if len(f.typed[varyOption.Name]) == 0 {
		f.refuse(varyOption, "", "is needed; write it like %s", varyOption.Example)
	}
	runs := 1.0
	for _, text := range f.typed[varyOption.Name] {
		lever, err := parseLever(f.plan.Book, text)
		if err != nil {
			f.refuse(varyOption, text, "%v", err)
		} else if slices.ContainsFunc(levers, func(l report.Lever) bool { return l.Change == lever.Change }) {
			f.refuse(varyOption, text, "moves the same lever as an earlier one; list all its values in one")
		}
		levers, runs = append(levers, lever), runs*float64(len(lever.Values))
	}
	if runs > MaxReplays {
		f.refuse(varyOption, "", "comes to more than the limit of %s replays; give fewer values", planner.Grouped(MaxReplays))
	}
	return levers
}

// parseLever refuses a change that none of its first values can make, as when it matches no row.
func parseLever(book planner.Book, text string) (report.Lever, error) {
	changes, err := planner.ParseChanges([]string{text})
	if err != nil {
		return report.Lever{}, withoutPlace(err)
	}
	change := changes[0]
	if change.Op == planner.AddRow || change.Op == planner.RemoveRow {
		return report.Lever{}, errors.New("has no values to vary; write it like hosts/a100/count+=0,4,8")
	}
	lever := report.Lever{Change: change.Target() + string(change.Op), Values: splitValues(change.Value)}
	const mostTried = 10
	for _, change.Value = range lever.Values[:min(len(lever.Values), mostTried)] {
		if _, err = book.Apply([]planner.Change{change}); err == nil {
			break
		}
	}
	return lever, withoutPlace(err)
}

// withoutPlace leaves what is wrong with a change, for a message that already quotes it.
func withoutPlace(err error) error {
	if problems, ok := errors.AsType[planner.Problems](err); ok {
		return errors.New(problems[0].Message)
	}
	return err
}

// splitValues cuts at the commas outside brackets, which programs and formulas have, and keeps each value once.
func splitValues(text string) (values []string) {
	depth, from, seen := 0, 0, map[string]bool{}
	for i, c := range text + "," {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth <= 0 || i == len(text):
			if value := strings.TrimSpace(text[from:i]); !seen[value] {
				seen[value], values = true, append(values, value)
			}
			from = i + 1
		}
	}
	return values
}

// grid lists every combination of values. The last lever moves fastest.
func grid(levers []report.Lever) [][]string {
	combinations := [][]string{nil}
	for _, lever := range levers {
		var longer [][]string
		for _, begun := range combinations {
			for _, value := range lever.Values {
				longer = append(longer, append(slices.Clip(begun), value))
			}
		}
		combinations = longer
	}
	return combinations
}

func (q *inquiry) sweep(ctx context.Context, levers []report.Lever, pool string) (report.Answer, error) {
	combinations := grid(levers)
	given, outcomes := make([]trial.Run, len(combinations)), make([]*report.Outcome, len(combinations))
	for i, values := range combinations {
		given[i].Pool = pool
		for n, value := range values {
			given[i].Changes = append(given[i].Changes, levers[n].Change+value)
		}
	}
	soFar := func() *report.Sweep {
		sweep := &report.Sweep{Levers: levers, Pool: pool}
		for i, outcome := range outcomes {
			if outcome != nil {
				sweep.Runs = append(sweep.Runs, report.SweepRun{Values: combinations[i], Changes: given[i].Changes, Outcome: *outcome})
			}
		}
		return sweep
	}
	err := each(ctx, q, trial.Runs, given, func(i int, outcome report.Outcome) {
		outcomes[i] = &outcome
		q.show(func() report.Answer { return soFar() })
	})
	if err != nil {
		return nil, err
	}
	return soFar().Conclude(), nil
}
