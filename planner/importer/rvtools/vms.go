package rvtools

import (
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

type vm struct {
	name, uuid           string
	title                string // in the plan
	folder, resourcePool string
	priority             int
	size                 amounts
	cluster              *cluster
	host                 *host      // nil if the export does not say
	measured             [2]float64 // its own MHz and MiB, or unknown
	use                  [2]float64 // millicores and MiB, or unknown
	assumed              [2]bool    // nobody measured that use
}

// vmKey finds a VM's row in another tab.
type vmKey struct{ name, uuid, host, vCenter string }

func (r row) vmKey() vmKey {
	return vmKey{r.text(vmName), r.text(vmUUID), r.text(hostName), r.vCenter()}
}

// restartOrders lists HA's priorities, from the lowest. The middle one is its default.
var restartOrders = []string{"lowest", "low", "medium", "high", "highest"}

func (e *estate) readVMs() {
	hosts, clusters := map[string][]*host{}, map[string][]*cluster{}
	for _, h := range e.hosts {
		hosts[strings.ToLower(h.name)] = append(hosts[strings.ToLower(h.name)], h)
	}
	for _, c := range e.clusters {
		clusters[c.name] = append(clusters[c.name], c)
	}
	measured, seenIn := [2]map[vmKey]float64{e.figures(vCPU, usedMHz), e.figures(vMemory, consumed)}, map[vmKey]*sheet{}
	for r := range e.rows(vInfo) {
		key := r.vmKey()
		reason := r.reasonToSkip()
		// Without a UUID, two rows of one export may be two VMs. With one, a VM may have moved between two exports.
		same := key
		if key.uuid != "" {
			same.host = ""
		}
		if earlier := seenIn[same]; reason == "" && earlier != nil && (key.uuid != "" || earlier != r.sheet) {
			reason = "listed twice"
		}
		v := &vm{name: key.name, uuid: key.uuid, folder: r.text(folder), resourcePool: r.text(resourcePool)}
		if reason == "" {
			reason = r.locate(v, hosts, clusters)
		}
		if reason != "" {
			e.Skip("VM", reason, key.name)
			continue
		}
		if seenIn[same] = r.sheet; v.name == "" {
			r.refuse(vmName, "is blank; every VM needs a name")
		}
		v.size = amounts{r.size(vmCPUs) * millicores, r.size(vmMemory)}
		if order := slices.Index(restartOrders, strings.ToLower(r.text(restartOrder))); order >= 0 {
			v.priority = order - len(restartOrders)/2
		}
		for kind, figures := range measured {
			figure, known := figures[key]
			if v.measured[kind], v.use[kind] = unknown, unknown; known {
				v.measured[kind] = figure
			}
		}
		e.vms, v.cluster.vms = append(e.vms, v), append(v.cluster.vms, v)
		if v.host != nil {
			v.host.vms = append(v.host.vms, v)
			v.host.cutOff = v.host.cutOff || strings.EqualFold(r.text(connection), "disconnected")
		}
	}
}

// figures reads one column by VM. That of a VM which cannot be told from another is unknown.
func (e *estate) figures(t *tab, c column) map[vmKey]float64 {
	figures := map[vmKey]float64{}
	for r := range e.rows(t) {
		key, figure := r.vmKey(), r.figure(c, largest)
		if earlier, twice := figures[key]; twice && earlier != figure {
			figure = unknown
		}
		figures[key] = figure
	}
	return figures
}

func (r row) reasonToSkip() string {
	switch state := folded(r.text(powerState)); {
	case r.is(template, false):
		return "a template"
	case r.is(placeholder, false):
		return "a placeholder of Site Recovery Manager"
	case state == "poweredoff":
		return "powered off"
	case state == "suspended":
		return "suspended"
	case state != "poweredon":
		r.refuse(powerState, "is not poweredOn, poweredOff or suspended")
		return "in no known state"
	case slices.Contains([]string{"orphaned", "inaccessible", "invalid"}, strings.ToLower(r.text(connection))):
		return "orphaned or inaccessible"
	}
	return ""
}

// locate finds a VM's host or else its cluster, or says why it cannot.
func (r row) locate(v *vm, hosts map[string][]*host, clusters map[string][]*cluster) (reasonToSkip string) {
	where := identity{datacenter: r.text(datacenter), vCenter: r.vCenter()}
	if name := r.text(hostName); name != "" {
		found := slices.DeleteFunc(slices.Clone(hosts[strings.ToLower(name)]), func(h *host) bool { return !h.agrees(where) })
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(h *host) bool { return h.cluster.name != r.text(clusterName) })
		}
		if len(found) != 1 {
			return "its host is not in vHost, or cannot be told from another"
		}
		v.host, v.cluster = found[0], found[0].cluster
		return ""
	}
	found := slices.DeleteFunc(slices.Clone(clusters[r.text(clusterName)]), func(c *cluster) bool { return !c.agrees(where) })
	if r.text(clusterName) == "" {
		found = r.clusters
	}
	if len(found) != 1 {
		return "it names no host, nor one cluster of vHost"
	}
	v.cluster = found[0]
	return ""
}

// lastOf is the innermost name in a path such as /DC/prod/Resources/gold.
func lastOf(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func (e *estate) workloadRows() *source.Rows {
	rows := source.NewRows(planner.Workloads, "name pool tier priority cpu_millicore memory_mib cpu_usage memory_usage host folder")
	for _, v := range e.vms {
		tier := e.tiers.Assign(planner.Online,
			source.Class{Kind: "vm", Name: v.name}, source.Class{Kind: "cluster", Name: v.cluster.name},
			source.Class{Kind: "folder", Name: v.folder}, source.Class{Kind: "folder", Name: lastOf(v.folder)},
			source.Class{Kind: "resource-pool", Name: v.resourcePool}, source.Class{Kind: "resource-pool", Name: lastOf(v.resourcePool)})
		home := ""
		if v.host != nil {
			home = v.host.title
		}
		rows.Add(v.title, v.cluster.title, tier.String(), strconv.Itoa(v.priority), source.Digits(v.size[ofCPU]), source.Digits(v.size[ofMemory]),
			v.usageCell(ofCPU), v.usageCell(ofMemory), home, v.folder)
	}
	e.tiers.Explain(e.Reading, "VM", "every VM is online")
	return rows
}
