package report

import (
	"fmt"
	"testing"

	"headroom/planner"
	"headroom/sim"
)

func TestTheLossLineFollowsTheHostsThatAreActive(t *testing.T) {
	// The large host is down in the second hour, and two small ones join it in zone b for the fourth.
	for tolerate, want := range map[string]string{
		"host": "Sellable less a host [36000 24000 36000 60000]",
		"zone": "Sellable less a zone [36000 0 36000 36000]",
		"none": "Online limit, 80% [44800 19200 44800 57600]",
	} {
		r := replayed(sim.Options{}, "hosts: name,count,cpu_cores,memory_mib,zone,from; small,3,8,1024,a,; large,1,32,1024,b,; late,2,8,1024,b,3h",
			"pools: name,cpu_ratio,tolerate; default,1.5,"+tolerate, "events: time,until,hosts; 1h,2h,large", "settings: name,value; horizon,4h; step,1h")
		supply, _ := r.Supply("default", planner.CPU)
		line := r.MarginTimeline(supply).Series[5]
		expect(t, fmt.Sprint(line.Title, " ", line.Values), want)
	}
}
