package usage_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

type answers = importer.Answers

func TestAReplicaHasTheMeanOfThePodsMeasured(t *testing.T) {
	o := add(t, bookOf(t, twoHosts, shop), nil, reply("cpu-cores.json", 300,
		web1+": 1 1 1 _ _ _", web3+": _ _ 1 2 2 0.5", web2+": 0.5 _ 1 NaN 1 +Inf", "namespace=shop pod=gone-0: 1 1", "namespace=other pod=db-0: 1 1"))
	o.uses("shop.web", planner.CPU, 300, 750, 750, 1000, 1500, 1500, 500)
	o.Says("Matched 3 of 5 series, to 1 workload by pod", "Skipped 2 series (no workload of the plan owns the pod): shop/gone-0, other/db-0",
		"Took 2 values as unknown", "CPU use of 3 workloads (shop.db, test.db, ml.train) is still unmeasured")
	if w := o.workload("shop.web"); w.ReplicasCurve != planner.None || o.Plan.Book.Table(planner.Workloads).Cell(1, "cpu_usage") != "" {
		t.Errorf("a rollout scaled the workload, or an unmeasured one got a use: %+v", w)
	}
}

func TestPodsThatComeAndGoScaleTheWorkload(t *testing.T) {
	series := reply("cpu-cores.json", 3600, web1+": 1 1 1 1 1 1 1 1 1", web2+": _ _ _ 1 1 1 1 _ _", web3+": _ _ _ 1 1 1 _ _ _")
	o := add(t, bookOf(t, twoHosts, shop), nil, series)
	w := o.workload("shop.web")
	for hour, want := range []int{1, 1, 1, 3, 3, 3, 2, 1, 1} {
		if got := w.ReplicasDue(o.level(w.ReplicasCurve, time.Duration(hour)*time.Hour)); got != want {
			t.Errorf("%d replicas at hour %d, want %d", got, hour, want)
		}
	}
	if steady := add(t, o.Plan.Book, nil, reply("cpu-cores.json", 3600, web1+": 1 1", web2+": 1 1")); len(steady.Plan.Curves) != 0 {
		t.Errorf("stale curves are left: %v", steady.Plan.Curves)
	}
	kept := add(t, bookOf(t, twoHosts, shop), answers{"replicas": "plan"}, series)
	if kept.Says("another number of replicas"); kept.workload("shop.web").ReplicasCurve != planner.None {
		t.Error("the replicas changed")
	}
}

func TestRawCAdvisorSeriesAreCountedOnce(t *testing.T) {
	const cpu, memory = "__name__=container_cpu_usage_seconds_total namespace=shop pod=db-0 ", "__name__=container_memory_working_set_bytes namespace=shop pod=db-0 "
	o := add(t, bookOf(t, twoHosts, shop), nil, reply("x.json", 60,
		cpu+"container=db id=1: 600 660 780 30 60", cpu+"container=proxy: 0 6 12 18 24", cpu+"id=pod: 0 66 192 200 236", cpu+"container=POD: 0 1 2 3 4",
		memory+"container=db id=1: 2147483648 2147483648", memory+"container=db id=2: _ 1073741824 1073741824", memory+"container=proxy: 104857600 _ 104857600",
		"__name__=kube_pod_container_resource_requests namespace=shop pod=db-0: 2 2", "__name__=container_memory_working_set_bytes id=/system.slice instance=b: 1 1"))
	o.uses("shop.db", planner.CPU, 60, 1100, 2100, 2100, 600)
	o.uses("shop.db", planner.Memory, 60, 2148, 2148, 1124)
	o.Says("Skipped 2 series (it is a pod's total or pause", "no use of CPU", "Set burstable for 1 workload (shop.db)", "Matched 5 of 9 series")
}

func TestEachKindFollowsItsOwnCurve(t *testing.T) {
	const train, gpu = "namespace=ml pod=train-x7k2p", "__name__=DCGM_FI_DEV_GPU_UTIL namespace=gpu pod=dcgm-exporter-x exported_namespace=ml exported_pod=train-x7k2p "
	o := add(t, bookOf(t, twoHosts, shop), nil, reply("cpu-cores.json", 60, train+": 2 0"))
	o.uses("ml.train", planner.GPU, 60, 2000, 2000)
	o = add(t, o.Plan.Book, nil, reply("x.json", 60, gpu+"UUID=1: 10 100", gpu+"UUID=2: 30 80"),
		reply("receive-bytes.json", 30, train+": 1e6 1e6 5e6"), reply("transmit-bytes.json", 60, train+": 2e6 1e6"))
	o.uses("ml.train", planner.CPU, 60, 2000, 0)
	o.uses("ml.train", planner.GPU, 60, 400, 1800)
	o.uses("ml.train", planner.Network, 60, 16, 40)
	if !o.Plan.Book.Table(planner.Curves).IsWide() {
		t.Error("curves of one period are not in the wide form")
	}
}

