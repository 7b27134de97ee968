package prometheus

import (
	"fmt"
	"time"

	"headroom/planner"
)

// query's name tells the importer its kind and unit, as a saved file's name does.
type query struct{ name, text string }

var names = [planner.KindCount]string{"cpu-cores", "memory-bytes", "network-bytes", "gpu-percent"}

// cAdvisor also reports each pod's total and its pause container, which would count twice.
const containers = `{container!="",container!="POD"}`

const podCount = `count(count by (namespace, pod) (container_memory_working_set_bytes` + containers + `))`

// rateSpan holds the few scrapes that a rate needs.
const rateSpan = 5 * time.Minute

// sampling makes each sample cover its whole step, so that nothing between two samples is missed.
type sampling struct {
	step  time.Duration
	means bool // of a step beyond rateSpan, in place of its busiest rateSpan
}

func (s sampling) takesPeaks() bool { return s.step > rateSpan && !s.means }

// window is the range of one mean, of at least some length.
func (s sampling) window(least time.Duration) string {
	if s.takesPeaks() {
		return window(rateSpan)
	}
	return window(max(s.step, least))
}

// wholeStep is the range of a gauge's extreme.
func (s sampling) wholeStep() string { return window(max(s.step, time.Minute)) }

func window(span time.Duration) string { return fmt.Sprintf("[%.0fs]", span.Seconds()) }

// peak takes the largest of a step's means. It stops a second short, as a range in Prometheus 2
// holds both its ends, and so the last mean of the step before.
func (s sampling) peak(means string) string {
	if !s.takesPeaks() {
		return means
	}
	return fmt.Sprintf("max_over_time((%s)[%.0fs:%.0fs])", means, (s.step - time.Second).Seconds(), rateSpan.Seconds())
}

func (s sampling) podQueries() []query {
	// A container that restarted, or is scraped twice, has several series at once.
	sum := func(part, of string) string {
		return fmt.Sprintf("sum by (namespace, pod) (max by (namespace, pod, %s) (%s))", part, of)
	}
	rate := func(part, counter string) string { return s.peak(sum(part, "rate("+counter+s.window(rateSpan)+")")) }
	network := func(direction string) query {
		return query{"network-" + direction + "-bytes", rate("interface", `container_network_`+direction+`_bytes_total{pod!="",interface!="lo"}`)}
	}
	return []query{
		{names[planner.CPU], rate("container", "container_cpu_usage_seconds_total"+containers)},
		{names[planner.Memory], sum("container", "max_over_time(container_memory_working_set_bytes"+containers+s.wholeStep()+")")},
		network("receive"), network("transmit"),
		s.gpuQuery("exported_namespace, exported_pod, namespace, pod, "),
	}
}

func (s sampling) gpuQuery(podLabels string) query {
	return query{names[planner.GPU], s.peak("max by (" + podLabels + "node, Hostname, instance, UUID, gpu) (avg_over_time(DCGM_FI_DEV_GPU_UTIL" + s.window(time.Minute) + "))")}
}

// hostQueries ask node_exporter. Its instance is often an address, so each host's name is added where it is known.
func (s sampling) hostQueries() []query {
	sum := func(parts, of string) string {
		return fmt.Sprintf("sum by (instance) (max by (instance%s) (%s))", parts, of)
	}
	named := func(use string) string {
		return use + " * on (instance) group_left (nodename) topk by (instance) (1, node_uname_info) or on (instance) " + use
	}
	rate := func(parts, counter string) string {
		return named(s.peak(sum(parts, "rate("+counter+s.window(rateSpan)+")")))
	}
	network := func(direction string) query {
		return query{"host-network-" + direction + "-bytes", rate(", device", `node_network_`+direction+`_bytes_total{device=~"(eth|en|em|ib).*"}`)}
	}
	return []query{
		{"host-" + names[planner.CPU], rate(", cpu, mode", `node_cpu_seconds_total{mode!~"idle|iowait|steal"}`)},
		{"host-" + names[planner.Memory], named(sum("", "node_memory_MemTotal_bytes - min_over_time(node_memory_MemAvailable_bytes"+s.wholeStep()+")"))},
		network("receive"), network("transmit"),
	}
}
