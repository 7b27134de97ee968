package slurm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// stateColumn keeps how each job ended, and so marks a plan that holds real jobs.
const stateColumn = "slurm_state"

// workload is a row of the plan.
type workload struct {
	*job
	*part
	title string
	tier  planner.Tier
}

type column struct {
	name string
	cell func(w workload) string
}

func (c *cluster) columns() []column {
	selectors := c.selectors()
	isGang := func(w workload) bool { return w.replicas > w.copies }
	return []column{
		{"name", func(w workload) string { return w.title }},
		{"pool", func(workload) string { return c.poolName() }},
		{"tier", func(w workload) string { return w.tier.String() }},
		{"priority", func(w workload) string { return source.UnlessZero(c.scheduler.rank(w.job)) }},
		// What was pending at the export had preempted nothing.
		{"preempts", func(w workload) string {
			return source.When(c.scheduler.preemptive && !c.queued && w.nodes == nil, "no")
		}},
		{"product", func(w workload) string { return c.accounts.productOf(w.account) }},
		{"job", func(w workload) string {
			group := cmp.Or(w.family(), source.When(len(w.parts) > 1, w.id))
			return source.When(group != "", c.prefix+group)
		}},
		{"replicas", func(w workload) string { return strconv.Itoa(w.replicas) }},
		{"gang", func(w workload) string { return source.When(isGang(w), "yes") }},
		{"max_per_host", func(w workload) string { return source.When(isGang(w) && w.totalReplicas() == int(w.holds.nodes), "1") }},
		{"cpu_millicore", func(w workload) string { return source.Digits(w.cpu) }},
		{"memory_mib", func(w workload) string { return source.UnlessZero(w.memory) }},
		{"gpus", func(w workload) string { return source.When(w.gpu > 0, planner.GPU.Cell(w.gpu)) }},
		{"gpu_models", func(w workload) string { return w.models }},
		{"gpu_profile", func(w workload) string { return w.profile }},
		{"start", func(w workload) string { return source.When(c.due(w.job) > 0, dateCell(c.due(w.job))) }},
		{"duration", func(w workload) string { return source.When(w.work() > 0, source.Digits(w.work())+"s") }},
		{"cpu_usage", func(w workload) string { return w.usageCell(ofCPU) }},
		{"memory_usage", func(w workload) string { return w.usageCell(ofMemory) }},
		{"selector", func(w workload) string { return selectors(w.partition) }},
		{"host", func(w workload) string { return source.When(!c.queued || !c.history.given, w.hostCell()) }},
		{"account", func(w workload) string { return source.When(c.accounts.productOf(w.account) != w.account, w.account) }},
		{"qos", func(w workload) string { return w.qos }},
		{stateColumn, func(w workload) string { return w.state }},
		{"slurm_wait_s", func(w workload) string {
			return source.When(w.submit > 0 && w.start > 0, source.Digits(max(0, w.start-w.submit)))
		}},
	}
}

func (j *job) totalReplicas() (replicas int) {
	for _, p := range j.parts {
		replicas += p.replicas
	}
	return replicas
}

// usageCell is blank where nothing was measured. It rounds down, so that what fits a node still does.
func (w workload) usageCell(kind int) string {
	switch {
	case kind == ofMemory && w.memory == 0:
		return source.When(w.phase == ended && w.usedMemory > 0, source.Digits(int64(math.Ceil(w.usedMemory)))+"Mi")
	case w.use[kind] == 0 && w.squeeze[kind] == 0:
		return ""
	case w.use[kind] == 0:
		return source.AssumedShare(w.used(kind), w.amounts()[kind])
	case kind == ofMemory:
		return source.Digits(max(1, int64(w.used(kind)+1e-6))) + "Mi"
	}
	return source.Share(w.used(kind), float64(w.cpu))
}

func (p *part) hostCell() string {
	names := make([]string, len(p.nodes))
	for i, n := range p.nodes {
		names[i] = n.name
	}
	return strings.Join(names, "|")
}

