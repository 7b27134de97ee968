package planner

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// MaxTaskSteps is the most steps that the tasks inside VMs may have together.
const MaxTaskSteps = 5_000_000

var vmFields = []field[Workload]{
	declare(Column{Name: "gpu_profile", Aliases: []string{"mig_profile", "vgpu_profile"},
		Help: "In place of gpus: a MIG or vGPU profile, like 1g.5gb or T4-4Q. It is charged the profile's share of a device's memory."},
		profileName, func(w *Workload) **GPUProfile { return &w.own().GPUProfile }),
	declare(Column{Name: "gpu_remote", Default: "no", Help: "If no one host fits it, it may use a GPU on another host of the pool. Its tasks' copies then cross both hosts' networks."},
		flag, func(w *Workload) *bool { return &w.GPURemote }),
	declare(Column{Name: "inside", Help: "Makes it a task that runs its program in the replicas of this service, a VM, and asks nothing of the pool."},
		vmName, func(w *Workload) *int32 { return &w.Inside }),
}

var vmName = cellType[int32]{parse: func(cell string, s *scope) (int32, error) {
	rows, err := workloadNames.parse(cell, s)
	if err == nil && len(rows) != 1 {
		err = errors.New("is not the name of one workload; a task runs in one VM")
	}
	if err != nil {
		return None, err
	}
	return rows[0], nil
}}

// InVM reports whether the workload is a task inside a VM.
func (w *Workload) InVM() bool { return w.Inside != None }

// VMOf is the replica of its VM in which a task's replica runs, both from 0; None if there is none.
func (p *Plan) VMOf(task *Workload, replica int) int {
	if count := p.Workloads[task.Inside].Replicas; count > 0 {
		return replica % count
	}
	return None
}

// VGPU is the SMs and the MiB that a replica's kernels have on a device.
func (w *Workload) VGPU(d *Device) (sms int, memory int64) {
	if w.GPUProfile != nil {
		slice, _ := w.GPUProfile.On(d.Model)
		return slice.SMs, slice.Memory
	}
	if d.Memory == 0 {
		return d.Model.SMs, Unlimited
	}
	return d.Model.SMs, cmp.Or(w.GPUMemory, d.Memory*w.Request[GPU]/WholeGPU)
}

// checkInside refuses what a task inside a VM cannot have, and what only it can. It gives the task
// its nominal length as its duration.
func checkInside(t *Table, row int, w *Workload, s *scope) {
	if !w.InVM() && s.sound(t, row, "inside") {
		if i := slices.IndexFunc(w.Program, func(step Step) bool { return step.Kind > Remote }); i >= 0 {
			s.refuse(t, row, "program", "has a %v step, which only a task in a VM can have; name the VM in inside", w.Program[i].Kind)
		}
		return
	}
	const ofTheVM = "is given for a task inside a VM, which takes nothing from the pool; set it on the VM"
	for _, k := range Kinds {
		if w.Request[k] > 0 {
			s.refuse(t, row, k.Column(), ofTheVM)
		}
	}
	for _, c := range [...]struct {
		given           bool
		column, problem string
	}{
		{w.GPUProfile != nil, "gpu_profile", ofTheVM}, {w.GPURemote, "gpu_remote", ofTheVM}, {w.GPUMemory > 0, "gpu_memory_mib", ofTheVM},
		{w.GPUModels != nil, "gpu_models", ofTheVM}, {w.Hosts != nil, "host", ofTheVM}, {w.Selector != nil, "selector", ofTheVM},
		{w.PerHost, "per_host", ofTheVM}, {w.Tolerations != nil, "tolerations", ofTheVM}, {w.HasSkew(), "max_skew", ofTheVM},
		{w.MaxPerHost > 0, "max_per_host", ofTheVM}, {w.PinnedCPU, "pinned_cpu", ofTheVM},
		{w.Duration != Never, "duration", "is given for a task inside a VM, whose program is its work; leave it blank"},
		{w.End != Never, "end", "is given for a task inside a VM, which ends with its program; leave it blank"},
		{w.Checkpoint != Never, "checkpoint", "is given for a task inside a VM, which starts again if the VM stops; leave it blank"},
		{w.Program == nil && s.sound(t, row, "program"), "program", "is blank; a task inside a VM needs steps, like local(10s) kernel(blocks=2, time=150s)"},
	} {
		if c.given {
			s.refuse(t, row, c.column, "%s", c.problem)
		}
	}
	var seconds float64
	for i := range w.Program {
		if step := &w.Program[i]; step.Kind == Remote {
			s.refuse(t, row, "program", "has a remote step; a task inside a VM has only local, copy_in, kernel and copy_out")
		} else if step.Work.Law != Fixed {
			s.refuse(t, row, "program", "has a local step of random length; inside a VM it takes a fixed time, like local(400s)")
		}
		seconds += w.Program[i].Seconds()
	}
	w.Duration, w.End, w.own().GPUProfile, w.Hosts, w.Quota, w.Measured = time.Duration(min(seconds, 2*MaxHorizon.Seconds())*float64(time.Second)), Never, nil, nil, None, true
	if !w.InVM() { // its inside cell is at fault, and it must not pass for a service that answers calls
		w.Program = nil
	}
}

