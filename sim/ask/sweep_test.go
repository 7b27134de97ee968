package ask_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/report"
)

// mentions fails unless a text holds some words.
func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// refusalOf is why a question cannot be asked.
func refusalOf(t *testing.T, plan *planner.Plan, question string, options ...string) string {
	t.Helper()
	_, err := ask.Named(question).Ask(plan, optionsOf(options...), today)
	if err == nil {
		t.Fatalf("%s took the options %q", question, options)
	}
	return err.Error()
}

func exhibitsOf[E report.Exhibit](answer report.Answer) (found []E) {
	for _, exhibit := range answer.Exhibits() {
		if e, ok := exhibit.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// Each host holds ten replicas.
func sweptPlan(t *testing.T) *planner.Plan {
	return planOf(t, "hosts: name,count,cpu_millicore,memory_mib,cost_per_hour; h,2,10000,1000,1", "workloads: name,replicas,cpu_millicore,cpu_usage; web,20,1000,50%")
}

func TestSweepJudgesEveryCombination(t *testing.T) {
	plan := sweptPlan(t)
	sweep := answerTo[*report.Sweep](t, plan, "sweep", "vary=hosts/h/count+=0,1,2,3", "vary=workloads/*/replicas*=1,1.5")
	if len(sweep.Runs) != 8 {
		t.Fatalf("got %d runs", len(sweep.Runs))
	}
	for i, run := range sweep.Runs {
		hosts, replicas := 2+i/2, 20+10*(i%2)
		if run.OK != (10*hosts >= replicas) || run.Safe != (10*(hosts-1) >= replicas) || run.Cost != float64(24*hosts) || run.Replicas != replicas {
			t.Errorf("%d hosts for %d replicas gave %+v", hosts, replicas, run)
		}
		if run.OK && !run.Safe && run.Bound.Rule != report.Tolerate {
			t.Errorf("%v is bound by %+v", run.Changes, run.Bound)
		}
		if again := replay(t, whatIf(t, plan, run.Changes...)).Summary; again.OK != run.OK || *again.SLAViolation != *run.SLAViolation {
			t.Errorf("%v replays as %+v", run.Changes, again)
		}
	}
	mentions(t, sweep.Sentence, "5 of 8 runs are safe; the cheapest with the most work is h count +2 and workloads' replicas ×1.5, at 2,922 a month.")
	if frontier := exhibitsOf[*report.Plot](sweep)[0].Traces[0].Points; fmt.Sprint(len(frontier), frontier[0].X, frontier[1].X, frontier[1].Y) != "2 1461 2191.5 0" {
		t.Errorf("the frontier of 30 replicas is %v", frontier)
	}
}

func TestSweepNamesTheHighestSafeRunAndReportsOneThatIsNotValid(t *testing.T) {
	sweep := answerTo[*report.Sweep](t, whatIf(t, sweptPlan(t), "pools/default/tolerate=none"), "sweep", "vary=workloads/web/cpu_usage=80%,90%,60%,lots")
	mentions(t, sweep.Sentence, "2 of 4 runs are safe; the highest is web cpu_usage 80%.")
	if busy, bad := sweep.Runs[1], sweep.Runs[3]; busy.Bound.Rule != report.MaxUtilization || bad.Valid || bad.Safe || bad.Bound.Limit != report.Validity {
		t.Errorf("got %+v and %+v", busy, bad)
	}
}

func TestSweepWithNothingSafeSaysWhatIsInTheWay(t *testing.T) {
	sweep := answerTo[*report.Sweep](t, sweptPlan(t), "sweep", "vary=hosts/h/count=1,2")
	if mentions(t, sweep.Sentence, "No run of 2 is safe; the nearest is h count 2: in pool default,"); sweep.Answered {
		t.Error("it counts as answered")
	}
	mentions(t, answerTo[*report.Sweep](t, sweptPlan(t), "sweep", "vary=pools/default/cpu_ratio=0,0.5").Sentence, "No run could be replayed", "out of range")
}

func TestSweepDrawsAMapForEachValueOfAThirdLever(t *testing.T) {
	sweep := answerTo[*report.Sweep](t, sweptPlan(t), "sweep", "vary=hosts/h/count=2,3", "vary=pools/default/cpu_ratio=1,1.5,2", "vary=pools/default/tolerate=none,host")
	maps := exhibitsOf[*report.Matrix](sweep)
	if len(maps) != 2 || maps[1].Title != "With default tolerate host" {
		t.Fatalf("got %+v", maps)
	}
	want := []string{"hosts/h/count=3", "pools/default/cpu_ratio=2", "pools/default/tolerate=host"}
	if got := maps[1].Rows[1].Squares[2].Link.Changes; !slices.Equal(got, want) {
		t.Errorf("the last square opens %q", got)
	}
}

func TestSweepKeepsCommasInsideBrackets(t *testing.T) {
	sweep := answerTo[*report.Sweep](t, sweptPlan(t), "sweep", "vary=workloads/web/program=local(1ms, cv=0.5), local(2ms)")
	if got := sweep.Levers[0].Values; !slices.Equal(got, []string{"local(1ms, cv=0.5)", "local(2ms)"}) {
		t.Errorf("got %q", got)
	}
}

func TestSweepRefusesBadLevers(t *testing.T) {
	plan, ten := sweptPlan(t), "=1,2,3,4,5,6,7,8,9,10"
	mentions(t, refusalOf(t, plan, "sweep"), "is needed")
	mentions(t, refusalOf(t, plan, "sweep", "vary=1,2"), "is not a change")
	mentions(t, refusalOf(t, plan, "sweep", "vary=-hosts/h"), "has no values")
	mentions(t, refusalOf(t, plan, "sweep", "vary=hosts/x/count=1,2"), "matches no row")
	mentions(t, refusalOf(t, plan, "sweep", "vary=hosts/h/count=1,2", "vary=hosts/h/count=3"), "same lever")
	var many []string
	for _, column := range []string{"count", "price", "speed", "gpus", "idle_watts", "max_watts"} {
		many = append(many, "vary=hosts/h/"+column+ten)
	}
	mentions(t, refusalOf(t, plan, "sweep", many...), "limit of 100,000 replays")
}
