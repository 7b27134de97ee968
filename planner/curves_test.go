package planner

import (
	"testing"
	"time"
)

func curve(name string, period time.Duration, repeats bool, hoursAndValues ...float64) Curve {
	c := Curve{Name: name, Period: period, Repeats: repeats, Min: hoursAndValues[1]}
	for i := 0; i < len(hoursAndValues); i += 2 {
		value := hoursAndValues[i+1]
		c.Times, c.Values = append(c.Times, time.Duration(hoursAndValues[i])*time.Hour), append(c.Values, value)
		c.Min, c.Max = min(c.Min, value), max(c.Max, value)
	}
	return c
}

func TestLongCurves(t *testing.T) {
	for name, c := range map[string]struct {
		rows string
		want Curve
	}{
		"a curve repeats daily by default":           {"c,0,1,; c,8h,2,", curve("c", Day, true, 0, 1, 8, 2)},
		"or after the whole days that reach its end": {"c,0,1,; c,25h,2,", curve("c", 2*Day, true, 0, 1, 25, 2)},
		"a point at the period is unused":            {"c,0,1,; c,8h,2,; c,24h,9,", curve("c", Day, true, 0, 1, 8, 2)},
		"repeat may be on any row":                   {"c,0,1,; c,1h,2,2h; c,3h,9,", curve("c", 2*time.Hour, true, 0, 1, 1, 2)},
		"a curve played once keeps its last point":   {"c,0,1,no; c,24h,2,", curve("c", Day, false, 0, 1, 24, 2)},
		"the first value also holds before its time": {"c,5h,50%,; c,8h,2,", curve("c", Day, true, 0, 0.5, 8, 2)},
		"rows may come in any order":                 {"c,8h,2,; c,0,1,; c,4h,3,", curve("c", Day, true, 0, 1, 4, 3, 8, 2)},
		"the last value before the start holds at 0": {"c,2027-03-01,1,; c,2027-03-04,2,; c,2027-03-05 06:00,3,", curve("c", Day, true, 0, 2, 6, 3)},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, plan(t, "settings: name,value; start,2027-03-05", "curves: curve,time,value,repeat; "+c.rows).Curves, []Curve{c.want})
		})
	}
}

func TestWideCurvesReadLikeLongOnes(t *testing.T) {
	wide := table("curves: time,web,notes,api,repeat; 8h,2,peak,,; 0,1,,5,12h; 10h,3,,6,")
	want := []Curve{curve("web", 12*time.Hour, true, 0, 1, 8, 2, 10, 3), curve("api", 12*time.Hour, true, 0, 5, 10, 6)}
	same(t, planOf(t, book().With(wide)).Curves, want)
	same(t, planOf(t, book().With(wide.long())).Curves, want)
}

func TestACurveIsFoundInAnotherLetterCase(t *testing.T) {
	w := plan(t, "curves: time,WEB,api,API; 0,1,2,3", "workloads: name,curve; a,web; b,API; c,api").Workloads
	same(t, []int32{w[0].Curve, w[1].Curve, w[2].Curve}, []int32{0, 2, 1})
}

func TestCurvesAreReadAgainWhenTheStartMoves(t *testing.T) {
	b := book("curves: curve,time,value; c,2027-03-05 02:00,1; c,2027-03-05 08:00,2")
	same(t, planOf(t, b).Curves[0].Times[1], 6*time.Hour)
	same(t, planOf(t, b.With(table("settings: name,value; start,2027-03-05"))).Curves[0].Times[1], 8*time.Hour)
}

func TestNotesBesideWideCurvesAreNotDeclared(t *testing.T) {
	holds(t, book("curves: time,web,notes; 0,1,quiet").Declared(), "curves: time,web; 0,1")
}

func TestNotesSurviveAWhatIfButAreNotDeclared(t *testing.T) {
	changes, _ := ParseChanges(texts{"-curves/web", "curves/*/value=5"})
	after, err := book("curves: time,web,api,notes; 0,1,2,quiet; 8h,,,sale").Apply(changes)
	says(t, err)
	holds(t, after, "curves: curve,time,value,repeat,notes; api,0,5,,; ,0,,,quiet; ,8h,,,sale")
	holds(t, after.Declared(), "curves: curve,time,value,repeat; api,0,5,; ,0,,; ,8h,,")
	same(t, planOf(t, after.Declared()).Curves, []Curve{curve("api", Day, true, 0, 5)})
}