func TestAWorkloadsSeriesIsDividedAmongItsReplicas(t *testing.T) {
	base := bookOf(t, twoHosts, "workloads: name,replicas,cpu_cores,replicas_curve; web,4,2,scale", "curves: curve,time,value; scale,0,1; scale,1h,0.5")
	series := reply("cpu-cores.json", 3600, "deployment=web: 4 3")
	o := add(t, base, nil, series)
	o.uses("web", planner.CPU, 3600, 1000, 1500)
	o.Says("taken as the sum of the replicas")
	add(t, base, answers{"per": "replica"}, series).uses("web", planner.CPU, 3600, 4000, 3000)
	add(t, base, answers{"values": "cpu:percent"}, reply("x.json", 3600, "app=web: 50 25")).uses("web", planner.CPU, 3600, 1000, 500)
	add(t, base, nil, reply("cpu-cores.json", 3600, web1+": 1 2")).uses("web", planner.CPU, 3600, 1000, 2000)
}

func TestAnOwnersRowsShareItsUseByRequest(t *testing.T) {
	base := bookOf(t, twoHosts, "workloads: name,namespace,owner,owner_kind,cpu_cores,duration; web,shop,web,Deployment,1,; web~2,shop,web,Deployment,3,; job,shop,job,Job,4,1h")
	o := add(t, base, nil, reply("cpu-cores.json", 60, web1+": 0.5 1", web2+": 1.5 2", "namespace=shop pod=job-x7k2p: 1 3"))
	o.uses("web", planner.CPU, 60, 500, 750)
	o.uses("web~2", planner.CPU, 60, 1500, 2250)
	o.uses("job", planner.CPU, 60, 2000, 2000)
}

func TestAHostsUseGoesToWhatRunsThere(t *testing.T) {
	base := bookOf(t, twoHosts, "workloads: name,cpu_cores,host; small,1,a.example.com; large,3,a.example.com; known,4,a.example.com")
	series := reply("cpu-cores.json", 60, "instance=a:9100: 4 6", "instance=b.lan:9100: 1 2", "instance=c:9100: 1 1", "workload=known: 2 2")
	o := add(t, base, nil, series)
	for range 2 {
		o.uses("small", planner.CPU, 60, 500, 1000)
		o.uses("large", planner.CPU, 60, 1500, 3000)
		o.uses("use on b", planner.CPU, 60, 1000, 2000)
		o.Says("Skipped 1 series (the plan has no such host): c:9100", "estimated for each workload")
		o = add(t, o.Plan.Book, nil, series)
	}
	add(t, bookOf(t, twoHosts), nil, reply("cpu-percent.json", 60, "node=b: 50 25")).uses("use on b", planner.CPU, 60, 8000, 4000)
	refused(t, "no workload's host cell names the host", bookOf(t, twoHosts, shop), nil, reply("cpu-cores.json", 60, "node=b: 1 2"))
}

func TestDatesMeetThePlansStart(t *testing.T) {
	var samples []string // the day's number, and a half from noon on
	for i := range 14 {
		samples = append(samples, fmt.Sprint(float64(i+2)/20))
	}
	week := reply("cpu-cores.json", 12*3600, "workload=shop.db: "+strings.Join(samples, " "))
	for start, want := range map[string][]float64{
		"":                       {100, 150},
		"2027-01-06 12:00":       {350, 400},
		"2027-03-14 12:00":       {750, 100}, // a Sunday
		"2027-01-03 00:00":       {700, 750, 100},
		"2027-01-05T14:00+02:00": {250, 300},
	} {
		o := add(t, bookOf(t, twoHosts, shop, "settings: name,value; start,"+start), nil, week)
		if o.uses("shop.db", planner.CPU, 12*3600, want...); o.Plan.Settings.Horizon != planner.Week || start == "" && o.Plan.Settings.Start.Unix() != monday {
			t.Errorf("from %q: %+v", start, o.Plan.Settings)
		}
	}
	add(t, bookOf(t, twoHosts, shop, "settings: name,value; horizon,2d"), nil, week).Says("horizon of 2d leaves out some of the measured 7d")
}

