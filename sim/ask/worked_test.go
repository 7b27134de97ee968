package ask_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"headroom/sim/ask"
	"headroom/sim/report"
)

// Each answer here was worked out on paper, in the comment above it.

const (
	fourHosts = "hosts: name,count,cpu_millicore,memory_mib,cost_per_hour,price; h,4,10000,102400,2,5000"
	// 20 cores are sold and 5 are wanted.
	quarterUsed = "workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage; web,20,1000,1024,25%"
)

func pool(cells string) string {
	columns, values := "name", "default"
	for cell := range strings.FieldsSeq(cells) {
		column, value, _ := strings.Cut(cell, "=")
		columns, values = columns+","+column, values+","+value
	}
	return "pools: " + columns + "; " + values
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestOversellStopsAtWhatBindsFirst(t *testing.T) {
	for _, c := range []struct {
		name, pool, workloads string
		ratio                 float64
		rule                  report.Rule
		limit                 report.Limit
	}{
		// 80% of 40 cores is 32, which 128 replicas want.
		{"utilization", "tolerate=none", quarterUsed, 3.2, report.MaxUtilization, "cpu_millicore"},
		// A replica is slow past 1.25, so a host takes 50. One more makes 51 of 201 slow.
		{"SLA", "tolerate=none max_utilization=200%", quarterUsed, 5, report.IsOK, "cpu_millicore"},
		// The three hosts that are left take 50 each.
		{"a loss", "max_utilization=200%", quarterUsed, 3.75, report.Tolerate, "cpu_millicore"},
		// A host's memory holds 20 replicas.
		{"memory", "tolerate=none", "workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage; web,20,1000,5120,25%", 2, report.IsOK, "memory_mib"},
		{"memory after a loss", "", "workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage; web,20,1000,5120,25%", 1.5, report.Tolerate, "memory_mib"},
		// With all of its request in use, 32 of today's 40 replicas are safe.
		{"less than today", "tolerate=none", "workloads: name,replicas,cpu_millicore; web,40,1000", 0.8, report.MaxUtilization, "cpu_millicore"},
		{"fewer than min_available", "tolerate=none", "workloads: name,replicas,cpu_millicore,min_available; web,40,1000,38", 0.8, report.MaxUtilization, "cpu_millicore"},
		// Packing fills a host to its ratio, so the ratio must not be left loose.
		{"packed", "tolerate=none policy=first-fit", quarterUsed, 3.2, report.MaxUtilization, "cpu_millicore"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := planOf(t, fourHosts, pool(c.pool), c.workloads)
			answer := answerTo[*report.Oversell](t, plan, "oversell")
			if bound := answer.Pools[0].Bound; !near(*answer.Ratio, c.ratio) || bound.Rule != c.rule || bound.Limit != c.limit {
				t.Errorf("got %v bound by %+v, want %v bound by %s on %s", *answer.Ratio, bound, c.ratio, c.rule, c.limit)
			}
			result := replay(t, whatIf(t, plan, answer.Changes...))
			if cpu := result.Pools[0].CPU; !result.Summary.OK || !near(float64(*cpu.Sold)/float64(*cpu.Capacity), c.ratio) {
				t.Errorf("its what-if sells %d of %d, and ok is %v", *cpu.Sold, *cpu.Capacity, result.Summary.OK)
			}
		})
	}
}

