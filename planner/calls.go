package planner

import (
	"slices"
	"strings"
)

// MaxCalls is the most calls that one request may make.
const MaxCalls = 100_000

// Balance is how a call picks among a service's running replicas.
type Balance uint8

// The ways to balance.
const (
	BalanceAtRandom Balance = iota
	BalanceInTurn
	BalanceLeastBusy
)

var balances = []string{"random", "round-robin", "least-busy"}

func (b Balance) String() string { return balances[b] }

// Answers reports whether the workload is a service that answers calls.
func (w *Workload) Answers() bool { return w.Program != nil && !w.InVM() }

// Callees visits each call that one run of the program may make, with its chance.
func (p Program) Callees(yield func(callee int32, chance float64) bool) {
	for i := range p {
		for _, callee := range p[i].Callees {
			if !yield(callee, p[i].Chance) {
				return
			}
		}
	}
}

// CallGraph is services that call each other, and no others.
type CallGraph struct {
	Services []int32 // workloads, each before all that it calls
	Traffic  []int32 // the rows that come to them
}

// splitCalls divides the services, given callers first, into graphs.
func (p *Plan) splitCalls(order []int32) []CallGraph {
	if len(order) == 0 {
		return nil
	}
	linked := make([][]int32, len(p.Workloads))
	for _, caller := range order {
		for callee := range p.Workloads[caller].Program.Callees {
			linked[caller], linked[callee] = append(linked[caller], callee), append(linked[callee], caller)
		}
	}
	var graphs []CallGraph
	for _, first := range order {
		if p.Workloads[first].CallGraph == None {
			for next := []int32{first}; len(next) > 0; next = next[1:] {
				if w := &p.Workloads[next[0]]; w.CallGraph == None {
					w.CallGraph, next = int32(len(graphs)), append(next, linked[next[0]]...)
				}
			}
			graphs = append(graphs, CallGraph{})
		}
		g := &graphs[p.Workloads[first].CallGraph]
		g.Services = append(g.Services, first)
	}
	for i, row := range p.Traffic {
		if row.Service != None && p.Workloads[row.Service].CallGraph != None {
			g := &graphs[p.Workloads[row.Service].CallGraph]
			g.Traffic = append(g.Traffic, int32(i))
		}
	}
	return graphs
}

// CountCalls writes, by workload, the calls that each service of a graph gets from so many requests
// of each traffic row. A service that is not up makes none, and a request that calls it goes no
// further. With up nil, all are.
func (p *Plan) CountCalls(g *CallGraph, calls []float64, requests func(row int32) float64, up func(workload int32) bool) {
	for _, service := range g.Services {
		calls[service] = 0
	}
	for _, row := range g.Traffic {
		calls[p.Traffic[row].Service] += requests(row)
	}
	failing := p.failingShares(g, up)
	down := func(service int32) bool { return failing != nil && !up(service) }
	for _, caller := range g.Services {
		if calls[caller] == 0 || down(caller) {
			continue
		}
		reaching, program := calls[caller], p.Workloads[caller].Program
		for i := range program {
			step := &program[i]
			dropped := slices.ContainsFunc(step.Callees, down) // the other calls of the step end as they begin
			for _, callee := range step.Callees {
				if !dropped || down(callee) {
					calls[callee] += reaching * step.Chance
				}
			}
			reaching *= step.passingShare(failing)
		}
	}
}

// failingShares is, by service, the share of calls that fail on one that is not up. It is nil if all are.
func (p *Plan) failingShares(g *CallGraph, up func(workload int32) bool) map[int32]float64 {
	if up == nil || !slices.ContainsFunc(g.Services, func(service int32) bool { return !up(service) }) {
		return nil
	}
	failing := map[int32]float64{}
	for _, service := range slices.Backward(g.Services) {
		passing := 0.0
		if up(service) {
			passing = 1
			for _, step := range p.Workloads[service].Program {
				passing *= step.passingShare(failing)
			}
		}
		if passing < 1 {
			failing[service] = 1 - passing
		}
	}
	return failing
}

// passingShare is that of the calls that come to a step and go on past it.
func (s *Step) passingShare(failing map[int32]float64) float64 {
	answered := 1.0
	for _, callee := range s.Callees {
		answered *= 1 - failing[callee]
	}
	return 1 - s.Chance*(1-answered)
}

// LoadOf is the load on each of so many replicas of a service that is offered so many calls a second.
func (w *Workload) LoadOf(calls float64, replicas int) float64 {
	const millicores = 1000
	return calls * w.Program.MeanWork() * millicores / float64(max(1, replicas)) / w.Use(CPU)
}

// callOrder walks the call graph, to list each service after all that it calls.
type callOrder struct {
	table     *Table
	workloads []Workload
	scope     *scope
	calls     []float64 // by workload: the most in one request; 0 until it is seen, -1 while it is on the path
	path      []int32
	order     []int32
}

// A chain of calls may be this long, which bounds the depth of every walk over the graph.
const maxCallDepth = 1000

