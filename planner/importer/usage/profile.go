package usage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"headroom/planner"
)

// profile is the use of one replica, at each point of the timeline. Of GPU it is a share of the request.
type profile struct {
	points []float64
	factor float64 // for this row, of points that an owner's rows share
	first  int     // the first of those rows
}

// profiles is what the series come to.
type profiles struct {
	*timeline
	use      map[int]*[planner.KindCount]*profile // by row
	replicas map[int][]float64                    // by row; nil where the number did not vary
	hosts    []hostProfile
	standIns []standIn
	added    int // rows, for new stand-ins

	matched            [ofHost + 1]map[int]bool
	gappy              map[target]bool
	summed, miscounted map[int]bool // rows to tell the user of
}

func (p *profiles) of(row int, k planner.Kind) *profile {
	if p.use[row] == nil {
		return nil
	}
	return p.use[row][k]
}

func (p *profiles) set(row int, k planner.Kind, to *profile) {
	if p.use[row] == nil {
		p.use[row] = new([planner.KindCount]*profile)
	}
	p.use[row][k] = to
}

// Finish gives the use to the plan's workloads, and returns the tables that change.
func (c *Collector) Finish() (changed planner.Book) {
	c.dropUnknown()
	if c.checkFiles(); len(c.groups) == 0 && len(c.r.Problems) == 0 {
		c.refuseNothingMatched()
	}
	if c.r.Failed() {
		return changed
	}
	t, err := c.newTimeline()
	if err != nil {
		c.r.Refuse(planner.Problem{Message: err.Error()})
		return changed
	}
	if t.chooseWidth(c.step, c.expectedCurves()); t.points()*c.expectedCurves() > planner.MaxCurvePoints {
		c.r.Refuse(planner.Problem{File: "option curve-step", Message: "would pass the limit of " + planner.Grouped(planner.MaxCurvePoints) + " curve points; take a longer one"})
		return changed
	}
	p := c.profile(t)
	if c.shareOutHosts(p); c.r.Failed() {
		return changed
	}
	w := c.write(p)
	c.explain(p, w)
	return w.book
}

// Matched reports whether any series found its target.
func (c *Collector) Matched() bool { return len(c.groups) > 0 }

func (c *Collector) expectedCurves() (curves int) {
	var hosts [planner.KindCount]int
	for key := range c.groups {
		if key.scope == ofHost {
			hosts[key.kind]++
		} else {
			curves++
		}
	}
	for _, count := range hosts {
		if count > 0 {
			curves += max(count, len(c.plan.Workloads))
		}
	}
	return max(curves, len(c.plan.Curves)) // so that those imported apart get the same points
}

// countedBy ranks the kinds by how well they tell the number of pods. A rate lingers after its pod is gone.
var countedBy = [planner.KindCount]int{planner.Memory: 0, planner.CPU: 1, planner.Network: 2, planner.GPU: 3}

func (c *Collector) sortedGroups() []*group {
	return slices.SortedFunc(maps.Values(c.groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.index, b.index), countedBy[a.kind]-countedBy[b.kind])
	})
}

func (c *Collector) profile(t *timeline) *profiles {
	p := &profiles{
		timeline: t, use: map[int]*[planner.KindCount]*profile{}, replicas: map[int][]float64{},
		matched: [...]map[int]bool{{}, {}, {}}, gappy: map[target]bool{}, summed: map[int]bool{}, miscounted: map[int]bool{},
	}
	f := newFolder(t)
	for _, g := range c.sortedGroups() {
		if g.scope == ofWorkload && p.of(g.index, g.kind) != nil {
			c.skipGroup(g, "the workload's pods have series of their own")
			continue
		}
		c.fold(f, g)
		if !slices.ContainsFunc(f.sum, isKnown) {
			c.skipGroup(g, "it is known only at the moment at which the curves begin again")
			continue
		}
		if g.scope == ofReplica && !p.matched[ofReplica][g.index] {
			c.countReplicas(p, g, f.living)
		}
		sampled := min(t.cells, t.cellOf(t.last)+1)
		if long := t.fill(f.sum); long > t.cells-sampled && g.tracks[0].file.step > 0 {
			p.gappy[target{scope: g.scope, index: g.index}] = true
		}
		isTask := g.scope != ofHost && c.plan.Workloads[g.index].IsTask() // which gets its mean use, and no curve
		points := t.toPoints(f.sum, !c.means && !isTask || g.kind == planner.Memory)
		if g.scope == ofHost {
			c.checkSize(g, points, c.plan.HostRow(g.index).Capacity[g.kind])
			p.hosts = append(p.hosts, hostProfile{g, points})
			continue
		}
		p.matched[g.scope][g.index] = true
		c.giveToOwner(p, g, points)
	}
	return p
}

