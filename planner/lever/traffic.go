package lever

import (
	"net/url"
	"slices"

	"headroom/planner"
)

// moreTraffic adds a row of requests, for a sale or a launch.
func moreTraffic(p *planner.Plan) Recipe {
	var services []string
	for _, row := range p.Traffic { // entry points first
		services = append(services, p.Workloads[row.Service].Name)
	}
	for _, g := range p.CallGraphs {
		for _, service := range g.Services {
			services = append(services, p.Workloads[service].Name)
		}
	}
	services = distinct(services, func(name *string) string { return *name })
	return Recipe{Name: "traffic", Title: "More traffic", Fields: []Field{
		{Name: "service", Label: "To service", Options: services, Free: true, Example: services[0]},
		{Name: "qps", Label: "Extra requests a second", Example: "2000"},
		stretchStart("From"), stretchLength,
	}, make: func(form url.Values) ([]planner.Change, error) {
		from, until, err := stretch(p, form)
		name := planner.UnusedName("burst", func(name string) bool {
			return slices.ContainsFunc(p.Traffic, func(t planner.Traffic) bool { return t.Name == name })
		})
		timeout := "" // its callers give up when the service's others do
		if i := slices.IndexFunc(p.Traffic, func(t planner.Traffic) bool { return p.Workloads[t.Service].Name == form.Get("service") }); i >= 0 {
			timeout = planner.SpanCell(p.Traffic[i].Timeout)
		}
		return planner.NewRow(planner.TrafficTable, name, [2]string{"service", form.Get("service")}, [2]string{"qps", form.Get("qps")},
			[2]string{"start", from}, [2]string{"end", until}, [2]string{"timeout", timeout}), err
	}}
}