func TestOversellLeavesOutHostsThatATaintReserves(t *testing.T) {
	const hosts = "hosts: name,count,cpu_millicore,memory_mib,taints; h,4,10000,102400,; gpu,1,60000,102400,gpu"
	for _, c := range []struct {
		name, pool, tolerations string
		today, ratio, setting   float64
	}{
		// As without the tainted host: 80% of the other 40 cores is what 128 replicas want.
		{"utilization", "tolerate=none", "", 0.5, 3.2, 3.2},
		// Three hosts take 50 each. It is one of them that the setting must make up for.
		{"a loss", "max_utilization=200%", "", 0.5, 3.75, 5},
		// 80% of all 100 cores is what 320 want.
		{"tolerated", "tolerate=none", "gpu", 0.2, 3.2, 3.2},
	} {
		plan := planOf(t, hosts, pool(c.pool), "workloads: name,replicas,cpu_millicore,cpu_usage,tolerations; web,20,1000,25%,"+c.tolerations)
		if p := answerTo[*report.Oversell](t, plan, "oversell").Pools[0]; !near(p.RatioToday, c.today) || !near(*p.Ratio, c.ratio) || math.Abs(*p.Setting-c.setting) > 0.05 || p.Untainted != (c.tolerations == "") {
			t.Errorf("%s: it sells %v today and %v at a setting of %v, since %s", c.name, p.RatioToday, *p.Ratio, *p.Setting, p.Bound.Why)
		}
	}
}

func TestOversellCountsTheHostsThatItFrees(t *testing.T) {
	// At 3.2, one host sells 32 cores; today's 20 want 5 of its 10.
	answer := answerTo[*report.Oversell](t, planOf(t, fourHosts, pool("tolerate=none"), quarterUsed), "oversell")
	if frees := answer.Pools[0].Frees; frees.Hosts != 3 || frees.Price != 15000 || frees.CostPerHour != 6 {
		t.Errorf("got %+v", frees)
	}
}

func TestOversellOfMemoryGoesByItsUse(t *testing.T) {
	// Each replica uses 5 GiB of its 10, so a host holds 20 and the pool sells twice its memory.
	plan := planOf(t, fourHosts, pool("tolerate=none"), "workloads: name,replicas,cpu_millicore,memory_mib,memory_usage; cache,8,100,10240,50%")
	if answer := answerTo[*report.Oversell](t, plan, "oversell", "kind=Memory"); !near(*answer.Ratio, 2) {
		t.Errorf("got %v", *answer.Ratio)
	}
}

func TestFitCountsWhatIsReallyPlaced(t *testing.T) {
	const large = "workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage,product; web,4,3000,1024,50%,shop; db,0,1000,1024,50%,shop"
	for _, c := range []struct {
		name         string
		tables       []string
		options      []string
		fits, safely int
		stop         report.Limit
	}{
		// A host takes three, though 40 cores would hold 13. After a loss there are nine places.
		{"packing", nil, []string{"like=web"}, 8, 5, "cpu_millicore"},
		{"a quota", []string{"quotas: product,env,cpu_millicore; shop,,21000"}, []string{"like=web"}, 3, 3, report.Quota},
		// Two of 40 GiB go on each host. Each uses its core, beside 6 in use, which is far under 80%.
		{"a shape", nil, []string{"cpu=1", "memory=40Gi"}, 8, 6, "memory_mib"},
		// A set is 5 cores. Five sets make 9 web and 10 db; the 7 cores that 9 web leave on full hosts and the rest hold them.
		{"a mix", []string{pool("tolerate=none")}, []string{"like=web", "like=db=2"}, 5, 5, "cpu_millicore"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := planOf(t, append([]string{fourHosts, large}, c.tables...)...)
			answer := answerTo[*report.Fit](t, plan, "fit", c.options...)
			if answer.Fits != c.fits || answer.FitsSafely != c.safely || answer.Stop.Limit != c.stop {
				t.Errorf("got %d and %d, stopped by %+v; want %d and %d, by %s", answer.Fits, answer.FitsSafely, answer.Stop, c.fits, c.safely, c.stop)
			}
			for _, w := range replay(t, whatIf(t, plan, answer.FitsChanges...)).Workloads {
				if w.Wait > 0 {
					t.Errorf("%s waits in the what-if", w.Name)
				}
			}
		})
	}
}

func TestFitNamesTheCeilingThatStopsIt(t *testing.T) {
	plan := planOf(t, fourHosts, "workloads: name,replicas,cpu_millicore,memory_mib,product; web,4,1000,1024,shop", "quotas: product,env,cpu_millicore,memory_mib; shop,,21000,6144")
	mentions(t, answerTo[*report.Fit](t, plan, "fit", "like=web").Stop.Why, "web has to wait (quota exceeded: quota shop allows 6 GiB)")
}

