package ask

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"headroom/planner"
)

// A replica is a lump if it is this much of what its pool's work asks for, and this many times the usual one.
const (
	lumpShare  = 0.02
	lumpFactor = 4
	mostLumps  = 24
)

// roundLumps sets the replicas of the workloads whose replicas are lumps. Scaling gives its remainder to
// whichever row comes next, so one percent of growth could add a whole GPU server, or not, by the order of
// the rows. Lumps round to the nearest instead, carrying only among themselves, the largest first.
func (g growth) roundLumps(factor decimal.Decimal) (changes []planner.Change) {
	type sized struct {
		*planner.Workload
		share float64
	}
	var rows []sized
	var asked planner.Amounts
	for i := range g.plan.Workloads {
		if w := &g.plan.Workloads[i]; g.in == inReplicas && g.grows(w) && w.Replicas > 0 {
			rows = append(rows, sized{Workload: w})
			asked.Add(&w.Request, int64(w.Replicas))
		}
	}
	for i := range rows {
		for k, request := range rows[i].Request {
			rows[i].share = max(rows[i].share, float64(request)/float64(max(1, asked[k])))
		}
	}
	slices.SortFunc(rows, func(a, b sized) int { return cmp.Or(cmp.Compare(b.share, a.share), strings.Compare(a.Name, b.Name)) })
	usual, left := 0.0, g.today()/2
	for i := 0; i < len(rows) && left >= 0; i++ {
		usual, left = rows[i].share, left-rows[i].Replicas
	}
	var before, after int64
	for _, row := range rows[:min(len(rows), mostLumps)] {
		if row.share < max(lumpShare, lumpFactor*usual) {
			break
		}
		before += int64(row.Replicas)
		replicas := factor.Mul(decimal.NewFromInt(before)).Round(0).IntPart() - after
		after += replicas
		changes = append(changes, planner.SetCell(planner.Workloads, "replicas", strconv.FormatInt(replicas, 10), row.Name))
	}
	return changes
}
