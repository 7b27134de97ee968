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
// the rows. Lumps are rounded among themselves instead, the largest first.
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
	var lumps []*planner.Workload
	for _, row := range rows[:min(len(rows), mostLumps)] {
		if row.share >= max(lumpShare, lumpFactor*usual) {
			lumps = append(lumps, row.Workload)
		}
	}
	for i, replicas := range apportion(lumps, factor) {
		changes = append(changes, planner.SetCell(planner.Workloads, "replicas", strconv.FormatInt(replicas, 10), lumps[i].Name))
	}
	return changes
}

// apportion rounds the lumps' total to the nearest, and deals it out by the Sainte-Laguë method, with ties to
// the first. Carrying remainders would take a replica from one row as the total grows; this never does.
func apportion(lumps []*planner.Workload, factor decimal.Decimal) []int64 {
	dealt, today, left := make([]int64, len(lumps)), int64(0), int64(0)
	for i, w := range lumps {
		// No row ends this far below its exact share, so the dealing can start there.
		dealt[i] = max(0, factor.Mul(decimal.NewFromInt(int64(w.Replicas))).IntPart()-mostLumps)
		today, left = today+int64(w.Replicas), left-dealt[i]
	}
	for left += factor.Mul(decimal.NewFromInt(today)).Round(0).IntPart(); left > 0; left-- {
		next := 0
		for i, w := range lumps {
			if int64(w.Replicas)*(2*dealt[next]+1) > int64(lumps[next].Replicas)*(2*dealt[i]+1) {
				next = i
			}
		}
		dealt[next]++
	}
	return dealt
}