func TestFitDoesNotCountRoomThatIsTakenFromAService(t *testing.T) {
	// 30 of 40 cores are sold. More than 10 would be placed only by preempting.
	plan := planOf(t, fourHosts, "workloads: name,replicas,cpu_millicore,tier; web,10,1000,online; filler,20,1000,offline")
	if answer := answerTo[*report.Fit](t, plan, "fit", "like=web"); answer.Fits != 10 || !strings.Contains(answer.Stop.Why, "filler") {
		t.Errorf("got %d, stopped by %+v", answer.Fits, answer.Stop)
	}
}

func TestRunwayCountsTheDaysOfCompoundGrowth(t *testing.T) {
	months := func(factor float64) float64 { return report.DaysPerMonth * math.Log(factor) / math.Log(1.05) }
	for _, c := range []struct {
		name, pool, grow string
		days             float64
		limit            report.Limit
	}{
		{"until it is sold out", "tolerate=none", "replicas", months(40.0 / 20), "cpu_millicore"},
		{"until a loss has no room", "", "replicas", months(30.0 / 20), "cpu_millicore"},
		// A host's memory holds 100 replicas, and 80% of the CPU is wanted at 128.
		{"until too much is wanted", "tolerate=none cpu_ratio=8", "replicas", months(128.0 / 20), "cpu_millicore"},
		// 5 cores are wanted, and 12 may be.
		{"in load", "tolerate=none max_utilization=30%", "load", months(12.0 / 5), "cpu_millicore"},
	} {
		t.Run(c.name, func(t *testing.T) {
			answer := answerTo[*report.Runway](t, planOf(t, fourHosts, pool(c.pool), quarterUsed), "runway", "growth=5%/month", "lead-time=8w", "grow="+c.grow)
			if p := answer.Pools[0]; !near(*p.Days, c.days) || *p.Limit != c.limit || !near(*p.OrderInDays, c.days-56) {
				t.Errorf("got %v days on %s, order in %v; want %v on %s", *p.Days, *p.Limit, *p.OrderInDays, c.days, c.limit)
			}
		})
	}
}

func TestRunwayIsNotEndedByAQuotaThatOnlyRoundingPasses(t *testing.T) {
	plan := planOf(t, fourHosts, pool("tolerate=none"), "quotas: product,env,cpu_millicore; a,,1000; b,,19000",
		"workloads: name,replicas,cpu_millicore,cpu_usage,product; one,1,1000,10%,a; rest,19,1000,10%,b")
	// Doubling takes a year, and 365.25 days from 1 January 2027 end on 1 January 2028.
	answer := answerTo[*report.Runway](t, plan, "runway", "growth=100% a year", "lead-time=31d")
	if p := answer.Pools[0]; p.Growth != 2 || *p.Date != "2028-01-01" || *p.OrderBy != "2027-12-01" {
		t.Errorf("got %v times, until %s, order by %s: %+v", p.Growth, *p.Date, *p.OrderBy, p.Bound)
	}
}

