package report

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// replayed reports on a plan written as "table: header; row; row" lines.
func replayed(options sim.Options, tables ...string) *Report {
	var files []csvio.File
	for _, table := range tables {
		name, rows, _ := strings.Cut(table, ": ")
		files = append(files, csvio.File{Name: name + ".csv", Data: []byte(strings.ReplaceAll(rows, "; ", "\n"))})
	}
	options.Detail = true
	return New(must(sim.Replay(context.Background(), must(importer.Open(files)).Plan, options)))
}

func csvOf(t *Table) string {
	var out strings.Builder
	must(0, t.WriteCSV(&out))
	return out.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const oneHost = "hosts: name,cpu_cores,memory_gib,cost_per_hour; h,8,16,1"

func TestNumbersReadWellAndNeverRoundTheTruthAway(t *testing.T) {
	week := Clock{time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), 7 * day}
	for _, c := range [][2]string{
		{Amount(planner.CPU, 1_240_000), "1,240 cores"}, {Amount(planner.CPU, 500), "0.5 cores"}, {Amount(planner.CPU, 1000), "1 core"}, {Amount(planner.CPU, -2000), "-2 cores"},
		{Amount(planner.Memory, 3.2*(1<<20)), "3.2 TiB"}, {Amount(planner.Memory, 100), "100 MiB"}, {Amount(planner.Network, 10_000), "10 Gbps"}, {Amount(planner.GPU, 99_960), "100 GPUs"},
		{Percent(0), "0%"}, {Percent(1), "100%"}, {Percent(0.999), "99.9%"}, {Percent(0.9999), "99.99%"}, {Percent(0.9995), "99.95%"}, {Percent(0.9985), "99.85%"}, {Percent(1e-8), "<0.001%"}, {Percent(1.002), "100.2%"},
		{Span(0.25), "0.25 s"}, {Span(59.7), "1 min"}, {Span(90), "1 min 30 s"}, {Span(7199), "2 h"}, {Span(86399), "24 h"}, {Span(90000), "1 d 1 h"},
		{week.At(4*day + 20*3600 + 600), "Friday 20:10"}, {week.At(7 * day), "Mon 8 Mar 00:00"}, {Clock{Horizon: 7 * day}.At(day + 60), "day 2, 00:01"}, {Clock{Horizon: 3600}.At(90), "00:01:30"},
		{Printable("a\x1b[2J\nb"), `a\x1b[2J\nb`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTheVerdictSaysWhoIsHurtWhatRunsOutAndWhatItRestsOn(t *testing.T) {
	for want, tables := range map[string][]string{
		"This plan has 1 host and no workloads yet.": {oneHost},
		"Every SLA is met; memory in pool default is tightest, with 75% of it sold 2 h in. No use was measured, so this rests on requests alone": {
			oneHost, "settings: name,value; horizon,5h", "workloads: name,cpu_cores,memory_gib,start; web,2,12,2h"},
		"2 services miss their SLA; CPU in pool default runs out first, on Tuesday 20:10.": {
			oneHost, "pools: name,cpu_ratio; default,4", "settings: name,value; start,2027-03-01; horizon,3d", "curves: curve,time,value; c,0,0.1; c,1d20h10m,1",
			"workloads: name,cpu_cores,curve; a,8,c; b,8,c"},
		"1 service misses its SLA; the main cause is waiting (no host fits).":  {oneHost, "workloads: name,cpu_cores,selector; picky,1,disk=ssd"},
		"1 service misses its SLA; the main cause is waiting (pool sold out).": {"hosts: name,cpu_cores,memory_gib,state; h,8,16,lost", "workloads: name,cpu_cores; web,1"},
		"1 service misses its SLA; pool gpu has no hosts.":                     {"hosts: name,pool,count,cpu_cores,memory_gib; g,gpu,0,8,16", "workloads: name,cpu_cores; web,1"},
		"1 task misses a deadline and 1 workload is left waiting;": {
			oneHost, "workloads: name,tier,cpu_cores,duration,deadline; late,offline,1,2h,1h; huge,offline,9,1h,"},
		"1 pool is sold past its limit and 1 quota is passed;": {
			oneHost, "quotas: product,env,cpu_cores; p,e,1", "workloads: name,replicas,product,env,cpu_cores,cpu_usage,host; vm,2,p,e,5,10%,h|h"},
	} {
		expect(t, replayed(sim.Options{}, tables...).Verdict().String(), want)
	}
	if measured := replayed(sim.Options{}, oneHost, "workloads: name,cpu_cores,cpu_usage; web,1,40%"); measured.Verdict().Basis != "" {
		t.Errorf("a measured plan says %q", measured.Verdict().Basis)
	}
}

func TestANeighbourIsBlamedForMostOnlyIfItCausedMost(t *testing.T) {
	r := replayed(sim.Options{}, oneHost, "pools: name,cpu_ratio; default,2", "workloads: name,tier,cpu_cores,start,end; it,online,8,,; a,offline,8,0,2h; b,offline,8,2h,210m; c,offline,8,4h,330m")
	it, _ := r.Workload("it")
	expect(t, MainCause(it), "CPU contention from several neighbours, led by a (40%)")
}

func TestWorkloadsThatNeverRanAreNotSaidToHaveFinished(t *testing.T) {
	r := replayed(sim.Options{}, oneHost, "workloads: name,tier,cpu_cores,end,duration,after,deadline; svc,offline,9,5h,,,; first,offline,9,,1h,,; second,offline,1,,1h,first,2h")
	svc, _ := r.Workload("svc")
	second, _ := r.Workload("second")
	expect(t, r.Standing(svc), "svc reaches its end without ever having run")
	expect(t, r.Why(second), "It never starts, because first never finishes.")
	if expect(t, r.RiskSentence(), "2 workloads are late or left waiting."); r.RiskStatus() != Bad {
		t.Error("the risk page is not marked")
	}
}

func TestTilesCompareLikeWithLike(t *testing.T) {
	sold := func(ratio, horizon, hosts string) *Report {
		return replayed(sim.Options{}, hosts, "pools: name,cpu_ratio; default,"+ratio, "settings: name,value; horizon,"+horizon, "workloads: name,replicas,cpu_cores,memory_gib; web,4,4,3")
	}
	baseline := sold("1", "1h", oneHost)
	// Overselling leaves more to sell, which is no gain while twice the CPU is wanted.
	if tile := sold("8", "1h", oneHost).Tiles(baseline)[0]; tile.Value != "75%" || tile.Was != "0%" || tile.Status != Bad || tile.Trend != Plain {
		t.Errorf("got %+v", tile)
	}
	if tile := sold("1", "2h", oneHost).Tiles(baseline)[3]; tile.Was != "1 in 1 h" || tile.Trend != Plain {
		t.Errorf("got %+v", tile)
	}
	expect(t, sold("1", "1h", oneHost+"; new,8,16,").Tiles(baseline)[3].Detail, "1 host has no cost_per_hour")
}

func TestEveryWaitAndSlowdownIsExplainedWithNumbers(t *testing.T) {
	const twice = "pools: name,cpu_ratio,gpu_ratio,network_ratio; default,2,2,2"
	for want, tables := range map[string][]string{
		"it needs 4 cores; 2 hosts lack CPU and 1 conflicts; the nearest, b, is 0.5 cores short": {
			"hosts: name,cpu_cores,memory_gib; a,3,1; b,3.5,1; c,8,1", "pools: name,conflicts; default,enforce",
			"workloads: name,tier,cpu_cores,pinned_cpu,host; it,online-critical,4,yes,; other,online-critical,1,yes,c"},
		"it needs 3 cores, and quota p:e has 1 core left of its 4 cores": {oneHost, "quotas: product,env,cpu_cores; p,e,4", "workloads: name,replicas,product,env,cpu_cores; it,2,p,e,3"},
		"it needs 1 GiB, and quota p:e leaves memory_mib blank":          {oneHost, "quotas: product,env,memory_gib; p,e,", "workloads: name,product,env,memory_gib; it,p,e,1"},
		"the plan has quotas, but none for p:dev":                        {oneHost, "quotas: product,env,memory_gib; p,e,1", "workloads: name,product,env; it,p,dev"},
		"it needs 5 cores, and pool default has 3 cores left of the 8":   {oneHost, "workloads: name,replicas,cpu_cores; it,2,5"},
		"has 2 cores left beside the 6 cores held for online-critical":   {oneHost, "pools: name,guaranteed_cpu_cores; default,6", "workloads: name,cpu_cores; it,3"},
		"it would use 2 GiB, and its limit is 1 GiB":                     {oneHost, "workloads: name,memory_gib,memory_usage,memory_limit; it,1,200%,yes"},
		"runs at 50% of full speed, where its SLA needs 80%: it wants 8 cores and gets 4 cores, as its host's replicas want 16 cores of 8 cores, with hog taking most": {
			oneHost, twice, "workloads: name,cpu_cores; it,8; hog,8"},
		"it wants 2 cores, and its own cap holds it to 1 core": {oneHost, "workloads: name,cpu_cores,cpu_usage; it,1,200%"},
		"its neighbours draw 30 GB/s of memory bandwidth, with hog taking most": {
			oneHost, "sensitivity: name,membw_gbps,speed; s,0,1; s,30,0.5", "workloads: name,cpu_cores,membw_gbps,sensitivity; it,1,5,s; hog,1,30,"},
		"more than all the time of GPU 0 is wanted, with hog taking most": {"hosts: name,cpu_cores,memory_gib,gpus; g,8,16,1", twice, "workloads: name,gpus; it,0.9; hog,0.9"},
	} {
		r := replayed(sim.Options{Probe: &sim.Probe{At: 60}}, tables...)
		expect(t, strings.Join(r.MomentSentences(r.Probe), " "), want)
	}
}

func TestEveryEvictionIsExplainedWithNumbers(t *testing.T) {
	r := replayed(sim.Options{}, oneHost, "pools: name,memory_ratio; default,2", "events: time,hosts,state; 4h,h,rebooted", "settings: name,value; horizon,5h",
		"curves: curve,time,value; leak,0,1; leak,1h,3; fill,0,0.5; fill,2h,1",
		"workloads: name,tier,cpu_cores,memory_gib,memory_curve,memory_limit,start; leaky,online,1,1,leak,yes,; cache,online,1,14,fill,,; spare,offline,1,4,,,; batch,offline,5,0,,yes,; room,online-critical,6,0,,,3h")
	for _, want := range []string{
		`3600,leaky,1,h,own memory limit,,"it used 3 GiB, which is 2 GiB above its limit"`,
		`7200,spare,1,h,memory pressure,,"the host was 2 GiB over its 16 GiB, and this was first in order, using 4 GiB"`,
		`10800,batch,1,h,preempted,room,room (online-critical) needed 6 cores; the host was 4 cores short`, `14400,room,1,h,host down,,the event left the host rebooted for good`,
	} {
		expect(t, csvOf(r.EvictionTable(Link{})), want)
	}
	expect(t, r.EvictionSentence(), "There are 5 evictions: 1 over their own memory limit, 1 by memory pressure, 2 as hosts go down and 1 by preemption.")
}

func TestChartsKeepAPeakShorterThanTheirStep(t *testing.T) {
	r := replayed(sim.Options{}, oneHost, "settings: name,value; horizon,2h; step,1h", "workloads: name,cpu_cores,start,end; blip,6,30m,1801")
	supply, _ := r.Supply("default", planner.CPU)
	expect(t, csvOf(r.SupplyTimeline(supply).Table()),
		"time_s,when,sellable_cpu_millicore,capacity_cpu_millicore,sold_cpu_millicore,wanted_cpu_millicore,granted_cpu_millicore\n0,0,8000,8000,6000,6000,6000\n3600,1h,8000,8000,0,0,0\n")
	if heat := r.HostHeat(supply); heat.Value(0, int(1800/heat.Grid.Step)) != 0.75 || heat.Value(0, 0) != 0 {
		t.Errorf("the heat map is %s", csvOf(heat.Table()))
	}
}

func TestQuotaRequestsAreAnsweredOnTopOfThePeak(t *testing.T) {
	r := replayed(sim.Options{}, oneHost, "quotas: product,env,cpu_cores; p,e,10", "workloads: name,product,env,cpu_cores,end; w,p,e,6,1h")
	ask := func(millicores int64) planner.QuotaRequest {
		return planner.QuotaRequest{Product: "p", Env: "e", Kind: planner.CPU, Amount: millicores}
	}
	expect(t, csvOf(r.GrantTable([]planner.QuotaRequest{ask(5000), ask(4000), ask(1)})),
		"5000,quota exceeded,4000,2000\np:e,cpu_millicore,4000,within quota,0,2000\np:e,cpu_millicore,1,quota exceeded,0,2000\n")
	expect(t, csvOf(r.PromiseTable()), "cpu_millicore,10000,8000,8000,1.25,0\n")
}

func TestEveryTableIsWholeAndGuardsFormulas(t *testing.T) {
	r := replayed(sim.Options{}, "hosts: name,cpu_cores,memory_gib; @host,8,16", "workloads: name,job,replicas,cpu_cores,duration; =1+1,+job,3,4,1h")
	for _, table := range r.Tables() {
		for i := range table.Len {
			if len(table.Row(i)) != len(table.Columns) {
				t.Errorf("row %d of %s does not match its header", i, table.Name)
			}
		}
		if slices.ContainsFunc(strings.FieldsFunc(csvOf(table), func(r rune) bool { return r == ',' || r == '\n' }), func(cell string) bool { return strings.ContainsAny(cell[:1], "=+@") }) {
			t.Errorf("%s holds a formula: %s", table.Name, csvOf(table))
		}
	}
	expect(t, csvOf(r.JobTable()), "'+job,1,0,7200,3,0,0,3600\n")
}

func TestChangesAreToldInPlainWords(t *testing.T) {
	var words []string
	for _, step := range Steps(must(planner.ParseChanges([]string{
		"pools/a%2Fb/guaranteed_cpu_millicore=16000cores", "hosts/a100/count+=-2", "workloads/*/cpu_usage*=1.2", "workloads/*/memory_usage=1536", "workloads/*/host=",
		"+hosts/new", "hosts/new/count=2", "hosts/new/memory_mib=2048", "-hosts/zone=b", "hosts/gpu_model=/count*=50%", "settings/horizon/value=30d", "hosts/old/until=3d",
	})), time.Time{}) {
		words = append(words, step.Words)
	}
	expect(t, strings.Join(words, "\n"), `Pool a/b: guaranteed CPU set to 16,000 cores
Hosts a100: count down by 2
All workloads: CPU use up 20%
All workloads: memory use set to 1.5 GiB
Place all workloads afresh
Add hosts new: count 2, memory 2 GiB
Remove hosts with zone b
Hosts without a GPU model: count down 50%
Setting horizon set to 30d
Retire hosts old at 3d`)
}

func TestAChangeToAWholeColumnDoesNotHideTheOthers(t *testing.T) {
	side := func(hosts, ratio string) Side {
		return Side{Report: replayed(sim.Options{}, "hosts: name,cpu_cores,memory_gib,price,cost_per_hour; "+hosts, "pools: name,cpu_ratio; default,"+ratio)}
	}
	inputs := Comparison{side("a,8,16,1,1; b,8,16,1,1; c,8,16,1,1; d,8,16,1,1", "1"), side("a,8,16,9,2; b,8,16,9,3; c,8,16,9,4; d,8,16,9,5", "2")}.InputTable()
	expect(t, csvOf(inputs), "input,a,b\nhosts/a|b|c|d/price,1,9\npools/default/cpu_ratio,1,2\nhosts/a/cost_per_hour,1,2\nhosts/b/cost_per_hour,1,3\n")
	expect(t, inputs.Row(0)[0].Text, "4 rows of hosts: price")
}

func TestAComparisonGivesInputsDeltasAndWhoGains(t *testing.T) {
	side := func(hosts, horizon string) Side {
		return Side{Report: replayed(sim.Options{}, "hosts: name,count,cpu_cores,memory_gib,cost_per_hour; h,"+hosts+",8,16,1",
			"settings: name,value; horizon,"+horizon, "workloads: name,replicas,cpu_cores; web,2,6; idle,1,0")}
	}
	c := Comparison{side("1", "10h"), side("3", "10h"), side("2", "10h")}
	expect(t, c.Sentence(), "Only B and C put nothing at risk. C costs 10 more than A to run for 10 h.")
	expect(t, csvOf(c.InputTable()), "input,a,b,c\nhosts/h/count,1,3,2\n")
	expect(t, csvOf(c.FigureTable()), "cost,10,30,20\nmin_headroom/default/cpu_millicore,2000,12000,4000\nutilization/cpu_millicore,0.75,0.5,0.75\nfragmentation/cpu_millicore,1,0.333333333,1\n")
	if gains := c.WorkloadTable(); gains.Len != 1 || gains.Row(0)[1].Status != Bad || gains.Row(0)[2].Aside != "−50%" || gains.Row(0)[2].Trend != Good {
		t.Errorf("got %+v", gains.Row(0))
	}
	longer := Comparison{side("2", "1h"), side("2", "30d")}
	expect(t, longer.Sentence(), "Their horizons differ")
	if series := longer.Timelines()[0].Series; len(series[0].Values) != 1 || series[0].Values[0] != 4000 || len(series[1].Values) != 720 {
		t.Errorf("the overlay has %d and %d points", len(series[0].Values), len(series[1].Values))
	}
}
