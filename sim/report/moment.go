package report

import (
	"fmt"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// HostSentence describes the watched host at its moment.
func (r *Report) HostSentence(watch *sim.HostWatch) (lead, detail string) {
	name, row := r.Plan.HostName(watch.Host), r.Plan.HostRow(watch.Host)
	if !watch.State.Up() {
		return fmt.Sprintf("%s is %v %s.", name, watch.State, r.when(watch.At)), ""
	}
	return fmt.Sprintf("%s runs %s %s.", name, Count(len(watch.Residents), "replica"), r.when(watch.At)),
		fmt.Sprintf("They want %s of its %s, and use %s of its %s.",
			Amount(planner.CPU, watch.Wanted[planner.CPU]), Amount(planner.CPU, float64(row.Capacity[planner.CPU])),
			Amount(planner.Memory, watch.Wanted[planner.Memory]), Amount(planner.Memory, float64(row.Capacity[planner.Memory])))
}

// HostPeakSentence is what the result says of a host without a close look.
func (r *Report) HostPeakSentence(host int) string {
	h := &r.Detail.Hosts[host]
	return fmt.Sprintf("%s has at most %s of its CPU wanted, %s, and %s of its memory in use.", h.Name, Percent(h.PeakCPU), r.when(h.PeakCPUAt), Percent(h.PeakMemory))
}

// MomentSentences explain, with numbers, why a workload's replicas are waiting or slow at one moment.
func (r *Report) MomentSentences(m *sim.WorkloadMoment) []string {
	w := &r.Plan.Workloads[m.Workload]
	running := planner.Grouped(int64(m.Running)) + " running"
	if w.HasSLA() {
		running += fmt.Sprintf(", %s of them slow", planner.Grouped(int64(len(m.Slow))))
	}
	sentences := []string{fmt.Sprintf("%s; %s waiting.", running, planner.Grouped(int64(m.Queued+m.Restarting)))}
	if m.Queued > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s (%v): %s.", Count(m.Queued, "replica"), verb(m.Queued, "waits", "wait"), m.Reason, r.waitWords(w, m)))
	}
	if m.Restarting > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s out the restart delay of %s after an eviction.",
			Count(m.Restarting, "replica"), verb(m.Restarting, "waits", "wait"), Span(r.Plan.Settings.RestartDelay.Seconds())))
	}
	if len(m.Slow) > 0 {
		slowest := &m.Slow[0]
		sentences = append(sentences, fmt.Sprintf("The slowest, replica %d on %s, runs at %s of full speed, where its SLA needs %s: %s.",
			slowest.Replica, r.Plan.HostName(slowest.Host), Percent(slowest.Speed), Percent(1/w.MaxSlowdown), r.slowWords(slowest)))
	}
	return sentences
}

func (r *Report) waitWords(w *planner.Workload, m *sim.WorkloadMoment) string {
	pool := &r.Plan.Pools[w.Pool]
	charge := pool.Charge(w)
	// lacking names each kind that is asked for beyond a room.
	lacking := func(asked, room planner.Amounts, phrase func(k planner.Kind, left string) string) string {
		var parts []string
		for _, k := range planner.Kinds {
			if all := asked[k] * m.Together; all > 0 && all > room[k] {
				parts = append(parts, fmt.Sprintf("%s %s, and %s", needWords(m), Amount(k, float64(all)), phrase(k, Amount(k, float64(max(0, room[k]))))))
			}
		}
		return strings.Join(parts, "; ")
	}
	switch m.Reason {
	case planner.OverOwnMemoryLimit:
		return fmt.Sprintf("it would use %s, and its limit is %s", Amount(planner.Memory, float64(m.MemoryInUse)), Amount(planner.Memory, float64(w.MemoryLimit)))
	case planner.VMNotRunning:
		return r.vmWords(w)
	case planner.NoQuota:
		return fmt.Sprintf("the plan has quotas, but none for %s:%s", w.Product, w.Env)
	case planner.KindNotDeclared, planner.QuotaExceeded:
		q := &r.Plan.Quotas[w.Quota]
		return lacking(w.Request, q.Room(&m.QuotaUsed), func(k planner.Kind, left string) string {
			if !q.Capped(k) {
				return fmt.Sprintf("quota %s leaves %s blank", q.Title(), k.Column())
			}
			return fmt.Sprintf("quota %s has %s left of its %s", q.Title(), left, Amount(k, float64(q.Ceiling[k])))
		})
	case planner.BehindEarlier:
		return r.aheadWords(m)
	case planner.PoolSoldOut:
		return lacking(charge, m.Sales.Headroom(), func(k planner.Kind, left string) string {
			return fmt.Sprintf("pool %s has %s left of the %s that it may sell", pool.Name, left, Amount(k, float64(m.Sales.Sellable[k])))
		})
	case planner.HeldForCritical:
		return lacking(charge, pool.Unguaranteed(&m.Sales), func(k planner.Kind, left string) string {
			return fmt.Sprintf("pool %s has %s left beside the %s held for online-critical", pool.Name, left, Amount(k, float64(pool.Guaranteed[k])))
		})
	}
	return NoFitWords(w, m.NoFit)
}

func (r *Report) slowWords(v *sim.Resident) string {
	cores := func(millicores float64) string { return Amount(planner.CPU, millicores) }
	wantedOf := func(k planner.Kind) string {
		return fmt.Sprintf("its host's replicas want %s of %s", Amount(k, v.HostWanted[k]), Amount(k, float64(r.Plan.HostRow(v.Host).Capacity[k])))
	}
	text := ""
	switch v.Slowdown {
	case sim.Throttled:
		return fmt.Sprintf("it wants %s, and its own cap holds it to %s", cores(v.CPUWanted), cores(v.CPUGranted))
	case sim.CPUContention:
		text = fmt.Sprintf("it wants %s and gets %s, as %s", cores(v.CPUWanted), cores(v.CPUGranted), wantedOf(planner.CPU))
	case sim.Suppressed:
		text = r.suppressedWords(v)
	case sim.NetworkContention:
		text = wantedOf(planner.Network)
	case sim.MemoryBandwidth:
		text = fmt.Sprintf("its neighbours draw %s GB/s of memory bandwidth", Number(v.Pressure))
	case sim.GPUProfile:
		return fmt.Sprintf("it wants more of %s than its profile, %s, gets under %v", r.gpuOf(v), v.Workload.GPUProfile.Name, r.Plan.HostRow(v.GPUHost).Sharing)
	case sim.GPUContention:
		text = fmt.Sprintf("more than all the time of %s is wanted", r.gpuOf(v))
	default:
		text = fmt.Sprintf("more than all the memory bandwidth of %s is wanted", r.gpuOf(v))
	}
	if v.Neighbour != "" {
		text += ", with " + v.Neighbour + " taking most"
	}
	return text
}

func deviceList(v *sim.Resident) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(v.Devices), "[]"), " ", ", ")
}

// SlowTable lists a workload's slow replicas at one moment.
func (r *Report) SlowTable(m *sim.WorkloadMoment) *Table {
	type row = *sim.Resident
	return tabulate(Table{Name: "slow-replicas", Title: "Slow replicas, " + r.Clock.At(m.At)}, pointers(m.Slow, nil),
		figure("replica", "Replica", func(v row) Cell { return countCell(v.Replica) }),
		words("host", "Host", func(v row) Cell { return linkCell(ToHost, r.Plan.HostName(v.Host)).at(m.At) }),
		figure("speed", "Speed", func(v row) Cell { return shareCell(v.Speed) }),
		words("cause", "Cause", func(v row) Cell { return textCell(r.slowWords(v)) }),
	)
}
