package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/usage"
	"headroom/planner/live"
	"headroom/planner/live/prometheus"
)

type prometheusFlags struct {
	Range string   `default:"7d" help:"How much time to ask for."`
	Until string   `placeholder:"DATE" help:"The end of that time, in UTC unless it names a zone. Default: now."`
	Step  string   `placeholder:"SPAN" help:"The time between samples. Default: 5m, or longer for many pods or a long range."`
	By    string   `default:"auto" enum:"auto,pod,host" help:"Whose use to ask for: pod, host, or auto for pods if the server has any."`
	Query []string `sep:"none" placeholder:"KIND=PROMQL" help:"In place of the default queries: cpu in cores, memory in bytes, network in bytes a second, or gpu in percent."`
}

func fetchPrometheus(ctx context.Context, client *live.Client, c importCommand, progress *progress) ([]csvio.File, error) {
	request, err := c.Prometheus.request()
	if err != nil {
		return nil, err
	}
	request.Means, request.Progress = usage.WantsMeans(answersIn(c.Plugins)), progress.say
	return prometheus.Fetch(ctx, client, request)
}

func (f prometheusFlags) request() (r prometheus.Request, err error) {
	r = prometheus.Request{End: time.Now(), By: map[string]prometheus.By{"pod": prometheus.ByPod, "host": prometheus.ByHost}[f.By]}
	if r.Range, err = planner.ParseSpan(f.Range); err != nil || r.Range < time.Minute || r.Range > planner.MaxHorizon {
		return r, usagef("--range must be a time from 1m to 5 years, such as 7d")
	}
	if f.Step != "" {
		if r.Step, err = planner.ParseSpan(f.Step); err != nil || r.Step < time.Second || r.Step%time.Second != 0 || r.Step > r.Range {
			return r, usagef("--step must be whole seconds and within the range, such as 5m")
		}
	}
	if f.Until != "" {
		if r.End, err = planner.ParseDate(f.Until, time.UTC); err != nil {
			return r, usagef("--until %q %v", f.Until, err)
		}
	}
	for _, query := range f.Query {
		kind, text, _ := strings.Cut(query, "=")
		k := slices.IndexFunc(planner.Kinds[:], func(k planner.Kind) bool { return k.Stem() == kind })
		if k < 0 || text == "" || r.Queries[k] != "" {
			return r, usagef("--query must start with cpu=, memory=, network= or gpu=, each at most once")
		}
		r.Queries[k] = text
	}
	return r, nil
}
