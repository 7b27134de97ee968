package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Supply is one kind in one pool that has some of it.
type Supply struct {
	*sim.Supply
	Pool     int
	PoolName string
	Kind     planner.Kind
	planOK   bool
}

func (s Supply) link() Link { return Link{To: ToPool, Name: s.PoolName, Kind: &s.Kind} }

// fullest is the most of it that is ever sold or wanted, as a share.
func (s Supply) fullest() float64 { return max(*s.PeakSold, *s.PeakWanted) }

// Supplies lists each kind that each pool ever has in service.
func (r *Report) Supplies() []Supply {
	var supplies []Supply
	for i := range r.Pools {
		for _, k := range planner.Kinds {
			if s := r.Pools[i].Of(k); s.PeakSold != nil {
				supplies = append(supplies, Supply{s, i, r.Pools[i].Name, k, r.Summary.OK})
			}
		}
	}
	return supplies
}

// Supply finds one kind of one pool.
func (r *Report) Supply(pool string, k planner.Kind) (Supply, bool) {
	supplies := r.Supplies()
	if i := slices.IndexFunc(supplies, func(s Supply) bool { return s.PoolName == pool && s.Kind == k }); i >= 0 {
		return supplies[i], true
	}
	return Supply{}, false
}

// Tightest returns the supply that runs out first or, if none does, that comes closest.
func (r *Report) Tightest() (Supply, bool) { return tightest(r.Supplies()) }

// TightestIn is Tightest within one pool.
func (r *Report) TightestIn(pool int) (Supply, bool) {
	return tightest(slices.DeleteFunc(r.Supplies(), func(s Supply) bool { return s.Pool != pool }))
}

func tightest(supplies []Supply) (Supply, bool) {
	if len(supplies) == 0 {
		return Supply{}, false
	}
	runsOut := func(s Supply) float64 { return *cmp.Or(s.RunsOutAt, new(math.Inf(1))) }
	return slices.MinFunc(supplies, func(a, b Supply) int {
		return cmp.Or(cmp.Compare(runsOut(a), runsOut(b)), cmp.Compare(b.fullest(), a.fullest()))
	}), true
}

// A supply is marked as tight from this share on. It is a cue to look, and no part of a verdict.
const tightShare = 0.9

func statusOf(share float64) Status {
	if share > 1+1e-9 {
		return Bad
	}
	return statusIf(share >= tightShare, Tight)
}

func (s Supply) soldStatus() Status {
	return max(min(Tight, statusOf(*s.PeakSold)), statusIf(s.Oversold, Bad))
}

// Status is the worse of how much is sold and how much is wanted.
func (s Supply) Status() Status { return max(Good, s.soldStatus(), s.wantedStatus()) }

// wantedStatus is no worse than Tight in a plan that is ok: a shortage that hurts nobody is no fault.
func (s Supply) wantedStatus() Status {
	if s.planOK {
		return min(Tight, statusOf(*s.PeakWanted))
	}
	return statusOf(*s.PeakWanted)
}

// HeadroomSentence answers for one supply: how much is left to sell, and whether there is enough to use.
func (r *Report) HeadroomSentence(s Supply) string {
	return r.soldAndWanted(s) + r.reservedSentence(s) + reclaimSentence(s) + r.failoverSentence(s.Pool)
}

// reservedSentence says how much of a supply is closed to some of the work, if only part of it is.
func (r *Report) reservedSentence(s Supply) string {
	var hosts int
	var closed int64
	for i, reserved := range r.Plan.ReservedRows() {
		if h := &r.Plan.HostRows[i]; reserved && h.Pool == s.Pool && h.Capacity[s.Kind] > 0 {
			hosts, closed = hosts+h.Count, closed+int64(h.Count)*h.Capacity[s.Kind]
		}
	}
	if closed == 0 || closed == r.Plan.Pools[s.Pool].Inventory[s.Kind] {
		return ""
	}
	return fmt.Sprintf(" Taints keep some of the work off %s, with %s of its capacity.", Count(hosts, "host"), Amount(s.Kind, float64(closed)))
}

