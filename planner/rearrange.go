package planner

import (
	"slices"
	"sync"
)

// Rearranged returns a plan for an experiment in placing: only these hosts, in this order and all
// active, and so many replicas of each workload, with no order or timetable among them.
func (p *Plan) Rearranged(hosts []int, replicas []int) *Plan {
	out := *p
	out.HostRows, out.Hosts, out.Events = make([]HostRow, len(hosts)), len(hosts), nil
	for i, host := range hosts {
		row := *p.HostRow(host)
		row.Name, row.Count, row.First, row.State, row.From, row.Until = p.HostName(host), 1, i, Active, 0, Never
		row.Labels = append(slices.Clip(row.Labels), Label{HostKey, p.HostRow(host).Name}) // selectors may name its row
		out.HostRows[i] = row
	}
	out.inventory = inventory{rows: out.HostRows, hosts: out.Hosts, labels: sync.OnceValue(func() labelIndex { return indexLabels(out.HostRows) })}
	out.Workloads, out.Replicas = p.cloneWorkloads(), 0
	for i := range out.Workloads {
		w := &out.Workloads[i]
		w.Replicas, w.Runs, w.ReplicasCurve, w.Hosts, w.After = replicas[i], 1, None, nil, nil
		w.PerHost, w.OwnHosts = false, nil
		out.Replicas += w.Replicas
	}
	return &out
}