// selectors keeps a job to those of its partitions that some node is still in. One that may run on
// every node selects nothing, so that it may also run on the hosts that a what-if adds.
func (c *cluster) selectors() func(partitions string) string {
	exists, made := map[string]bool{}, map[string]string{}
	for _, n := range c.nodes {
		for _, name := range n.partitions {
			exists[name] = true
		}
	}
	return func(partitions string) string {
		selector, known := made[partitions]
		if !known {
			names := slices.DeleteFunc(withNames(nil, partitions), func(name string) bool { return !exists[name] })
			if selector = source.When(len(names) > 0, "partition="+strings.Join(names, "|")); selector == "" && partitions != "" {
				c.Notef("No node is in the partition %.60s, so its jobs may run on any.", partitions)
			}
			isOutside := func(n *node) bool {
				return !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(n.partitions, name) })
			}
			selector = source.When(slices.ContainsFunc(c.nodes, isOutside), selector)
			made[partitions] = selector
		}
		return selector
	}
}

// workloadTable is built column by column, as it may have millions of rows.
func (c *cluster) workloadTable(jobs []*job) *planner.Table {
	var rows []workload
	for _, j := range jobs {
		classes := []source.Class{{Kind: "qos", Name: j.qos}, {Kind: "account", Name: j.account}, {Kind: "user", Name: j.user}}
		for name := range strings.SplitSeq(j.partition, ",") {
			classes = append(classes, source.Class{Kind: "partition", Name: name})
		}
		tier := c.tiers.AssignMany(j.copies, planner.Offline, classes...)
		for i := range j.parts {
			rows = append(rows, workload{j, &j.parts[i], j.name, tier})
			if i > 0 {
				rows[len(rows)-1].title += fmt.Sprintf("~%d", i+1)
			}
		}
	}
	c.explainJobs(jobs)
	c.tiers.Explain(c.Reading, "job", "every job is offline, and so has no SLA")
	rows = append(rows, c.staleStandIns(rows)...)
	t, earlier := &planner.Table{Schema: planner.Workloads}, c.Base.Table(planner.Workloads)
	for _, column := range c.columns() {
		var builder planner.CellsBuilder
		for _, w := range rows {
			builder.Add(column.cell(w))
		}
		if cells := builder.Cells(column.name); cells.Joined() != "" || earlier.Column(column.name) != nil {
			t.Columns = append(t.Columns, cells)
		}
	}
	return t
}

// staleStandIns empties the stand-ins of an earlier import, whose work would now count twice.
func (c *cluster) staleStandIns(rows []workload) (stale []workload) {
	if !c.history.given && !c.hostsListed {
		return nil
	}
	renewed := map[string]bool{}
	for _, w := range rows {
		if !c.history.given {
			renewed[w.title] = true
		}
	}
	earlier := c.Base.Table(planner.Workloads)
	names := earlier.Column("name")
	for row := range earlier.Len() {
		if name := names.At(row); strings.HasPrefix(name, c.prefix+allocatedName) && !renewed[name] && (c.history.given || earlier.Cell(row, "replicas") != "0") {
			stale = append(stale, workload{&job{}, &part{}, name, planner.Offline})
		}
	}
	if stale != nil {
		c.Notef("Set to 0 replicas: %s that stood in for a node's jobs.", source.Count(len(stale), "workload"))
	}
	return stale
}

// longestForecast is how far past the export a replay goes on. It ends a day after the last running job, if that is sooner.
const longestForecast = 7 * day

// replacesAll reports whether the files are a later export of the plan's only cluster, whose jobs they then replace.
func (c *cluster) replacesAll() bool {
	pools := c.earlier.Pools
	return c.hostsListed && len(pools) == 1 && pools[0].Name == c.poolName() && c.Base.Table(planner.Workloads).Column(stateColumn) != nil
}

// horizonRows makes the replay span the jobs, and whatever dates the earlier plan spans.
func (c *cluster) horizonRows(jobs []*job) *source.Rows {
	rows, now := source.NewRows(planner.SettingsTable, "name value"), c.history.now
	if len(jobs) == 0 || now == 0 {
		return rows
	}
	from, to := now, now
	for _, j := range jobs {
		if from = min(from, c.due(j)); j.phase != ended || c.queued {
			to = max(to, min(max(now, j.start+j.work())+day, now+longestForecast))
		}
	}
	if c.earlier != nil && !c.earlier.Settings.Start.IsZero() && !c.replacesAll() {
		s := c.earlier.Settings
		from, to = min(from, s.Start.Unix()), max(to, s.Start.Add(s.Horizon).Unix())
	}
	if float64(to-from) > planner.MaxHorizon.Seconds() {
		c.refuse(place{}, "", "", "the jobs and the plan span %s to %s, beyond the limit of 5 years; export a shorter period", dateCell(from), dateCell(to))
	}
	rows.Add("start", dateCell(from))
	rows.Add("horizon", spanCell(to-from))
	return rows
}
