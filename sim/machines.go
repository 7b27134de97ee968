package sim

import (
	"math/bits"
	"slices"

	"headroom/planner"
	"headroom/sim/vm"
)

// machine is a replica whose wants are not simply its workload's: one with tasks inside, or one
// that may use a GPU on another host.
type machine struct {
	vm.Machine
	demand    demand  // at present
	bandwidth float64 // that it draws with all its cores in use
	replica   int32
	hasTasks  bool
	waiting   []int32 // tasks

	host, gpuHost *host // nil while it is not running
	devices       uint64
	slots         uint8

	busy     float64    // the share of its SMs that its kernels keep busy
	corePace float64    // seconds of work a second, of each local step
	link     [2]float64 // MB/s that each copy in, and each copy out, gets of its card's link
	gpuGrant
	nextEnd float64
}

func (m *machine) borrows() bool { return m.gpuHost != m.host }

// lodgers is the machines that a host has to do with.
type lodgers struct {
	running      []*machine
	lent         []*machine // on other hosts, with a device of this one
	networkLevel float64    // see [fairLevel]
}

func (h *host) lodge() *lodgers {
	if h.lodgers == nil {
		h.lodgers = &lodgers{}
	}
	return h.lodgers
}

func (h *host) lent() []*machine {
	if h.lodgers == nil {
		return nil
	}
	return h.lodgers.lent
}

// machines is the engine's part in running tasks inside VMs.
type machines struct {
	anyMachines bool
	stepEnds    timers // by host: when a task in one of its VMs next ends a step
	steps       vm.Log
	toFill      []*machine // those that may now start waiting tasks
	tasks       []int32    // scratch
}

func (e *engine) compileMachines() {
	hosts := 0
	for i := range e.workloads {
		if w := &e.workloads[i]; e.demandList[w.demand].varies {
			w.track().machines, e.anyMachines, hosts = make([]*machine, w.Runs*int(w.perRun)), true, len(e.hosts)
		}
	}
	e.stepEnds = newTimers(hosts)
	if steps := e.plan.TaskSteps(); steps > 0 {
		e.steps.Spans = make([]vm.Span, 0, min(int(steps), 1<<20))
	}
}

// followUtilCurves notes which VMs have kernels whose pace follows a curve, and marks those curves used.
func (e *engine) followUtilCurves(used []bool) {
	for i := range e.workloads {
		for _, step := range e.workloads[i].Program {
			if step.Kernel != nil && step.Kernel.Util.Curve != planner.None {
				slot := curveSlot(step.Kernel.Util.Curve)
				used[slot], e.uses[slot].paces = true, append(e.uses[slot].paces, e.workloads[i].Inside)
			}
		}
	}
	for slot := range e.uses {
		slices.Sort(e.uses[slot].paces)
		e.uses[slot].paces = slices.Compact(e.uses[slot].paces)
	}
}

func (e *engine) utilCurveChanged(use *curveUse) {
	for _, workload := range use.paces {
		for _, m := range e.workloads[workload].machines {
			if m != nil && m.In(planner.RunKernel) > 0 {
				e.changedHosts.add(m.host.index)
			}
		}
	}
}

// Level is the present value of a curve of the plan.
func (c *curves) Level(curve int32) float64 { return c.levels[curveSlot(curve)] }

func (e *engine) machineOf(id int32) *machine {
	w := &e.workloads[e.replicas[id].workload]
	m := &w.machines[e.number(id)-1]
	if *m == nil {
		*m = &machine{bandwidth: w.Bandwidth, replica: id, hasTasks: w.HasTasks}
	}
	return *m
}

// boot readies the machine of a replica that has just started.
func (e *engine) boot(id int32, h *host) {
	m, r := e.machineOf(id), &e.replicas[id]
	m.host, m.demand, m.nextEnd = h, *e.demandOf(r.workload), never
	if m.gpuHost == nil {
		m.gpuHost, m.devices, m.slots = h, r.devices, r.slots
	} else {
		e.lend(m, 1)
	}
	h.lodge().running = append(h.lodge().running, m)
	if !m.hasTasks {
		return
	}
	var sms int
	var memory int64
	if m.devices != 0 {
		sms, memory = e.workloads[r.workload].VGPU(m.device())
	}
	m.Boot(&e.steps, h.index, sms, memory, e.now)
	e.toFill = append(e.toFill, m)
}

// device is the GPU on which the machine's tasks run.
func (m *machine) device() *planner.Device {
	return &m.gpuHost.row.Devices[bits.TrailingZeros64(m.devices)]
}

// halt stops the machine of a replica that leaves its host. Its tasks will start again.
func (e *engine) halt(id int32) {
	m := e.machineOf(id)
	if m.borrows() {
		e.lend(m, -1)
	}
	running := &m.host.lodgers.running
	swapRemove(running, int32(slices.Index(*running, m)))
	if m.host, m.gpuHost = nil, nil; !m.hasTasks {
		return
	}
	var lost float64
	e.tasks, lost = m.Halt(e.now, e.tasks[:0])
	e.lostWork += lost
	for _, task := range e.tasks {
		e.become(task, queued)
	}
}

// becomeInVM is [engine.become] for a task inside a VM, which waits for that VM alone.
func (e *engine) becomeInVM(id int32, state replicaState) {
	r := &e.replicas[id]
	if e.enter(r.workload, r.state, state); e.logged != nil {
		e.logMove(r.run, r.state, state)
	}
	if r.state = state; state != queued {
		return
	}
	w := e.workloads[r.workload].Workload
	if n := e.plan.VMOf(w, e.number(id)-1); n != planner.None {
		m := e.machineOf(e.runs[e.workloads[w.Inside].firstRun].first + int32(n))
		if m.waiting = append(m.waiting, id); len(m.waiting) == 1 {
			e.toFill = append(e.toFill, m)
		}
	}
}

// startTasksInVMs starts the waiting tasks whose VMs run.
func (e *engine) startTasksInVMs() {
	for _, m := range e.toFill {
		if m.host == nil {
			continue
		}
		for _, id := range m.waiting {
			r := &e.replicas[id]
			e.become(id, running)
			r.host = m.host.index
			m.Start(id, &e.workloads[r.workload].Program, e.now)
		}
		m.waiting = m.waiting[:0]
		e.changedHosts.add(m.host.index)
	}
	e.toFill = e.toFill[:0]
}

// endSteps moves on the tasks in VMs whose step is done, and finishes those that have no more.
func (e *engine) endSteps() {
	for e.reached(e.stepEnds.earliest()) {
		h := &e.hosts[e.stepEnds.first()]
		e.stepEnds.set(h.index, never) // pacing its machines sets it again
		e.changedHosts.add(h.index)
		for _, m := range h.lodgers.running {
			if !e.reached(m.nextEnd) {
				continue
			}
			e.tasks = m.EndSteps(e.now, instant, e.tasks[:0])
			for _, id := range e.tasks {
				e.finishTask(id)
			}
		}
	}
}
