package sim_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"headroom/planner"
)

// Values are few and round, so that ties, exact fits and coinciding times are common.
const moments = "100 200 50 300 10 150 400 0 600 99.5 700"

// column is an optional column and the cells to choose from.
type column struct{ name, cells string }

var (
	hostColumns = []column{
		{"speed", "2 0.5 1.25"}, {"zone", "a b"}, {"rack", "r1 r2"}, {"labels", "disk=ssd disk=hdd"},
		{"state", "active decommissioning active lost"}, {"from", moments}, {"until", "400 300 600 700"},
		{"max_watts", "200 350"}, {"cost_per_hour", "1.5 2"}, {"price", "1000"},
	}
	deviceColumns = []column{{"gpu_model", "T4 A100 custom"}, {"gpu_memory_mib", "16000 8000"}}
	poolColumns   = []column{
		{"cpu_ratio", "2 1.15 1.5 4"}, {"memory_ratio", "2 1.15 1.5"}, {"network_ratio", "2 1.15"}, {"gpu_ratio", "2 1.5 1.0005"},
		{"cpu_isolation", "tiers"}, {"evict_above", "90% 75% 50%"}, {"conflicts", "enforce"},
	}
	workloadColumns = []column{
		{"priority", "1 2 -1 3 4 5 6 7 8 9 10 11"}, {"network_mbps", "500 100 1000 1500"}, {"start", moments},
		{"cpu_usage", "50% 150% 300% 0% 700 125%"}, {"memory_usage", "50% 150% 35% 0% 3000"}, {"network_usage", "50% 200% 800"},
		{"curve", "c1 c2 c3"}, {"memory_curve", "c1 c2 c3"}, {"network_curve", "c1 c2 c3"}, {"burstable", "yes yes no"}, {"cpu_limit_millicore", "1500 500 4000"},
		{"preempts", "yes"}, {"pinned_cpu", "yes"}, {"memory_limit", "yes 1500 3000"}, {"membw_gbps", "10 4 25"}, {"sensitivity", "s1 s2"},
		{"max_slowdown", "1.5 1 2"}, {"sla_target", "90% 50% 100% 0%"},
		{"selector", "zone=a zone=b rack=r1 disk=ssd"}, {"max_per_host", "1 2 3"},
	}
	gpuColumns = []column{
		{"gpu_memory_mib", "8000 4000 12000 20000"}, {"gpu_models", "T4 a100 T4|A100"}, {"gpu_usage", "50% 200% 300"}, {"gpu_membw", "0.6 1 0.3"}, {"gpu_curve", "c1 c2 c3"},
	}
	serviceColumns = []column{{"replicas_curve", "c1 c2 c3"}, {"end", "300 200 400 600 100 800"}}
	taskColumns    = []column{{"deadline", "100 200 50 0 600"}, {"checkpoint", "10 25 100"}}
)

type generator struct {
	family
	draft
	t       *rapid.T
	rarity  int // a plan uses about one feature in this many
	uses    map[string]bool
	hostsIn map[string][]drawnHost // by pool
}

type drawnHost struct {
	name string
	gpus float64
}

func (f family) draw(t *rapid.T) draft {
	g := &generator{family: f, draft: draft{}, t: t, uses: map[string]bool{}, hostsIn: map[string][]drawnHost{}}
	g.rarity = int(number(g.pick("4 2 2 8")))
	for _, common := range []string{"start", "priority for all", "gpus", "memory_curve", "replicas_curve", "events", "twins"} {
		g.uses[common] = g.oneIn(2)
	}
	if f.focus != nil {
		g.rarity = 8
	}
	for _, feature := range f.features {
		g.uses[feature] = !g.oneIn(4)
	}
	g.drawHosts()
	g.drawPools()
	g.drawQuotas()
	g.drawEvents()
	g.drawWorkloads()
	g.drawCurves()
	g.drawSensitivities()
	g.add("settings", row{"name": "horizon", "value": g.pick("600 400 1000")})
	g.add("settings", row{"name": "restart_delay", "value": g.pick("0 0 50 10 60 130")})
	g.add("settings", row{"name": "sla_window", "value": g.pick("1000 100 250 70")})
	return g.draft
}

func (g *generator) add(table string, r row) { g.draft[table] = append(g.draft[table], r) }

// below is uniform, where rapid's own integers favour the ends. It still shrinks towards 0.
func (g *generator) below(n int) int {
	for {
		value := 0
		for bit := 1; bit < n; bit *= 2 {
			if rapid.Bool().Draw(g.t, "bit") {
				value += bit
			}
		}
		if value < n {
			return value
		}
	}
}

func (g *generator) oneIn(n int) bool { return g.below(n) == n-1 }

func (g *generator) pick(cells string) string {
	choices := strings.Fields(cells)
	return choices[g.below(len(choices))]
}

