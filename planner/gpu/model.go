// Package gpu knows GPU models by the names that people and tools give them.
package gpu

import (
	"slices"
	"strings"
)

// Model is one kind of GPU. Figures are for one device, and 0 where they are unknown.
type Model struct {
	Name        string
	Family      string // blank unless it is one of the built-in catalogue's
	Form        Form
	Aliases     []string
	MemoryMiB   int64
	SMs         int
	MemBW       float64 // GB/s
	PCIe        float64 // MB/s each way, on the link that a card's devices share
	GPUsPerCard int     // at least 1
	IdleWatts   float64
	MaxWatts    float64
	VGPU        []VGPUProfile
	MIG         []MIGProfile
	Listed      bool // in the built-in catalogue or the plan's table
}

// Form is how a device is mounted, where a family has several ways.
type Form string

// The forms, as names spell them.
const (
	SXM  Form = "sxm"
	PCIe Form = "pcie"
	NVL  Form = "nvl"
	OAM  Form = "oam"
)

// VGPUProfile is a time-sliced share of a device.
type VGPUProfile struct {
	Name      string
	MemoryMiB int64
}

// MIGProfile is an instance that covers Slots of a device's memory slots, from one of Starts.
type MIGProfile struct {
	Name   string
	Slots  int
	SMs    int
	Starts []int
}

// MIGSlots is how many memory slots the device has, or 0 if it has no MIG.
func (m *Model) MIGSlots() int {
	slots := 0
	for _, p := range m.MIG {
		slots = max(slots, p.Slots)
	}
	return slots
}

// FewestCards is the least that can hold so many instances of each of the model's MIG profiles, by
// their memory slots, their compute slices and their legal starts.
func (m *Model) FewestCards(instances map[*MIGProfile]int64) (cards int64) {
	var slots, compute, computePerCard int64
	needs := func(all, perCard int64) { cards = max(cards, (all+perCard-1)/perCard) }
	for i := range m.MIG {
		p := &m.MIG[i]
		count, own := instances[p], int64(p.Name[0]-'0') // a name starts with its compute slices
		slots, compute, computePerCard = slots+count*int64(p.Slots), compute+count*own, max(computePerCard, own)
		needs(count, int64(len(p.Starts)))
	}
	needs(slots, int64(m.MIGSlots()))
	needs(compute, computePerCard)
	return cards
}

// MIGProfile finds a profile by its name in any letter case, or returns nil.
func (m *Model) MIGProfile(name string) *MIGProfile {
	if i := slices.IndexFunc(m.MIG, func(p MIGProfile) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return &m.MIG[i]
	}
	return nil
}

// VGPUProfile finds a profile by any spelling of its name, or returns nil.
func (m *Model) VGPUProfile(name string) *VGPUProfile {
	name = Canonical(name)
	if i := slices.IndexFunc(m.VGPU, func(p VGPUProfile) bool { return Canonical(p.Name) == name }); i >= 0 {
		return &m.VGPU[i]
	}
	return nil
}
