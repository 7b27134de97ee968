package lever

import (
	"cmp"
	"net/url"
	"slices"

	"headroom/planner"
)

func outage(p *planner.Plan) Recipe {
	return Recipe{Name: "outage", Title: "An outage", Fields: []Field{
		{Name: "hosts", Label: "Host, rack or zone", Options: places(p), Free: true, Example: cmp.Or(append(places(p), "zone=b")...)},
		stretchStart("When"), stretchLength,
	}, make: func(form url.Values) ([]planner.Change, error) {
		from, until, err := stretch(p, form)
		name := planner.UnusedName("outage", func(name string) bool {
			return slices.ContainsFunc(p.Events, func(e planner.Event) bool { return e.Name == name })
		})
		return planner.NewRow(planner.Events, name, [2]string{"hosts", form.Get("hosts")}, [2]string{"time", from}, [2]string{"until", until}), err
	}}
}

func newHosts(p *planner.Plan) Recipe {
	return Recipe{Name: "hosts", Title: "New hosts", Fields: append([]Field{
		{Name: "name", Label: "Name", Example: "h100"}, {Name: "count", Label: "How many", Example: "8"}, poolField(p),
		{Name: "cpu", Label: "Cores each", Example: "96"}, {Name: "memory", Label: "Memory each, GiB", Example: "1024"},
		{Name: "gpus", Label: "GPUs each", Optional: true}, {Name: "gpu_model", Label: "GPU model", Options: slices.Collect(p.GPUs.Names), Free: true, Optional: true},
		{Name: "zone", Label: "Zone", Optional: true}, {Name: "from", Label: "Delivery", Example: "day 4, or a date", Optional: true},
		{Name: "cost_per_hour", Label: "Cost each an hour", Optional: true}, {Name: "price", Label: "Price each", Optional: true},
	}, likeFields(p)...), make: func(form url.Values) ([]planner.Change, error) {
		marks, err := marksLike(p, form.Get("like"), form.Get("pool"))
		if err != nil {
			return nil, err
		}
		cells := append([][2]string{{"count", form.Get("count")}, {"pool", form.Get("pool")}, amount(planner.CPU, form.Get("cpu")), amount(planner.Memory, form.Get("memory"))}, marks...)
		for _, column := range []string{"gpus", "gpu_model", "zone", "cost_per_hour", "price"} {
			cells = append(cells, [2]string{column, form.Get(column)})
		}
		from, err := momentCell(p, form.Get("from"))
		return planner.NewRow(planner.Hosts, form.Get("name"), append(cells, networkIn(p, form.Get("pool")), [2]string{"from", from})...), err
	}}
}

// networkIn makes new hosts like their pool's first, since where a pool models network every host must give it.
func networkIn(p *planner.Plan, pool string) [2]string {
	if i := slices.IndexFunc(p.HostRows, func(h planner.HostRow) bool { return h.PoolName == pool && h.Capacity[planner.Network] > 0 }); i >= 0 {
		return [2]string{planner.Network.Column(), planner.Network.Cell(p.HostRows[i].Capacity[planner.Network])}
	}
	return [2]string{}
}

func retire(p *planner.Plan) Recipe {
	return Recipe{Name: "retire", Title: "Retire hosts", Fields: []Field{
		{Name: "hosts", Label: "Row, rack or zone", Options: places(p), Free: true},
		{Name: "time", Label: "When", Example: "day 4; blank to remove them", Optional: true},
	}, make: func(form url.Values) ([]planner.Change, error) {
		change := planner.Change{Op: planner.RemoveRow, Schema: planner.Hosts, Rows: rows(form.Get("hosts"))}
		until, err := momentCell(p, form.Get("time"))
		if until != "" {
			change.Op, change.Column, change.Value = planner.Set, "until", until
		}
		return []planner.Change{change}, err
	}}
}