func TestFailuresNameWhoIsLeftWithoutAPlace(t *testing.T) {
	plan := planOf(t,
		"hosts: name,count,cpu_millicore,memory_mib,zone,labels; big,2,16000,65536,a,; small,2,4000,65536,b,; odd,1,1000,1024,b,disk=ssd",
		"curves: curve,time,value; day,0,0.5; day,12h,1; day,13h,0.5",
		"workloads: name,replicas,replicas_curve,cpu_millicore,cpu_usage,selector; web,6,day,4000,10%,; db,1,,1000,10%,disk=ssd")
	type outcome struct {
		Survives bool
		Homeless string
		Replicas int
	}
	outcomes := func(by string) map[string]outcome {
		all := map[string]outcome{}
		for _, d := range answerTo[*report.Failures](t, plan, "failures", "by="+by).Domains {
			o := outcome{Survives: d.Survives, Replicas: d.WithoutPlace}
			for _, h := range d.Homeless {
				o.Homeless += h.Workload
			}
			if all[d.Name] = o; d.At < 12*3600 || d.At > 13*3600 {
				t.Errorf("%s is lost at %v, outside the peak", d.Name, d.At)
			}
			if result := replay(t, whatIf(t, plan, d.Changes...)); result.Summary.OK != d.Survives {
				t.Errorf("the what-if of %s is ok: %v", d.Name, result.Summary.OK)
			}
		}
		return all
	}
	// There are ten places for web's six replicas: four on each big host, and one on each small one.
	want := map[string]outcome{"big-1": {Survives: true}, "big-2": {Survives: true}, "small-1": {Survives: true}, "small-2": {Survives: true}, "odd": {false, "db", 1}}
	if diff := cmp.Diff(want, outcomes("host")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]outcome{"a": {false, "web", 4}, "b": {false, "db", 1}}, outcomes("zone")); diff != "" {
		t.Error(diff)
	}
}

func TestALossIsTriedAtEveryMomentThatCouldBeTheWorst(t *testing.T) {
	for host, tables := range map[string][]string{
		// The pool is fullest before noon, at 30 of 40 cores. But after it, 90 cores of work need the big host.
		"big": {"hosts: name,count,cpu_millicore,memory_mib,from; h,4,10000,102400,; big,1,100000,102400,12h",
			"workloads: name,replicas,cpu_millicore,cpu_usage,start; web,30,1000,25%,; late,60,1000,25%,12h"},
		// Memory is fullest by night, when three hosts hold all. At noon 32 cores are sold, and three hosts have 30.
		"h-1": {"hosts: name,count,cpu_millicore,memory_mib,labels; h,4,10000,1024,; m,10,500,102400,for=cache",
			"curves: curve,time,value; day,0,0.5; day,12h,1; day,13h,0.5; night,0,1; night,12h,0.5; night,13h,1",
			"workloads: name,replicas,replicas_curve,cpu_millicore,memory_mib,cpu_usage,selector; web,32,day,1000,,1%,; cache,9,night,,102400,,for=cache"},
	} {
		if answer := answerTo[*report.Failures](t, planOf(t, tables...), "failures"); !strings.Contains(answer.Sentence, "losing host "+host+" leaves") {
			t.Errorf("%s: got %s", host, answer.Sentence)
		}
	}
}

func TestALossIsFollowedPastAShortHorizon(t *testing.T) {
	// Web restarts on h-2 after a minute. The filler that it preempts there restarts on h-3 after another.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib; h,3,4000,102400", "settings: name,value; horizon,30s",
		"workloads: name,replicas,cpu_millicore,cpu_usage,tier,host; web,1,4000,25%,online,h-1; filler,2,1000,25%,offline,h-2|h-3")
	if answer := answerTo[*report.Failures](t, plan, "failures"); answer.Status != report.Good {
		t.Errorf("got %s", answer.Sentence)
	}
}

func TestAPoolWithoutRoomForALoadBalancedServiceIsNotSafe(t *testing.T) {
	// The 40 that run would carry the load of all 60, but the rest need two more hosts.
	plan := planOf(t, fourHosts, pool("tolerate=none"), "workloads: name,replicas,cpu_millicore,cpu_usage,load_balanced; web,60,1000,25%,yes")
	if answer := answerTo[*report.Buy](t, plan, "buy"); bought(answer)["h"] != 2 || answer.Pools[0].Bound.Rule != report.Placed {
		t.Errorf("got %s", answer.Sentence)
	}
}