func (r *Report) soldAndWanted(s Supply) string {
	left := Amount(s.Kind, math.Abs(float64(*s.MinHeadroom)))
	sold := fmt.Sprintf("Pool %s has %s left to sell at its fullest", s.PoolName, left)
	if s.Kind == planner.Memory || s.Kind == planner.Network {
		sold = fmt.Sprintf("Pool %s has %s of %v left to sell at its fullest", s.PoolName, left, s.Kind)
	}
	if *s.MinHeadroom < 0 {
		sold = fmt.Sprintf("Pool %s is sold %s past its limit of %v", s.PoolName, left, s.Kind)
	}
	if statusOf(*s.PeakWanted) == Bad && *s.MinHeadroom >= 0 {
		return fmt.Sprintf("Workloads want %s of the %v that pool %s really has, %s. %s, %s.",
			Percent(*s.PeakWanted), s.Kind, s.PoolName, r.when(*s.PeakWantedAt), sold, r.when(*s.MinHeadroomAt))
	}
	return fmt.Sprintf("%s, %s. Its workloads want at most %s of the %v that it really has, %s.",
		sold, r.when(*s.MinHeadroomAt), Percent(*s.PeakWanted), s.Kind, r.when(*s.PeakWantedAt))
}

// PoolTable has a row for each kind of each pool.
func (r *Report) PoolTable() *Table {
	amount := func(key, title string, of func(Supply) *int64) field[Supply] {
		return figure(key, title, func(s Supply) Cell { return amountCell(s.Kind, *of(s)) })
	}
	return tabulate(Table{
		Name: "pools", Keys: 2, Title: "Pools", Empty: "No host is ever active.",
		Note: "Sellable is capacity × the oversell ratio, and headroom is sellable less sold. Capacity and sellable are those at the end.",
	}, r.Supplies(),
		words("pool", "Pool", func(s Supply) Cell { return Cell{Text: s.PoolName, Raw: s.PoolName, Link: s.link()} }),
		words("kind", "Kind", func(s Supply) Cell { return kindCell(s.Kind) }),
		amount("capacity", "Capacity", func(s Supply) *int64 { return s.Capacity }).minor(),
		amount("sellable", "Sellable", func(s Supply) *int64 { return s.Sellable }).minor(),
		amount("sold", "", func(s Supply) *int64 { return s.Sold }),
		amount("headroom", "", func(s Supply) *int64 { return s.Headroom }),
		amount("min_headroom", "Least headroom", func(s Supply) *int64 { return s.MinHeadroom }),
		words("min_headroom_at_s", "When", func(s Supply) Cell { return r.Clock.cell(*s.MinHeadroomAt) }).minor(),
		figure("peak_sold_share", "Peak sold", func(s Supply) Cell { return barCell(*s.PeakSold).with(s.soldStatus()) }),
		figure("peak_wanted_share", "Peak wanted", func(s Supply) Cell { return barCell(*s.PeakWanted).with(s.wantedStatus()) }),
		figure("mean_wanted", "", func(s Supply) Cell { return amountCell(s.Kind, *s.MeanWanted) }),
		figure("mean_granted", "Mean granted", func(s Supply) Cell { return amountCell(s.Kind, *s.MeanGranted) }).minor(),
	)
}

// AllPools stands for no one pool.
const AllPools = -1

// hostsIn lists a pool's hosts, by index.
func (r *Report) hostsIn(pool int) []int {
	var hosts []int
	for _, row := range r.Plan.HostRows {
		for i := 0; i < row.Count && (pool == AllPools || row.Pool == pool); i++ {
			hosts = append(hosts, row.First+i)
		}
	}
	return hosts
}

