package yarn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// workload is an app's containers of one size, in one partition.
type workload struct {
	classKey
	app      *app
	product  string
	hosts    []*node
	unplaced int64 // replicas that name no host
	history  *averages
}

func (w *workload) replicas() int64 { return int64(len(w.hosts)) + w.unplaced }

// grouping collects each app's workloads.
type grouping map[*app][]*workload

func (g grouping) at(a *app, key classKey) *workload {
	i := slices.IndexFunc(g[a], func(w *workload) bool { return w.classKey == key })
	if i < 0 {
		i, g[a] = len(g[a]), append(g[a], &workload{classKey: key, app: a})
	}
	return g[a][i]
}

// The product of containers whose queue no reply gives.
const unknownQueue = "unknown-queue"

// workloads lists them app by app, with each app's most numerous first.
func (c *cluster) workloads() (all []*workload) {
	groups, apps := grouping{}, c.apps
	if c.replies.appsFile == "" && len(c.nodes) > 0 {
		apps = c.queuesAsApps()
	}
	partitions := map[string]string{}
	for _, q := range c.queues {
		partitions[c.names.product(q.path)] = q.partition
	}
	for _, a := range apps {
		a.partition = cmp.Or(a.partition, partitions[c.names.product(a.queue)])
	}
	if len(c.nodes) > 0 && !c.history {
		apps = slices.Concat(apps, c.seat(apps, groups))
	} else {
		c.leaveUnseated(apps, groups)
	}
	var waiting int64
	for _, a := range apps {
		for _, k := range a.asks {
			if k.count > 0 {
				groups.at(a, classKey{k.size, cmp.Or(k.partition, a.partition)}).unplaced += k.count
				waiting += k.count
			}
		}
		slices.SortStableFunc(groups[a], func(v, w *workload) int {
			return cmp.Or(cmp.Compare(w.replicas(), v.replicas()), largestFirst(v.size, w.size))
		})
		for _, w := range groups[a] {
			w.product = cmp.Or(c.names.product(a.queue), unknownQueue)
			all = append(all, w)
		}
	}
	if waiting > 0 {
		c.Notef("Apps wait for %s. The replay starts any that there is room for, though YARN may be holding them to a user's limit or a queue's limit on masters.", source.Count(int(waiting), "container"))
	}
	return all
}

// seat puts the apps' containers on the nodes, and returns the stand-ins for those that no app accounts for.
func (c *cluster) seat(apps []*app, groups grouping) []*app {
	seated, held, containers := seatApps(c.nodes, apps), map[*app]size{}, 0
	for _, s := range seated.nodes {
		for _, each := range s.containers {
			w := groups.at(each.app, classKey{each.size, s.partition})
			w.hosts, held[each.app] = append(w.hosts, s.node), held[each.app].plus(each.size, 1)
			containers++
		}
	}
	for _, each := range seated.unseated {
		c.Skip("container", "the nodes list fewer than the apps do", each.app.name)
	}
	if containers == 0 {
		return nil
	}
	c.Notef("Each node holds exactly what it has allocated, for the whole replay: %s in all. The replies do not say where a container is or how large, so both are inferred from the sums.", source.Count(containers, "container"))
	if differing := slices.DeleteFunc(slices.Clone(apps), func(a *app) bool { return held[a] == a.allocated }); len(differing) > 0 {
		c.Notef("The nodes' sums could not be squared with those of %s, such as %s, as when replies are fetched at different times. The nodes' were kept.", source.Count(len(differing), "app"), differing[0].name)
	}
	if n := len(seated.strangers); n > 0 {
		c.Notef("No app accounts for containers on %s, so they are workloads such as %s. Import the nodes and apps replies together to name them.", source.Count(n, "node"), seated.strangers[0].name)
	}
	return seated.strangers
}

