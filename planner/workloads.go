package planner

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Tier ranks workloads: a higher one is served first and evicted last.
type Tier uint8

// The tiers, lowest first.
const (
	Offline Tier = iota
	Online
	OnlineCritical
	TierCount
)

var tiers = []string{"offline", "online", "online-critical"}

func (t Tier) String() string { return tiers[t] }

// tierSLA is each tier's default max_slowdown and sla_target, as cells.
var tierSLA = [TierCount]struct{ slowdown, target string }{{"", "99%"}, {"1.25", "99%"}, {"1.1", "99.9%"}}

// None is the index of a curve, sensitivity or quota that a workload does not have.
const None = -1

// Usage is a replica's real use of one kind at load 1.
type Usage struct {
	Value   float64
	IsShare bool // of the request; otherwise Value is an amount
}

// Workload is a row of the workloads table: identical replicas of a service or a task.
type Workload struct {
	Name string
	*Particulars

	Replicas             int
	Runs                 int // how many times it starts within the horizon
	Priority             int
	Request              Amounts
	Start, End, Duration time.Duration
	Hosts                []HostRef

	MaxSlowdown float64 // 0 if it has no SLA
	SLATarget   float64
	PeakLoad    float64 // the most that its curve, or its traffic spread over all its replicas, comes to
	PeakGPULoad float64

	ReplicasCurve      int32
	Pool               int32
	Quota              int32
	Curve, MemoryCurve int32
	NetworkCurve       int32 // None follows Curve
	GPUCurve           int32 // likewise
	Sensitivity        int32
	Inside             int32 // the VM in which this task runs
	CallGraph          int32 // of a service that answers calls

	Tier         Tier
	Spread       Spread
	Balance      Balance
	Unmeasured   Uses
	Measured     bool // some use or load is given, so its replay does not rest on requests alone
	Burstable    bool
	PinnedCPU    bool
	GPURemote    bool
	PerHost      bool
	Gang         bool
	Preempts     bool
	HasTasks     bool // it is a VM with tasks inside
	LoadBalanced bool
}

// Particulars is the part of a workload that the rows of a long trace leave blank. Those rows share
// one, as does a copy of a workload with its original, so call [Workload.Detach] before changing a copy's.
type Particulars struct {
	Product, Env, Job, YARNApp string

	GPUMemory  int64 // MiB a device
	GPUModels  []string
	GPUProfile *GPUProfile // it sets Request[GPU]

	Every, Deadline, Checkpoint time.Duration
	After                       []int32

	Usage            [KindCount]Usage
	CPULimit         int64
	MemoryLimit      int64
	Bandwidth        float64           // GB/s of memory bandwidth at load 1
	GPUBandwidth     float64           // share of its device's, at load 1
	BandwidthProfile *BandwidthProfile // if Bandwidth is assumed

	Selector     Selector
	Tolerations  Tolerations
	OwnHosts     []int32 // with per_host: the host of each replica
	MaxPerHost   int
	MaxSkew      Skews
	MinAvailable int // 0 if it has none
	Program      Program

	shared bool // among the rows of its table
}

// Detach gives the workload particulars that are its alone.
func (w *Workload) Detach() {
	w.Particulars = new(*w.Particulars)
	w.shared = false
}

// cloneWorkloads returns copies in which a particular can be cleared. Those that were blank still share theirs.
func (p *Plan) cloneWorkloads() []Workload {
	clones := slices.Clone(p.Workloads)
	var blank *Particulars
	for i := range clones {
		if w := &clones[i]; !w.shared {
			w.Detach()
		} else if blank == nil {
			blank = new(*w.Particulars)
			w.Particulars = blank
		} else {
			w.Particulars = blank
		}
	}
	return clones
}

// own returns the particulars of a row that is being read, to be changed.
func (w *Workload) own() *Particulars {
	if w.shared {
		w.Detach()
	}
	return w.Particulars
}

// limitIsRequest marks a memory_limit of "yes" until the row's request is known.
const limitIsRequest = -1