func TestASmallHostThatAloneSuitsAServiceIsFoundInALargePool(t *testing.T) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,labels; big,60000,64000,262144,; odd,1,1000,1024,disk=ssd",
		"workloads: name,replicas,cpu_millicore,cpu_usage,selector; db,1,1000,10%,disk=ssd; web,20,1000,10%,")
	if p := answerTo[*report.Runway](t, plan, "runway", "growth=5%/month").Pools[0]; p.SafeToday || !strings.Contains(p.Bound.Why, "host odd") {
		t.Errorf("got %+v", p.Bound)
	}
	answer := answerTo[*report.Failures](t, plan, "failures", "by=host")
	if !strings.HasPrefix(answer.Sentence, "1 of 60,001 hosts cannot be lost at the peak; losing host odd leaves 1 replica of db") {
		t.Errorf("got %s", answer.Sentence)
	}
}

const catalogue = "hosts: name,count,cpu_millicore,memory_mib,price,cost_per_hour; old,2,8000,65536,0,1; small,0,8000,65536,1000,1; large,0,32000,65536,3000,1"

func bought(answer *report.Buy) map[string]int {
	counts := map[string]int{}
	for _, c := range answer.Buy {
		counts[c.Name] = c.Count
	}
	return counts
}

func TestBuyFindsTheCheapestMix(t *testing.T) {
	const needs56Cores = "workloads: name,replicas,cpu_millicore,cpu_usage; web,14,4000,50%"
	for _, c := range []struct {
		name, pool string
		want       map[string]int
		price      float64
	}{
		// 40 cores are lacking: a large and a small host, where five small ones cost 5,000 and two large 6,000.
		{"without a margin", "tolerate=none", map[string]int{"large": 1, "small": 1}, 4000},
		// With any large host, 72 cores must be bought, for 7,000. With small ones, 48.
		{"to survive a host", "", map[string]int{"small": 6}, 6000},
		// 28 cores are wanted, so there must be 112.
		{"to stay under max_utilization", "tolerate=none max_utilization=25%", map[string]int{"large": 3}, 9000},
	} {
		t.Run(c.name, func(t *testing.T) {
			answer := answerTo[*report.Buy](t, planOf(t, catalogue, pool(c.pool), needs56Cores), "buy")
			if diff := cmp.Diff(c.want, bought(answer)); diff != "" || *answer.Price != c.price || !answer.Pools[0].Cheapest {
				t.Errorf("%s: %s", answer.Sentence, diff)
			}
		})
	}
}

func TestBoughtHostsDoNotShareTheFateOfTheirRow(t *testing.T) {
	// Web needs two hosts, and a third to survive a loss.
	const columns, web = "hosts: name,count,cpu_millicore,memory_mib,price,until,state; ", "workloads: name,replicas,cpu_millicore,cpu_usage,selector; web,20,1000,25%,"
	for name, c := range map[string]struct {
		tables []string
		want   map[string]int
	}{
		"a retirement":        {[]string{columns + "a,4,10000,1024,1000,12h,", web}, map[string]int{"a-new": 3}},
		"a delivery":          {[]string{"hosts: name,count,cpu_millicore,memory_mib,price,from; h,2,10000,1024,,; a,2,10000,1024,1000,12h", web}, map[string]int{"a-new": 1}},
		"a state":             {[]string{columns + "a,4,10000,1024,1000,,lost", web}, map[string]int{"a-new": 3}},
		"an outage":           {[]string{columns + "a,2,10000,1024,1000,,", "events: time,hosts; 1h,a", web}, map[string]int{"a-new": 3}},
		"an outage of a twin": {[]string{columns + "a,1,10000,1024,1000,,; b,1,10000,1024,1000,,", "events: time,hosts; 1h,host=a", web}, map[string]int{"b": 2}},
		"a name":              {[]string{columns + "a,1,10000,1024,1000,,; a-2,1,10000,1024,,,", web}, map[string]int{"a-new": 1}},
		"a selector":          {[]string{columns + "a,2,10000,1024,1000,,; b,2,10000,1024,1000,,", web + "host=b"}, map[string]int{"b": 1}},
	} {
		plan := planOf(t, c.tables...)
		answer := answerTo[*report.Buy](t, plan, "buy")
		if diff := cmp.Diff(c.want, bought(answer)); diff != "" || !replay(t, whatIf(t, plan, answer.Changes...)).Summary.OK {
			t.Errorf("%s: %s %s", name, answer.Sentence, diff)
		}
	}
}

