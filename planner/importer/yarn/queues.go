package yarn

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// queueJSON is a queue of either scheduler, or the scheduler itself.
type queueJSON struct {
	Type, QueueName                    string
	NumContainers, AllocatedContainers figure

	Queues                                childrenJSON
	AbsoluteCapacity, AbsoluteMaxCapacity figure
	Capacities                            struct {
		QueueCapacitiesByPartition many[struct {
			PartitionName       string
			AbsoluteMaxCapacity figure
		}]
	}
	NodeLabels                 many[string]
	DefaultNodeLabelExpression string
	ResourcesUsed              resourceJSON
	Resources                  usagesJSON

	RootQueue                                    *queueJSON
	ChildQueues                                  many[fairChildJSON]
	MinResources, MaxResources, ClusterResources resourceJSON
	UsedResources                                usedJSON
}

type childrenJSON struct{ Queue many[queueJSON] }

// fairChildJSON is a list of queues or, before Hadoop 2.8, a queue.
type fairChildJSON struct {
	childrenJSON
	queueJSON
}

// usedJSON is an object under the fair scheduler, and a caption under the capacity scheduler.
type usedJSON struct{ resourceJSON }

func (u *usedJSON) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return nil
	}
	return json.Unmarshal(text, &u.resourceJSON)
}

// queue is a leaf queue.
type queue struct {
	path       string // from below the root, with dots
	ceiling    size
	guarantee  string // in words
	partition  string // of its apps that name none
	used       size
	masters    size // the part of that which application masters hold
	containers int64
}

const noLimit = math.MaxInt64

var unlimited = size{noLimit, noLimit, noLimit}

func belowRoot(name string) string { return strings.TrimPrefix(name, "root.") }