func TestNewerUseTakesThePlanForwardUnlessItHasDatesOfItsOwn(t *testing.T) {
	newer := reply("cpu-cores.json", 12*3600, "workload=shop.db: 1 2 1 2")
	const quarterBefore = "settings: name,value; start,2026-10-05T00:00:00Z"
	measured := add(t, bookOf(t, twoHosts, shop, quarterBefore), nil, newer).Plan.Book
	if start := add(t, measured, nil, newer).Plan.Settings.Start; start.Unix() != monday {
		t.Errorf("the plan starts on %v", start)
	}
	dated := measured.With(bookOf(t, twoHosts, "events: time,hosts,state; 2026-10-06,b,lost").Table(planner.Events))
	if start := add(t, dated, nil, newer).Plan.Settings.Start; start.Month() != time.October {
		t.Errorf("with an outage, the plan starts on %v", start)
	}
}

func TestALongGapTakesAnotherDayOrTheMean(t *testing.T) {
	o := add(t, bookOf(t, twoHosts, shop), nil, reply("cpu-cores.json", 4*3600, "workload=shop.db: 1 2 1 0.5 1 1  1.5 _ _ _ 1 1", "workload=test.db: 1 _ _ _ 1 1 1 _ _ _ 2 _"))
	o.uses("shop.db", planner.CPU, 4*3600, 1000, 2000, 1000, 500, 1000, 1000, 1500, 2000, 1000, 500)
	o.uses("test.db", planner.CPU, 4*3600, 1000, 1200, 1200, 1200, 1000)
	o.Says("Gaps of more than an hour, in 2 of")
}

func TestLongerStepsKeepPeaks(t *testing.T) {
	files := []csvio.File{reply("cpu-cores.json", 60, "workload=shop.db: 1 2 0.5 0.5"), reply("memory-MiB.json", 60, "workload=shop.db: 100 300 200 100")}
	o := add(t, bookOf(t, twoHosts, shop), answers{"curve-step": "2m", "curve-point": "mean"}, files...)
	o.uses("shop.db", planner.CPU, 120, 1500, 500)
	o.uses("shop.db", planner.Memory, 120, 300, 200)
	add(t, bookOf(t, twoHosts, shop), answers{"curve-step": "2m"}, files...).uses("shop.db", planner.CPU, 120, 2000, 500)

	task := bookOf(t, twoHosts, "workloads: name,cpu_cores,duration; etl,4,1h")
	add(t, task, answers{"curve-step": "1d"}, reply("cpu-cores.json", 12*3600, "workload=etl: 1 3")).uses("etl", planner.CPU, 0, 2000)
}

func TestAnInstantIsConstant(t *testing.T) {
	o := add(t, bookOf(t, twoHosts, shop), nil, file("cpu.json", `{"data":{"resultType":"vector","result":[{"metric":{"pod":"web-75b66db9b9-nqhp8"},"value":[1799020800,"0.25"]}]},"warnings":["partial"]}`))
	o.uses("shop.web", planner.CPU, 3600, 250, 250)
	o.Says("of one moment", "names no unit, so its CPU was read in cores", "Prometheus warned: partial")
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	base := bookOf(t, twoHosts, shop)
	for want, f := range map[string]csvio.File{
		"does not say what it measures":      reply("x.json", 60, web1+": 1 2"),
		"times the CPU of a whole host":      reply("cpu.json", 60, web1+": 500 700"),
		"too little for bytes":               reply("memory.json", 60, web1+": 512 700"),
		"too little for percent":             reply("gpu.json", 60, "workload=ml.train: 0.5 1"),
		"has a GPU 180% busy":                reply("gpu.json", 60, "workload=ml.train: 50 180"),
		"is a share, but of what":            reply("cpu-percent.json", 60, web1+": 50 70"),
		"could be in cores or a share":       reply("cpu.json", 60, "node=b: 0.5 0.7"),
		"both give the CPU of shop.web":      reply("cpu.json", 60, "workload=web zone=a: 1 1", "workload=web zone=b: 1 2"),
		"fits several":                       reply("cpu.json", 60, "pod=db-0: 1 1"),
		"no value that is known":             reply("cpu.json", 60, web1+": NaN NaN"),
		"it is no use of CPU":                reply("cpu-requests.json", 60, web1+": 1 2"),
		"there are no series":                reply("cpu.json", 60),
		"has a sample that is not like":      reply("cpu.json", 60, web1+": 1 lots"),
		"times do not rise":                  reply("cpu.json", -60, web1+": 1 2"),
		"error and no series: query timed":   file("x.json", `{"status":"error","errorType":"timeout","error":"query timed out"}`),
		"stops in the middle":                file("x.json", `{"data":{"result":[{"metric":{},"values":[[1,`),
		"holds one number":                   file("x.json", `{"data":{"resultType":"scalar","result":[1,"2"]}}`),
		"is no reply of Prometheus":          file("x.json", `{"kind":"List"}`),
		"is not valid JSON":                  file("x.json", `<html>`),
		"which is too many; take a longer s": file("cpu.json", `{"data":{"result":[{"metric":{"workload":"web"},"values":[[1,"1"],[2,"1"],[1799020800,"1"]]}]}}`),
	} {
		refused(t, want, base, nil, f)
	}
	refused(t, "import the cluster first", planner.Book{}, nil, reply("cpu.json", 60, web1+": 1 2"))
	refused(t, "for CPU there are", base, answers{"values": "cpu:bytes"}, reply("cpu.json", 60, web1+": 1 2"))
	zones := reply("cpu-cores.json", 60, "workload=web zone=a: 1 1", "workload=web zone=b: 1 2")
	add(t, base, answers{"overlap": "sum"}, zones).uses("shop.web", planner.CPU, 60, 1000, 1500)
	add(t, base, answers{"overlap": "largest"}, zones).uses("shop.web", planner.CPU, 60, 500, 1000)
}

