package sim_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"headroom/sim"
)

func TestAnInterimIsWhatTheResultHasUpToThenAndChangesNothing(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plan := d.plan(t)
		var interims []sim.Interim
		result := replay(t, plan, sim.Options{Interim: func(take func() sim.Interim) { interims = append(interims, take()) }})
		if len(interims) == 0 || asJSON(t, result) != asJSON(t, replay(t, plan, sim.Options{})) {
			t.Fatalf("%d interims changed the result of\n%v", len(interims), d)
		}
		for _, so := range interims {
			var before, by int
			for _, v := range result.Evictions {
				if v.Time < so.At {
					before++
				}
				if v.Time <= so.At {
					by++
				}
			}
			if so.Evictions < before || so.Evictions > by {
				t.Fatalf("%d evictions at %v, where the result has %d to %d, of\n%v", so.Evictions, so.At, before, by, d)
			}
			if f := so.MostSold; f.Share > 0 {
				s := result.Pools[f.Pool].Of(f.Kind)
				if f.At >= so.At || f.Share > *s.PeakSold || *s.PeakSoldAt < so.At && (f.Share != *s.PeakSold || f.At != *s.PeakSoldAt) {
					t.Fatalf("%+v at %v, where the result has %v at %v, of\n%v", f, so.At, *s.PeakSold, *s.PeakSoldAt, d)
				}
			}
		}
	})
}

func TestAReplayToAMomentSeesWhatAWholeOneDoes(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plan := d.plan(t)
		at := plan.Settings.Horizon.Seconds() * float64(rapid.IntRange(0, 8).Draw(t, "eighths")) / 8
		for _, options := range []sim.Options{{Census: &sim.Census{At: at}}, {Survey: &sim.Survey{At: at}}} {
			whole := replay(t, plan, options)
			if part, err := sim.ReplayToMoment(t.Context(), plan, options); err != nil || !reflect.DeepEqual(whole.Census, part.Census) || !reflect.DeepEqual(whole.Survey, part.Survey) {
				t.Fatalf("they differ at %v, of\n%v", at, d)
			}
		}
	})
}
