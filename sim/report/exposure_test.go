package report

import (
	"strings"
	"testing"

	"headroom/sim"
)

func TestThePressureMetIsWeighedByTime(t *testing.T) {
	r := replayed(sim.Options{Probe: &sim.Probe{}}, oneHost, "settings: name,value; horizon,100h", "sensitivity: name,membw_gbps,speed; own,10,1; own,30,0.5",
		"workloads: name,cpu_cores,membw_gbps,sensitivity,start,end; web,1,7,own,,; cache,1,5,,,; scan,1,15,,80h,; burst,1,20,,90h,92h")
	web, _ := r.Workload("web")
	expect(t, csvOf(r.PressureTable(web)), "median,0.5,5,1\nall neighbours,p90,0.9,20,0.75\nall neighbours,p99,0.99,40,0.5\nall neighbours,worst,1,40,0.5\n")
	plot := r.SensitivityPlot(web)
	expect(t, plot.Note, "94.5% of its speed on average, and 50% at worst, on h on day 4, 18:00. It meets more than the curve's last point, 30 GB/s")
	if text := plot.Note + r.Verdict().Basis; strings.Contains(text, "assum") {
		t.Errorf("measurements are called assumptions: %s", text)
	}
}

func TestWhatRestsOnBuiltInFiguresSaysSo(t *testing.T) {
	r := replayed(sim.Options{Probe: &sim.Probe{}}, "hosts: name,cpu_cores,memory_gib; h,64,16", "workloads: name,cpu_cores,membw_gbps,sensitivity; web,1,,sensitive; scan,40,heavy,")
	const label = "Interference is assumed, not measured: this rests on a built-in sensitivity for 1 workload and a built-in bandwidth profile for 1 workload."
	web, _ := r.Workload("web")
	expect(t, r.Text(), label)
	expect(t, strings.Join(Assumptions(r.Plan), " "), label)
	expect(t, r.SensitivityPlot(web).Note, "90% of its speed on average")
	expect(t, r.SensitivityPlot(web).Note, "a built-in assumption, not a measurement. What some in its pool draw is assumed")
}
