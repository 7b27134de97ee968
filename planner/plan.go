package planner

import (
	"cmp"
	"slices"
	"sort"

	"headroom/planner/gpu"
)

// Plan is a book that passed every check, in typed values with its defaults filled in. Rows refer
// to each other by index. Nothing may change it.
type Plan struct {
	Book          Book
	Settings      Settings
	HostRows      []HostRow
	Pools         []Pool
	Quotas        []Quota
	Workloads     []Workload
	Curves        []Curve
	Sensitivities []Sensitivity
	Events        []Event
	Traffic       []Traffic
	Reported      []ReportedMetric
	GPUs          *gpu.Catalogue
	Warnings      Problems

	Hosts        int
	Replicas     int
	ChainOrder   []int32 // workloads, each after all that it follows
	CallGraphs   []CallGraph
	DeviceModels []*gpu.Model // those of the hosts' devices, each once

	inventory inventory
}

// Plan checks the book. If anything is wrong, the error is a [Problems] with every fault.
func (b Book) Plan() (*Plan, error) { return b.plan(&scope{}) }

// ProblemsApartFrom checks the rest of a book when some tables could not be read. References to
// those go unchecked.
func (b Book) ProblemsApartFrom(unread []*Schema) Problems {
	s := &scope{}
	for _, schema := range unread {
		b = b.With(NewTable(schema, schema.Starter))
		s.refuse(b.Table(schema), WholeTable, "", "could not be read")
	}
	_, _ = b.plan(s) // the scope holds the problems
	return slices.DeleteFunc(s.problems, func(p Problem) bool {
		return slices.ContainsFunc(unread, func(schema *Schema) bool { return p.Schema == schema || p.restsOn(schema) })
	})
}

// restsOn reports whether a fault may come of taking the defaults for a table: times have their meaning
// from the settings, and pools from theirs.
func (p Problem) restsOn(schema *Schema) bool {
	if p.Schema == nil || schema != SettingsTable && schema != Pools {
		return false
	}
	column := p.Schema.Heading(p.Column).Column
	if schema == Pools {
		return column != nil && column.Name == "pool"
	}
	return column == nil || column.Form == FormMoment || column.Form == FormSpan
}

func (b Book) plan(s *scope) (*Plan, error) {
	if b.hasTooManyRows(s) {
		return nil, s.problems
	}
	p := &Plan{Book: b, Settings: b.settings(s)}
	hosts, workloads := b.Table(Hosts), b.Table(Workloads)
	if !b.Has(Hosts) {
		s.refuse(hosts, WholeTable, "", "is missing; a plan needs a table of hosts")
	}
	p.GPUs = readGPUModels(b.Table(GPUModelsTable), s)
	s.inventory = readHosts(hosts, s)
	p.inventory, p.HostRows, p.Hosts = s.inventory, s.inventory.rows, s.inventory.hosts
	p.resolveDevices(hosts, s)
	p.Pools = readPools(b.Table(Pools), hosts, s)
	p.Quotas = readQuotas(b.Table(Quotas), s)
	p.Curves = readCurves(b.Table(Curves), s)
	p.Sensitivities = readSensitivities(b.Table(Sensitivities), s)
	p.Events = readEvents(b.Table(Events), s)
	p.Reported = readReported(b.Table(ReportedTable), s)
	p.Workloads = readWorkloads(workloads, s)
	p.settlePerHost(workloads, s)
	p.settleGPUs(workloads, s)
	p.checkScheduling(workloads, s)
	p.ChainOrder = orderChains(workloads, p.Workloads, s)
	callOrder := orderCalls(workloads, p.Workloads, s)
	p.Traffic = readTraffic(b.Table(TrafficTable), workloads, p.Workloads, s)
	p.CallGraphs = p.splitCalls(callOrder)
	p.settleHorizon(s)
	countRuns(workloads, p, s)
	if p.Settings.Horizon < MaxHorizon || len(s.problems) == 0 { // a horizon that was cut to the limit is no measure
		p.checkSize(s)
		p.checkTaskSteps(s)
	}
	if len(s.problems) == 0 {
		p.checkRequests(s)
	}
	if len(s.problems) > 0 {
		s.problems.Sort()
		return nil, s.problems
	}
	p.settlePeakLoads(s)
	p.findUnmeasured(workloads)
	s.warnOfSmallHosts(hosts)
	p.warnOfGPUCells(hosts, s)
	s.warnOfLookalikes("pool", hosts)
	s.warnOfLookalikes("zone", hosts)
	s.warnOfLookalikes("product", b.Table(Quotas), workloads)
	s.warnOfLookalikes("env", b.Table(Quotas), workloads)
	s.warnOfLookalikes("name", b.Table(Sensitivities))
	s.warnings.Sort()
	p.Warnings = s.warnings
	return p, nil
}

// hasTooManyRows is asked first, as a typed row takes hundreds of bytes however short its text.
func (b Book) hasTooManyRows(s *scope) bool {
	for _, t := range b.tables {
		if most := t.Schema.MostRows(); t.Len() > most {
			s.refuse(t, WholeTable, "", "has more than the limit of %s rows", Grouped(int64(most)))
			return true
		}
	}
	return false
}

// MostRows is the limit on a table's rows.
func (s *Schema) MostRows() int { return cmp.Or(maxRows[s.Name], 1_000_000) }

var maxRows = map[string]int{"workloads": MaxReplicas, "curves": MaxCurvePoints}

// checkSize refuses a plan that would expand past the limits. It counts in floats, which cannot overflow.
func (p *Plan) checkSize(s *scope) {
	var replicas, runs, points float64
	for i := range p.Workloads {
		w := &p.Workloads[i]
		replicas += float64(w.Runs) * float64(p.ReplicasPerRun(w))
		runs += float64(w.Runs) * float64(max(1, len(w.After)))
	}
	if p.Replicas = int(min(replicas, MaxReplicas)); replicas > MaxReplicas {
		s.refuse(p.Book.Table(Workloads), WholeTable, "replicas", "comes to more than the limit of %s replicas, counting repeats and autoscaling", Grouped(MaxReplicas))
	} else if runs > 2*MaxReplicas {
		s.refuse(p.Book.Table(Workloads), WholeTable, "every", "comes to more than the limit of %s runs, counting one for each task that a run follows", Grouped(2*MaxReplicas))
	}
	for i := range p.Curves {
		points += p.Curves[i].pointsWithin(p.Settings.Horizon)
	}
	if points > MaxCurvePoints {
		s.refuse(p.Book.Table(Curves), WholeTable, "", "comes to more than the limit of %s curve points within the horizon, counting repeats", Grouped(MaxCurvePoints))
	}
}

// HostRow returns the row that a host belongs to.
func (p *Plan) HostRow(host int) *HostRow { return &p.HostRows[p.RowOfHost(host)] }

// RowOfHost is the index of [Plan.HostRow].
func (p *Plan) RowOfHost(host int) int {
	return sort.Search(len(p.HostRows), func(i int) bool { return p.HostRows[i].First+p.HostRows[i].Count > host })
}

// HostName names a host by its index.
func (p *Plan) HostName(host int) string {
	row := p.HostRow(host)
	return row.HostName(host - row.First)
}

// FindHost returns the index of the named host.
func (p *Plan) FindHost(name string) (int, bool) {
	ref, ok := p.inventory.find(name)
	if !ok {
		return None, false
	}
	return p.HostRows[ref.Row].First + int(ref.N), true
}