// HostTable lists a pool's hosts, those that want most of a kind first.
func (r *Report) HostTable(pool int, k planner.Kind) *Table {
	hosts, all := r.hostsIn(pool), r.Detail.Hosts
	peaks := make([]float64, len(all))
	for _, h := range hosts {
		if peaks[h] = all[h].PeakCPU; k != planner.CPU {
			peaks[h] = float64(max(0, slices.Max(append([]int16{0}, all[h].Heat[k]...)))) / 1000
		}
	}
	slices.SortStableFunc(hosts, func(a, b int) int { return cmp.Compare(peaks[b], peaks[a]) })
	fields := []field[int]{
		words("host", "Host", func(h int) Cell { return linkCell(ToHost, all[h].Name) }),
		words("pool", "", func(h int) Cell { return textCell(r.Plan.HostRow(h).PoolName) }),
		words("zone", "Zone", func(h int) Cell { return textCell(r.Plan.HostRow(h).Zone) }).minor(),
		figure("peak_cpu_wanted_share", "Peak CPU wanted", func(h int) Cell { return barCell(all[h].PeakCPU).with(statusOf(all[h].PeakCPU)) }),
		words("peak_cpu_at_s", "When", func(h int) Cell { return r.Clock.cell(all[h].PeakCPUAt) }).minor(),
		figure("mean_cpu_granted_share", "Mean CPU", func(h int) Cell { return shareCell(all[h].MeanCPU) }).minor(),
		figure("peak_memory_share", "Peak memory", func(h int) Cell { return barCell(all[h].PeakMemory).with(statusOf(all[h].PeakMemory)) }),
		figure("slow_s", "Replica time slow", func(h int) Cell { return spanCell(all[h].Slow) }),
		figure("evictions", "Evictions", func(h int) Cell { return countCell(all[h].Evictions) }),
	}
	if k == planner.Network || k == planner.GPU {
		fields = slices.Insert(fields, 3, figure("peak_"+k.Stem()+"_wanted_share", fmt.Sprintf("Peak %v wanted", k), func(h int) Cell { return barCell(peaks[h]).with(statusOf(peaks[h])) }))
	}
	return tabulate(Table{Name: "hosts", Title: "Hosts, busiest first", Note: "Shares are of the host's real capacity.", Empty: "This pool has no hosts."}, hosts, fields...)
}

// ResidentTable lists who is on the watched host, first to be evicted first.
func (r *Report) ResidentTable(watch *sim.HostWatch) *Table {
	type row = *sim.Resident
	return tabulate(Table{
		Name: "residents", Title: "Residents, " + r.Clock.At(watch.At), Empty: "Nothing runs here at this moment.",
		Note: "In eviction order: lower tier, lower priority, more memory in use, later started.",
	}, pointers(watch.Residents, nil),
		words("workload", "Workload", func(v row) Cell { return linkCell(ToWorkload, v.Workload.Name) }),
		figure("replica", "Replica", func(v row) Cell { return countCell(v.Replica) }),
		words("tier", "Tier", func(v row) Cell { return textCell(v.Workload.Tier.String()) }),
		figure("cpu_wanted_millicore", "CPU wanted", func(v row) Cell { return amountCell(planner.CPU, v.CPUWanted) }),
		figure("cpu_granted_millicore", "Granted", func(v row) Cell { return amountCell(planner.CPU, v.CPUGranted) }),
		figure("memory_mib", "Memory", func(v row) Cell { return amountCell(planner.Memory, v.MemoryInUse) }),
		words("gpu_devices", "GPUs", func(v row) Cell {
			if v.Devices == nil {
				return absent
			}
			return textCell(r.gpuHold(v))
		}),
		figure("speed", "Speed", func(v row) Cell { return shareCell(v.Speed).with(statusIf(v.Slowdown != sim.NotSlow, Bad)) }),
		words("slowed_by", "Slowed by", func(v row) Cell { return textCell(v.Slowdown.String()) }),
		words("neighbour", "Neighbour", func(v row) Cell { return linkCell(ToWorkload, v.Neighbour) }),
	)
}