var workloadFields = slices.Concat(
	[]field[Workload]{
		declare(Column{Name: "name", Required: true, Aliases: []string{"workload"}, Help: "Unique."}, text, func(w *Workload) *string { return &w.Name }),
		declare(Column{Name: "replicas", Default: "1", Aliases: []string{"count", "instances"}, Help: "How many there are, numbered from 1. 0 is allowed."},
			integer(FormCount, 0, MaxReplicas), func(w *Workload) *int { return &w.Replicas }),
		declare(Column{Name: "replicas_curve", Blank: "constant 1", Help: "Autoscaling of a service: only the first ceil(replicas × value) are due."},
			curveName, func(w *Workload) *int32 { return &w.ReplicasCurve }),
		declare(Column{Name: "product", Help: "With env, picks its quota."}, text, func(w *Workload) *string { return &w.own().Product }),
		declare(Column{Name: "env", Aliases: []string{"environment"}, Help: "With product, picks its quota."}, text, func(w *Workload) *string { return &w.own().Env }),
		declare(Column{Name: "pool", Blank: "the only pool, or default", Help: "Where it runs."}, poolName, func(w *Workload) *int32 { return &w.Pool }),
		declare(Column{Name: "tier", Default: "online", Help: "A higher tier starts first and is evicted last."}, choice[Tier](tiers), func(w *Workload) *Tier { return &w.Tier }),
		declare(Column{Name: "priority", Default: "0", Help: "Larger matters more within a tier."},
			integer(FormInteger, math.MinInt32, math.MaxInt32), func(w *Workload) *int { return &w.Priority }),
	},
	perKind(func(k Kind) field[Workload] {
		typ, help := amount(k, maxAmount), "Request of one replica."
		if k == GPU {
			help += " Below 1 it is a share of one device; otherwise whole devices."
			typ = amount(GPU, MaxGPUsPerHost*WholeGPU).such(func(milli int64) bool { return milli < WholeGPU || milli%WholeGPU == 0 },
				"is neither a share of one device (below 1) nor whole devices")
		}
		return declare(Column{Name: k.Column(), Default: "0", stems: slices.Concat(kindStems[k], stemsOf(k, "", "_request")), Help: help},
			typ, func(w *Workload) *int64 { return &w.Request[k] })
	}),
	[]field[Workload]{
		declare(Column{Name: "gpu_memory_mib", Blank: "unchecked", stems: stemsOf(Memory, "gpu_", ""),
			Help: "Needed on each device. It rules out hosts whose GPU memory is unknown."}, amount(Memory, maxAmount), func(w *Workload) *int64 { return &w.own().GPUMemory }),
		declare(Column{Name: "gpu_models", Blank: "any", Aliases: []string{"gpu_model"}, Help: "The models that it can use, split by |."},
			textList, func(w *Workload) *[]string { return &w.own().GPUModels }),
		declare(Column{Name: "start", Default: "0", schedules: true, Aliases: []string{"start_time"}, Help: "When it falls due."}, moment, func(w *Workload) *time.Duration { return &w.Start }),
		declare(Column{Name: "end", Blank: "never", Aliases: []string{"end_time"}, Help: "A service runs from start to end."}, moment.or("never", Never), func(w *Workload) *time.Duration { return &w.End }),
		declare(Column{Name: "duration", Blank: "a service", Help: "Makes it a task, with this much work at full speed. It excludes end."},
			span, func(w *Workload) *time.Duration { return &w.Duration }),
		declare(Column{Name: "after", Aliases: []string{"depends_on"}, Help: "Workloads, split by |, whose replicas must all finish first."}, workloadNames, func(w *Workload) *[]int32 { return &w.own().After }),
		declare(Column{Name: "every", Blank: "once", Help: "A task repeats at this period, and the tasks after it repeat with it, run for run."},
			positive(span).or("once", Never), func(w *Workload) *time.Duration { return &w.own().Every }),
		declare(Column{Name: "deadline", Blank: "none", Help: "A task must finish within this of its run's start: the latest start along the chain that it is after."},
			span.or("none", Never), func(w *Workload) *time.Duration { return &w.own().Deadline }),
		declare(Column{Name: "job", Help: "Groups tasks in reports."}, text, func(w *Workload) *string { return &w.own().Job }),
		declare(Column{Name: "yarn_app", Blank: "an application of its own", Help: "Workloads with the same one count as one application on the Cluster tab."},
			text, func(w *Workload) *string { return &w.own().YARNApp }),
		declare(Column{Name: "checkpoint", Blank: "none", Help: "An evicted task keeps its work down to a multiple of this."},
			positive(span).or("none", Never), func(w *Workload) *time.Duration { return &w.own().Checkpoint }),
	},
	perKind(func(k Kind) field[Workload] {
		return declare(Column{Name: k.Stem() + "_usage", Default: "100%", Help: "Real use at load 1: a share of the request (35%) or an amount. A blank, or a share like ~35%, counts as not measured."},
			usage(k), func(w *Workload) *Usage { return &w.own().Usage[k] })
	}),
	[]field[Workload]{
		declare(Column{Name: "curve", Blank: "constant 1", Aliases: []string{"load_curve"}, Help: "Its load: scales CPU, network, GPU and bandwidth use."},
			curveName, func(w *Workload) *int32 { return &w.Curve }),
		declare(Column{Name: "memory_curve", Blank: "constant 1", Help: "Scales memory use."}, curveName, func(w *Workload) *int32 { return &w.MemoryCurve }),
		declare(Column{Name: "network_curve", Blank: "its load", Help: "Scales network use, in place of its load."}, curveName, func(w *Workload) *int32 { return &w.NetworkCurve }),
		declare(Column{Name: "gpu_curve", Blank: "its load", Help: "Scales GPU use and gpu_membw, in place of its load."}, curveName, func(w *Workload) *int32 { return &w.GPUCurve }),
		declare(Column{Name: "burstable", Blank: "no; yes if it requests no CPU", Help: "It may use CPU beyond its request.", defaultIn: burstableIn},
			flag, func(w *Workload) *bool { return &w.Burstable }),
		declare(Column{Name: "cpu_limit_millicore", Blank: "none", stems: []string{"cpu_limit"}, Help: "The most CPU that a burstable replica may use."},
			positive(amount(CPU, maxAmount)).or("none", Unlimited), func(w *Workload) *int64 { return &w.own().CPULimit }),
		declare(Column{Name: "pinned_cpu", Default: "no", Aliases: []string{"pinned"}, Help: "It owns its cores, used or not."}, flag, func(w *Workload) *bool { return &w.PinnedCPU }),
		declare(Column{Name: "memory_limit", Default: "no", Help: "With yes it is killed above its request; with an amount, above that."},
			memoryLimit, func(w *Workload) *int64 { return &w.own().MemoryLimit }),
		declare(Column{Name: "membw_gbps", Default: "0", Help: "Memory bandwidth that it draws at load 1, in GB/s; or an assumed profile, so much for each core in use."},
			bandwidth, func(w *Workload) *float64 { return &w.own().Bandwidth }),
		declare(Column{Name: "sensitivity", Blank: "none", Help: "How its neighbours' bandwidth slows it: a name in the sensitivity table, or an assumed curve (" + assumedNames() + ")."},
			sensitivityName, func(w *Workload) *int32 { return &w.Sensitivity }),
		declare(Column{Name: "gpu_membw", Default: "0", Help: "The share of its device's memory bandwidth that it draws at load 1."},
			number(0, 10), func(w *Workload) *float64 { return &w.own().GPUBandwidth }),
		declare(Column{Name: "max_slowdown", Blank: "critical 1.1; online 1.25; offline none", Help: "A replica is slow beyond this. A workload with one has an SLA.",
			defaultIn: func(t *Table, row int) string { return tierSLA[tierIn(t, row)].slowdown }},
			number(1, 1e6), func(w *Workload) *float64 { return &w.MaxSlowdown }),
		declare(Column{Name: "sla_target", Blank: "critical 99.9%; others 99%", Help: "The share of its time due in which it must be neither waiting nor slow.",
			defaultIn: func(t *Table, row int) string { return tierSLA[tierIn(t, row)].target }},
			number(0, 1), func(w *Workload) *float64 { return &w.SLATarget }),
		declare(Column{Name: "host", Aliases: []string{"hosts", "node"},
			Help: "Where it runs today: one host a replica, split by |. Replicas beyond the list are placed like any other."},
			hostNames, func(w *Workload) *[]HostRef { return &w.Hosts }),
		declare(Column{Name: "selector", Blank: "any host", Aliases: []string{"node_selector"}, Help: "Terms that a host's labels, zone, rack or name (host) must all match: key=value, key=a|b, key!=a, key=* (has it), key!=*, key>3, key<3. The word or splits alternatives."},
			selectorCell, func(w *Workload) *Selector { return &w.own().Selector }),
		tolerationsField,
		declare(Column{Name: "per_host", Default: "no", Help: "It has one replica on every host that it matches and tolerates, as a DaemonSet, whatever replicas says."},
			flag, func(w *Workload) *bool { return &w.PerHost }),
		declare(Column{Name: "max_per_host", Blank: "no limit", Help: "The most of its replicas that one host takes."},
			integer(FormInteger, 1, MaxReplicas), func(w *Workload) *int { return &w.own().MaxPerHost }),
		declare(Column{Name: "load_balanced", Default: "no", Help: "The load of its waiting replicas moves to the running ones, so waiting is no violation while any runs."},
			flag, func(w *Workload) *bool { return &w.LoadBalanced }),
		declare(Column{Name: "program", Help: "What it does for each call, like local(2ms) remote(db, cache). Its load then comes from traffic. With inside, the steps of a task: local, copy_in, kernel and copy_out."},
			program, func(w *Workload) *Program { return &w.own().Program }),
		declare(Column{Name: "balance", Default: "random", Help: "How a call picks among its running replicas."}, choice[Balance](balances), func(w *Workload) *Balance { return &w.Balance }),
	},
	vmFields,
	schedulingFields,
)

