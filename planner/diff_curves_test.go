package planner

import (
	"strings"
	"testing"
)

func differences(before, after string) (lines texts) {
	for _, d := range Diff(book(before), book(after)) {
		lines = append(lines, strings.Join(texts{d.Row, string(d.Change), d.Column, d.Before, d.After}, "|"))
	}
	return lines
}

func TestDiffOfCurvesAndNotes(t *testing.T) {
	const before = "curves: time,a,b,notes; 0,1,2,calm; 1h,3,4,"
	for after, want := range map[string]texts{
		"curves: time,a,b,notes; 0,1,2,calm; 1h,9,4,":                                {"a|changed||2 points|2 points, 1 of them new"},
		"curves: time,a,b,notes; 1h,3,4,; 0,1,2,calm":                                nil,
		"curves: time,a,b,notes; 0,1,2,calm; 30m,5,,; 1h,3,4,":                       {"a|changed||2 points|3 points, 1 of them new"},
		"curves: time,a,b,notes; 0,1,2,busy; 1h,3,4,":                                {"notes at 0|changed|notes|calm|busy"},
		"curves: time,a,b; 0,1,2; 1h,3,4":                                            {"notes at 0|removed||time=0 notes=calm|"},
		"curves: curve,time,value,notes; a,0,1,; b,0,2,; a,1h,3,; b,1h,4,; ,0,,calm": nil,
	} {
		t.Run(after, func(t *testing.T) { same(t, differences(before, after), want) })
	}
}

func TestDiffTellsUnnamedEventsApart(t *testing.T) {
	same(t, differences("events: time,hosts; 1h,h", "events: time,hosts; 2h,h; 2h,h"),
		texts{"h at 2h|added|||time=2h hosts=h", "h at 2h (2)|added|||time=2h hosts=h", "h at 1h|removed||time=1h hosts=h|"})
}
