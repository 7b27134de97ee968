package planner_test

import (
	"testing"

	"headroom/planner"
	"headroom/planner/demo"
)

func TestATimeCanBeTypedAsPagesShowIt(t *testing.T) {
	plan, err := demo.Book().Plan() // it starts on Monday 1 March
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"Friday 20:10": "4d20h10m", "fri": "4d", "Mon 8 Mar 00:30": "7d30m", "day 2, 06:00": "1d6h", "4d20h": "4d20h", "2027-03-02": "1d", "Frisday": "", "Friday 20:99": "",
	} {
		if at, err := plan.ParseMoment(typed); (err == nil) != (want != "") || err == nil && planner.SpanCell(at) != want {
			t.Errorf("%q gave %v, %v; want %q", typed, at, err, want)
		}
	}
}
