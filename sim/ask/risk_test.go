package ask_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/ask/chance"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

func holds(c report.Chance, p float64) bool { return c.Interval[0] <= p && p <= c.Interval[1] }

// within fails unless an estimate from some runs is within four standard errors of the truth.
func within(t *testing.T, what string, got, want float64, runs int) {
	t.Helper()
	if math.Abs(got-want) > 4*math.Sqrt(want*(1-want)/float64(runs)) {
		t.Errorf("%s is %v, want about %v", what, got, want)
	}
}

func riskOf(answer *report.Risk, name string) report.WorkloadRisk {
	return answer.Workloads[slices.IndexFunc(answer.Workloads, func(w report.WorkloadRisk) bool { return w.Name == name })]
}

// Five hosts, each full with one replica. A host that fails stays down, and one that does not lasts the day with a chance of 0.8.
func fragile(t *testing.T) (*planner.Plan, []string) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib; h,5,1000,1000", "settings: name,value; restart_delay,0",
		"workloads: name,replicas,cpu_millicore,cpu_usage,sla_target; web,4,1000,10%,100%")
	return plan, []string{fmt.Sprint("host-failures=", -365.25*math.Log(0.8)), "repair=2d", "together=0", "apart=0"}
}

// The service is short of a host if two or more of the five fail.
var twoOfFive = 1 - math.Pow(0.8, 5) - 5*0.2*math.Pow(0.8, 4)

func TestRiskOfFailuresIsBinomial(t *testing.T) {
	plan, odds := fragile(t)
	web := answerTo[*report.Risk](t, plan, "risk", append(odds, "runs=2000")...).Workloads[0]
	within(t, "the chance of being at risk", web.Probability, twoOfFive, 2000)
	within(t, "the chance of an eviction", web.Evicted.Probability, 1-math.Pow(0.8, 4), 2000)
}

func TestRiskIntervalsHoldTheTruth(t *testing.T) {
	plan, odds := fragile(t)
	held := 0
	for seed := range 100 {
		if holds(answerTo[*report.Risk](t, plan, "risk", append(odds, "runs=30", fmt.Sprint("seed=", seed))...).Chance, twoOfFive) {
			held++
		}
	}
	if held < 89 || held == 100 {
		t.Errorf("%d of 100 intervals hold the truth, where about 95 should", held)
	}
	if got := report.ChanceOf(10, 100).Interval; got != [2]float64{0.055229, 0.174366} {
		t.Errorf("Wilson's interval for 10 of 100 is %v", got)
	}
}

func TestLoadVariesTogetherAndApart(t *testing.T) {
	// Each is too slow once its load is 20% above the plan.
	plan := planOf(t, "hosts: name,cpu_millicore,memory_mib; h,8000,1000", "workloads: name,cpu_millicore,cpu_usage,max_slowdown; a,1000,100%,1.2; b,1000,100%,1.2")
	const runs, oneInSix = 1500, 0.158655
	for _, c := range []struct {
		together, apart string
		either          float64
	}{{"20%", "0", oneInSix}, {"0", "20%", 1 - (1-oneInSix)*(1-oneInSix)}} {
		answer := answerTo[*report.Risk](t, plan, "risk", "runs=1500", "host-failures=0", "together="+c.together, "apart="+c.apart)
		within(t, "a's chance", riskOf(answer, "a").Probability, oneInSix, runs)
		within(t, "the chance of either", answer.Probability, c.either, runs)
		// The median run is the plan. With 20% together, the 5th percentile wants 1.2^1.645 times as much.
		fan := answer.Fans[0]
		if !fan.Real || fan.Planned[0] != 6000 || math.Abs(fan.Left[2][0]-6000) > 50 || c.apart == "0" && math.Abs(fan.Left[0][0]-(8000-2699)) > 100 {
			t.Errorf("the fan begins with %v as planned, %v at the median and %v at p5", fan.Planned[0], fan.Left[2][0], fan.Left[0][0])
		}
	}
}

func TestRacksFailWholeAndLatencyTargetsCount(t *testing.T) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,rack; a,2,1000,1000,r1; b,1,500,1000,",
		"workloads: name,cpu_millicore,max_slowdown,sla_target,program; api,1000,,0,local(1ms)", "traffic: service,qps,latency_target,percentile; api,0.01,1s,100")
	answer := answerTo[*report.Risk](t, plan, "risk", "runs=400", "host-failures=0", "rack-failures=365.25", "together=0", "apart=0")
	within(t, "the chance of a missed target", answer.Workloads[0].Probability, 1-math.Exp(-1), 400)
}