func (c *Collector) skipGroup(g *group, reason string) {
	for _, k := range g.tracks {
		c.skipTrack(g, k, reason)
	}
}

func (c *Collector) skipTrack(g *group, k *track, reason string) {
	c.skip(reason, c.nameOf(target{g.scope, g.index, k.replica}))
	k.file.series--
}

func (c *Collector) giveToOwner(p *profiles, g *group, points []float64) {
	rows := c.rowsOf[g.index]
	if g.scope == ofWorkload && !g.isShare && !c.perReplica {
		for i := range points {
			if due := c.due(p, rows, i); due > 1 {
				points[i], p.summed[g.index] = points[i]/float64(due), true
			}
		}
	}
	c.checkSize(g, points, c.largestHost(g.kind))
	mean := c.meanRequest(g.index, g.kind)
	for _, row := range rows {
		factor, request := 1.0, c.plan.Workloads[row].Request[g.kind]
		if g.kind == planner.GPU && request == 0 {
			continue
		}
		if g.kind != planner.GPU && mean > 0 {
			factor = float64(request) / mean
		}
		p.set(row, g.kind, &profile{points, factor, g.index})
	}
}

// due is how many replicas some rows have at a point.
func (c *Collector) due(p *profiles, rows []int, point int) (due int) {
	for _, row := range rows {
		w := &c.plan.Workloads[row]
		if counts, counted := p.replicas[row]; counts != nil {
			due += int(counts[point])
		} else if w.ReplicasCurve != planner.None && !counted {
			due += w.ReplicasDue(valueAt(&c.plan.Curves[w.ReplicasCurve], p.timeOf(point)))
		} else {
			due += w.Replicas
		}
	}
	return due
}

func valueAt(curve *planner.Curve, at time.Duration) float64 {
	if curve.Repeats {
		at %= curve.Period
	}
	after, _ := slices.BinarySearch(curve.Times, at+1)
	return curve.Values[after-1]
}

func (c *Collector) largestHost(k planner.Kind) int64 {
	if c.largest == (planner.Amounts{}) {
		for i := range c.plan.HostRows {
			for k, amount := range c.plan.HostRows[i].Capacity {
				c.largest[k] = max(c.largest[k], amount)
			}
		}
	}
	return c.largest[k]
}

// checkSize refuses use that no host could hold. Workloads may use less than all of a host, so it allows twice.
func (c *Collector) checkSize(g *group, points []float64, capacity int64) {
	file := g.tracks[0].file
	if times := slices.Max(points) / float64(capacity); times > 2 && !c.said[[2]string{file.name, "size"}] {
		c.said[[2]string{file.name, "size"}] = true
		c.r.Refuse(planner.Problem{File: file.name, Message: fmt.Sprintf(
			"read in %s, has %s use %.3g times the %s of a whole host; if the unit is wrong, set the values option to %s:UNIT, where the units are %s",
			file.unit.name, c.nameOf(target{scope: g.scope, index: g.index}), times, g.kind, g.kind.Stem(), unitNames(g.kind))})
	}
}

// countReplicas follows the number of an owner's pods, if it varied and the plan lets it.
func (c *Collector) countReplicas(p *profiles, g *group, living []float64) {
	rows, w := c.rowsOf[g.index], &c.plan.Workloads[g.index]
	first, last := slices.IndexFunc(living, isKnown), len(living)-1
	for !isKnown(living[last]) {
		last--
	}
	p.fill(living[first : last+1])
	copy(living[first:], p.steady(living[first:last+1], g.tracks[0].file.step))
	least, most := slices.Min(living[first:last+1]), slices.Max(living[first:last+1])
	scalesItself := w.ReplicasCurve != planner.None && c.plan.Curves[w.ReplicasCurve].Name != curveName(replicasStem, w.Name)
	mayScale := !c.keepReplicas && g.tracks[0].file.step > 0 && len(rows) == 1 && w.Replicas > 0 && !w.IsTask() && !w.PerHost && !w.Gang && !scalesItself
	if mayScale {
		p.replicas[g.index] = nil
	}
	if !mayScale || least == most {
		if due := float64(c.due(p, rows, 0)); (least != due || most != due) && !w.IsTask() {
			p.miscounted[g.index] = true
		}
		return
	}
	waiting := 0 // in the plan, and so in no measurement
	if len(w.Hosts) > 0 {
		waiting = max(0, w.Replicas-len(w.Hosts))
	}
	p.fill(living)
	counts := p.toPoints(living, !c.means)
	for i := range counts {
		counts[i] = math.Round(counts[i]) + float64(waiting)
	}
	p.replicas[g.index] = counts
}
