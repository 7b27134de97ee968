package planner

import "slices"

// settlePerHost gives each per_host workload its hosts, and with them its replicas.
func (p *Plan) settlePerHost(t *Table, s *scope) {
	replicas := 0
	for row := range p.Workloads {
		w := &p.Workloads[row]
		if !w.PerHost || w.Pool == None || replicas > MaxReplicas { // past the limit the plan is refused anyway
			continue
		}
		checkPerHost(t, row, w, s)
		w.Detach()
		today := map[int32]HostRef{}
		for n, ref := range w.Hosts {
			if host := p.HostOf(w, n); host != None {
				if _, twice := today[int32(host)]; twice {
					s.warn(t, row, "host", "names %q twice, but a per_host workload has one replica there", p.HostName(host))
				}
				today[int32(host)], w.OwnHosts = ref, append(w.OwnHosts, int32(host))
			}
		}
		w.OwnHosts = append(w.OwnHosts, p.hostsOpenTo(w)...)
		slices.Sort(w.OwnHosts)
		w.OwnHosts = slices.Compact(w.OwnHosts)
		w.Replicas, replicas = len(w.OwnHosts), replicas+len(w.OwnHosts)
		if w.Replicas == 0 && s.soundTable(p.Book.Table(Hosts)) && s.sound(t, row, "selector") {
			s.warn(t, row, "per_host", "gives it no replica: no host of pool %q matches its selector and has only taints that it tolerates", p.Pools[w.Pool].Name)
		}
		if w.Hosts != nil {
			w.Hosts = slices.Repeat([]HostRef{noHost}, w.Replicas)
			for n, host := range w.OwnHosts {
				if ref, listed := today[host]; listed {
					w.Hosts[n] = ref
				}
			}
		}
	}
}

// hostsOpenTo lists the hosts of a workload's pool that match its selector and do not bar it.
func (p *Plan) hostsOpenTo(w *Workload) (hosts []int32) {
	for _, r := range p.Selected(w.Selector) {
		if r.Count == 0 || r.First+r.Count > MaxHosts {
			continue
		}
		if h := p.HostRow(r.First); h.Pool == int(w.Pool) && h.Bars(w.Tolerations) == nil {
			for n := range r.Count {
				hosts = append(hosts, int32(r.First+n))
			}
		}
	}
	return hosts
}

func checkPerHost(t *Table, row int, w *Workload, s *scope) {
	const placed = "is given beside per_host, which already says where each replica runs; clear one of the two"
	for _, c := range [...]struct {
		given           bool
		column, problem string
	}{
		{w.IsTask() && !w.InVM(), "duration", "is given beside per_host, which is for a service; clear one of the two"},
		{w.ReplicasCurve != None, "replicas_curve", "is given beside per_host, whose replicas follow the hosts; clear one of the two"},
		{w.Gang, "gang", "is given beside per_host, whose replicas come and go with their hosts; clear one of the two"},
		{w.GPURemote, "gpu_remote", "is given beside per_host, whose replicas use only their own host; clear one of the two"},
		{w.Spread != NoSpread, "spread", placed}, {w.HasSkew(), "max_skew", placed},
	} {
		if c.given {
			s.refuse(t, row, c.column, "%s", c.problem)
		}
	}
}

// isPerHost reports whether a row of a table is a per_host workload, whose replicas cell is not read.
func isPerHost(t *Table, row int) bool {
	return t.Schema == Workloads && choose(noYes, t.Cell(row, "per_host")) == 1
}
