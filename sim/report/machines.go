package report

import (
	"cmp"
	"slices"
	"strings"

	"headroom/planner"
)

// Machine is the rows of hosts that one price would cover: those of one instance type, size and GPU model.
type Machine struct {
	Title string
	Hosts int
	Rows  []int // of the table of hosts
}

func instanceType(h *planner.HostRow) string {
	if i := slices.IndexFunc(h.Labels, func(l planner.Label) bool { return strings.HasSuffix(l.Key, "instance-type") }); i >= 0 {
		return h.Labels[i].Value
	}
	return ""
}

// Machines sorts a plan's hosts into machines, the commonest first. Sizes that read the same count as one.
func Machines(p *planner.Plan) (machines []Machine) {
	index := map[string]int{}
	for row := range p.HostRows {
		h := &p.HostRows[row]
		parts := []string{instanceType(h), amounts(h.Capacity), h.GPUModel}
		title := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
		if _, known := index[title]; !known {
			index[title], machines = len(machines), append(machines, Machine{Title: title})
		}
		m := &machines[index[title]]
		m.Hosts, m.Rows = m.Hosts+h.Count, append(m.Rows, row)
	}
	slices.SortStableFunc(machines, func(a, b Machine) int { return cmp.Compare(b.Hosts, a.Hosts) })
	return machines
}

// Cell is what all the machine's rows say in a column, if they agree.
func (m Machine) Cell(hosts *planner.Table, column string) (cell string, agreed bool) {
	cell = hosts.Cell(m.Rows[0], column)
	if slices.ContainsFunc(m.Rows, func(row int) bool { return hosts.Cell(row, column) != cell }) {
		return "", false
	}
	return cell, true
}
