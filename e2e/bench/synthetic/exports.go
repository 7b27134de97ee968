package synthetic

import (
	"io"
	"time"

	"headroom/planner/importer/kubernetes/dump"
)

// Exports are the shapes that other systems write. Those of measured use, prometheus and grafana,
// are of the hosts of any of the Plans of the same size.
var Exports = map[string]Shape{
	"kubernetes-json": kubernetes("cluster.json", dump.JSON),
	"kubernetes-yaml": kubernetes("cluster.yaml", dump.YAML),
	"yarn":            yarn,
	"slurm":           slurm,
	"rvtools":         rvtools,
	"nvidia-smi":      nvidiaSMI,
	"prometheus":      prometheus,
	"grafana":         grafana,
}

// monday is when the exports begin, in Unix seconds.
const monday = 1798416000

func stamp(second int, layout string) string {
	return time.Unix(monday+int64(second), 0).UTC().Format(layout)
}

func kubernetes(name string, syntax dump.Syntax) Shape {
	return func(f *folder) { f.stream(name, func(w io.Writer) error { return syntax.Write(w, f.hosts) }) }
}

// list prints the items of a JSON array.
func list(put printer, items int, item func(i int)) {
	for i := range items {
		if i > 0 {
			put(",\n")
		}
		item(i)
	}
}

// yarn has an app for every two nodes, of up to 20 equal containers.
func yarn(f *folder) {
	type use struct{ containers, mib, vcores int }
	nodes := make([]use, f.hosts)
	f.file("apps.json", func(put printer) {
		put(`{"apps":{"app":[`)
		list(put, f.hosts/2, func(app int) {
			containers, mib, vcores := f.between(2, 20), oneOf(f, 2048, 4096, 8192), oneOf(f, 1, 2)
			for range containers {
				n := &nodes[f.IntN(f.hosts)]
				*n = use{n.containers + 1, n.mib + mib, n.vcores + vcores}
			}
			put(`{"id":"application_1_%d","state":"RUNNING","queue":"q%d","runningContainers":%d,"allocatedMB":%d,"allocatedVCores":%d}`,
				app, app%products, containers, containers*mib, containers*vcores)
		})
		put("]}}")
	})
	f.file("nodes.json", func(put printer) {
		put(`{"nodes":{"node":[`)
		list(put, f.hosts, func(h int) {
			n := nodes[h]
			put(`{"id":"h%d:8041","nodeHostName":"h%[1]d","rack":"/r%d","state":"RUNNING","numContainers":%d,"usedMemoryMB":%d,"availMemoryMB":%d,"usedVirtualCores":%d,"availableVirtualCores":%d}`,
				h, h/hostsPerRack, n.containers, n.mib, 262144-n.mib, n.vcores, 64-n.vcores)
		})
		put("]}}")
	})
}

// slurm has 100 finished jobs a node, one after another.
func slurm(f *folder) {
	f.file("sinfo.txt", func(put printer) {
		put("NODELIST|PARTITION|CPUS|MEMORY|GRES|STATE\nh[0-%d]|main|64|256000|(null)|idle\n", f.hosts-1)
	})
	f.file("sacct.txt", func(put printer) {
		const layout = "2006-01-02T15:04:05"
		put("JobID|Account|Partition|State|Submit|Start|End|NodeList|AllocTRES|TotalCPU|MaxRSS\n")
		free := make([]int, f.hosts)
		for job := range 100 * f.hosts {
			h, cpus := job%f.hosts, 1<<f.IntN(7)
			start := free[h] + f.IntN(hour)
			free[h] = start + f.longTailed(8)
			put("%d|p%d|main|COMPLETED|%s|%[3]s|%s|h%d|cpu=%d,mem=%dM,node=1|%d:00|%dM\n", job+1, job%products,
				stamp(start, layout), stamp(free[h], layout), h, cpus, 4000*cpus, cpus*(free[h]-start)/(2*minute), f.between(100, 4000)*cpus)
		}
	})
}

// rvtools has clusters of 32 hosts, and 20 VMs a host.
func rvtools(f *folder) {
	f.file("RVTools_tabvHost.csv", func(put printer) {
		put("Host,Datacenter,Cluster,# Cores,# Memory,CPU usage %%,Memory usage %%\n")
		for h := range f.hosts {
			put("h%d,east,cluster%d,48,524288,%d,%d\n", h, h/32, f.between(10, 70), f.between(10, 25))
		}
	})
	f.file("RVTools_tabvInfo.csv", func(put printer) {
		put("VM,Powerstate,Template,CPUs,Memory,Datacenter,Cluster,Host\n")
		for vm := range replicasPerHost * f.hosts {
			h, cpus := vm%f.hosts, 2<<f.IntN(3)
			put("vm%d,poweredOn,False,%d,%d,east,cluster%d,h%d\n", vm, cpus, 4096*cpus, h/32, h)
		}
	})
}

// nvidiaSMI has eight GPUs a host, every minute for an hour.
func nvidiaSMI(f *folder) {
	f.file("gpus.csv", func(put printer) {
		put("host, timestamp, index, uuid, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%%]\n")
		for h := range f.hosts {
			for at := 0; at < hour; at += minute {
				for gpu := range 8 {
					put("h%d, %s, %d, GPU-%[1]d-%[3]d, NVIDIA H100 80GB HBM3, 81559 MiB, %d MiB, %d %%\n", h, stamp(at, "2006/01/02 15:04:05.000"), gpu, f.IntN(80000), f.IntN(101))
				}
			}
		}
	})
}

// prometheus has each host's CPU, every five minutes for a week.
func prometheus(f *folder) {
	f.file("cpu-cores.json", func(put printer) {
		put(`{"status":"success","data":{"resultType":"matrix","result":[`)
		list(put, f.hosts, func(h int) {
			load := f.rhythm()
			put(`{"metric":{"instance":"h%d:9100"},"values":[`, h)
			list(put, week/curveStep, func(i int) { put(`[%d,"%.6f"]`, monday+i*curveStep, 4*f.level(load, i*curveStep)) })
			put("]}")
		})
		put("]}}")
	})
}

// grafana has the same as prometheus, joined by time.
func grafana(f *folder) {
	f.file("cpu.csv", func(put printer) {
		put("Time")
		loads := make([]rhythm, f.hosts)
		for h := range loads {
			loads[h] = f.rhythm()
			put(",h%d:9100", h)
		}
		for at := 0; at < week; at += curveStep {
			put("\n%d000", monday+at)
			for _, load := range loads {
				put(",%.6f", 4*f.level(load, at))
			}
		}
		put("\n")
	})
}
