package sim

import (
	"headroom/planner"
	"headroom/sim/requests"
)

// Result is the outcome of a replay. Times are seconds, shares run from 0 to 1, means are over the
// horizon, and a nil number does not apply.
type Result struct {
	Summary    Summary            `json:"summary"`
	Pools      []PoolResult       `json:"pools"`
	Workloads  []WorkloadResult   `json:"workloads"`
	Services   []requests.Service `json:"services"`
	Quotas     []QuotaResult      `json:"quotas"`
	Evictions  []Eviction         `json:"evictions"`
	Moves      []Move             `json:"moves"`
	Candidates []Candidate        `json:"candidates"`
	Conflicts  []Conflict         `json:"conflicts"`
	Steps      []TaskStep         `json:"steps"`

	LatencyGrid Grid `json:"-"` // of the services' points

	Plan *planner.Plan `json:"-"`

	// These are set if the options asked for them.
	Looks   `json:"-"`
	Detail  *Detail  `json:"-"`
	Margins []Margin `json:"-"` // by pool
	Tenancy Tenancy  `json:"-"`
	Trail   *Trail   `json:"-"` // but not where tasks run in VMs, or GPUs are borrowed
}

// Looks is the close looks at one thing each.
type Looks struct {
	Watch    *HostWatch
	Probe    *WorkloadMoment
	Exposure *Exposure // of the probed workload
	Survey   *GPUSurvey
	Census   *ClusterCensus
	JobLog   JobLog
}

// Summary holds the figures of the whole plan.
type Summary struct {
	OK              bool     `json:"ok"`
	Horizon         float64  `json:"horizon_s"`
	Hosts           int      `json:"hosts"`
	Replicas        int      `json:"replicas"`
	Evictions       int      `json:"evictions"`
	Moves           int      `json:"moves"`
	SLAViolation    *float64 `json:"sla_violation"`
	WorkloadsAtRisk int      `json:"workloads_at_risk"`
	TasksFinished   int      `json:"tasks_finished"`
	Makespan        *float64 `json:"makespan_s"`
	LostWork        float64  `json:"lost_work_s"`
	Energy          float64  `json:"energy_kwh"`
	GPUEnergy       float64  `json:"gpu_energy_kwh"` // the part of it that GPUs draw
	Cost            float64  `json:"cost"`
	Price           float64  `json:"price"`
	Unmeasured      int      `json:"workloads_unmeasured"`

	AtRiskOnUnmeasured int `json:"at_risk_on_unmeasured_use"` // the workloads that have an unmeasured_use

	RequestViolation *float64 `json:"request_violation"`
	ServicesAtRisk   int      `json:"services_at_risk"`

	Utilization  ByKind[*float64] `json:"utilization"`
	TasksPerHour *float64         `json:"tasks_per_hour"`

	Fragmentation        ByKind[*float64] `json:"fragmentation"`
	FragmentationMoments int              `json:"fragmentation_moments,omitempty"` // at which it was read, if it is not exact
}

// ByKind holds one value for each kind, under the kind's name in results.
type ByKind[T any] struct {
	CPU     T `json:"cpu_millicore"`
	Memory  T `json:"memory_mib"`
	Network T `json:"network_mbps"`
	GPU     T `json:"gpu_milli"`
}

// Of returns the value for a kind.
func (b *ByKind[T]) Of(k planner.Kind) *T {
	return [planner.KindCount]*T{&b.CPU, &b.Memory, &b.Network, &b.GPU}[k]
}

// PoolResult is what a pool had, sold and used.
type PoolResult struct {
	Name string `json:"name"`
	ByKind[Supply]

	Failovers     int      `json:"failovers,omitempty"` // restarts that only failover_oversell allowed
	FirstFailover *float64 `json:"first_failover_s,omitempty"`

	Cost float64 `json:"-"`
}

// Supply is one kind in one pool. Every field is nil for a network that is not modelled.
type Supply struct {
	Capacity *int64 `json:"capacity"` // this and the next three are at the end
	Sellable *int64 `json:"sellable"`
	Sold     *int64 `json:"sold"`
	Headroom *int64 `json:"headroom"`

	MinHeadroom   *int64   `json:"min_headroom"`
	MinHeadroomAt *float64 `json:"min_headroom_at_s"`
	MeanWanted    *float64 `json:"mean_wanted"`
	MeanGranted   *float64 `json:"mean_granted"`

	PeakSold     *float64 `json:"peak_sold_share"` // of sellable
	PeakSoldAt   *float64 `json:"peak_sold_at_s"`
	PeakWanted   *float64 `json:"peak_wanted_share"` // of capacity
	PeakWantedAt *float64 `json:"peak_wanted_at_s"`
	RunsOutAt    *float64 `json:"runs_out_at_s"` // when it is first sold out, or wanted beyond its capacity

	Oversold bool `json:"-"` // its headroom was negative before any failover

	Reclaimed *Reclaimed `json:"reclaimed,omitempty"` // of CPU and memory, in a pool that reclaims
}

