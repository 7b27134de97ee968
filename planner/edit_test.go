package planner

import "testing"

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ base, incoming, want texts }{
		"a row replaces its namesake in the columns that it has, and others follow": {
			texts{"workloads: name,replicas,owner; a,1,ann; b,2,bo"}, texts{"workloads: name,tier; c,online; a,offline"},
			texts{"workloads: name,replicas,owner,tier; a,1,ann,offline; b,2,bo,; c,,,online", oneHost}},
		"a curve is replaced whole, in either form": {
			texts{"curves: curve,time,value; a,0,1; b,0,2; a,1h,3"}, texts{"curves: time,a; 2h,9"},
			texts{"curves: curve,time,value,repeat; a,2h,9,; b,0,2,"}},
		"a blank cell does clear": {
			texts{"workloads: name,replicas,owner; a,1,ann"}, texts{"workloads: name,owner; a,"}, texts{"workloads: name,replicas,owner; a,1,"}},
		"a quota keeps the ceilings that do not come": {
			texts{"quotas: product,gpus,memory_mib; a,1,5"}, texts{"quotas: product,gpus; a,2"}, texts{"quotas: product,gpus,memory_mib; a,2,5"}},
		"a replaced curve keeps the columns that do not come": {
			texts{"curves: curve,time,value,repeat,by; a,0,1,7d,; a,1h,3,,ann"}, texts{"curves: time,a; 3600,9"},
			texts{"curves: curve,time,value,repeat,by; a,3600,9,7d,ann"}},
		"notes beside wide curves outlive the curves": {
			texts{"curves: time,a,notes; 0,1,calm; 1h,,sale"}, texts{"curves: time,a,notes; 2h,9,late"},
			texts{"curves: curve,time,value,repeat,notes; a,2h,9,,; ,0,,,calm; ,1h,,,sale; ,2h,,,late"}},
		"an event without a name is added once": {
			texts{"events: time,hosts; 1h,h"}, texts{"events: time,hosts; 1h,h; 2h,h"}, texts{"events: time,hosts; 1h,h; 2h,h"}},
		"a kind that one side lacks is unlimited there": {
			texts{"quotas: product,gpus; a,1"}, texts{"quotas: product,memory_mib; b,2"}, texts{"quotas: product,gpus,memory_mib; a,1,unlimited; b,unlimited,2"}},
		"the first quota leaves other products running": {
			texts{"workloads: name,product; v,a; w,b"}, texts{"quotas: product,env,gpus; a,,1"},
			texts{"quotas: product,env,gpus,cpu_millicore; a,,1,unlimited; b,,unlimited,unlimited"}},
		"workloads stay with their own hosts": {
			texts{"hosts: name,pool,cpu_millicore,memory_mib; a,games,1,1", "workloads: name; old"}, texts{oneHost, "workloads: name; new"},
			texts{"workloads: name,pool; old,games; new,"}},
	} {
		t.Run(name, func(t *testing.T) {
			var incoming Book
			for _, text := range c.incoming {
				incoming = incoming.With(table(text))
			}
			merged := book(c.base...).Merge(incoming)
			holds(t, merged, c.want...)
			planOf(t, merged)
		})
	}
}