// withoutEffect warns of each of the columns that has a cell in the row.
func (s *scope) withoutEffect(t *Table, row int, columns []*Cells, because string) {
	for _, c := range columns {
		if c.At(row) != "" {
			s.warn(t, row, c.Name, "has no effect: %s", because)
		}
	}
}

// linkVMs ties each task to its VM, which from then on wants only what its tasks use.
func (p *Plan) linkVMs(t *Table, devices *deviceFinder, s *scope) {
	if t.Column("inside") == nil {
		return
	}
	ofTasks := []*Cells{t.Column("curve"), t.Column("memory_curve"), t.Column("network_curve"), t.Column("gpu_curve"), t.Column("sensitivity"), t.Column("max_slowdown")}
	for row := range p.Workloads {
		w := &p.Workloads[row]
		if !w.InVM() {
			continue
		}
		s.withoutEffect(t, row, ofTasks, "a task inside a VM goes at the pace that the VM gives it")
		vm := &p.Workloads[w.Inside]
		switch {
		case vm.IsTask():
			s.refuse(t, row, "inside", "names a task; a VM is a service, with no duration and no inside")
		case vm.Program != nil:
			s.refuse(t, row, "inside", "names a service that answers calls; a VM has no program of its own")
		case w.Pool != None && w.Pool != vm.Pool && vm.Pool != None:
			s.refuse(t, row, "pool", "is not its VM's pool, %q; leave it blank", p.Pools[vm.Pool].Name)
		case vm.Replicas == 0 && w.Replicas > 0:
			s.warn(t, row, "inside", "names a VM with no replicas, so this never starts")
		}
		if w.Pool, vm.HasTasks = vm.Pool, true; s.sound(t, row, "inside") && s.soundColumn(Hosts, "") && vm.Pool != None {
			devices.checkSteps(t, row, w, s)
		}
	}
	ofVMs := []*Cells{t.Column("curve"), t.Column("network_curve"), t.Column("gpu_curve")}
	for row := range p.Workloads {
		if vm := &p.Workloads[row]; vm.HasTasks {
			s.withoutEffect(t, row, ofVMs, "a VM with tasks inside wants only what they use")
			vm.NetworkCurve, vm.GPUCurve = None, None
			vm.Curve, vm.LoadBalanced, vm.Measured = None, false, true
		}
	}
}

