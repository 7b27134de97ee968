package views

import (
	"fmt"
	"strings"

	"headroom/planner"
	"headroom/sim/report"
)

// The views of the GPUs tab, as its view parameter names them. Any other is that of the devices.
const (
	stepsView   = "steps"
	sharingView = "sharing"
)

// SurveysGPUs reports whether an address's page needs every GPU at one moment.
func SurveysGPUs(a Address, r *report.Report) bool {
	view := a.Params.Get("view")
	return a.Tab == GPUs && r.HasGPUs() && view != stepsView && view != sharingView
}

func (t tab) gpus() {
	if !t.HasGPUs() {
		t.say(report.Plain, "This plan has no GPUs.")
		t.add(advice("Give some hosts gpus and a gpu_model, and this page will show who holds each device, and why work waits while GPUs idle.", "Add GPU hosts", t.editPath(planner.Hosts)))
		return
	}
	view, home := t.address.Params.Get("view"), t.address.On(GPUs)
	choices := []chip{{"Devices", home, SurveysGPUs(t.address, t.Report)}, {"Whole, fractional or MIG", home.With("view", sharingView), view == sharingView}}
	if len(t.Steps) > 0 || view == stepsView {
		choices = append(choices, chip{"Tasks inside VMs", home.With("view", stepsView), view == stepsView})
	}
	t.add(chips("View", choices))
	switch view {
	case stepsView:
		t.taskSteps()
	case sharingView:
		t.sharing()
	default:
		t.devices()
	}
	t.detail = strings.TrimSpace(t.detail + " " + t.Verdict().Basis)
}

const hostsOnMap = 30

func (t tab) devices() {
	m, search := t.Moment, strings.TrimSpace(t.address.Params.Get("find"))
	t.chartHeight = 220
	t.timeline(t.GPUTimeline(), nil, &t.At)
	if t.cursor(t.At, nil); m == nil {
		t.lead = "Finding who holds each GPU, " + t.Clock.At(t.At) + "."
		return
	}
	t.status, t.lead, t.detail = m.GPUSentences()
	t.stacks(m.GPUStacks())
	t.rows = 5 // their words are long, and the map should stay near
	t.table(m.GPUWaitTable(), nil)
	t.rows = tableRows
	hosts := m.GPUMap(search, hostsOnMap)
	if hosts.Len() == 0 && search == "" {
		t.add(advice("No host has a GPU at this time.", "Add GPU hosts", t.editPath(planner.Hosts)))
		return
	}
	t.add(gpuMapCard(t.Content, hosts, search, t.address.page("gpu-map", hosts.Len(), hostsOnMap), t.download("gpu-map", hosts.DeviceTable)))
	t.table(m.GPUModelTable(), nil)
	t.table(hosts.HolderTable(), nil)
}

func (t tab) taskSteps() {
	if len(t.Steps) == 0 {
		t.say(report.Plain, "No task runs inside a VM.")
		t.add(advice("Give a workload a program of steps and name its VM in inside, and this page will draw its copies and kernels.", "Edit workloads", t.editPath(planner.Workloads)))
		return
	}
	t.lead, t.detail = t.StepSentences()
	t.bars(t.StepTimeline(""))
	t.table(t.StepTable(), nil)
}

func (t tab) sharing() {
	if len(t.Variants) == 0 {
		t.say(report.Plain, "No workload asks for part of a GPU, so there is nothing to share.")
		t.add(advice("Set gpus below 1, or a gpu_profile, for work that needs less than a device. This page will then compare whole, fractional and MIG sharing.", "Edit workloads", t.editPath(planner.Workloads)))
		return
	}
	trial := report.SharingTrial{Variants: t.Variants}
	t.status, t.lead, t.detail = trial.Sentence()
	t.stacks(trial.Stacks())
	t.table(trial.Table(t.Report), nil)
	t.add(variantsFooter(t.Variants, t.address.shared()))
}

// Pixels of a host's tile. It is as wide as this many devices, and more go on further rows.
const (
	devicesInRow, deviceWidth, deviceGap = 8, 17, 3
	deviceHeight                         = 40
)

func tileBox(devices int) string {
	rows := (devices + devicesInRow - 1) / devicesInRow
	return fmt.Sprint("0 0 ", devicesInRow*(deviceWidth+deviceGap)-deviceGap, " ", rows*(deviceHeight+deviceGap)-deviceGap)
}

// block is the outline of the lowest share of a piece. Pieces stand on each other, with a hairline between.
func block(device int, p report.Piece, share float64) string {
	left, floor := device%devicesInRow*(deviceWidth+deviceGap), float64(device/devicesInRow*(deviceHeight+deviceGap)+deviceHeight)
	height := (p.To - p.From) * deviceHeight
	if p.To < 0.999 {
		height -= min(1, height/3)
	}
	return fmt.Sprintf("M%d %.1fh%dv%.1fH%[1]dz", left, floor-p.From*deviceHeight, deviceWidth, -height*share)
}
