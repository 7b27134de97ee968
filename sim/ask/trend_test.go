package ask_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// history is the rows of a curve with a point every 12 hours, which ends at about 1. Nights and weekends
// are quiet, and each week is off its trend by a factor of its own.
func history(name string, days int, perMonth float64, offTrend func() float64) string {
	var rows strings.Builder
	off := 1.0
	for half := range 2 * days {
		if half%14 == 0 && offTrend != nil {
			off = offTrend()
		}
		value := off * math.Pow(1+perMonth, float64(half+1-2*days)/2/report.DaysPerMonth)
		if half%2 == 0 {
			value *= 0.4
		}
		if half/2%7 < 2 {
			value *= 0.5
		}
		fmt.Fprintf(&rows, "; %s,%dh,%.6f", name, 12*half, value)
	}
	return rows.String()
}

// Twenty replicas want 10 cores at the last peak, and 20 of the pool's 40 may be.
func grownPlan(t *testing.T, days int, perMonth float64, offTrend func() float64) *planner.Plan {
	return planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,4,10000,1000,100", "pools: name,tolerate,max_utilization; default,none,50%", "settings: name,value; start,2027-01-02",
		"curves: curve,time,value"+history("load", days, perMonth, offTrend), "workloads: name,replicas,cpu_millicore,cpu_usage,curve; web,20,1000,50%,load")
}

func TestFittedRunwayCountsFromTheEndOfTheHistory(t *testing.T) {
	answer := answerTo[*report.Runway](t, grownPlan(t, 42, 0.1, nil), "runway")
	p, days := answer.Pools[0], report.DaysPerMonth*math.Log(2)/math.Log(1.1)
	if math.Abs(p.Rate.PerMonth-0.1) > 1e-5 || math.Abs(*p.Days-days) > 0.1 || answer.From != "2027-02-13" || *p.Date != "2027-09-22" {
		t.Errorf("got %v a month, and %v days from %s to %s", p.Rate.PerMonth, *p.Days, answer.From, *p.Date)
	}
	mentions(t, report.AnswerText(answer), "At a fitted 10% a month", "from 6 weeks of CPU")
}

func TestCyclesAreNoTrend(t *testing.T) {
	for days := 28; days < 35; days += 2 { // a history that begins on a weekend and ends on a weekday rises, to a plain fit
		answer := answerTo[*report.Runway](t, grownPlan(t, days, 0, nil), "runway", "growth=fitted")
		if p := answer.Pools[0]; p.Rate.PerMonth != 0 || p.Days != nil {
			t.Errorf("%d days give %+v", days, p.Rate)
		}
		mentions(t, answer.Sentence, "the curves show no growth")
	}
}

func TestTheRangeOfAFitHoldsTheTruth(t *testing.T) {
	random, held := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		plan := grownPlan(t, 56, 0.1, func() float64 { return math.Exp(0.03 * random.NormFloat64()) })
		p := answerTo[*report.Runway](t, whatIf(t, plan, "workloads/web/replicas=2", "hosts/h/count=1"), "runway").Pools[0]
		if p.Rate.Fit.Low <= 0.1 && 0.1 <= p.Rate.Fit.High {
			held++
		}
		if p.Days != nil && (p.Earliest.Days >= *p.Days || p.Latest != nil && p.Latest.Days <= *p.Days) {
			t.Fatalf("%v days lie outside %+v and %+v", *p.Days, p.Earliest, p.Latest)
		}
	}
	if held < 89 || held == 100 {
		t.Errorf("%d of 100 ranges hold the truth, where about 95 should", held)
	}
}

func TestAFitSaysWhatItLacks(t *testing.T) {
	mentions(t, refusalOf(t, grownPlan(t, 21, 0.1, nil), "runway"), "pool default has 21 d of curves, and a fit takes 4 weeks")
	mentions(t, refusalOf(t, sweptPlan(t), "buy", "growth=fitted"), "has no service with a curve")
	mentions(t, refusalOf(t, whatIf(t, grownPlan(t, 35, 0.1, nil), "settings/horizon/value=7d"), "runway"), "the horizon ends the replay after 7 d")
}