// planUses leaves each feature out of most plans: with all of them at once, little would ever start.
func (g *generator) planUses(feature string) bool {
	if _, decided := g.uses[feature]; !decided {
		g.uses[feature] = g.oneIn(g.rarity)
	}
	return g.uses[feature]
}

func (g *generator) sometimes(feature string) bool { return g.planUses(feature) && g.oneIn(2) }

func (g *generator) fill(r row, columns []column) {
	for _, c := range columns {
		if g.sometimes(c.name) {
			r[c.name] = g.pick(c.cells)
		}
	}
}

func number(cell string) float64 {
	value, _ := strconv.ParseFloat(cell, 64) // a blank is 0
	return value
}

func (g *generator) drawHosts() {
	for i := range 1 + g.below(g.hostRows) {
		r := row{"name": fmt.Sprint("h", i), "count": g.pick(g.hostCounts), "pool": "p",
			"cpu_millicore": g.pick("4000 8000 2000 3333"), "memory_mib": g.pick("4096 8192 2048 5001")}
		if i > 0 && g.sometimes("second pool") {
			r["pool"] = "q"
		}
		if g.planUses("network in " + r["pool"]) {
			r["network_mbps"] = g.pick("1000 2000")
		}
		if g.planUses("gpus") && !g.oneIn(4) {
			r["gpus"] = g.pick("2 1 4")
			g.fill(r, deviceColumns)
		}
		g.fill(r, hostColumns)
		if r["until"] != "" && number(r["until"]) < number(r["from"]) {
			delete(r, "until")
		}
		if r["max_watts"] != "" {
			r["idle_watts"] = g.pick("0 80")
		}
		hosts := g.hostsIn[r["pool"]]
		for n := range int(number(r["count"])) {
			hosts = append(hosts, drawnHost{fmt.Sprint(r["name"], "-", n+1), number(r["gpus"])})
		}
		g.hostsIn[r["pool"]] = hosts
		g.add("hosts", r)
	}
}

func (g *generator) drawPools() {
	for _, name := range slices.Sorted(maps.Keys(g.hostsIn)) {
		r := row{"name": name, "policy": g.pick("first-fit auto auto round-robin least-allocated most-allocated"), "preemption": g.pick("tier priority tier priority no")}
		g.fill(r, poolColumns)
		for _, k := range planner.Kinds {
			if !g.sometimes("guarantees") {
				continue
			}
			var inventory float64
			for _, h := range g.draft["hosts"] {
				if h["pool"] == name {
					inventory += number(h["count"]) * number(h[k.Column()])
				}
			}
			r[k.GuaranteeColumn()] = strconv.Itoa(int(inventory * number(g.pick("0.25 0.5 0.125 1"))))
		}
		g.add("pools", r)
	}
}

func (g *generator) drawQuotas() {
	if !g.planUses("quotas") {
		return
	}
	scale := max(1, len(g.hostsIn["p"])/2)
	ceilings := [planner.KindCount]string{"4000 2000 8000 3000", "4096 8192 2048", "1000 2000 0", "1 2 4"}
	for _, product := range []string{"a", "b"} {
		r := row{"product": product, "env": "prod"}
		for _, k := range planner.Kinds {
			switch {
			case !g.planUses("quota on " + k.Column()):
			case g.oneIn(16):
				r[k.Column()] = ""
			case g.oneIn(4):
				r[k.Column()] = "unlimited"
			default:
				r[k.Column()] = strconv.Itoa(scale * int(number(g.pick(ceilings[k]))))
			}
		}
		g.add("quotas", r)
	}
}

// span draws two moments in order.
func (g *generator) span() (from, until string) {
	if from, until = g.pick(moments), g.pick(moments); number(until) < number(from) {
		return until, from
	}
	return from, until
}

func (g *generator) drawEvents() {
	if !g.planUses("events") {
		return
	}
	for range 1 + g.below(4) {
		hosts := g.draft["hosts"][g.below(len(g.draft["hosts"]))]
		r := row{"hosts": hosts["name"], "state": g.pick("lost decommissioning decommissioning active rebooted")}
		if r["time"], r["until"] = g.span(); g.oneIn(4) {
			r["until"] = ""
		}
		if count := int(number(hosts["count"])); count > 1 && g.oneIn(2) {
			r["hosts"] += fmt.Sprint("-", 1+g.below(count))
		} else if hosts["zone"] != "" && g.oneIn(2) {
			r["hosts"] = "zone=" + hosts["zone"]
		}
		g.add("events", r)
	}
}