func TestThePlansTotalIsTheSources(t *testing.T) {
	base := bookOf(t, twoHosts, shop)
	rapid.Check(t, func(r *rapid.T) {
		// The count holds for three hours at a time, and each change may bring pods of new names.
		var series []string
		totals := make([]float64, 24)
		for block := range 8 {
			for pod := range rapid.IntRange(1, 5).Draw(r, "pods") {
				samples := strings.Repeat("_ ", 3*block)
				for hour := 3 * block; hour < 3*block+3; hour++ {
					millicores := rapid.IntRange(10, 4000).Draw(r, "millicores")
					samples, totals[hour] = samples+fmt.Sprint(millicores, " "), totals[hour]+float64(millicores)
				}
				series = append(series, fmt.Sprintf("namespace=shop pod=web-75b66db9b%d-nqhp%c: %s", block, "bcdfg"[pod], samples))
			}
		}
		o := add(t, base, answers{"replicas": "measured"}, reply("cpu-millicores.json", 3600, series...))
		w := o.workload("shop.web")
		for hour, want := range totals {
			at, replicas := time.Duration(hour)*time.Hour, float64(w.ReplicasDue(o.level(w.ReplicasCurve, time.Duration(hour)*time.Hour)))
			if w.ReplicasCurve == planner.None {
				replicas = float64(len(series) / 8)
			}
			if got := replicas * o.use("shop.web", planner.CPU, at); math.Abs(got-want) > want/100 {
				r.Fatalf("hour %d has %v millicores, want %v", hour, got, want)
			}
		}
	})
}

// BenchmarkAWeekOfPods imports 5,000 pods of 1,000 workloads, sampled every five minutes.
func BenchmarkAWeekOfPods(b *testing.B) {
	workloads := "workloads: name,namespace,owner,owner_kind,replicas,cpu_cores"
	var text []byte
	for pod := range 5000 {
		if pod%5 == 0 {
			workloads += fmt.Sprintf("; w%d,shop,w%[1]d,StatefulSet,5,2", pod/5)
		}
		text = fmt.Appendf(text, `,{"metric":{"namespace":"shop","pod":"w%d-%d"},"values":[[%d,"1"]`, pod/5, pod%5, monday)
		for i := 1; i <= 2016; i++ {
			text = fmt.Appendf(text, `,[%d,"%v"]`, monday+300*i, 1+math.Sin(float64(pod+i)/46))
		}
		text = append(text, "]}"...)
	}
	base, f := bookOf(b, twoHosts, workloads), file("cpu-cores.json", `{"data":{"result":[`+string(text[1:])+`]}}`)
	b.SetBytes(int64(len(f.Data)))
	for b.Loop() {
		imported, err := attempt(base, nil, f)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(imported.Plan.Book.Table(planner.Curves).Len()), "points/curve")
	}
}