func TestEachPoolGrowsAtItsOwnFittedRate(t *testing.T) {
	plan := planOf(t, "hosts: name,pool,cpu_millicore,memory_mib,price; a,a,10000,1000,1; b,b,10000,1000,1; c,c,10000,1000,1", "pools: name,tolerate; a,none; b,none; c,none",
		"curves: curve,time,value"+history("fast", 28, 0.2, nil)+history("slow", 28, 0.05, nil), "traffic: service,qps,curve; api,1,slow",
		"workloads: name,pool,replicas,cpu_millicore,cpu_usage,replicas_curve,program; web,a,10,1000,10%,fast,; api,b,10,1000,,,local(1ms); db,c,10,1000,10%,,")
	answer := answerTo[*report.Buy](t, plan, "buy", "growth=fitted", "months=6")
	// 1.2^6 is 2.99 and 1.05^6 is 1.34, so 30 and 14 replicas, ten to a host.
	if got := fmt.Sprint(report.Purchase(answer.Buy)); got != "[hosts/a/count+=2 hosts/b/count+=1]" {
		t.Errorf("it buys %s", got)
	}
	mentions(t, report.AnswerText(answer), "a by 20% a month", "b by 5% a month", "pool c has no service with a curve")
}

// forecastOf asks whether an earlier plan was right about a later one.
func forecastOf(t *testing.T, earlier, later *planner.Plan, options ...string) (*report.Forecast, error) {
	t.Helper()
	others := func(string) (*planner.Plan, error) { return earlier, nil }
	asked, err := ask.Named("forecast").AskAmong(others, later, optionsOf(append(options, "earlier=1")...), today)
	if err != nil {
		return nil, err
	}
	answer, err := asked.Answer(t.Context(), trial.Here(), func(ask.Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	return answer.(*report.Forecast), nil
}

func TestForecastIsSetAgainstActualUse(t *testing.T) {
	earlier := planOf(t, "hosts: name,cpu_millicore,memory_mib; h,100000,100000", "settings: name,value; start,2026-01-01",
		"workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage,memory_usage; web,20,1000,1000,50%,50%")
	for _, c := range []struct{ change, want string }{
		{"workloads/web/replicas=42", "The forecast was right after 365 days; at the furthest, pool default wants 21 cores at its peak, 5% more than forecast."},
		{"workloads/web/cpu_usage=75%", "The forecast was too low: after 365 days, pool default wants 30 cores at its peak, 50% more than forecast."},
		{"workloads/web/memory_usage=25%", "The forecast was too high: after 365 days, pool default wants 9.77 GiB of memory at its peak, 50% less than forecast."},
	} {
		later := whatIf(t, earlier, "settings/start/value=2027-01-01 06:00", "workloads/web/replicas=40", c.change)
		answer, err := forecastOf(t, earlier, later, "growth=100%/year")
		if err != nil || answer.Sentence != c.want {
			t.Fatalf("got %+v (%v)", answer, err)
		}
		pool := replay(t, whatIf(t, later, answer.Changes...)).Pools[0]
		if got := map[report.Limit]float64{"cpu_millicore": *pool.CPU.MeanWanted, "memory_mib": *pool.Memory.MeanWanted}[answer.Pools[0].Kind]; math.Abs(got-20000) > 50 {
			t.Errorf("its what-if wants %v", got)
		}
	}
	_, err := forecastOf(t, earlier, earlier, "growth=5%/month")
	mentions(t, err.Error(), "is no earlier")
	_, err = forecastOf(t, sweptPlan(t), earlier, "growth=5%/month")
	mentions(t, err.Error(), "elapsed", "is needed")
	mentions(t, refusalOf(t, earlier, "forecast"), "earlier", "is needed")
}

func TestAFittedForecastStartsFromTheLastWeek(t *testing.T) {
	// The later history ends 70 days after the earlier, though it starts 84 days after.
	later := whatIf(t, grownPlan(t, 28, 0.1, nil), fmt.Sprintf("workloads/web/cpu_usage*=%.6f", math.Pow(1.1, 70/report.DaysPerMonth)))
	answer, err := forecastOf(t, grownPlan(t, 42, 0.1, nil), later, "elapsed=12w")
	if err != nil || answer.Days != 70 || !answer.Right || math.Abs(answer.Pools[0].Error) > 1e-4 {
		t.Errorf("got %+v (%v)", answer, err)
	}
}