func TestEdit(t *testing.T) {
	placed := texts{racks, "workloads: name,replicas,host; w,2,a-3|b"}
	for name, c := range map[string]struct {
		before texts
		edit   Edit
		want   string
	}{
		"cells are set, rows deleted and rows added": {texts{"workloads: name; a; b"},
			Edit{Workloads, []CellEdit{{1, "replicas", "3"}}, []int{0}, table("workloads: name,job; c,j; ,")}, "workloads: name,replicas,job; b,3,; c,,j"},
		"a row that is cleared goes":  {texts{"workloads: name; a; b"}, Edit{Schema: Workloads, Cells: []CellEdit{{0, "name", ""}}}, "workloads: name; b"},
		"a deleted host is forgotten": {placed, Edit{Schema: Hosts, Deleted: []int{2}}, "workloads: name,replicas,host; w,2,a-3"},
		"so is one beyond a lower count, whatever else changes": {placed,
			Edit{Schema: Hosts, Cells: []CellEdit{{0, "count", "2"}, {0, "cpu_millicore", "9"}}}, "workloads: name,replicas,host; w,2,|b"},
		"a renamed host is not, whatever is deleted": {placed, Edit{Schema: Hosts, Cells: []CellEdit{{2, "name", "c"}}, Deleted: []int{1}}, placed[1]},
		"the first quota leaves other products running": {texts{"workloads: name,product; w,b"},
			Edit{Schema: Quotas, Added: table("quotas: product,gpus; a,1")},
			"quotas: product,gpus,env,cpu_millicore; a,1,,unlimited; b,unlimited,,unlimited"},
		"wide curves join long ones": {texts{"curves: curve,time,value; a,0,1"},
			Edit{Schema: Curves, Added: table("curves: time,b; 0,2")}, "curves: curve,time,value,repeat; a,0,1,; b,0,2,"},
	} {
		t.Run(name, func(t *testing.T) { holds(t, book(c.before...).Edit(c.edit), c.want) })
	}
}

func TestProblemsOfAnEditCountRowsAsTheEditorDoes(t *testing.T) {
	edit := Edit{Workloads, []CellEdit{{2, "replicas", "x"}}, []int{0}, table("workloads: name; ; b")}
	_, err := book("workloads: name; a; b; c").Edit(edit).Plan()
	says(t, err, "workloads.csv, row 4, column replicas", `workloads.csv, row 6, column name: "b" is already the name of row 3`)
}

func TestRebase(t *testing.T) {
	seen := table("quotas: product,env,gpus; a,p,1; b,p,2; c,p,3; d,p,4")
	newer := table("quotas: product,env,gpus,memory_mib; new,p,0,1; d,p,4,unlimited; b,p,20,unlimited; a,p,1,unlimited")
	for name, c := range map[string]struct {
		edit, want Edit
		clashes    []Clash
	}{
		"a cell follows its row":            {Edit{Cells: []CellEdit{{0, "gpus", "9"}}}, Edit{Cells: []CellEdit{{3, "gpus", "9"}}}, nil},
		"the same change is no clash":       {Edit{Cells: []CellEdit{{1, "gpus", "20"}}}, Edit{Cells: []CellEdit{{2, "gpus", "20"}}}, nil},
		"another value is one":              {Edit{Cells: []CellEdit{{1, "gpus", "9"}}}, Edit{Cells: []CellEdit{{2, "gpus", "9"}}}, []Clash{{Row: "b:p", Column: "gpus", Theirs: "20", Mine: "9"}}},
		"so is a row that has gone":         {Edit{Cells: []CellEdit{{2, "gpus", "9"}}}, Edit{}, []Clash{{Row: "c:p", Column: "gpus", Mine: "9", RowGone: true}}},
		"a deletion follows its row":        {Edit{Deleted: []int{2, 3}}, Edit{Deleted: []int{1}}, nil},
		"deleting a changed row is a clash": {Edit{Deleted: []int{1}}, Edit{Deleted: []int{2}}, []Clash{{Row: "b:p", Column: "gpus", Theirs: "20", Mine: "(row deleted)"}}},
		"rows that never were are left out": {Edit{Cells: []CellEdit{{9, "gpus", "1"}}, Deleted: []int{-1}}, Edit{}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, clashes := c.edit.Rebase(seen, newer)
			same(t, got, c.want)
			same(t, clashes, c.clashes)
		})
	}
}

func TestRebaseFollowsACurvePointByItsTime(t *testing.T) {
	got, clashes := Edit{Cells: []CellEdit{{1, "value", "9"}}}.Rebase(
		table("curves: curve,time,value; c,0,1; c,2h,2"), table("curves: curve,time,value; c,0,1; c,1h,5; c,2h,2"))
	same(t, got.Cells, []CellEdit{{2, "value", "9"}})
	same(t, clashes, nil)
}