func leafOf(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

func (c *cluster) readQueues() {
	switch s := c.replies.scheduler; {
	case s == nil:
	case s.RootQueue != nil:
		c.readFairQueue(s.RootQueue, unlimited)
	case len(s.Queues.Queue) > 0:
		for i := range s.Queues.Queue {
			c.readCapacityQueue(&s.Queues.Queue[i], "")
		}
	default:
		c.Skip("scheduler answer", "it has no queues, as under the FIFO scheduler", c.replies.schedulerFile)
	}
}

func (c *cluster) readCapacityQueue(j *queueJSON, parent string) {
	path := parent + leafOf(j.QueueName)
	for i := range j.Queues.Queue {
		c.readCapacityQueue(&j.Queues.Queue[i], path+".")
	}
	switch {
	case len(j.Queues.Queue) > 0:
	case j.QueueName == "" || !j.AbsoluteMaxCapacity.given || j.AbsoluteMaxCapacity.value < 0:
		c.Refuse(planner.Problem{File: c.replies.schedulerFile, Value: path, Message: "is a queue without a queueName or an absoluteMaxCapacity"})
	default:
		q := &queue{path: path, ceiling: c.capacityCeiling(j), partition: partitionNamed(j.DefaultNodeLabelExpression), containers: j.containers()}
		if q.used, q.masters = j.Resources.totals(); q.used == (size{}) {
			q.used = j.ResourcesUsed.size()
		}
		if j.AbsoluteCapacity.given {
			q.guarantee = source.Decimal(percent(j.AbsoluteCapacity)) + "%"
		}
		c.queues = append(c.queues, q)
	}
}

func (j *queueJSON) containers() int64 {
	return max(0, j.NumContainers.or(j.AllocatedContainers).whole())
}

// percent drops the error of the 32-bit floats in which YARN multiplies shares.
func percent(f figure) float64 { return math.Round(min(f.value, 100)*1e4) / 1e4 }

// capacityCeiling adds up a queue's share of each partition that it may use. With all of each, it has no ceiling.
func (c *cluster) capacityCeiling(j *queueJSON) (ceiling size) {
	shares := map[string]float64{"": percent(j.AbsoluteMaxCapacity)}
	for _, p := range j.Capacities.QueueCapacitiesByPartition {
		if name := partitionNamed(p.PartitionName); name != "" && (len(j.NodeLabels) == 0 || slices.Contains(j.NodeLabels, "*") || slices.Contains(j.NodeLabels, name)) {
			shares[name] = percent(p.AbsoluteMaxCapacity)
		}
	}
	if slices.Min(slices.Collect(maps.Values(shares))) == 100 {
		return unlimited
	}
	for partition, share := range shares {
		for d, amount := range c.supply.partitions[partition] {
			ceiling[d] += int64(float64(amount)*share/100 + 1e-6)
		}
	}
	if c.supply.largest[gpus] == 0 { // a share of none says nothing of GPUs that a what-if adds
		ceiling[gpus] = noLimit
	}
	return ceiling
}

func (c *cluster) readFairQueue(j *queueJSON, ceiling size) {
	most, all := j.MaxResources.size(), j.ClusterResources.size()
	// The fair scheduler reports the whole cluster for no limit, and 0 vcores for a limit on memory alone.
	limited := [3]bool{j.MaxResources.Memory.given, most[vcores] > 0, j.MaxResources.gpus().given}
	for d := range ceiling {
		if limited[d] && most[d] < cmp.Or(all[d], c.supply.partitions[""][d]) {
			ceiling[d] = min(ceiling[d], max(0, most[d]))
		}
	}
	var children []queueJSON
	for _, child := range j.ChildQueues {
		if children = append(children, child.Queue...); child.QueueName != "" {
			children = append(children, child.queueJSON)
		}
	}
	for i := range children {
		c.readFairQueue(&children[i], ceiling)
	}
	if len(children) == 0 {
		q := &queue{path: belowRoot(j.QueueName), ceiling: ceiling, used: j.UsedResources.size(), containers: j.containers()}
		if least := j.MinResources.size(); least != (size{}) {
			q.guarantee = source.Digits(least[memory]) + " MiB and " + source.Digits(least[vcores]) + " vcores"
		}
		c.queues = append(c.queues, q)
	}
}

// queueNames holds the paths that end in each leaf name.
type queueNames map[string][]string

func nameQueues(queues []*queue, apps []*app) queueNames {
	names := queueNames{}
	add := func(path string) {
		if leaf := leafOf(path); !slices.Contains(names[leaf], path) {
			names[leaf] = append(names[leaf], path)
		}
	}
	for _, q := range queues {
		add(q.path)
	}
	for _, a := range apps {
		if strings.Contains(a.queue, ".") || len(names[a.queue]) == 0 {
			add(a.queue)
		}
	}
	return names
}

// product names a queue by its leaf, as older versions do, unless several queues share that.
func (n queueNames) product(path string) string {
	if leaf := leafOf(path); len(n[leaf]) < 2 {
		return leaf
	}
	return path
}

// heldByProduct adds up the containers that are on hosts today, in these replies or else in the plan.
func (c *cluster) heldByProduct(workloads []*workload) map[string]size {
	held := map[string]size{}
	for _, w := range workloads {
		held[w.product] = held[w.product].plus(w.size, int64(len(w.hosts)))
	}
	if c.supply.plan != nil {
		for _, w := range c.supply.plan.Workloads {
			each := size{w.Request[planner.Memory], w.Request[planner.CPU] / 1000, int64(w.WholeGPUs())}
			held[w.Product] = held[w.Product].plus(each, int64(len(w.Hosts)))
		}
	}
	return held
}

// quotaRows makes a quota of each leaf queue, and an unlimited one for any other product, since every workload then needs one.
func (c *cluster) quotaRows(workloads []*workload) *source.Rows {
	rows, held, covered := source.NewRows(planner.Quotas, "product env cpu_millicore memory_mib gpus queue queue_guarantee"), c.heldByProduct(workloads), map[string]bool{}
	var raised []string
	countsVcores := c.vcoreRatio() == 1
	for _, q := range c.queues {
		product := c.names.product(q.path)
		ceiling, holds := q.ceiling, held[product]
		if !countsVcores {
			ceiling[vcores] = noLimit
		}
		if !ceiling.holds(holds) {
			raised = append(raised, product)
		}
		cells := []string{product, ""}
		for i, d := range []int{vcores, memory, gpus} {
			if ceiling[d] == noLimit {
				cells = append(cells, planner.UnlimitedCell)
			} else {
				var limit size
				limit[d] = max(ceiling[d], holds[d])
				cells = append(cells, limit.cells()[i])
			}
		}
		covered[product] = true
		rows.Add(append(cells, "root."+q.path, q.guarantee)...)
	}
	if base := c.Base.Table(planner.Quotas); len(c.queues) == 0 {
		c.Amended = append(c.Amended, planner.Quotas)
		for row := range base.Len() {
			covered[base.Cell(row, "product")] = covered[base.Cell(row, "product")] || base.Cell(row, "env") == ""
		}
	}
	for _, w := range workloads {
		if len(covered) > 0 && !covered[w.product] {
			covered[w.product] = true
			rows.Add(w.product, "", planner.UnlimitedCell, planner.UnlimitedCell, planner.UnlimitedCell, "", "")
		}
	}
	if len(c.queues) > 0 {
		c.Notef("Quotas: %s, with the maximum capacity as the ceiling; a queue that may fill the cluster is unlimited. Guarantees, user limits and a parent's limit on its children together are not enforced.", source.Count(len(c.queues), "leaf queue"))
	}
	if raised != nil {
		c.Notef("The ceiling was raised to what the queue already holds for %s, such as %s.", source.Count(len(raised), "queue"), raised[0])
	}
	return rows
}