// WorkloadResult is how one workload fared.
type WorkloadResult struct {
	Name       string   `json:"name"`
	Running    int      `json:"running"` // this and the next four are at the end
	Waiting    int      `json:"waiting"`
	Finished   int      `json:"finished"`
	WaitReason *string  `json:"wait_reason"`
	Hosts      []string `json:"hosts"`
	GPUHosts   []string `json:"gpu_hosts,omitempty"` // with gpu_remote: whose GPU each of those uses

	FirstStart      *float64 `json:"first_start_s"`
	Finish          *float64 `json:"finish_s"`
	Wait            float64  `json:"wait_s"`
	Slow            float64  `json:"slow_s"`
	Evictions       int      `json:"evictions"`
	SLAViolation    *float64 `json:"sla_violation"`
	WorstViolation  *float64 `json:"worst_violation"`
	WorstWindowAt   *float64 `json:"worst_window_at_s,omitempty"`
	MissedDeadlines int      `json:"missed_deadlines"`
	AtRisk          bool     `json:"at_risk"`

	UnmeasuredUse []string `json:"unmeasured_use,omitempty"` // if it is at risk: the uses behind that which nobody measured

	Causes []Cause `json:"causes,omitempty"` // of its time waiting or slow, largest first
	NoFit  *NoFit  `json:"no_fit,omitempty"` // if it ends waiting because no host fits

	Shortage *Shortage `json:"below_min_available,omitempty"`

	WorstAt   float64 `json:"-"` // when most of its replicas are waiting or slow at once
	Ran       float64 `json:"-"` // replica-seconds
	MissesSLA bool    `json:"-"`
	Stuck     bool    `json:"-"` // it ends waiting, and not merely to restart
}

// Cause is a share of a workload's replica-seconds waiting or slow.
type Cause struct {
	Reason    string  `json:"reason"`
	Neighbour string  `json:"neighbour,omitempty"` // the workload that took most of what it lacked
	Host      string  `json:"host,omitempty"`      // where that lasted longest
	Seconds   float64 `json:"seconds"`

	Wait     planner.WaitReason `json:"-"` // one of these two is set
	Slowdown Slowdown           `json:"-"`
}

// NoRoom stands for the last three wait reasons of a workload without an SLA. Telling them apart
// second by second would slow deep batch queues, and no violation rests on it.
const NoRoom = "no room in the pool"

// NoFit says why none of a pool's active hosts fits a replica. A host can fail on several counts,
// unless one of them [Excludes] it.
type NoFit struct {
	Hosts   int          `json:"hosts"`
	Failed  []FailedOn   `json:"failed"`
	Nearest *NearestMiss `json:"nearest"`
	Skew    []SkewFit    `json:"skew,omitempty"`
	Gang    *GangFit     `json:"gang,omitempty"` // of a gang, whose hosts are judged with as many members in as fit
}

// FailedOn counts the hosts that failed one condition.
type FailedOn struct {
	Condition string `json:"condition"`
	Hosts     int    `json:"hosts"`
}

// NearestMiss is the host that came closest, and what it was short of.
type NearestMiss struct {
	Host   string        `json:"host"`
	Failed []string      `json:"failed"`
	Short  ByKind[int64] `json:"short"`
	Taint  string        `json:"taint,omitempty"` // that keeps the replica out
}

// QuotaResult is the use of one quota.
type QuotaResult struct {
	Product string `json:"product"`
	Env     string `json:"env"`
	ByKind[QuotaUse]
}

// QuotaUse is one kind of one quota.
type QuotaUse struct {
	Ceiling *int64  `json:"ceiling"`
	Peak    int64   `json:"peak"`
	PeakAt  float64 `json:"peak_at_s"`
	Used    int64   `json:"used"` // at the end
}

// Eviction is one replica stopped against its will.
type Eviction struct {
	Time     float64 `json:"time_s"`
	Workload string  `json:"workload"`
	Replica  int     `json:"replica"`
	Host     string  `json:"host"`
	Reason   string  `json:"reason"`
	By       string  `json:"by,omitempty"` // the workload that preempted it

	MemoryInUse     int64 `json:"memory_mib"`
	HostMemoryInUse int64 `json:"host_memory_mib"` // just before it went

	Cause     planner.EvictionReason `json:"-"`
	HostState planner.HostState      `json:"-"`
	Lacked    planner.Amounts        `json:"-"` // what the preemptor was short of on the host
	Refusal   planner.WaitReason     `json:"-"` // and what had stopped it
}

// Candidate is the replica that a host would have evicted next, at its highest memory use.
type Candidate struct {
	Host        string  `json:"host"`
	Workload    string  `json:"workload"`
	Replica     int     `json:"replica"`
	Time        float64 `json:"time_s"`
	Margin      int64   `json:"margin_mib"`
	MarginShare float64 `json:"margin_share"` // of the host's memory
}

// Conflict is two workloads that shared a host and should not have.
type Conflict struct {
	A      string `json:"a"`
	B      string `json:"b"`
	Host   string `json:"host"`
	Reason string `json:"reason"`
}
