package slurm

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"headroom/planner"
)

// allCPUs is the header of sinfo's %C.
const allCPUs = "cpus(a/i/o/t)"

// mostCPUsKept bounds a node's CPUSpecList.
const mostCPUsKept = 1 << 16

type node struct {
	place
	name                 string
	cpus, memory, weight int64 // memory in MiB
	counts               cpuUnit
	gres                 gres
	gresKnown            bool
	gpus                 *gpuLayout
	partitions, features []string
	state                planner.HostState
	future               bool
	allocated            tres
	detailed             bool // scontrol described it, so sinfo adds only partitions
	alone                bool // it has a row to itself in the plan

	stays []stay
	busy  int64 // when its last job ended, or the export if one still runs; 0 if it had none
	live  bool  // a job still runs on it
}

func (n *node) hasSize() bool { return n.cpus > 0 && n.memory > 0 }

// cpuUnit is what Slurm calls a CPU on a node.
type cpuUnit int

const (
	unknownUnit cpuUnit = iota
	cores
	threads
)

func unitOf(cpus, allCores, threadsPerCore int64) cpuUnit {
	switch {
	case threadsPerCore == 0:
		return unknownUnit
	case threadsPerCore == 1 || cpus == allCores:
		return cores
	}
	return threads
}

func (c *cluster) nodeCalled(name string, at place) *node {
	n := c.nodeNamed[name]
	if n == nil {
		n = &node{place: at, name: name, alone: true}
		c.nodes, c.nodeNamed[name] = append(c.nodes, n), n
	}
	return n
}

// withNames adds the names in a comma-separated list, but for those that no label can hold.
func withNames(names []string, list string) []string {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSuffix(name, "*"); name != "" && !strings.ContainsAny(name, " \t=|;*") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *cluster) addScontrolNode(r *record) {
	count := func(key string) int64 { return parsed(c, r.place, key, r.get(key), parseCount) }
	size := func(key string) int64 { return parsed(c, r.place, key, r.get(key), parseMiB) }
	if r.get("CPUTot") == "" && r.get("CPUEfctv") == "" || r.get("RealMemory") == "" {
		c.refuse(r.place, "NodeName", r.get("NodeName"), "has no CPUTot or no RealMemory; give the whole output of %s, rather than slurm.conf", nodesCommand)
		return
	}
	n := c.nodeCalled(r.get("NodeName"), r.place)
	if n.detailed {
		c.Skip("node record", "a later one describes the same node", n.name)
	}
	n.place, n.detailed, n.gresKnown = r.place, true, true
	n.counts = unitOf(count("CPUTot"), count("Sockets")*count("CoresPerSocket"), count("ThreadsPerCore"))
	if n.cpus = count("CPUEfctv"); r.get("CPUEfctv") == "" {
		kept := count("CoreSpecCount")
		if n.counts == threads {
			kept *= count("ThreadsPerCore")
		}
		listed := parsed(c, r.place, "CPUSpecList", r.get("CPUSpecList"), func(list string) ([]string, error) { return expandRanges(list, mostCPUsKept) })
		n.cpus = count("CPUTot") - cmp.Or(kept, int64(len(listed)))
	}
	n.memory, n.weight = size("RealMemory")-size("MemSpecLimit"), count("Weight")
	n.gres = parsed(c, r.place, "Gres", r.get("Gres"), parseGRES)
	n.partitions = withNames(n.partitions, r.get("Partitions"))
	n.features = withNames(nil, cmp.Or(r.get("AvailableFeatures"), r.get("Features")))
	n.state, n.future = c.stateOf(r.place, "State", r.get("State"))
	n.allocated = parsed(c, r.place, "AllocTRES", r.get("AllocTRES"), parseTRES)
	n.allocated.cpus, n.allocated.memory = cmp.Or(count("CPUAlloc"), n.allocated.cpus), cmp.Or(size("AllocMem"), n.allocated.memory)
	if used := parsed(c, r.place, "GresUsed", r.get("GresUsed"), parseGRES); used.gpus != nil {
		n.allocated.setGPUs(used, 1)
	}
}

// setGPUs takes a job's GPUs from what it has on each of its nodes.
func (t *tres) setGPUs(each gres, nodes int64) {
	t.gpus, t.types = total(each.gpus)*nodes, nil
	for _, g := range each.gpus {
		if g.kind != "" {
			t.types = append(t.types, typedGPUs{g.kind, g.count * nodes})
		}
	}
}

