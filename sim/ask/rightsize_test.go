package ask_test

import (
	"math"
	"testing"

	"headroom/planner"
	"headroom/sim/report"
)

func TestRightsizeFreesHosts(t *testing.T) {
	// 40 replicas peak at 0.4 cores. At half a core they fill two hosts, and a third is the spare. At 2 cores they need nine.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,10,10000,100000,100", "curves: curve,time,value; day,0,1; day,12h,2",
		"workloads: name,replicas,cpu_millicore,cpu_usage,curve; web,40,2000,10%,day")
	answer := answerTo[*report.Rightsize](t, plan, "rightsize", "margin=25%")
	mentions(t, report.AnswerText(answer), "1 workload can give back 60 cores, which frees 6 hosts.", "1 host could go even with no cuts")
	after := whatIf(t, plan, answer.Changes...)
	if *answer.Workloads[0].CPU != (report.Size{Request: 2000, PeakUse: 400, Proposed: 500}) || after.Hosts != 3 || !isSafe(t, after) {
		t.Errorf("got %q", answer.Changes)
	}
}

func TestRightsizeKeepsUseAndLimits(t *testing.T) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus,speed; fast,1,64000,100000,4,1; slow,1,64000,100000,4,0.5", "curves: curve,time,value; half,0,0.5",
		"traffic: service,qps; api,10",
		"workloads: name,cpu_millicore,cpu_usage,memory_mib,memory_usage,memory_limit,pinned_cpu,gpus,gpu_usage,duration,curve,program"+
			"; service,4000,10%,4096,25%,yes,,,,,,; task,4000,333,,,,,,,1h,,; pinned,8000,10%,,,,yes,,,,,; shared,,,,,,,0.5,12.5%,,,; tiny,100,0.5%,,,,,,,,,"+
			"; by-curve,4000,,,,,,0.5,,1h,half,; api,4000,,4096,100,,,,,,,local(1ms)"+
			"; whole,,,,,,,2,10%,,,; blank,4000,,4096,,,,,,,,; assumed,4000,~10%,,,,,,,,half,; close,1000,38%,,,,,,,,,")
	answer := answerTo[*report.Rightsize](t, plan, "rightsize")
	want := map[string]planner.Amounts{
		"service": {960, 1232}, "task": {400}, "pinned": {2000}, "shared": {planner.GPU: 80}, "tiny": {10}, "by-curve": {2400, 0, 0, 500}, "api": {4000, 128},
	}
	for i, w := range whatIf(t, plan, answer.Changes...).Workloads {
		was := plan.Workloads[i]
		if request, cut := want[w.Name]; cut && w.Request != request || !cut && w.Request != was.Request || w.MemoryLimit != was.MemoryLimit {
			t.Errorf("%s asks for %v, with a limit of %d", w.Name, w.Request, w.MemoryLimit)
		}
		for _, k := range planner.Kinds {
			if math.Abs(w.Use(k)-was.Use(k)) > 1e-9 {
				t.Errorf("%s used %v of %v, and now uses %v", w.Name, was.Use(k), k, w.Use(k))
			}
		}
	}
	if answer.Left != (report.LeftAlone{Unmeasured: 3, Fixed: 2}) {
		t.Errorf("it leaves %+v alone", answer.Left)
	}
}

func TestRightsizeDropsACutThatHarms(t *testing.T) {
	// The hog takes all that it can, and what is left to shy goes by the weight of its request.
	plan := planOf(t, "hosts: name,pool,cpu_millicore,memory_mib; a,a,10000,1000; b,b,10000,1000", "pools: name,cpu_ratio,tolerate; a,2,none; b,1,none",
		"workloads: name,pool,cpu_millicore,cpu_usage,burstable,max_slowdown; shy,a,10000,4000,,1.1; hog,a,10000,10000,yes,100; loner,b,4000,1000,,")
	answer := answerTo[*report.Rightsize](t, plan, "rightsize")
	if len(answer.Workloads) != 1 || answer.Workloads[0].Name != "loner" || !replay(t, whatIf(t, plan, answer.Changes...)).Summary.OK {
		t.Errorf("got %q", answer.Changes)
	}
	mentions(t, report.AnswerText(answer), "1 more workload is not cut, since with every cut made, shy misses")
	mentions(t, answerTo[*report.Rightsize](t, plan, "rightsize", "pool=a").Sentence, "no cut was found harmless")
}

func TestRightsizeDoesNotJudgeUnmeasuredUse(t *testing.T) {
	answer := answerTo[*report.Rightsize](t, planOf(t, "hosts: name,cpu_millicore,memory_mib; h,10000,1000", "workloads: name,cpu_millicore; web,1000"), "rightsize")
	mentions(t, answer.Sentence, "1 workload cannot be judged in full until its use is measured")
}

func TestRightsizeTakesTheLargestSavingsFirst(t *testing.T) {
	plan := planOf(t, "hosts: name,cpu_millicore,memory_mib; h,64000,1000", "workloads: name,replicas,cpu_millicore,cpu_usage; few,1,4000,1000; many,10,2000,1000")
	answer := answerTo[*report.Rightsize](t, plan, "rightsize", "most=1", "margin=0")
	mentions(t, report.AnswerText(answer), "1 workload can give back 10 cores", "1 smaller workload could give back 3 cores more")
}