func (g *generator) drawWorkloads() {
	period := g.pick("300 150 100 250")
	repeats := map[string]bool{}
	for i := range g.workloads[0] + g.below(g.workloads[1]-g.workloads[0]+1) {
		r := g.drawRequests()
		r["name"] = g.pick("w a z") + strconv.Itoa(i) // so that order by name is not order by row
		isTask := g.planUses("only tasks") || g.oneIn(2)
		var leaders []string
		for i > 0 && len(leaders) < 2 && g.sometimes("after") {
			leader := g.draft["workloads"][g.below(i)]["name"]
			leaders, r["after"] = append(leaders, leader), strings.Join(append(leaders, leader), "|")
			repeats[r["name"]] = repeats[r["name"]] || repeats[leader]
		}
		if isTask || repeats[r["name"]] {
			r["duration"] = g.pick("100 50 30 200 0 77 10 450")
			if g.fill(r, taskColumns); g.sometimes("every") {
				r["every"], repeats[r["name"]] = period, true
			}
		} else if g.fill(r, serviceColumns); number(r["end"]) < number(r["start"]) {
			delete(r, "end")
		}
		if g.sometimes("host") {
			r["host"] = g.drawSnapshot(r)
		}
		g.add("workloads", r)
	}
	if g.oneIn(2) {
		slices.Reverse(g.draft["workloads"]) // so that leaders are not always in earlier rows
	}
}

func (g *generator) drawRequests() row {
	r := row{"replicas": g.pick(g.replicas), "pool": g.draft["pools"][g.below(len(g.draft["pools"]))]["name"], "tier": g.pick("online offline online-critical offline")}
	if earlier := g.draft["workloads"]; len(earlier) > 0 && g.sometimes("twins") {
		// The engine queues workloads of one shape together, so near twins are its hard case.
		twin := earlier[g.below(len(earlier))]
		for _, c := range slices.Concat(workloadColumns, gpuColumns, []column{{name: "cpu_millicore"}, {name: "memory_mib"}, {name: "gpus"}, {name: "product"}, {name: "env"}, {name: "tier"}, {name: "pool"}}) {
			if twin[c.name] != "" {
				r[c.name] = twin[c.name]
			}
		}
		c := workloadColumns[g.below(len(workloadColumns))]
		r[c.name] = g.pick(c.cells)
		return r
	}
	r["cpu_millicore"], r["memory_mib"] = g.pick("1000 2000 500 0 4000 3000 333 1000"), g.pick("1024 2048 0 512 4096 3001 1024 512")
	g.fill(r, workloadColumns)
	if g.planUses("priority for all") {
		r["priority"] = strconv.Itoa(g.below(16))
	}
	if g.sometimes("gpus") {
		r["gpus"] = g.pick("0.5 1 0.25 2 0.7 0.3")
		g.fill(r, gpuColumns)
	} else if g.planUses("gpus") && g.oneIn(16) {
		g.fill(r, gpuColumns[:2]) // these narrow the hosts even without a GPU
	}
	if g.planUses("quotas") {
		r["product"], r["env"] = g.pick("a b a b a b a unknown"), "prod"
	}
	if g.focus != nil {
		g.focus(g, r)
	}
	return r
}

func (g *generator) drawSnapshot(r row) string {
	hosts := slices.DeleteFunc(slices.Clone(g.hostsIn[r["pool"]]), func(h drawnHost) bool { return h.gpus < number(r["gpus"]) })
	if len(hosts) == 0 {
		return ""
	}
	names := make([]string, 1+g.below(int(number(r["replicas"]))+1))
	for i := range names {
		names[i] = hosts[g.below(len(hosts))].name
	}
	return strings.Join(names, "|")
}

func (g *generator) drawCurves() {
	for _, name := range []string{"c1", "c2", "c3"} {
		if !g.isNamed(name) {
			continue
		}
		repeat := g.pick("no 300 200 2000")
		for _, at := range strings.Fields("0 50 100 150 250 400") {
			if at == "100" || g.oneIn(2) {
				g.add("curves", row{"curve": name, "time": at, "value": g.pick("1 0.5 2 0 1.5 0.35 1.1 1"), "repeat": repeat})
			}
		}
	}
}

func (g *generator) drawSensitivities() {
	for _, name := range []string{"s1", "s2"} {
		if !g.isNamed(name) {
			continue
		}
		for from := range strings.SplitSeq(g.pick("all offline online all+offline online+offline"), "+") {
			g.add("sensitivity", row{"name": name, "from": from, "membw_gbps": g.pick("0 5"), "speed": g.pick("1 1 0.9 1.1")})
			g.add("sensitivity", row{"name": name, "from": from, "membw_gbps": g.pick("20 40"), "speed": g.pick("0.5 0.8 0.25 0")})
		}
	}
}

func (g *generator) isNamed(cell string) bool {
	return slices.ContainsFunc(g.draft["workloads"], func(r row) bool { return slices.Contains(slices.Collect(maps.Values(r)), cell) })
}
