// Package slurm reads what scontrol, sinfo, sacct and sacctmgr print.
package slurm

import (
	"cmp"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/gpu"
	"headroom/planner/importer/source"
)

// Format takes those commands' output in any number of files, and any order.
var Format = source.Format{
	Name: "slurm", Title: "Slurm (scontrol, sinfo, sacct, sacctmgr)", Options: source.OptionsOf(settings),
	Recognizes: recognizes, Read: read, Streams: true,
}

// The commands that messages recommend.
const (
	nodesCommand = "scontrol show nodes --oneliner"
	jobsCommand  = "sacct -a -P -D --noconvert -S DATE -E now -o JobID,Account,Partition,QOS,State,Submit,Eligible,Start,End,ElapsedRaw,Timelimit,NNodes,NTasks,NodeList,ReqTRES,AllocTRES,TotalCPU,MaxRSS"
)

const usualPool = "slurm"

type setup struct {
	queued bool // jobs queue again, instead of running when and where they did
	pool   string
	tiers  source.Tiers
}

var settings = []source.Setting[setup]{
	source.Declare(source.Option{Name: "jobs", Title: "Jobs", Default: "queued",
		Help: "With queued, each job queues from when it became eligible, so that waits answer to what-ifs. With as-run, it starts when and where it did, whatever the hosts."},
		source.Either("as-run", "queued"), func(s *setup) *bool { return &s.queued }),
	source.Declare(source.Option{Name: "pool", Title: "Pool", Blank: usualPool, Help: "The name of the cluster's pool."},
		source.Text, func(s *setup) *string { return &s.pool }),
	source.TiersSetting([]string{"qos", "partition", "account", "user"}, func(s *setup) *source.Tiers { return &s.tiers }),
}

// cluster gathers what all the files say.
type cluster struct {
	*source.Reading
	setup

	nodes     []*node
	nodeNamed map[string]*node
	sinfoRows int
	history   history
	accounts  accounts
	scheduler scheduler

	earlier     *planner.Plan // that the files are added to; nil if there is none
	hostsListed bool          // the nodes come from the files, and not from the earlier plan
	prefix      string        // of workloads' names, which two clusters would otherwise share
	catalogue   *gpu.Catalogue
	gpuLayouts  map[string]*gpuLayout
	namesLeft   int // how many more node names and array tasks may be written out

	// Answers that many jobs need.
	distinct      []*node
	offeredTypes  map[string]bool
	offeringNodes map[string]*node
}

func read(files []csvio.File, answers source.Answers, r *source.Reading) {
	c := &cluster{
		Reading: r, setup: source.Settle(settings, answers, r), nodeNamed: map[string]*node{},
		catalogue: gpu.NewCatalogue(), gpuLayouts: map[string]*gpuLayout{}, namesLeft: planner.MaxReplicas,
		offeredTypes: map[string]bool{}, offeringNodes: map[string]*node{},
	}
	for _, file := range files {
		c.readFile(file)
	}
	if c.Failed() {
		return
	}
	if c.settleNodes(); c.Failed() {
		return
	}
	jobs := c.settleJobs()
	quotas := c.settleAccounts()
	if c.Failed() {
		return
	}
	pools := c.poolRows(c.fit(jobs))
	hosts, events := c.hostRows()
	workloads := c.workloadTable(jobs)
	c.addOpenQuotas(quotas, jobs)
	r.Book = source.BookOf(hosts, events, pools, quotas, c.horizonRows(jobs))
	if workloads.Len() > 0 {
		r.Book = r.Book.With(workloads)
	}
	if c.history.given && !r.Book.Has(planner.Events) && r.Base.Has(planner.Events) {
		r.Book = r.Book.With(events.Table()) // so that those of an earlier import go
	}
	r.Amended = c.amended()
	c.Failed()
}

// amended lists the tables in which an earlier import's rows must stay, as the files do not cover them.
func (c *cluster) amended() []*planner.Schema {
	schemas := []*planner.Schema{planner.Pools}
	if !c.hostsListed {
		schemas = append(schemas, planner.Hosts, planner.Events)
	}
	if !c.history.given {
		schemas = append(schemas, planner.Workloads)
	}
	if c.accounts.listed == nil {
		schemas = append(schemas, planner.Quotas)
	}
	return schemas
}

func (c *cluster) poolName() string { return cmp.Or(c.pool, usualPool) }
