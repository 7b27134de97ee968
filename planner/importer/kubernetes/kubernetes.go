// Package kubernetes makes a plan of a cluster's nodes, pods, quotas and autoscalers.
package kubernetes

import (
	"cmp"
	"regexp"
	"slices"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/gpu"
	"headroom/planner/importer/source"
)

// Format reads what kubectl or the API server gives, as JSON or YAML.
var Format = source.Format{
	Name: "kubernetes", Title: "Kubernetes (kubectl's JSON or YAML)", Options: source.OptionsOf(settings), Streams: true,
	Recognizes: recognizes, Read: read,
}

const (
	exportCommand = "kubectl get nodes,pods,resourcequotas,hpa -A -o json"
	usualPool     = "kubernetes"
)

// choices are the answers to the format's options.
type choices struct {
	pool     string
	tiers    source.Tiers
	scaleTo  string
	finished string
}

var settings = []source.Setting[choices]{
	source.Declare(source.Option{Name: "pool", Title: "Pool", Blank: usualPool,
		Help: "The pool that the cluster becomes. Give each cluster of one plan its own."},
		source.Text, func(c *choices) *string { return &c.pool }),
	source.TiersSetting([]string{"namespace", "priority-class", "qos", "kind", "owner"}, func(c *choices) *source.Tiers { return &c.tiers }),
	source.Declare(source.Option{Name: "autoscalers", Title: "Autoscalers", Default: atCurrent,
		Help: "How many replicas an autoscaled workload has: current, desired, min or max."},
		source.OneOf(atCurrent, atDesired, atMin, atMax), func(c *choices) *string { return &c.scaleTo }),
	source.Declare(source.Option{Name: "finished-jobs", Title: "Finished Jobs", Default: "skip",
		Help: "With tasks, Jobs that have finished run again, as far apart and for as long as they did. With skip, they are left out."},
		source.OneOf("skip", asTasks), func(c *choices) *string { return &c.finished }),
}

func recognizes(file csvio.File) bool {
	const mark = `(?m)(^[ -]*|[{,]\s*)"?(apiVersion"?\s*:\s*"?(autoscaling/)?v\d|kind"?\s*:\s*"?(Node|Pod|ResourceQuota)(List)?\b)`
	return regexp.MustCompile(mark).Match(file.Head(16 << 10))
}

func read(files []csvio.File, answers source.Answers, r *source.Reading) {
	chosen := source.Settle(settings, answers, r)
	if r.Failed() {
		return
	}
	s := newSnapshot()
	for _, file := range files {
		s.readFile(file)
	}
	s.convert(chosen, r)
}

// conversion turns a snapshot into a plan's tables.
type conversion struct {
	*snapshot
	choices
	r *source.Reading

	env       string // of a cluster with a name of its own; it also starts the names of its workloads
	hosts     []*host
	hostNamed map[string]*host
	workloads []*workload
	remarked  []subjects

	nodeOfHostname map[string]string
	catalogue      *gpu.Catalogue
	likelyCards    map[gpuQuestion]*cards
}

func (s *snapshot) convert(chosen choices, r *source.Reading) {
	c := &conversion{snapshot: s, choices: chosen, r: r, hostNamed: map[string]*host{}, nodeOfHostname: map[string]string{},
		catalogue: gpu.NewCatalogue(), likelyCards: map[gpuQuestion]*cards{}}
	if s.report(r); r.Failed() {
		return
	}
	if c.pool != usualPool {
		c.env = c.pool
	}
	if len(s.nodes) == 0 {
		c.adoptHosts()
	}
	c.pool = cmp.Or(c.pool, usualPool)
	pods, finished := c.sortPods()
	if c.addHosts(pods); len(c.hosts) == 0 {
		r.Refuse(planner.Problem{Message: "found " + s.contents() + ", but no node with CPU and memory to run anything on; " +
			"add the output of kubectl get nodes -o json, or export everything with " + exportCommand})
	}
	if r.Failed() {
		return
	}
	pods = c.withHosts(pods)
	c.describe()
	c.findCrowded(pods)
	c.addWorkloads(pods)
	c.addTasks(finished)
	c.nameWorkloads()
	c.orderForMIG()
	curves := c.curveRows()
	r.Book = c.withoutBlankColumns(source.BookOf(c.hostRows(), c.poolRows(), c.workloadRows(), c.quotaRows(pods), curves))
	c.explain(pods)
}

// poolRows says how the default scheduler works. A pool of the plan's own stays as it is.
func (c *conversion) poolRows() *source.Rows {
	rows := source.NewRows(planner.Pools, "name policy preemption")
	if len(c.nodes) > 0 {
		rows.Add(c.pool, "least-allocated", "priority")
	}
	return rows
}

// withoutBlankColumns keeps a blank column only where it has old cells to clear.
func (c *conversion) withoutBlankColumns(book planner.Book) planner.Book {
	for _, t := range book.Tables() {
		old := c.r.Base.Table(t.Schema)
		book = book.With(&planner.Table{Schema: t.Schema, Columns: slices.DeleteFunc(slices.Clone(t.Columns), func(cells *planner.Cells) bool {
			return cells.Joined() == "" && (old.Len() == 0 || old.Column(cells.Name) == nil)
		})})
	}
	return book
}