// orderCalls lists the services that answer calls, callers first. It refuses cycles, callees that
// answer none, and requests past the limit.
func orderCalls(t *Table, workloads []Workload, s *scope) []int32 {
	if t.Column("program") == nil {
		return nil
	}
	o := callOrder{table: t, workloads: workloads, scope: s, calls: make([]float64, len(workloads))}
	for i := range workloads {
		if workloads[i].Answers() {
			o.visit(int32(i))
		}
	}
	depth := make([]int, len(workloads))
	for _, i := range o.order {
		for callee := range workloads[i].Program.Callees {
			depth[i] = max(depth[i], depth[callee]+1)
		}
		if depth[i] == maxCallDepth {
			s.refuse(t, int(i), "program", "starts a chain of calls longer than the limit of %s", Grouped(maxCallDepth))
		}
	}
	slices.Reverse(o.order)
	return o.order
}

func (o *callOrder) visit(caller int32) {
	if o.calls[caller] != 0 {
		return
	}
	o.calls[caller], o.path = -1, append(o.path, caller)
	calls, calleesFit := 1.0, true
	var callees []int32
	for callee := range o.workloads[caller].Program.Callees {
		callees = append(callees, callee)
	}
	for _, callee := range slices.Backward(callees) { // so that they end up in the order that they are called
		switch {
		case !o.scope.sound(o.table, int(callee), "program") || !o.scope.sound(o.table, int(caller), "program"):
		case !o.workloads[callee].Answers():
			o.scope.refuse(o.table, int(caller), "program", "calls %q, which is not a service with a program; give it one, like local(1ms)", o.workloads[callee].Name)
		case o.calls[callee] < 0:
			var names []string
			for _, member := range append(slices.Clone(o.path[slices.Index(o.path, callee):]), callee) {
				names = append(names, o.workloads[member].Name)
			}
			o.scope.refuse(o.table, int(caller), "program", "makes a cycle, so a request would never end: %.500s", strings.Join(names, " calls "))
		default:
			o.visit(callee)
			calls, calleesFit = calls+o.calls[callee], calleesFit && o.calls[callee] <= MaxCalls
		}
	}
	if calls > MaxCalls && calleesFit {
		o.scope.refuse(o.table, int(caller), "program", "makes more than the limit of %s calls a request", Grouped(MaxCalls))
	}
	o.calls[caller], o.path, o.order = calls, o.path[:len(o.path)-1], append(o.order, caller)
}

// checkProgram refuses cells that contradict a service's program, and lets traffic set its CPU use.
func checkProgram(t *Table, row int, w *Workload, s *scope) {
	if w.LoadBalanced && w.IsTask() {
		s.refuse(t, row, "load_balanced", "is given for a task; only a service's load can move between replicas")
	}
	if !w.Answers() {
		return
	}
	if w.IsTask() {
		s.refuse(t, row, "duration", "is given beside a program; a row with a program is a service")
	}
	for _, column := range []string{"cpu_usage", "curve"} {
		if t.Cell(row, column) != "" {
			s.warn(t, row, column, "has no effect: the load of a service with a program comes from its traffic")
		}
	}
	w.own().Usage[CPU], w.Curve, w.Measured = Usage{Value: float64(w.Request[CPU])}, None, true
	if w.Request[CPU] == 0 {
		w.Usage[CPU].Value = 1000 // load 1 is one core
	}
}

// settlePeakLoads works out each workload's PeakLoad, and warns of services that nothing calls.
func (p *Plan) settlePeakLoads(s *scope) {
	defer p.settlePeakGPULoads()
	for i := range p.Workloads {
		p.Workloads[i].PeakLoad = p.peakOf(p.Workloads[i].Curve)
	}
	if len(p.CallGraphs) == 0 {
		return
	}
	calls, named := make([]float64, len(p.Workloads)), make([]bool, len(p.Workloads))
	for _, row := range p.Traffic {
		named[row.Service] = true
	}
	peaks := p.rowsAtPeak()
	for _, g := range p.CallGraphs {
		p.CountCalls(&g, calls, func(row int32) float64 { return peaks[row] }, nil)
		for _, i := range g.Services {
			w := &p.Workloads[i]
			if w.PeakLoad = w.LoadOf(calls[i], p.ReplicasPerRun(w)); !named[i] {
				s.warn(p.Book.Table(Workloads), int(i), "program", "never runs, so the service wants no CPU: no traffic row names it and no program calls it")
			}
			for callee := range w.Program.Callees {
				named[callee] = true
			}
		}
	}
}

func (p *Plan) settlePeakGPULoads() {
	for i := range p.Workloads {
		w := &p.Workloads[i]
		if w.PeakGPULoad = w.PeakLoad; w.GPUCurve != None {
			w.PeakGPULoad = p.peakOf(w.GPUCurve)
		}
	}
}

func (p *Plan) peakOf(curve int32) float64 {
	if curve == None {
		return 1
	}
	return p.Curves[curve].Max
}
