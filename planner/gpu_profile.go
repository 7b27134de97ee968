package planner

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner/gpu"
)

// GPUProfile is a MIG or vGPU profile that a workload asks for. Workloads that agree share one.
type GPUProfile struct {
	Name  string
	MIG   bool
	Share int64 // of a device's memory, in thousandths, rounded down
}

// Slice is what a profile comes to on one model.
type Slice struct {
	Share  int64
	Memory int64 // MiB
	SMs    int
	Most   int             // vGPUs of it that one device holds
	MIG    *gpu.MIGProfile // nil for a vGPU
}

func sliceOf(m *gpu.Model, name string) (Slice, bool) {
	if p := m.MIGProfile(name); p != nil {
		slots, all := int64(p.Slots), int64(m.MIGSlots())
		return Slice{Share: WholeGPU * slots / all, Memory: m.MemoryMiB * slots / all, SMs: p.SMs, MIG: p}, true
	}
	if p := m.VGPUProfile(name); p != nil && p.MemoryMiB <= m.MemoryMiB {
		return Slice{Share: max(1, WholeGPU*p.MemoryMiB/m.MemoryMiB), Memory: p.MemoryMiB, SMs: m.SMs, Most: int(m.MemoryMiB / p.MemoryMiB)}, true
	}
	return Slice{}, false
}

// On returns the profile on a model, if the model has it at this share.
func (p *GPUProfile) On(m *gpu.Model) (Slice, bool) {
	slice, ok := sliceOf(m, p.Name)
	return slice, ok && slice.Share == p.Share
}

var profileName = cellType[*GPUProfile]{parse: func(cell string, _ *scope) (*GPUProfile, error) {
	// Kubernetes calls an instance nvidia.com/mig-1g.5gb, and nvidia-smi calls it MIG 1g.5gb.
	name := strings.TrimPrefix(cell, "nvidia.com/")
	if len(name) > len("mig-") && strings.EqualFold(name[:len("mig")], "mig") {
		name = strings.TrimLeft(name[len("mig"):], "- ")
	}
	return &GPUProfile{Name: name}, nil
}}

// reach is one sort of device that a workload may be placed on.
type reach struct {
	model   *gpu.Model
	memory  int64
	sharing Sharing
}

// deviceFinder answers questions about the devices within a workload's reach. Many rows ask the same.
type deviceFinder struct {
	plan     *Plan
	reaches  map[reachKey][]reach
	profiles map[GPUProfile]*GPUProfile
	slices   map[sliceKey]Slice
	vms      map[int32][]reach
}

type reachKey struct {
	pool      int32
	gpuMemory int64
	names     string // its selector and models
}

type sliceKey struct {
	model *gpu.Model
	name  string
}

func (p *Plan) newDeviceFinder() *deviceFinder {
	return &deviceFinder{p, map[reachKey][]reach{}, map[GPUProfile]*GPUProfile{}, map[sliceKey]Slice{}, map[int32][]reach{}}
}

// slice has a Share of 0 if the model lacks the profile.
func (f *deviceFinder) slice(m *gpu.Model, name string) Slice {
	slice, known := f.slices[sliceKey{m, name}]
	if !known {
		slice, _ = sliceOf(m, name)
		f.slices[sliceKey{m, name}] = slice
	}
	return slice
}

// within lists the sorts of device that the workload's pool, selector, models and GPU memory allow.
func (f *deviceFinder) within(w *Workload) []reach {
	key, selector := reachKey{pool: w.Pool, gpuMemory: w.GPUMemory}, w.Selector
	if w.GPURemote {
		selector = nil // it binds the VM, not the device
	}
	if selector != nil || w.GPUModels != nil {
		key.names = fmt.Sprintf("%q %q", selector, w.GPUModels)
	}
	found, known := f.reaches[key]
	if known {
		return found
	}
	accepted := f.plan.AcceptedModels(w.GPUModels)
	visit := func(h *HostRow) {
		for _, d := range h.Devices {
			r := reach{d.Model, d.Memory, h.Sharing}
			if h.Pool == int(w.Pool) && d.Memory >= w.GPUMemory && !slices.Contains(found, r) && slices.Contains(accepted, d.Model) && h.matchesAny(selector) {
				found = append(found, r)
			}
		}
	}
	for _, row := range f.plan.CandidateRows(selector) {
		visit(&f.plan.HostRows[row])
	}
	f.reaches[key] = found
	return found
}

