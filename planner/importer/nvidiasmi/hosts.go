package nvidiasmi

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
	"headroom/planner/importer/usage"
)

// inventory is the hosts table on its way to having the machines' GPUs.
type inventory struct {
	setup
	r       *source.Reading
	plan    *planner.Plan // nil if there is none yet
	find    func(name string) (host int, found bool)
	added   *source.Rows
	rows    int
	cells   map[string]map[int]string // by column and row
	givenBy map[int]string            // the machine that each row was last given the GPUs of
}

// equip returns the hosts table with each machine's GPUs, and renames the machines as the plan does.
func (s setup) equip(machines []*machine, r *source.Reading) *planner.Table {
	t := r.Base.Table(planner.Hosts)
	v := &inventory{setup: s, r: r, rows: t.Len(), cells: map[string]map[int]string{}, givenBy: map[int]string{}, added: source.NewRows(planner.Hosts, "name pool cpu_millicore memory_mib")}
	if plan, err := r.Base.Plan(); err == nil {
		v.plan, v.find = plan, usage.FindHost(plan)
	}
	gpus, models := 0, map[string]bool{}
	var names []string
	for _, m := range machines {
		slices.SortStableFunc(m.devices, func(a, b *device) int { return a.index - b.index })
		if row, found := v.rowOf(m); found {
			v.equip(m, row, t)
		}
		for _, d := range m.devices {
			if gpus++; !models[d.model] {
				models[d.model], names = true, append(names, cmp.Or(d.model, "an unknown model"))
			}
		}
	}
	r.Notef("Read %s on %s: %.200s.", source.Count(gpus, "GPU"), source.Count(len(machines), "host"), strings.Join(names, ", "))
	if t.Len() == 0 {
		t = v.added.Table()
	} else {
		t = t.WithRows(v.added.Table())
	}
	for _, column := range planner.Hosts.Columns {
		if cells := v.cells[column.Name]; cells != nil {
			t = t.WithCells(column.Name, cells)
		}
	}
	return t
}

// rowOf finds the machine's row, or adds one.
func (v *inventory) rowOf(m *machine) (row int, found bool) {
	pool := cmp.Or(v.pool, planner.DefaultPool)
	if v.plan != nil {
		if row := slices.IndexFunc(v.plan.HostRows, func(h planner.HostRow) bool { return h.Name == m.name && h.Count != 1 }); row >= 0 {
			m.name = v.plan.HostRows[row].HostName(0)
			return row, true
		}
		if host, found := v.find(m.name); found {
			m.name = v.plan.HostName(host)
			return v.plan.RowOfHost(host), true
		}
		if v.pool == "" && len(v.plan.Pools) == 1 {
			pool = v.plan.Pools[0].Name
		}
	}
	const size = "its CPU and memory in the options new-host-cores and new-host-memory"
	switch {
	case v.cpu > 0 && v.memory > 0:
		if m.fromFile {
			v.r.Notef("The new host %s is named after its file. The host option changes that.", m.name)
		}
		v.added.Add(m.name, pool, planner.CPU.Cell(v.cpu), planner.Memory.Cell(v.memory))
		v.rows++
		return v.rows - 1, true
	case m.fromFile:
		v.r.Refuse(planner.Problem{File: m.file, Message: fmt.Sprintf(
			"lists %s, but nvidia-smi gives no host name, CPU or memory; name the host in the host option and, unless the plan has it, give %s", source.Count(len(m.devices), "GPU"), size)})
	default:
		v.r.Refuse(planner.Problem{File: m.file, Value: m.name, Message: "is not a host of the plan; to add it, give " + size})
	}
	return 0, false
}

// describe gives the cells for a machine's GPUs. It leaves out what the file does not tell.
func (v *inventory) describe(m *machine, sharing string) map[string]string {
	var models []string
	var least, most int64
	var enabled, disabled int
	for _, d := range m.devices {
		models = append(models, d.model)
		if d.memory > 0 {
			least, most = min(cmp.Or(least, d.memory), d.memory), max(most, d.memory)
		}
		switch d.mig {
		case "enabled":
			enabled++
		case "disabled":
			disabled++
		}
	}
	cells := map[string]string{planner.GPU.Column(): strconv.Itoa(len(m.devices))}
	isMixed := len(slices.Compact(slices.Clone(models))) > 1
	switch {
	case slices.Contains(models, ""):
		v.r.Warnings.Add(planner.Problem{File: m.file, Value: m.name, Message: "has a GPU of unknown model, so its gpu_model is left as it is"})
	case isMixed:
		cells["gpu_model"] = strings.Join(models, "|")
	default:
		cells["gpu_model"] = models[0]
	}
	if isMixed && least != most {
		cells["gpu_memory_mib"] = ""
		v.r.Notef("%s has GPUs of several sizes, so each has the memory that the catalogue gives its model.", m.name)
	} else if least > 0 {
		cells["gpu_memory_mib"] = planner.Memory.Cell(least)
	}
	if enabled > 0 {
		cells["gpu_sharing"] = planner.ByMIG.String()
	} else if disabled > 0 && strings.EqualFold(sharing, planner.ByMIG.String()) {
		cells["gpu_sharing"] = ""
	}
	if 0 < enabled && enabled < len(m.devices) {
		v.r.Notef("%s has MIG on %d of its %d GPUs. A host has one mode, so the plan may divide any of them, or give it out whole.", m.name, enabled, len(m.devices))
	}
	return cells
}

func (v *inventory) equip(m *machine, row int, t *planner.Table) {
	var old planner.HostRow
	sharing := ""
	if row < t.Len() {
		old, sharing = v.plan.HostRows[row], t.Cell(row, "gpu_sharing")
	}
	if m.count > len(m.devices) {
		v.r.Refuse(planner.Problem{File: m.file, Message: fmt.Sprintf("lists %s, but its count says that the host has %d; run nvidia-smi without --id", source.Count(len(m.devices), "GPU"), m.count)})
	}
	if old.GPUs > 0 && old.GPUs != len(m.devices) {
		v.r.Warnings.Add(planner.Problem{File: m.file, Value: m.name, Message: fmt.Sprintf("had %s in the plan, and now has %d", source.Count(old.GPUs, "GPU"), len(m.devices))})
	}
	earlier, twice := v.givenBy[row]
	if old.Count > 1 && !twice {
		v.r.Notef("%s is one of the row %s, so all its hosts have these GPUs. Their use is its alone.", m.name, old.Name)
	}
	v.givenBy[row] = m.name
	for column, cell := range v.describe(m, sharing) {
		if other, given := v.cells[column][row]; given && other != cell {
			v.r.Refuse(planner.Problem{File: m.file, Value: m.name, Message: fmt.Sprintf("has other GPUs than %s, but they are one row of the plan; give it a row of its own", earlier)})
			return
		}
		if v.cells[column] == nil {
			v.cells[column] = map[int]string{}
		}
		v.cells[column][row] = cell
	}
}