// leaveUnseated lets the replay place the apps.
func (c *cluster) leaveUnseated(apps []*app, groups grouping) {
	finished, running := 0, 0
	for _, a := range apps {
		if a.finished {
			finished++
			groups[a] = []*workload{c.taskOf(a)}
		} else if a.containers > 0 {
			running++
			for _, each := range a.containerSizes() {
				groups.at(a, classKey{each, a.partition}).unplaced++
			}
		}
	}
	switch {
	case c.history && c.replies.appsFile == "":
		c.Refuse(planner.Problem{File: "option history", Message: "needs the reply of /ws/v1/cluster/apps"})
	case c.history:
		c.Notef("History: %s, each a task that holds its average for as long as it ran, and %s still running. An app falls due when it was submitted, and the replay places it.", source.Count(finished, "finished app"), source.Count(running, "app"))
	case running > 0 && c.baseHoldsContainers():
		c.Refuse(planner.Problem{File: c.replies.appsFile, Message: "lists running apps, whose containers the plan already holds; import it together with a fresh reply of /ws/v1/cluster/nodes"})
	case running > 0:
		c.Notef("Without the nodes reply, the replay places the containers of %s afresh.", source.Count(running, "running app"))
	}
}

func (c *cluster) baseHoldsContainers() bool {
	t := c.Base.Table(planner.Workloads)
	for row := range t.Len() {
		if t.Cell(row, "pool") == poolName && t.Cell(row, "host") != "" {
			return true
		}
	}
	return false
}

// use is a replica's part of what its nodes measured, going by its part of what they allocated.
// It is false if none of them measured.
func (w *workload) use(kind int) (float64, bool) {
	var sum, measured float64
	most := math.Inf(1)
	for _, n := range w.hosts {
		part := float64(w.size[kind]) / float64(max(1, n.allocated[kind]))
		if n.use[kind].given {
			sum, measured = sum+part*n.use[kind].value, measured+1
		}
		most = min(most, part*float64(n.size[kind])) // or a mean over several nodes could overfill one
	}
	if measured == 0 {
		return most, kind == memory && most < float64(w.size[kind])
	}
	return min(sum/measured, most), true
}

func (c *cluster) workloadRows(workloads []*workload) *source.Rows {
	rows := source.NewRows(planner.Workloads,
		"name replicas product pool tier priority cpu_millicore memory_mib gpus cpu_usage memory_usage burstable selector start duration host yarn_app application_type user")
	pool, number, measured := "", 0, false
	if c.supply.inOwnPool {
		pool = poolName
	}
	for i, w := range workloads {
		a, name := w.app, w.app.name
		if number++; i == 0 || workloads[i-1].app != a {
			number = 1
		} else {
			name = fmt.Sprintf("%s~%d", name, number)
		}
		tier := c.tiers.Assign(planner.Offline, source.Class{Kind: "queue", Name: w.product}, source.Class{Kind: "queue", Name: a.queue},
			source.Class{Kind: "queue", Name: "root." + a.queue}, source.Class{Kind: "user", Name: a.user}, source.Class{Kind: "type", Name: a.kind})
		request, cpuUse, memoryUse, start, duration := w.size.cells(), "", "", "", ""
		if cores, ok := w.use(vcores); ok {
			cpuUse, measured = source.Decimal(math.Round(1000*cores))+"m", true
		}
		if mib, ok := w.use(memory); ok {
			memoryUse = source.Decimal(math.Floor(mib+1e-6)) + "MiB"
		}
		if c.history {
			start = dateOf(a.submitted)
		}
		if w.history != nil {
			request, duration = w.history.cells()
		}
		hosts := make([]string, len(w.hosts))
		for j, n := range w.hosts {
			hosts[j] = n.name
		}
		rows.Add(slices.Concat([]string{name, source.Digits(w.replicas()), w.product, pool, tier.String(), source.Digits(a.priority)}, request,
			[]string{cpuUse, memoryUse, "yes", c.selector(w.partition), start, duration, strings.Join(hosts, "|"), a.name, a.kind, a.user})...)
	}
	if c.tiers.Explain(c.Reading, "workload", "every app is offline"); measured {
		whose := "each node's own, daemons included"
		if c.useOfContainers {
			whose = "what each NodeManager traced to its containers"
		}
		c.Notef("Use of CPU and memory is %s, at one instant, shared among the node's containers by their requests. GPU use is not reported.", whose)
	}
	return rows
}

func (c *cluster) selector(partition string) string {
	switch {
	case !c.supply.labelled:
		return ""
	case partition == "":
		return planner.Selector{{{Key: partitionLabel, Op: planner.Absent}}}.String()
	}
	return planner.Selector{{{Key: partitionLabel, Op: planner.OneOf, Values: []string{partition}}}}.String()
}
