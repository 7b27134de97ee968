package importer

import (
	"testing"

	"headroom/planner"
)

func TestAPasteChangesOnlyWhatItHolds(t *testing.T) {
	base := imported(t, files("hosts.csv", hosts, "workloads.csv", "name,replicas,cpu_millicore,owner\nw,1,500,ann", "curves.csv", "time,a\n0,1\n1h,2"), Options{}).Plan.Book
	for _, pasted := range []string{"name,replicas\nw,3", "w\t3"} {
		got, err := Paste(base, planner.Workloads, pasted, base.Table(planner.Workloads).Header(), nil)
		says(t, err)
		same(t, got.Plan.Book.Table(planner.Workloads).Row(0), []string{"w", "3", "500", "ann"})
	}
	got, err := Paste(base, planner.Curves, "1h\t9", []string{"time", "a"}, nil)
	says(t, err)
	same(t, got.Plan.Curves[0].Values, []float64{1, 9})
}
