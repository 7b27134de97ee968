package planner

import "testing"

func TestMergePoints(t *testing.T) {
	const wide = "curves: time,a,b,notes; 0,1,2,calm; 1h,3,4,"
	for name, c := range map[string]struct{ base, incoming, want string }{
		"other points stay, and a time counts by its value": {
			"curves: curve,time,value; a,0,1; a,1h,2; b,1h,3", "curves: curve,time,value; a,3600,9; a,2h,8",
			"curves: curve,time,value; a,0,1; a,3600,9; b,1h,3; a,2h,8"},
		"a date meets its offset": {
			"curves: time,a; 2027-03-05,1; 2027-03-05 01:00,2", "curves: time,a; 1h,9", "curves: time,a; 2027-03-05,1; 2027-03-05 01:00,9"},
		"a period outlives the row that stated it": {
			"curves: curve,time,value,repeat; a,0,1,7d; a,1h,2,", "curves: curve,time,value,repeat; a,0,9,",
			"curves: curve,time,value,repeat; a,0,9,7d; a,1h,2,"},
		"a new period replaces the old on any row": {
			"curves: curve,time,value,repeat; a,0,1,7d; a,1h,2,", "curves: curve,time,value,repeat; a,1h,9,2d",
			"curves: curve,time,value,repeat; a,0,1,2d; a,1h,9,2d"},
		"wide takes wide, and a gap changes nothing": {wide, "curves: time,a,b,notes; 0,,7,; 2h,8,,late",
			"curves: time,a,b,notes; 0,1,7,calm; 1h,3,4,; 2h,8,,late"},
		"wide takes long": {wide, "curves: curve,time,value; b,60m,9; c,0,5", "curves: time,a,b,notes,c; 0,1,2,calm,5; 1h,3,9,,"},
		"a period of one curve needs the long form": {"curves: time,a,b; 0,1,2", "curves: curve,time,value,repeat; a,1h,9,2d",
			"curves: curve,time,value,repeat; a,0,1,; b,0,2,; a,1h,9,2d"},
		"so does a curve that is named like a column": {"curves: time,a; 0,1", "curves: curve,time,value; series,0,9",
			"curves: curve,time,value,repeat; a,0,1,; series,0,9,"},
		"sensitivity goes by name, source and pressure": {
			"sensitivity: name,membw_gbps,speed,from; s,0,1,; s,10,0.9,; s,10,0.8,offline", "sensitivity: name,membw_gbps,speed,from; s,10.0,0.5,all",
			"sensitivity: name,membw_gbps,speed,from; s,0,1,; s,10.0,0.5,all; s,10,0.8,offline"},
	} {
		t.Run(name, func(t *testing.T) {
			merged := book(c.base).MergePoints(NewBook(table(c.incoming)))
			holds(t, merged, c.want)
			planOf(t, merged)
		})
	}
}

func TestFaultyPointsDoNotSlipIntoAWideTable(t *testing.T) {
	for points, want := range map[string]string{"c,0,x": "is not a number", "a,soon,1": "is not a time", "a,0,2; a,0,3": "has another value"} {
		_, err := book("curves: time,a; 0,1").MergePoints(NewBook(table("curves: curve,time,value; " + points))).Plan()
		says(t, err, want)
	}
}