// Workloads is what runs on the hosts.
var Workloads = &Schema{
	Name: "workloads", Help: "What runs: services, which stay, and tasks, which finish.",
	Key: []string{"name"}, Columns: columnsOf(workloadFields),
	Starter: []string{"name", "replicas", "product", "env", "pool", "tier", "cpu_millicore", "memory_mib", "gpus", "cpu_usage"},
}

func tierIn(t *Table, row int) Tier {
	if i := choose(tiers, t.Cell(row, "tier")); i >= 0 {
		return Tier(i)
	}
	return Online
}

func burstableIn(t *Table, row int) string {
	if request, _ := dimensions[CPU].parse(t.Cell(row, CPU.Column()), maxAmount); request > 0 {
		return "no"
	}
	return "yes"
}

func usage(k Kind) cellType[Usage] {
	return cellType[Usage]{form: FormUsage, dimension: dimensions[k], parse: func(cell string, _ *scope) (Usage, error) {
		cell, assumed := strings.CutPrefix(cell, assumedMark)
		value, isNumber := parseFloat(cell)
		switch {
		case assumed && !strings.HasSuffix(cell, "%"):
			return Usage{}, errors.New("marks an amount as assumed, which only a share can be; write it like ~35%")
		case strings.HasSuffix(cell, "%"):
			if !isNumber || value < 0 || value > 1000 {
				return Usage{}, errors.New("is not a share of the request; write it like 35%")
			}
			return Usage{value, true}, nil
		case k != GPU && IsNumber(cell) && 0 < value && value < 1:
			return Usage{}, fmt.Errorf("could be a share or an amount; write a share like 35%%, or whole %s", dimensions[k].base)
		case k != GPU && IsNumber(cell) && 0 <= value && value <= maxAmount:
			return Usage{Value: value}, nil // a measured mean need not be whole
		}
		amount, err := dimensions[k].parse(cell, maxAmount)
		return Usage{Value: float64(amount)}, err
	}}
}

