package planner

import (
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestShortDecimalsAreReadAsAnyOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[0-9]{0,11}\.?[0-9]{0,12}`).Draw(t, "cell")
		want, err := strconv.ParseFloat(cell, 64)
		if got, ok := parseFloat(cell); got != want || ok != (err == nil) {
			t.Fatalf("the number is %v, want %v", got, want)
		}
		if err != nil {
			return
		}
		got, gotErr := ParseSpan(cell)
		if want, wantErr := ParseSpan("+" + cell); got != want || (gotErr == nil) != (wantErr == nil) { // the sign takes it the long way
			t.Fatalf("the span is %v (%v), want %v (%v)", got, gotErr, want, wantErr)
		}
	})
}

func TestWhatIsDerivedForOneRowReachesNoOther(t *testing.T) {
	const header = "workloads: name,cpu_millicore,duration,every,after,per_host,program; plain,1,,,,,"
	alone, err := book(header).Plan()
	if err != nil {
		t.Fatal(err)
	}
	among, err := book(header + "; nightly,1,60,1d,,,; next,1,60,,nightly,,; agent,1,,,,yes,; api,1,,,,,local(1ms)").Plan()
	if err != nil {
		t.Fatal(err)
	}
	among.Rearranged([]int{0}, make([]int, len(among.Workloads)))
	if got, want := among.Workloads[0].Particulars, alone.Workloads[0].Particulars; !reflect.DeepEqual(got, want) {
		t.Errorf("the plain row has %+v, want %+v", got, want)
	}
	if among.Workloads[2].After == nil || among.Workloads[3].OwnHosts == nil {
		t.Error("rearranging a plan changed the original")
	}
}