func busyPlan(t *testing.T) *planner.Plan {
	return planOf(t, "hosts: name,count,cpu_millicore,memory_mib,zone; a,3,4000,8000,x; b/c,3,4000,8000,y", "events: name,time,until,hosts; failure1,1h,2h,a-1",
		"workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage,memory_usage,membw_gbps,tier; web,12,1000,2000,90%,90%,light,online-critical; d*b,4,2000,3000,70%,,2,")
}

func TestEveryRunReplaysExactly(t *testing.T) {
	for _, varies := range []string{"load", "use", "replicas"} {
		plan := busyPlan(t)
		answer := answerTo[*report.Risk](t, plan, "risk", "runs=25", "host-failures=100", "zone-failures=20", "varies="+varies)
		harmed := 0
		for _, run := range answer.Runs {
			s := replay(t, whatIf(t, plan, run.Changes...)).Summary
			if s.OK != run.OK || s.WorkloadsAtRisk != run.AtRisk || s.Evictions != run.Evictions || *s.SLAViolation != *run.SLAViolation || s.Horizon != 26*3600 {
				t.Errorf("%+v replays as %+v", run, s)
			}
			harmed += min(1, s.WorkloadsAtRisk)
		}
		if answer.Probability != float64(harmed)/25 || harmed == 0 || !slices.Equal(answer.Changes, answer.Runs[0].Changes) {
			t.Errorf("%d runs are harmed, but: %s", harmed, report.AnswerText(answer))
		}
		last := answer.Runs[24]
		if shown := answerTo[*report.Risk](t, plan, "risk", "runs=25", "host-failures=100", "zone-failures=20", "varies="+varies, fmt.Sprint("show-run=", last.Run)); !slices.Equal(shown.Changes, last.Changes) {
			t.Errorf("run %d is shown as %q", last.Run, shown.Changes)
		}
	}
}

func TestRiskDoesNotDependOnTheOrderOfResults(t *testing.T) {
	backwards := func(ctx context.Context, book planner.Book, tasks [][]byte, done func(int, []byte)) error {
		for i, task := range slices.Backward(tasks) {
			result, err := trial.NewWorker(nil).Work(ctx, book, task)
			if err != nil {
				return err
			}
			done(i, result)
		}
		return nil
	}
	var stored [2][]byte
	for i, run := range []trial.Runner{trial.Here(), backwards} {
		asked, _ := ask.Named("risk").Ask(busyPlan(t), optionsOf("runs=30", "host-failures=100"), today)
		answer, err := asked.Answer(t.Context(), run, func(ask.Progress) {})
		if stored[i], _ = json.Marshal(answer); err != nil {
			t.Fatal(err)
		}
	}
	if string(stored[0]) != string(stored[1]) {
		t.Errorf("got\n%s\nand\n%s", stored[0], stored[1])
	}
}

func TestDrawsOfALargePlanFitOnAPageAndKeepTheirRates(t *testing.T) {
	workloads := "workloads: name,cpu_millicore,network_mbps,cpu_usage"
	for i := range 2000 {
		workloads += fmt.Sprintf("; w%d%c,100,10,50%%", i, 'a'+i%26)
	}
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib; h,5000,1000,1000", "settings: name,value; horizon,7d", workloads)
	model := chance.New(plan, chance.Odds{HostFailures: 1, Repair: 8 * 3600, Varies: "load", Together: 0.1, Apart: 0.05})
	const runs = 100
	failures, down := 0, 0
	for run := range runs {
		draw := model.Draw(run + 1)
		if failures += draw.Outages; len(draw.Changes) > 200 {
			t.Fatalf("run %d has %d changes", run+1, len(draw.Changes))
		}
		events := slices.DeleteFunc(draw.Changes, func(c string) bool { return run > 0 && strings.HasPrefix(c, "workloads/") })
		for _, e := range whatIf(t, plan, events...).Events {
			if e.Time <= 3*planner.Day && 3*planner.Day < e.Until {
				down += len(e.Hosts)
			}
		}
	}
	within(t, "a host's chance of failing in a week", float64(failures)/runs/5000, 7/365.25, runs*5000)
	within(t, "its chance of being down at one moment", float64(down)/runs/5000, 1/365.25/3, runs*5000)
}

func TestRiskRefusesWhatItCannotRun(t *testing.T) {
	plan := busyPlan(t)
	mentions(t, refusalOf(t, plan, "risk", "runs=100001"), "99,999")
	mentions(t, refusalOf(t, plan, "risk", "repair=0"), "at least 1s")
	mentions(t, refusalOf(t, plan, "risk", "together=10"), "together")
	mentions(t, refusalOf(t, plan, "risk", "runs=5", "show-run=6"), "show-run")
	mentions(t, refusalOf(t, whatIf(t, plan, "settings/horizon/value=52w"), "risk", "host-failures=10000", "repair=1m"), "too many outages")
}