var memoryLimit = amount(Memory, maxAmount).
	such(func(mib int64) bool { return mib > 1 }, "could be a yes, a no or an amount; write yes, no, or a limit like 512Mi").
	or("no", Unlimited).or("yes", limitIsRequest)

// IsTask reports whether the workload has an amount of work, and so finishes by itself.
func (w *Workload) IsTask() bool { return w.Duration != Never }

// HasSLA reports whether the workload is judged on waiting and slowness.
func (w *Workload) HasSLA() bool { return w.MaxSlowdown > 0 }

// WholeGPUs is the number of devices that a replica owns; 0 for a share, a profile or no GPU.
func (w *Workload) WholeGPUs() int {
	if w.GPUProfile != nil {
		return 0
	}
	return int(w.Request[GPU] / WholeGPU)
}

// Use is a replica's real use of a kind at load 1.
func (w *Workload) Use(k Kind) float64 {
	if w.Usage[k].IsShare {
		return w.Usage[k].Value * float64(w.Request[k])
	}
	return w.Usage[k].Value
}

// Products of decimals that are exactly whole, or exactly a half, can land a few last bits to
// either side as floats. This nudge is larger than that, and smaller than any real difference.
const floatNudge = 1e-14

// MemoryInUse is use × the memory curve's value, to the nearest MiB with halves up.
func MemoryInUse(use, curveValue float64) int64 {
	return int64(use*curveValue*(1+floatNudge) + 0.5)
}

// ReplicasDue is how many replicas a value of the replicas curve includes.
func (w *Workload) ReplicasDue(curveValue float64) int {
	return int(math.Ceil(float64(w.Replicas) * curveValue * (1 - floatNudge)))
}
