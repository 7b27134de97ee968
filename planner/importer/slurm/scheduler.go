package slurm

import (
	"maps"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// configTitle starts the output of scontrol show config.
const configTitle = "Configuration data as of"

// scheduler is what the files say of how jobs are queued, placed and preempted.
type scheduler struct {
	config     config
	partitions map[string]partition
	preempts   map[string][]string // by QoS, those that it may preempt

	preemptive bool
	rank       func(*job) int64 // a job may preempt those of a lower rank
}

type config struct{ cluster, scheduler, selection, preemptType, preemptMode string }

type partition struct {
	tier       int64
	jobsPerCPU int64 // that it forces onto one
}

func (c *config) field(key string) *string {
	switch key {
	case "ClusterName":
		return &c.cluster
	case "SchedulerType":
		return &c.scheduler
	case "SelectTypeParameters":
		return &c.selection
	case "PreemptType":
		return &c.preemptType
	case "PreemptMode":
		return &c.preemptMode
	}
	return nil
}

// settingIn finds one of the settings that matter, in a line such as "PreemptType = preempt/qos".
func settingIn(line string) (key, value string, found bool) {
	key, value, found = strings.Cut(line, " = ")
	key = strings.TrimSpace(key)
	return key, strings.TrimSpace(value), found && new(config).field(key) != nil
}

func (s *scheduler) configure(key, value string) {
	if field := s.config.field(key); field != nil {
		*field = value
	}
}

func (c *cluster) addPartition(r *record) {
	p := partition{tier: parsed(c, r.place, "PriorityTier", r.get("PriorityTier"), parseCount), jobsPerCPU: 1}
	if count, forced := strings.CutPrefix(r.get("OverSubscribe"), "FORCE:"); forced {
		p.jobsPerCPU = parsed(c, r.place, "OverSubscribe", count, parseCount)
	}
	if c.scheduler.partitions == nil {
		c.scheduler.partitions = map[string]partition{}
	}
	c.scheduler.partitions[r.get("PartitionName")] = p
}

func (s *scheduler) addQoS(r *row) {
	if s.preempts == nil {
		s.preempts = map[string][]string{}
	}
	s.preempts[r.text("name")] = withNames(nil, r.text("preempt"))
}

// qosRanks puts each QoS one above the highest that it may preempt.
func (s *scheduler) qosRanks() map[string]int64 {
	ranks := map[string]int64{}
	var rank func(name string) int64
	rank = func(name string) int64 {
		if _, seen := ranks[name]; !seen {
			ranks[name] = 0 // ends a loop, which Slurm refuses anyway
			for _, victim := range s.preempts[name] {
				ranks[name] = max(ranks[name], 1+rank(victim))
			}
		}
		return ranks[name]
	}
	for _, name := range slices.Sorted(maps.Keys(s.preempts)) {
		rank(name)
	}
	return ranks
}

func (s *scheduler) partitionTier(j *job) (tier int64) {
	for name := range strings.SplitSeq(j.partition, ",") {
		tier = max(tier, s.partitions[name].tier)
	}
	return tier
}

// settlePreemption ranks the jobs. It returns whether they preempt, and how that is known.
func (c *cluster) settlePreemption() (on bool, how string) {
	s := &c.scheduler
	s.rank = s.partitionTier
	type class struct{ qos, partition string }
	preempted := map[class]bool{}
	for _, j := range c.history.jobs {
		if j.state == "PREEMPTED" {
			preempted[class{j.qos, j.partition}] = true
		}
	}
	switch kind := strings.TrimPrefix(s.config.preemptType, "preempt/"); {
	case kind == "none" || kind == "(null)" || s.config.preemptMode == "OFF" && len(preempted) == 0:
		return false, "Nothing is preempted, as its configuration says"
	case kind == "partition_prio" && s.partitions != nil:
		return true, "Jobs preempt those of partitions with a lower PriorityTier"
	case kind == "qos" && s.preempts != nil:
		ranks := s.qosRanks()
		s.rank = func(j *job) int64 { return ranks[j.qos] }
		return true, "A QoS ranks above those that it may preempt, and preempts all of a lower rank"
	case len(preempted) > 0:
		s.rank = func(j *job) int64 {
			if preempted[class{j.qos, j.partition}] {
				return -1
			}
			return 0
		}
		return true, "Jobs whose QoS and partition are those of a preempted job have priority -1, and the rest preempt them"
	case kind != "":
		return false, "Slurm preempts, but the files do not say whom, so nothing is; add the output of scontrol show partitions and sacctmgr -P show qos"
	}
	return false, "Nothing is preempted, which is Slurm's default"
}

// forcedRatio is how many jobs every partition puts on a CPU.
func (s *scheduler) forcedRatio() float64 {
	var each []int64
	for _, p := range s.partitions {
		each = append(each, p.jobsPerCPU)
	}
	if each == nil {
		return 1
	}
	return float64(slices.Min(each))
}

// poolRows writes only the cells that the files have a say in, so that a later file keeps what an earlier one set.
func (c *cluster) poolRows(load [2]float64) *source.Rows {
	header, cells := []string{"name"}, []string{c.poolName()}
	isNew := c.earlier == nil || !slices.ContainsFunc(c.earlier.Pools, func(p planner.Pool) bool { return p.Name == c.poolName() })
	set := func(column, value string, told bool) {
		if told || isNew {
			header, cells = append(header, column), append(cells, value)
		}
	}
	config := c.scheduler.config
	queue, policy, placing := "backfill", "first-fit", "on the first node that fits, by Weight"
	if config.scheduler == "sched/builtin" {
		queue = "fifo"
	}
	if strings.Contains(config.selection, "CR_LLN") {
		policy, placing = "least-allocated", "on the least loaded node"
	}
	preempts, how := c.settlePreemption()
	c.scheduler.preemptive = preempts
	set("queue", queue, config.scheduler != "")
	set("policy", policy, config.selection != "")
	if preempts {
		set("preemption", "priority", true)
	} else {
		set("preemption", "no", config.preemptType != "")
	}
	if isNew || config != (scheduler{}).config {
		c.Notef("The queue is %s, and jobs go %s%s. %s.", queue, placing, source.When(config.scheduler == "", "; scontrol show config would tell if not"), how)
	} else if preempts {
		c.Notef("%s.", how)
	}
	load[ofCPU] = max(load[ofCPU], c.scheduler.forcedRatio())
	for i, kind := range []planner.Kind{planner.CPU, planner.Memory} {
		ratio := max(1, math.Ceil(100*load[i]-1e-6)/100)
		if set(kind.Stem()+"_ratio", source.Decimal(ratio), ratio > 1 || c.hostsListed && c.history.given); ratio > 1 {
			c.Notef("The %v ratio is %v, as Slurm gives out that much more than the nodes have.", kind, ratio)
		}
	}
	rows := source.NewRows(planner.Pools, strings.Join(header, " "))
	if len(header) > 1 {
		rows.Add(cells...)
	}
	return rows
}