var errGrouped = errors.New("stands for several unlike nodes; run sinfo with -N")

// ofOneNode refuses sinfo's way of giving only the least of a group's values.
func ofOneNode(parse func(string) (int64, error)) func(string) (int64, error) {
	return func(text string) (int64, error) {
		if strings.HasSuffix(text, "+") || strings.LastIndexByte(text, '-') > 0 {
			return 0, errGrouped
		}
		return parse(text)
	}
}

// counts reads so many whole numbers with a separator between them.
func counts(separator string, n int, like string) func(string) ([4]int64, error) {
	return func(text string) (numbers [4]int64, err error) {
		parts := strings.Split(text, separator)
		for i := 0; i < n && err == nil && len(parts) == n; i++ {
			numbers[i], err = parseCount(strings.TrimSuffix(parts[i], "+"))
		}
		if err != nil || len(parts) != n {
			return numbers, errors.New("is not like " + like)
		}
		return numbers, nil
	}
}

func (c *cluster) addSinfoRow(r *row) {
	c.sinfoRows++
	list, column := r.get("nodelist", "hostnames")
	names := c.expand(r.place, column, list)
	if len(names) == 0 || strings.EqualFold(list, "total") && r.text("partition", "state") == "" {
		c.Skip("sinfo row", "it names no node", cmp.Or(list, r.text("partition")))
		return
	}
	cpus, memory := cell(c, r, ofOneNode(parseCount), "cpus"), cell(c, r, ofOneNode(parseMiB), "memory")
	byState := cell(c, r, counts("/", 4, "8/24/0/32"), allCPUs)
	if value, column := r.get(allCPUs); cpus == 0 && value != "" {
		if cpus = byState[3]; len(names) > 1 {
			c.refuse(r.place, column, value, "adds up several nodes; run sinfo with -N")
		}
	}
	shape := cell(c, r, counts(":", 3, "2:16:2"), "s:c:t")
	for i, name := range []string{"sockets", "cores", "threads"} {
		shape[i] = cmp.Or(shape[i], cell(c, r, ofOneNode(parseCount), name))
	}
	value, column := r.get("state")
	state, future := c.stateOf(r.place, column, value)
	weight, _ := parseCount(r.text("weight")) // a group's is only its least, and orders nothing
	gpus, used := cell(c, r, parseGRES, "gres"), cell(c, r, parseGRES, "gres_used")
	c.checkUncut(r)
	for _, name := range names {
		n := c.nodeCalled(name, r.place)
		if n.partitions = withNames(n.partitions, r.text("partition")); n.detailed {
			continue
		}
		n.cpus, n.memory, n.weight = cmp.Or(cpus, n.cpus), cmp.Or(memory, n.memory), cmp.Or(weight, n.weight)
		n.counts = cmp.Or(unitOf(n.cpus, shape[0]*shape[1], shape[2]), n.counts)
		n.features = withNames(n.features, r.text("avail_features", "active_features", "features"))
		if r.has("gres") {
			n.gres, n.gresKnown = gpus, true
		}
		if value != "" {
			n.state, n.future = state, future
		}
		if len(names) == 1 && byState[0] > 0 {
			n.allocated = tres{cpus: byState[0], memory: cell(c, r, parseMiB, "allocmem")}
			n.allocated.setGPUs(used, 1)
		}
	}
}

// cutGRES matches a list that ends before a GPU's count, or within the word itself.
var cutGRES = regexp.MustCompile(`(^|,)gpu:[^:,(]*[^\d:,(][^:,(]*$|,(g|gp|gpu)?$`)

// checkUncut looks for GRES that a column's width has cut. Only a padded table is sure to have widths.
func (c *cluster) checkUncut(r *row) {
	const remedy = "run sinfo with -o '%N|%P|%c|%m|%G|%T', which sets no widths"
	value, column := r.get("gres")
	switch {
	case strings.HasSuffix(value, ")") || !cutGRES.MatchString(value):
	case r.separator == "":
		c.refuse(r.place, column, value, "is cut short; %s", remedy)
	default:
		c.Warnings.Add(planner.Problem{File: r.file, Line: r.line, Column: column, Value: value, Message: "ends without a count, so GPUs are missing if it was cut short; " + remedy})
	}
}
