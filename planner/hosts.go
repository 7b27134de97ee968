package planner

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

// HostState says whether a host runs and takes work.
type HostState uint8

// In every state after Decommissioning a host is down.
const (
	Active HostState = iota
	Decommissioning
	Decommissioned
	Lost
	Unhealthy
	Rebooted
	Shutdown
)

var hostStates = []string{"active", "decommissioning", "decommissioned", "lost", "unhealthy", "rebooted", "shutdown"}

func (s HostState) String() string { return hostStates[s] }

// Up reports whether a host in this state keeps its replicas.
func (s HostState) Up() bool { return s <= Decommissioning }

// HostRow is a row of the hosts table: Count identical hosts.
type HostRow struct {
	Name        string
	Count       int
	First       int // index of its first host among all the plan's hosts
	PoolName    string
	Pool        int
	Capacity    Amounts
	GPUs        int
	GPUModel    string
	GPUMemory   int64    // MiB of its largest device; 0 if unknown
	Devices     []Device // shared between rows
	MixedGPUs   bool     // its devices are not all of one model
	Sharing     Sharing
	GPUPower    GPUPower
	Speed       float64
	Zone, Rack  string
	Labels      []Label
	Taints      []Taint
	MaxReplicas int // of all workloads together
	State       HostState
	From, Until time.Duration
	CostPerHour float64
	Price       float64
	IdleWatts   float64
	MaxWatts    float64
}

// AnyNumber is the max_replicas of a host that sets none.
const AnyNumber = MaxReplicas + 1

// DefaultPool is the pool of a host that names none.
const DefaultPool = "default"

var hostFields = append([]field[HostRow]{
	declare(Column{Name: "name", Required: true, Aliases: []string{"host", "hostname", "node"},
		Help: "Unique. With a count above 1, the hosts are name-1 to name-N."}, text, func(h *HostRow) *string { return &h.Name }),
	declare(Column{Name: "count", Default: "1", Aliases: []string{"quantity", "qty"},
		Help: "How many such hosts there are. 0 is a model that could be bought."}, integer(FormCount, 0, MaxHosts), func(h *HostRow) *int { return &h.Count }),
	declare(Column{Name: "pool", Default: DefaultPool, Help: "The pool that sells this host."}, text, func(h *HostRow) *string { return &h.PoolName }),
	declare(Column{Name: CPU.Column(), Required: true, stems: kindStems[CPU],
		Help: "CPU that workloads may use."}, positive(amount(CPU, maxAmount)), func(h *HostRow) *int64 { return &h.Capacity[CPU] }),
	declare(Column{Name: Memory.Column(), Required: true, stems: kindStems[Memory],
		Help: "Memory that workloads may use."}, positive(amount(Memory, maxAmount)), func(h *HostRow) *int64 { return &h.Capacity[Memory] }),
	declare(Column{Name: Network.Column(), Blank: "not modelled", stems: kindStems[Network],
		Help: "In a pool, every host gives it or none does. If none does, network limits and slows nothing there."},
		amount(Network, maxAmount), func(h *HostRow) *int64 { return &h.Capacity[Network] }),
	declare(Column{Name: GPU.Column(), Default: "0", Aliases: []string{"gpu", "gpu_count", "num_gpus"},
		Help: "Whole GPU devices."}, integer(FormInteger, 0, MaxGPUsPerHost), func(h *HostRow) *int { return &h.GPUs }),
	declare(Column{Name: "gpu_model", Aliases: []string{"gpu_type"}, Help: "Such as A100-SXM4-80GB or T4. With mixed cards, one model for each device, split by |."}, text, func(h *HostRow) *string { return &h.GPUModel }),
	declare(Column{Name: "gpu_memory_mib", Blank: "by model", stems: stemsOf(Memory, "gpu_", ""), defaultIn: modelMemory,
		Help: "Memory of one device. Known models need none."}, amount(Memory, maxAmount), func(h *HostRow) *int64 { return &h.GPUMemory }),
	declare(Column{Name: "speed", Default: "1", Help: "Speed of one core, against the reference core."}, number(0.001, 1000), func(h *HostRow) *float64 { return &h.Speed }),
	declare(Column{Name: "zone", Aliases: []string{"availability_zone", "az"}, Help: "For selectors and events."}, text, func(h *HostRow) *string { return &h.Zone }),
	declare(Column{Name: "rack", Help: "For selectors and events."}, text, func(h *HostRow) *string { return &h.Rack }),
	declare(Column{Name: "labels", Help: "key=value pairs split by spaces. key=a|b gives a key two values."}, labels, func(h *HostRow) *[]Label { return &h.Labels }),
	taintsField,
	declare(Column{Name: "max_replicas", Blank: "no limit", Aliases: []string{"max_pods"}, Help: "The most replicas that one host takes, of all workloads together."},
		integer(FormInteger, 0, MaxReplicas), func(h *HostRow) *int { return &h.MaxReplicas }),
	declare(Column{Name: "state", Default: "active",
		Help: "A decommissioning host keeps its replicas and takes no more. In the other states but active it is down."},
		choice[HostState](hostStates), func(h *HostRow) *HostState { return &h.State }),
	declare(Column{Name: "from", Default: "0", schedules: true, Help: "Delivery."}, moment, func(h *HostRow) *time.Duration { return &h.From }),
	declare(Column{Name: "until", Blank: "never", schedules: true, Help: "Retirement."}, moment.or("never", Never), func(h *HostRow) *time.Duration { return &h.Until }),
	declare(Column{Name: "cost_per_hour", Default: "0", Help: "What one host costs to keep, in any one currency."}, money, func(h *HostRow) *float64 { return &h.CostPerHour }),
	declare(Column{Name: "price", Default: "0", Help: "What one host costs to buy."}, money, func(h *HostRow) *float64 { return &h.Price }),
	declare(Column{Name: "idle_watts", Default: "0", Help: "Power with no CPU in use. See gpu_power."}, number(0, 1e6), func(h *HostRow) *float64 { return &h.IdleWatts }),
	declare(Column{Name: "max_watts", Default: "0", Help: "Power with all CPU in use. Its GPUs draw theirs on top, unless gpu_power is included."}, number(0, 1e6), func(h *HostRow) *float64 { return &h.MaxWatts }),
}, hostSharingFields...)

