package planner

import (
	"maps"
	"slices"

	"headroom/planner/bulk"
)

// readWorkloads reads the workloads table and fills in the defaults that depend on other cells.
func readWorkloads(t *Table, s *scope) []Workload {
	s.workloads = withListItems(s.indexNames(t))
	blank := withDefaults(Workload{
		ReplicasCurve: None, Pool: None, Quota: None, Curve: None, MemoryCurve: None, NetworkCurve: None, GPUCurve: None, Sensitivity: None, CallGraph: None, Inside: None, Runs: 1,
		End: Never, Duration: Never, SLATarget: None, Particulars: &Particulars{Every: Never, Deadline: Never, Checkpoint: Never, CPULimit: Unlimited},
	}, workloadFields)
	blank.shared = true
	workloads := bulk.Make[Workload](t.Len())
	eachRowFrom(t, workloadFields, blank, s, func(row int, parsed *Workload) { workloads[row] = *parsed })

	var slowdown, target [TierCount]float64
	for tier, sla := range tierSLA {
		slowdown[tier], _ = parseFloat(sla.slowdown)
		target[tier], _ = parseFloat(sla.target)
	}
	var measures []*Cells
	for _, c := range t.Columns {
		if column := Workloads.Column(c.Name); column != nil && column.Form == FormUsage || c.Name == "curve" || c.Name == "memory_curve" {
			measures = append(measures, c)
		}
	}
	burstable, pools, insides := t.Column("burstable"), t.Column("pool"), t.Column("inside")
	for i := range workloads {
		w := &workloads[i]
		if w.MaxSlowdown == 0 {
			w.MaxSlowdown = slowdown[w.Tier]
		}
		if w.SLATarget == None {
			w.SLATarget = target[w.Tier]
		}
		if w.MemoryLimit == limitIsRequest {
			w.own().MemoryLimit = w.Request[Memory]
		}
		if burstable.At(i) == "" {
			w.Burstable = w.Request[CPU] == 0
		}
		if w.Every != Never && w.Start == 0 {
			// A task that began to repeat before the plan's start keeps its time of day.
			if offset, _ := parseMoment(t.Cell(i, "start"), s.start); offset < 0 {
				w.Start = (offset%w.Every + w.Every) % w.Every
			}
		}
		if pools.At(i) == "" && insides.At(i) == "" {
			w.Pool = s.defaultPool(t, i)
		}
		if quota, ok := s.quotas[owner{w.Product, w.Env}]; ok {
			w.Quota = int32(quota)
		}
		w.Measured = slices.ContainsFunc(measures, func(c *Cells) bool { return !isAssumed(c.At(i)) })
		checkInside(t, i, w, s)
		settleBandwidth(t, i, w, s)
		checkWorkload(t, i, w, s)
		checkProgram(t, i, w, s)
	}
	return workloads
}

func (s *scope) defaultPool(t *Table, row int) int32 {
	if len(s.pools) == 1 {
		return 0
	}
	pool, ok := s.pools[DefaultPool]
	switch {
	case ok:
		return int32(pool)
	case s.refused[cellRef{Hosts, WholeTable, ""}]: // the missing hosts may name it
	case len(s.pools) > 1:
		s.refuse(t, row, "pool", "is blank, and no pool is named %s; name one of %.200s", DefaultPool, joinSorted(maps.Keys(s.pools)))
	case row == 0 && s.soundColumn(Hosts, ""):
		s.refuse(t, WholeTable, "", "has workloads, but there are no hosts to run them on; add hosts first")
	}
	return None
}

// checkWorkload refuses cells that contradict each other.
func checkWorkload(t *Table, row int, w *Workload, s *scope) {
	if w.IsTask() {
		if w.End != Never {
			s.refuse(t, row, "end", "is given beside a duration; a service has an end and a task has a duration")
		}
		if w.ReplicasCurve != None {
			s.refuse(t, row, "replicas_curve", "is given for a task; only a service scales")
		}
	} else if (w.Every != Never || w.Deadline != Never) && s.sound(t, row, "duration") {
		column := "deadline"
		if w.Every != Never {
			column = "every"
		}
		s.refuse(t, row, column, "is given for a service; add a duration to make this a task")
		w.own().Every = Never
	}
	if w.End < w.Start {
		s.refuse(t, row, "end", "is before the start; it must follow it")
	}
	if w.Request[GPU] == 0 && w.GPUProfile == nil && w.Use(GPU) > 0 && s.sound(t, row, GPU.Column()) {
		s.refuse(t, row, "gpu_usage", "is given for a workload without a GPU; request one in gpus")
	}
	if w.Request == (Amounts{}) && len(t.Columns) > 2 && !slices.ContainsFunc(t.Columns, func(c *Cells) bool { return c.Name != "name" && c.At(row) != "" }) {
		s.warn(t, row, "name", "is alone in its row, so it is a workload that requests nothing; if it is a note, delete the row")
	}
	if w.CPULimit != Unlimited && !w.Burstable && w.CPULimit > w.Request[CPU] {
		s.warn(t, row, "cpu_limit_millicore", "has no effect: the workload is held to its request unless burstable is yes")
	}
	for _, ref := range w.Hosts {
		if ref == noHost || w.Pool == None {
			continue
		}
		h := &s.inventory.rows[ref.Row]
		if h.Pool != int(w.Pool) {
			s.refuse(t, row, "host", "names %q, which is in pool %q; it must be in the workload's pool", h.HostName(int(ref.N)), h.PoolName)
			return
		}
		if w.Request[GPU] > h.Capacity[GPU] && !s.refused[cellRef{Hosts, int(ref.Row), GPU.Column()}] {
			s.refuse(t, row, "host", "names %q, which has %d GPUs; a replica needs %s", h.HostName(int(ref.N)), h.GPUs, GPU.Cell(w.Request[GPU]))
			return
		}
	}
}

// HostOf returns the index of the host on which the workload's nth replica runs today, or None.
func (p *Plan) HostOf(w *Workload, n int) int {
	if n >= len(w.Hosts) || w.Hosts[n] == noHost {
		return None
	}
	return p.HostRows[w.Hosts[n].Row].First + int(w.Hosts[n].N)
}

// ReplicasPerRun is the most replicas that one run of the workload has.
func (p *Plan) ReplicasPerRun(w *Workload) int {
	if w.ReplicasCurve == None {
		return w.Replicas
	}
	return max(w.Replicas, w.ReplicasDue(p.Curves[w.ReplicasCurve].Max))
}
