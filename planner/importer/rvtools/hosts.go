package rvtools

import (
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// The kinds that vSphere sells.
const (
	ofCPU = iota
	ofMemory
)

// amounts are millicores and MiB.
type amounts [2]int64

const millicores = 1000

// identity is what tells things apart, from the narrowest part to the widest.
type identity struct{ name, datacenter, vCenter string }

type host struct {
	identity
	title       string // in the plan
	cluster     *cluster
	size        amounts
	use         [2]float64 // as a share of its size, or unknown
	mhz         float64
	threaded    bool
	maintenance bool
	cutOff      bool // from vCenter, which can start nothing on it
	faultDomain string
	vms         []*vm
}

func (e *estate) readHosts() {
	seen, clusters := map[identity]bool{}, map[identity]*cluster{}
	for r := range e.rows(vHost) {
		h := &host{identity: identity{r.text(hostName), r.text(datacenter), r.vCenter()}}
		key := identity{strings.ToLower(h.name), h.datacenter, h.vCenter}
		switch {
		case h.name == "":
			r.refuse(hostName, "is blank; every host needs a name")
		case seen[key]:
			e.Skip("host", "listed twice", h.name)
			continue
		}
		seen[key] = true
		h.size, h.mhz = amounts{r.size(hostCores) * millicores, r.size(hostMemory)}, r.figure(hostMHz, largest)
		h.threaded, h.maintenance, h.faultDomain = r.is(hyperthreads, false), r.is(maintenance, false), r.text(faultDomain)
		// Turbo can take CPU past 100%.
		for kind, percent := range [2]float64{r.figure(hostCPUUse, 200), r.figure(hostRAMUse, 100)} {
			if h.use[kind] = unknown; percent != unknown {
				h.use[kind] = min(1, percent/100)
			}
		}
		if h.use[ofMemory] == 0 {
			h.use = [2]float64{unknown, unknown} // ESXi itself takes memory, so vCenter had no figures
		}
		id := identity{r.text(clusterName), h.datacenter, h.vCenter}
		standalone := id.name == ""
		if standalone && r.sheet.cells(clusterName) == nil {
			id.name, standalone = planner.DefaultPool, false
		} else if standalone {
			id.name = h.name
		}
		if clusters[id] == nil {
			clusters[id] = &cluster{identity: id, standalone: standalone, drs: !standalone, ha: !standalone}
			e.clusters = append(e.clusters, clusters[id])
		}
		h.cluster = clusters[id]
		h.cluster.hosts, e.hosts = append(h.cluster.hosts, h), append(e.hosts, h)
	}
}

func (h *host) isForSale() bool { return !h.maintenance && !h.cutOff }

// agrees reports whether two identities of one name can be the same thing. An export may lack the wider parts.
func (id identity) agrees(other identity) bool {
	same := func(a, b string) bool { return a == "" || b == "" || a == b }
	return same(id.datacenter, other.datacenter) && same(id.vCenter, other.vCenter)
}

// distinct returns a name for each thing: its own, or else that with the first of its marks that tells all of that name apart.
func distinct[T any](things []T, describe func(T) (name string, marks []string)) (names []string, repeated int) {
	names, marks, sharing := make([]string, len(things)), make([][]string, len(things)), map[string][]int{}
	for i, thing := range things {
		names[i], marks[i] = describe(thing)
		sharing[names[i]] = append(sharing[names[i]], i)
	}
	for _, group := range sharing {
		if len(group) == 1 {
			continue
		}
		repeated += len(group)
		for m := range marks[group[0]] {
			seen := map[string]bool{"": true}
			for _, i := range group {
				seen[marks[i][m]] = true
			}
			if len(seen) > len(group) {
				for _, i := range group {
					names[i] += " (" + marks[i][m] + ")"
				}
				break
			}
		}
	}
	taken := map[string]int{}
	for i, name := range names {
		for taken[names[i]] > 0 {
			taken[name]++
			names[i] = name + "~" + strconv.Itoa(taken[name])
		}
		taken[names[i]]++
	}
	return names, repeated
}

func (e *estate) nameAll() {
	clusters, ofClusters := distinct(e.clusters, func(c *cluster) (string, []string) { return c.name, []string{c.datacenter, c.vCenter} })
	for i, c := range e.clusters {
		c.title = clusters[i]
	}
	hosts, ofHosts := distinct(e.hosts, func(h *host) (string, []string) {
		return strings.ReplaceAll(h.name, "|", "/"), []string{h.datacenter, h.vCenter}
	})
	for i, h := range e.hosts {
		h.title = hosts[i]
	}
	// A VM keeps its UUID when it moves, and so its name in the plan from one export to the next.
	vms, ofVMs := distinct(e.vms, func(v *vm) (string, []string) {
		return v.name, []string{v.uuid[:min(8, len(v.uuid))], v.uuid, v.cluster.title}
	})
	for i, v := range e.vms {
		v.title = vms[i]
	}
	if ofClusters+ofHosts+ofVMs > 0 {
		e.Notef("Names repeat among %s, %s and %s, so each has something added that tells it apart.",
			source.Count(ofClusters, "cluster"), source.Count(ofHosts, "host"), source.Count(ofVMs, "VM"))
	}
}

func countOf[T any](things []T, holds func(T) bool) (count int) {
	for _, thing := range things {
		if holds(thing) {
			count++
		}
	}
	return count
}

func (e *estate) explainHosts() {
	e.Notef("A host's CPUs are its physical cores, not its threads, and a VM requests one core for each vCPU.")
	if n := countOf(e.hosts, func(h *host) bool { return h.threaded }); n > 0 {
		e.Notes[len(e.Notes)-1] += " Hyper-threading, which is on in " + source.Count(n, "host") + ", adds none."
	}
	if n := countOf(e.hosts, func(h *host) bool { return h.maintenance }); n > 0 {
		e.Notef("In maintenance mode, and so decommissioning and not for sale: %s.", source.Count(n, "host"))
	}
	if n := countOf(e.hosts, func(h *host) bool { return h.cutOff }); n > 0 {
		e.Notef("Disconnected from vCenter, as their VMs show, and so decommissioning and not for sale: %s.", source.Count(n, "host"))
	}
	if n := countOf(e.vms, func(v *vm) bool {
		return !slices.ContainsFunc(v.cluster.hosts, func(h *host) bool { return h.size[ofCPU] >= v.size[ofCPU] })
	}); n > 0 {
		e.Notef("With more vCPUs than any host of their cluster has cores, %s could not restart in the replay.", source.Count(n, "VM"))
	}
	if e.tabs[vInfo] == nil {
		e.Notef("There is no vInfo tab, so there are no VMs. Import it together with vHost.")
	}
}

func (e *estate) hostRows() *source.Rows {
	rows := source.NewRows(planner.Hosts, "name pool cpu_millicore memory_mib zone rack state")
	for _, h := range e.hosts {
		state := planner.Active
		if !h.isForSale() {
			state = planner.Decommissioning
		}
		rows.Add(h.title, h.cluster.title, source.Digits(h.size[ofCPU]), source.Digits(h.size[ofMemory]), h.datacenter, h.faultDomain, state.String())
	}
	return rows
}
