package synthetic

import "fmt"

const (
	hostsPerRack    = 20
	replicasPerHost = 20 // of services
	products        = 20
	memoryCurves    = 8
	curveStep       = 5 * minute
)

// colocation is a week of services on daily curves beside three-stage batch jobs, with oversell,
// quotas, interference, GPUs and rack outages. Its zero value has one pool, and a curve for each
// service.
type colocation struct {
	hostsPerPool int  // 0 for one pool
	ownCurves    bool // each replica is a workload with its own curve, which repeats daily
	unaligned    bool // each curve has its points at its own times
}

func (c colocation) pools(f *folder) int {
	if c.hostsPerPool == 0 {
		return 1
	}
	return max(1, f.hosts/c.hostsPerPool)
}

func poolName(index int) string {
	if index == 0 {
		return "default"
	}
	return fmt.Sprint("pool", index)
}

// writeHosts draws from four models, a tenth with GPUs. As in a real inventory, memory differs by a few MiB.
func writeHosts(f *folder, pools int) {
	type model struct {
		cores, gib int
		gpus       string
	}
	small, medium, large, gpu := model{64, 256, "0,"}, model{96, 384, "0,"}, model{128, 512, "0,"}, model{96, 768, "8,A100"}
	f.file("hosts.csv", func(put printer) {
		put("name,pool,cpu_millicore,memory_mib,gpus,gpu_model,network_mbps,rack,zone,idle_watts,max_watts\n")
		for h := range f.hosts {
			m, rack := oneOf(f, small, small, small, small, medium, medium, medium, large, large, gpu), h/hostsPerRack
			put("h%d,%s,%d,%d,%s,25000,r%d,%c,150,600\n", h, poolName(h%pools), 1000*m.cores, 1024*m.gib-f.IntN(64), m.gpus, rack, 'a'+rack%3)
		}
	})
}

func (c colocation) write(f *folder) {
	pools := c.pools(f)
	writeHosts(f, pools)
	f.text("settings.csv", "name,value\nhorizon,7d\n")
	f.text("sensitivity.csv", "name,membw_gbps,speed\nmild,20,1\nmild,60,0.95\nmild,120,0.9\ntouchy,20,1\ntouchy,60,0.8\ntouchy,120,0.6\n")
	f.file("pools.csv", func(put printer) {
		put("name,cpu_ratio,memory_ratio,gpu_ratio,guaranteed_cpu_millicore,evict_above,policy\n")
		for p := range pools {
			put("%s,2,1.4,1.5,%d,95%%,least-allocated\n", poolName(p), 10_000*(f.hosts/pools))
		}
	})
	f.file("quotas.csv", func(put printer) {
		put("product,env,cpu_millicore,memory_mib\n")
		for p, perHost := 0, 1000; p < products; p, perHost = p+1, 4000 { // the first product's jobs queue for quota
			put("p%d,prod,unlimited,unlimited\np%[1]d,batch,%d,unlimited\n", p, perHost*f.hosts)
		}
	})
	f.file("events.csv", func(put printer) {
		put("hosts,state,time,until\n")
		for rack := 0; rack < f.hosts/hostsPerRack; rack += 25 {
			put("rack=r%d,lost,86h,90h\n", rack)
		}
	})
	var loads []rhythm
	f.file("workloads.csv", func(put printer) {
		put("name,pool,product,env,tier,replicas,cpu_millicore,memory_mib,membw_gbps,sensitivity,start," +
			"gpus,cpu_usage,memory_usage,curve,memory_curve,duration,after,checkpoint,job\n")
		loads = c.writeServices(f, put)
		c.writeJobs(f, put)
	})
	c.writeCurves(f, loads)
}

// writeServices returns the rhythm of each one's load.
func (c colocation) writeServices(f *folder, put printer) (loads []rhythm) {
	for placed := 0; placed < replicasPerHost*f.hosts; {
		n, cores := len(loads), oneOf(f, 1, 2, 4, 4, 8, 16)
		replicas := min(oneOf(f, 5, 10, 20, 50, 165), replicasPerHost*f.hosts-placed)
		if c.ownCurves {
			replicas = 1
		}
		tier, start, gpus := "online", "", ""
		if f.IntN(5) == 0 {
			tier = "online-critical"
		}
		if n%10 == 9 { // a launch
			start = fmt.Sprint(f.IntN(week))
		}
		if f.IntN(20) == 0 {
			gpus = oneOf(f, "0.25", "0.5", "1")
		}
		put("svc%d,%s,p%d,prod,%s,%d,%d,%d,%g,%s,%s,%s,%d%%,%d%%,c%d,m%d,,,,\n", n, poolName(n%c.pools(f)), n%products, tier, replicas, 1000*cores, 3072*cores,
			0.5*float64(cores), oneOf(f, "", "mild", "touchy"), start, gpus, f.between(50, 95), f.between(70, 100), n, n%memoryCurves)
		loads, placed = append(loads, f.rhythm()), placed+replicas
	}
	return loads
}

func (c colocation) writeJobs(f *folder, put printer) {
	for job := range f.hosts {
		start, after := f.IntN(week), ""
		for stage := range 3 {
			name, cores := fmt.Sprintf("job%d-%d", job, stage), oneOf(f, 2, 4, 8)
			put("%s,%s,p%d,batch,offline,%d,%d,%d,%g,mild,%d,,,,,,%d,%s,10m,job%d\n", name, poolName(job%c.pools(f)), job%products, oneOf(f, 2, 8, 16, 54),
				1000*cores, 4096*cores, 1.5*float64(cores), start, f.longTailed(10), after, job)
			after = name
		}
	}
}

func (c colocation) writeCurves(f *folder, rhythms []rhythm) {
	var names []string
	for n := range rhythms {
		names = append(names, fmt.Sprint("c", n))
	}
	for n := range memoryCurves {
		names, rhythms = append(names, fmt.Sprint("m", n)), append(rhythms, rhythm{mean: 0.85, swing: 0.15, peak: 0.55 + 0.02*float64(n)})
	}
	span := week
	if c.ownCurves {
		span = day
	}
	f.file("curves.csv", func(put printer) {
		if c.unaligned {
			put("curve,time,value\n")
			for n, r := range rhythms {
				for from := 0; from < span; from += curveStep {
					at := from + f.IntN(curveStep)
					put("%s,%d,%.3f\n", names[n], at, f.level(r, at))
				}
			}
			return
		}
		put("time")
		for _, name := range names {
			put(",%s", name)
		}
		for at := 0; at < span; at += curveStep {
			put("\n%d", at)
			for _, r := range rhythms {
				put(",%.3f", f.level(r, at))
			}
		}
		put("\n")
	})
}
