package planner

import (
	"testing"
	"time"
)

func TestMeansFollowCurvesAcrossTheirRepeats(t *testing.T) {
	p, err := book(racks, "curves: curve,time,value,repeat; day,0,1,; day,6h,3,; once,0,2,no; once,30h,4,").Plan()
	if err != nil {
		t.Fatal(err)
	}
	const day, once = 0, 1
	same(t, p.MeanOf(day, None, 0, 3*Day), 2.5)
	same(t, p.MeanOf(None, day, 23*time.Hour, 25*time.Hour), 2.0)
	same(t, p.MeanOf(once, None, 5*Day, 6*Day), 4.0)
	same(t, p.MeanOf(day, once, Day, 36*time.Hour), (1*2+3*4)/2.0)
}