// checkSteps refuses a task's GPU steps unless every device that its VM may get can run them.
func (f *deviceFinder) checkSteps(t *Table, row int, task *Workload, s *scope) {
	var kernels, copies bool
	var needs, most int64
	for _, step := range task.Program {
		if copies = copies || step.Kind == CopyIn || step.Kind == CopyOut; step.Kind == RunKernel {
			kernels, needs = true, max(needs, step.Kernel.Memory)
		}
	}
	vm := &f.plan.Workloads[task.Inside]
	if !kernels && !copies || !s.sound(t, int(task.Inside), "gpu_profile") || !s.sound(t, int(task.Inside), GPU.Column()) {
		return
	}
	if vm.Request[GPU] == 0 || vm.Request[GPU] > WholeGPU {
		s.refuse(t, row, "program", "uses one GPU, but its VM %q has %s; give the VM a gpu_profile, or gpus of at most 1", vm.Name, GPU.Cell(vm.Request[GPU]))
		return
	}
	for _, r := range f.ofVM(task.Inside) {
		if kernels && r.model.SMs == 0 || copies && r.model.PCIe == 0 {
			s.refuse(t, row, "program", "may run on GPU model %q, whose sms and pcie_mb_per_s are not both known; set the hosts' gpu_model, or add a row to gpu_models", r.model.Name)
			return
		}
		most = max(most, r.memory)
	}
	if 0 < most && most < needs {
		s.refuse(t, row, "program", "has a kernel that needs %s MiB, but its VM %q has %s MiB of GPU memory", Grouped(needs), vm.Name, Grouped(most))
	}
}

// ofVM lists the sorts of device that a VM may get, each with the memory that it would have there.
func (f *deviceFinder) ofVM(row int32) []reach {
	if found, known := f.vms[row]; known {
		return found
	}
	vm := &f.plan.Workloads[row]
	var found []reach
	add := func(r reach) {
		if vm.GPUProfile != nil {
			r.memory = f.slice(r.model, vm.GPUProfile.Name).Memory
		} else {
			_, r.memory = vm.VGPU(&Device{Model: r.model, Memory: r.memory})
		}
		if r.sharing.Serves(vm) && (vm.GPUProfile == nil || r.memory > 0) && !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	for _, r := range f.within(vm) {
		add(r)
	}
	for _, ref := range vm.Hosts {
		if ref != noHost {
			h := &f.plan.HostRows[ref.Row]
			for _, d := range h.Devices {
				add(reach{d.Model, d.Memory, h.Sharing})
			}
		}
	}
	f.vms[row] = found
	return found
}

// settleGPUs gives each profile its charge, and each task inside a VM its VM.
func (p *Plan) settleGPUs(t *Table, s *scope) {
	devices := p.newDeviceFinder()
	for row := range p.Workloads {
		w := &p.Workloads[row]
		if w.GPUProfile != nil && s.soundColumn(Hosts, "") && w.Pool != None {
			devices.settleProfile(t, row, w, s)
		}
		if w.Request[GPU] > 0 {
			devices.checkHomes(t, row, w, s)
		} else if w.GPURemote && w.GPUProfile == nil && !w.InVM() && s.sound(t, row, GPU.Column()) {
			s.refuse(t, row, "gpu_remote", "is given for a workload without a GPU; request one in gpus or gpu_profile")
		}
	}
	p.linkVMs(t, devices, s)
}

// TaskSteps counts the steps of all tasks inside VMs, in a float, which cannot overflow.
func (p *Plan) TaskSteps() (steps float64) {
	for i := range p.Workloads {
		if w := &p.Workloads[i]; w.InVM() {
			steps += float64(w.Runs) * float64(w.Replicas) * float64(len(w.Program))
		}
	}
	return steps
}

// checkTaskSteps refuses more steps of tasks than a result can list.
func (p *Plan) checkTaskSteps(s *scope) {
	if p.TaskSteps() > MaxTaskSteps {
		s.refuse(p.Book.Table(Workloads), WholeTable, "program", "comes to more than the limit of %s steps of tasks inside VMs, counting replicas and repeats", Grouped(MaxTaskSteps))
	}
}