// settleProfile turns a workload's gpu_profile into its GPU request.
func (f *deviceFinder) settleProfile(t *Table, row int, w *Workload, s *scope) {
	if w.Request[GPU] > 0 {
		s.refuse(t, row, GPU.Column(), "is given beside a gpu_profile, which sets its share of a GPU; leave one of them blank")
	}
	if w.GPUMemory > 0 {
		s.refuse(t, row, "gpu_memory_mib", "is given beside a gpu_profile, which sets its GPU memory; leave one of them blank")
	}
	name := w.GPUProfile.Name
	var slice Slice
	var on *gpu.Model
	for _, r := range f.within(w) {
		other := f.slice(r.model, name)
		if other.Share == 0 || r.sharing == ByFraction || (r.sharing == ByMIG) != (other.MIG != nil) {
			continue
		}
		if on != nil && other.Share != slice.Share {
			s.refuse(t, row, "gpu_profile", "is %s of one %s but %s of one %s, and a workload has one charge; choose between them in gpu_models",
				GPU.Cell(slice.Share), on.Name, GPU.Cell(other.Share), r.model.Name)
		}
		slice, on = other, r.model
	}
	if on == nil {
		slice = f.unoffered(t, row, w, s)
	}
	profile := GPUProfile{name, slice.MIG != nil, slice.Share}
	if f.profiles[profile] == nil {
		f.profiles[profile] = &profile
	}
	w.own().GPUProfile, w.Request[GPU] = f.profiles[profile], slice.Share
}

// unoffered deals with a profile that no host within reach offers. One that exists elsewhere only
// waits, since a what-if may just have changed the hosts.
func (f *deviceFinder) unoffered(t *Table, row int, w *Workload, s *scope) Slice {
	var near []*gpu.Model
	for _, ref := range w.Hosts {
		if ref != noHost {
			for _, d := range f.plan.HostRows[ref.Row].Devices {
				near = append(near, d.Model)
			}
			break
		}
	}
	var offered []string
	for _, r := range f.within(w) {
		near = append(near, r.model)
		if r.sharing != ByFraction {
			offered = append(offered, profileNames(r.model, r.sharing == ByMIG)...)
		}
	}
	slices.Sort(offered)
	advice := "set gpu_sharing and gpu_model on its hosts"
	if len(offered) > 0 {
		advice = fmt.Sprintf("its hosts offer %.300s", strings.Join(slices.Compact(offered), ", "))
	}
	for _, m := range slices.Concat(near, f.plan.GPUs.Models()) {
		if slice := f.slice(m, w.GPUProfile.Name); slice.Share > 0 {
			s.warn(t, row, "gpu_profile", "is offered by no host that the workload may use, so it waits; %s", advice)
			return slice
		}
	}
	if s.soundColumn(GPUModelsTable, "") {
		s.refuse(t, row, "gpu_profile", "is not a MIG or vGPU profile of any known model, like 1g.5gb or T4-4Q; %s", advice)
	}
	return Slice{}
}

// checkHomes refuses a host cell that names a host that could never give the workload its GPU.
func (f *deviceFinder) checkHomes(t *Table, row int, w *Workload, s *scope) {
	for _, ref := range w.Hosts {
		if ref == noHost || !s.sound(t, row, "host") || !s.sound(t, row, "gpu_profile") {
			continue
		}
		h, p := &f.plan.HostRows[ref.Row], w.GPUProfile
		if name := h.HostName(int(ref.N)); !h.Sharing.Serves(w) && p == nil {
			s.refuse(t, row, "host", "names %q, whose gpu_sharing is %v; give the workload a gpu_profile or whole GPUs", name, h.Sharing)
		} else if !h.Sharing.Serves(w) {
			s.refuse(t, row, "host", "names %q, whose gpu_sharing is %v, so it does not offer %s", name, h.Sharing, p.Name)
		} else if p != nil && !slices.ContainsFunc(h.Devices, func(d Device) bool { return f.slice(d.Model, p.Name).Share == p.Share }) {
			s.refuse(t, row, "host", "names %q, which has no GPU of which %s is %s", name, p.Name, GPU.Cell(p.Share))
		}
	}
}