// Hosts is the inventory, and the only table that a plan needs.
var Hosts = &Schema{
	Name: "hosts", Help: "The inventory: one row for each host, or for each set of identical hosts.",
	Key: []string{"name"}, Columns: columnsOf(hostFields),
	Starter: []string{"name", "count", "pool", "cpu_millicore", "memory_mib", "gpus", "gpu_model"},
}

// HostName names the row's nth host, counting from 0.
func (h *HostRow) HostName(n int) string {
	if h.Count == 1 {
		return h.Name
	}
	return h.Name + "-" + strconv.Itoa(n+1)
}

// inventory is the hosts table, read and indexed.
type inventory struct {
	rows  []HostRow
	named map[string]int
	hosts int

	labels    func() labelIndex // built on first use, as most plans have no selector
	uncounted map[int]bool      // rows whose count is at fault, so that any number may be one of their hosts
}

// HostRef is one host: the Nth of a row, counting from 0.
type HostRef struct{ Row, N int32 }

// noHost is a blank place in a workload's list of hosts.
var noHost = HostRef{Row: -1}

// find looks a host up by name. A row's own name means its first host.
func (inv *inventory) find(name string) (HostRef, bool) {
	row, isRow := inv.named[name]
	if isRow && inv.rows[row].Count == 1 {
		return HostRef{Row: int32(row)}, true
	}
	if ref, ok := inv.findNumbered(name); ok {
		return ref, true
	}
	return HostRef{Row: int32(row)}, isRow && inv.rows[row].Count > 0
}

func (inv *inventory) findNumbered(name string) (HostRef, bool) {
	cut := strings.LastIndexByte(name, '-')
	if cut < 0 {
		return noHost, false
	}
	row, isRow := inv.named[name[:cut]]
	n, isNumber := plainInteger(name[cut+1:])
	if !isRow || !isNumber || name[cut+1] == '0' || n > int64(inv.rows[row].Count) && !inv.uncounted[row] {
		return noHost, false
	}
	return HostRef{int32(row), int32(n - 1)}, true
}

func readHosts(t *Table, s *scope) inventory {
	inv := inventory{rows: readRows(t, hostFields, HostRow{Until: Never, MaxReplicas: AnyNumber}, s), named: withListItems(s.indexNames(t)), uncounted: map[int]bool{}}
	for i := range inv.rows {
		h := &inv.rows[i]
		h.First, h.Capacity[GPU] = inv.hosts, int64(h.GPUs)*WholeGPU
		inv.hosts += h.Count
		if !s.sound(t, i, "count") {
			inv.uncounted[i] = true
		}
		if h.Until < h.From {
			s.refuse(t, i, "until", "is before the host's delivery; it must follow from")
		}
		if h.MaxWatts < h.IdleWatts && s.sound(t, i, "max_watts") {
			s.refuse(t, i, "idle_watts", "is above max_watts; give a max_watts of at least as much")
		}
		if twin, ok := inv.findNumbered(h.Name); ok && h.Count == 1 && inv.rows[twin.Row].Count > 1 {
			s.refuse(t, i, "name", "is also the name of a host of row %d; rename one", t.line(int(twin.Row)))
		}
	}
	inv.labels = sync.OnceValue(func() labelIndex { return indexLabels(inv.rows) })
	if inv.hosts > MaxHosts {
		s.refuse(t, WholeTable, "count", "adds up to %s hosts; the limit is %s", Grouped(int64(inv.hosts)), Grouped(MaxHosts))
	}
	return inv
}