func TestHostsThatComeOrGoAreRetiredApartFromTheRest(t *testing.T) {
	// Three hosts must be there all day. Those on order are not needed, and those that retire anyway save nothing.
	for column, want := range map[string]int{"from": 1 + 4, "until": 1} {
		plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,"+column+"; h,4,10000,102400,; other,4,10000,102400,12h", quarterUsed)
		if got := answerTo[*report.Buy](t, plan, "buy").Pools[0].Retire; got.Hosts != want {
			t.Errorf("with %s, got %+v, want %d hosts", column, got.Rows, want)
		}
	}
}

func TestWorkThatStartsPastTheHorizonIsNotCounted(t *testing.T) {
	plan := planOf(t, fourHosts, "settings: name,value; horizon,1h", "workloads: name,cpu_millicore,start; web,1000,2h")
	if _, err := ask.Named("fit").Ask(plan, optionsOf("like=web"), today); err == nil || !strings.Contains(err.Error(), "does not start within the horizon") {
		t.Errorf("fit: got %v", err)
	}
	if answer := answerTo[*report.Oversell](t, plan, "oversell"); answer.Answered {
		t.Errorf("oversell: got %s", answer.Sentence)
	}
}

func TestBuyPlacesWorkAfreshAndSaysWhatCouldGo(t *testing.T) {
	// Today all 12 cores are on one host of 8. Afresh, and without a margin, two of the four hosts hold them.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,4,8000,65536,1000", pool("tolerate=none"),
		"workloads: name,replicas,cpu_millicore,host; web,3,4000,h-1|h-1|h-1")
	if answer := answerTo[*report.Buy](t, plan, "buy"); *answer.Price != 0 || len(answer.Retire) != 1 || answer.Retire[0].Count != 2 {
		t.Errorf("got %s, and to retire %+v", answer.Sentence, answer.Retire)
	}
}

func TestBuySchedulesOrdersAheadOfGrowth(t *testing.T) {
	// 10 replicas grow by half a month: 15, 23, 34, 51 cores at each month's end, on hosts of 8, with 2 owned.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,2,8000,65536,1000", pool("tolerate=none"),
		"workloads: name,replicas,cpu_millicore,cpu_usage; web,10,1000,50%")
	answer := answerTo[*report.Buy](t, plan, "buy", "growth=50%/month", "months=4", "lead-time=6w")
	type order struct {
		Month, Hosts      int
		NeededBy, OrderBy string
	}
	var got []order
	for _, o := range answer.Schedule {
		if got = append(got, order{o.Month, o.Buy[0].Count, o.NeededBy, o.OrderBy}); !replay(t, whatIf(t, plan, o.Changes...)).Summary.OK {
			t.Errorf("month %d is not ok", o.Month)
		}
	}
	want := []order{{2, 1, "2027-01-31", "2026-12-20"}, {3, 2, "2027-03-02", "2027-01-19"}, {4, 2, "2027-04-02", "2027-02-19"}}
	if diff := cmp.Diff(want, got); diff != "" || *answer.Price != 5000 || answer.Status != report.Bad {
		t.Errorf("%s %s", answer.Sentence, diff)
	}
}

