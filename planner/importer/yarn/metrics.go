package yarn

import (
	"encoding/json"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// metricRows keeps the figures of the metrics reply that the Cluster tab has too.
func (c *cluster) metricRows() *source.Rows {
	rows, at, kept := source.NewRows(planner.ReportedTable, "name value at"), "", 0
	if c.replies.metricsFile == "" {
		return rows
	}
	if c.history && len(c.apps) > 0 {
		var latest int64
		for _, a := range c.apps {
			latest = max(latest, a.seen, a.submitted)
		}
		at = dateOf(latest)
	}
	ofGPUs := c.gpuMetrics()
	for _, name := range planner.MetricNames {
		var value figure
		if text := c.replies.metrics[name]; text != nil && json.Unmarshal(text, &value) != nil {
			c.Refuse(planner.Problem{File: c.replies.metricsFile, Value: name, Message: "is not a number"})
		}
		if value = value.or(ofGPUs[name]); value.given {
			rows.Add(name, source.Digits(value.whole()), at)
			kept++
		}
	}
	c.Notef("The Cluster tab sets %s of the metrics reply beside the replay's.", source.Count(kept, "figure"))
	return rows
}

// gpuMetrics finds Hadoop 3's GPUs, which are only in the sums across partitions.
func (c *cluster) gpuMetrics() map[string]figure {
	across := func(what string) figure {
		var sum resourceJSON
		_ = json.Unmarshal(c.replies.metrics["total"+what+"ResourcesAcrossPartition"], &sum) // older versions have none
		return sum.gpus()
	}
	total, used, reserved := across("Cluster"), across("Used"), across("Reserved")
	return map[string]figure{
		"totalGPUs": total, "allocatedGPUs": used, "reservedGPUs": reserved,
		"availableGPUs": {total.value - used.value - reserved.value, total.given && used.given},
	}
}
