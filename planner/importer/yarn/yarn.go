// Package yarn imports a YARN ResourceManager's replies: nodes, apps, scheduler queues and metrics.
package yarn

import (
	"slices"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
)

// Format reads the replies in any combination, in one file or in several.
var Format = source.Format{
	Name: "yarn", Title: "YARN nodes, apps, scheduler and metrics", Options: source.OptionsOf(options), Streams: true, Recognizes: recognizes, Read: read,
}

const poolName = "yarn"

type settings struct {
	history         bool
	useOfContainers bool
	tiers           source.Tiers
}

var options = []source.Setting[settings]{
	source.Declare(source.Option{
		Name: "history", Title: "Replay finished apps", Default: "no",
		Help: "With yes, finished apps become tasks, and the replay starts when the first was submitted. With no, it starts from the cluster as it stands.",
	}, source.Either("no", "yes"), func(s *settings) *bool { return &s.history }),
	source.Declare(source.Option{
		Name: "measured-use", Title: "Measured use", Default: "node",
		Help: "With node, containers get all that their node uses, its daemons included. With containers, only what the NodeManager traced to them, which misses Docker containers on some clusters.",
	}, source.Either("node", "containers"), func(s *settings) *bool { return &s.useOfContainers }),
	source.TiersSetting([]string{"queue", "user", "type"}, func(s *settings) *source.Tiers { return &s.tiers }),
}

// WantsHistory reports whether the answers ask for finished apps.
func WantsHistory(answers source.Answers) bool {
	return source.Settle(options, answers, &source.Reading{}).history
}

// cluster is one import.
type cluster struct {
	*source.Reading
	settings
	replies replies

	nodes  []*node // from the nodes reply
	supply supply
	apps   []*app
	queues []*queue
	names  queueNames
}

func read(files []csvio.File, answers source.Answers, r *source.Reading) {
	c := &cluster{Reading: r, settings: source.Settle(options, answers, r)}
	for _, file := range files {
		c.replies.readFile(file, r)
	}
	for _, step := range []func(){c.readNodes, c.measureSupply, c.readQueues, c.readApps, c.checkSize} {
		if r.Failed() {
			return
		}
		step()
	}
	if r.Failed() {
		return
	}
	c.names = nameQueues(c.queues, c.apps)
	hosts, pools, workloads := c.hostRows(), c.poolRows(), c.workloads()
	if book := source.BookOf(hosts, pools, c.workloadRows(workloads), c.quotaRows(workloads), c.metricRows()); !r.Failed() {
		r.Book = book
	}
}

// checkSize refuses more containers than a plan can hold, before any is made.
func (c *cluster) checkSize() {
	var onNodes, inApps int64
	for _, n := range c.nodes {
		onNodes += n.containers
	}
	for _, a := range c.apps {
		inApps += a.containers
	}
	for _, q := range c.queues {
		if c.replies.appsFile == "" {
			inApps += q.containers
		}
	}
	if max(onNodes, inApps) > planner.MaxReplicas {
		c.Refuse(planner.Problem{File: c.firstFile(), Message: "lists more containers than the limit of " + planner.Grouped(planner.MaxReplicas)})
	}
}

func (c *cluster) firstFile() string {
	files := []string{c.replies.nodesFile, c.replies.appsFile, c.replies.schedulerFile, c.replies.metricsFile}
	if i := slices.IndexFunc(files, func(name string) bool { return name != "" }); i >= 0 {
		return files[i]
	}
	return ""
}