func TestAQuestionWithoutAnAnswerSaysWhatStandsInTheWay(t *testing.T) {
	const tooMany = "workloads: name,replicas,cpu_millicore,product; web,60,1000,shop"
	for _, c := range []struct {
		question string
		tables   []string
		options  []string
		says     string
	}{
		{"buy", []string{"hosts: name,cpu_millicore,memory_mib; h,4000,8192", tooMany}, nil, "none of its rows of hosts has a price"},
		{"buy", []string{fourHosts, tooMany, "quotas: product,env,cpu_millicore; shop,,10000"}, nil, "even with plenty of hosts, web misses its 99% SLA, through waiting (quota exceeded)"},
		{"buy", []string{fourHosts, "workloads: name,cpu_millicore; huge,64000"}, nil, "No purchase makes pool default safe"},
		{"oversell", []string{fourHosts, quarterUsed}, []string{"kind=gpu"}, "There is no GPU to oversell"},
		{"oversell", []string{fourHosts, quarterUsed, pool("tolerate=zone")}, nil, "losing the hosts that name no zone"},
		{"runway", []string{fourHosts}, []string{"growth=1%/week"}, "Nothing can run out"},
	} {
		if gist := answerTo[report.Answer](t, planOf(t, c.tables...), c.question, c.options...).Gist(); gist.Answered || !strings.Contains(gist.Sentence, c.says) {
			t.Errorf("%s: got %q, want it to say %q", c.question, gist.Sentence, c.says)
		}
	}
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	plan := planOf(t, fourHosts, quarterUsed)
	for asked, says := range map[string]string{
		"oversell pool=defualt":                 `did you mean "default"`,
		"oversell kind=disk":                    "is not one of cpu, memory, network, gpu",
		"oversell ratio=2":                      "is not one that oversell takes",
		"oversell kind=cpu kind=gpu":            "more than once",
		"fit":                                   "is needed",
		"fit like=Web":                          `did you mean "web"`,
		"fit like=web=0":                        "has a count",
		"fit cpu=1 memory=8":                    "has no unit",
		"fit cpu=lots":                          "lots",
		"runway growth=5":                       "write it like 5%/month",
		"runway growth=0%/month":                "must be above 0",
		"runway growth=5%/month lead-time=8":    "has no unit",
		"buy growth=900%/month months=60":       "not valid",
		"failures by=rack":                      "no host fills in",
		"runway growth=5%/month from=someday":   "someday",
		"buy growth=5%/month months=1000000000": "months",
	} {
		words := strings.Fields(asked)
		if _, err := ask.Named(words[0]).Ask(plan, optionsOf(words[1:]...), today); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want it to say %q", asked, err, says)
		}
	}
}

func TestLoadThatComesFromTrafficGrowsOnlyOnce(t *testing.T) {
	// 100 calls of 10 ms are one core of four, so the service wants a quarter of its 400 Mbps.
	plan := planOf(t, "hosts: name,cpu_millicore,memory_mib,network_mbps; h,10000,8192,10000", pool("tolerate=none max_utilization=20%"),
		"workloads: name,cpu_millicore,network_mbps,program; api,4000,400,local(10ms)", "traffic: service,qps; api,100", "settings: name,value; horizon,1m")
	p := answerTo[*report.Runway](t, plan, "runway", "growth=5%/month", "grow=load").Pools[0]
	if wanted := *replay(t, whatIf(t, plan, p.Changes...)).Pools[0].Network.MeanWanted; p.Growth != 2 || !near(wanted, 200) {
		t.Errorf("at %v times the load it wants %v Mbps", p.Growth, wanted)
	}
}

func TestALargeReplicaGrowsTheSameWhereverItsRowIs(t *testing.T) {
	const header, train, web = "workloads: name,replicas,cpu_millicore,gpus,cpu_usage", "; train,1,1000,8,50%", "; web,100,1000,0,50%"
	for _, workloads := range []string{header + train + web, header + web + train} {
		plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus; c,10,32000,1024,0; g,1,32000,1024,8", pool("tolerate=none"), workloads)
		// The one GPU host holds train until it rounds to two replicas, at 1.5 times. The last step below that is 151 of 101.
		if p := answerTo[*report.Runway](t, plan, "runway", "growth=4%/month").Pools[0]; !near(p.Growth, 151.0/101) || *p.Limit != "gpu_milli" {
			t.Errorf("it grows to %v times, and is then short of %s", p.Growth, *p.Limit)
		}
	}
}
