package synthetic

import "slices"

// Plans are the shapes that are folders of Headroom's own tables.
var Plans = map[string]Shape{
	"colocated":  colocation{}.write,
	"own-curves": colocation{ownCurves: true}.write,
	"unaligned":  colocation{unaligned: true}.write,
	"many-pools": colocation{hostsPerPool: 10}.write,
	"roomy":      roomy,
	"tasks":      pinnedTasks,
	"backlog":    backlog{tasksPerHost: 200}.write,
	"deep-queue": backlog{tasksPerHost: 2000}.write,
	"preempting": backlog{tasksPerHost: 200, rising: true}.write,
	"crash-loop": crashLoop,
}

const month = "name,value\nhorizon,30d\n"

// pinnedTasks has 200 one-core tasks a host within a day, each naming its host, so that they share
// its cores. They are listed by their start.
func pinnedTasks(f *folder) {
	f.text("settings.csv", month)
	f.file("hosts.csv", func(put printer) {
		put("name,cpu_millicore,memory_mib\n")
		for h := range f.hosts {
			put("h%d,%d,65536\n", h, oneOf(f, 4000, 8000, 16000))
		}
	})
	starts := make([]int32, 200*f.hosts)
	for i := range starts {
		starts[i] = f.Int32N(day)
	}
	slices.Sort(starts)
	f.file("workloads.csv", func(put printer) {
		put("name,host,start,duration,tier,cpu_millicore\n")
		for i, start := range starts {
			put("t%d,h%d,%d,%d,offline,1000\n", i, f.IntN(f.hosts), start, f.between(minute, 100*minute))
		}
	})
}

// backlog has tasks of about a thousand sizes, all due within an hour, so that most of them wait.
type backlog struct {
	tasksPerHost int
	rising       bool // later tasks outrank earlier ones, and may preempt them
}

func (b backlog) write(f *folder) {
	writeHosts(f, 1)
	f.text("settings.csv", month)
	preemption := "tier"
	if b.rising {
		preemption = "priority"
	}
	f.text("pools.csv", "name,policy,preemption\ndefault,least-allocated,"+preemption+"\n")
	f.file("workloads.csv", func(put printer) {
		put("name,tier,start,duration,priority,cpu_millicore,memory_mib\n")
		for i := range b.tasksPerHost * f.hosts {
			start, priority := f.IntN(hour), f.IntN(3)
			if b.rising {
				priority = start / (3 * minute)
			}
			put("t%d,offline,%d,%d,%d,%d,%d\n", i, start, f.longTailed(7.5), priority, 1000<<f.IntN(6), 1024*oneOf(f, 2, 4, 8, 32, 64)+16*f.IntN(32))
		}
	})
}

// crashLoop is a few rows within every limit that no machine can replay: for five years, each of
// its replicas passes its memory limit every other minute, and each eviction is recorded.
func crashLoop(f *folder) {
	f.text("settings.csv", "name,value\nhorizon,1825d\n")
	f.text("curves.csv", "curve,time,value,repeat\nleak,0,0.5,2m\nleak,1m,2,\n")
	f.file("hosts.csv", func(put printer) { put("name,count,cpu_millicore,memory_mib\nh,%d,64000,262144\n", f.hosts) })
	f.file("workloads.csv", func(put printer) {
		put("name,replicas,cpu_millicore,memory_mib,cpu_usage,memory_usage,memory_curve,memory_limit\nleaky,%d,1000,1024,50%%,100%%,leak,yes\n", 20*f.hosts)
	})
}
