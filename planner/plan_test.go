package planner

import (
	"testing"
	"time"
)

func TestHostDefaults(t *testing.T) {
	same(t, plan(t).HostRows, []HostRow{{Name: "h", Count: 1, PoolName: "default", Capacity: Amounts{4000, 8192}, Speed: 1, MaxReplicas: AnyNumber, State: Active, Until: Never}})
}

func TestAPoolThatOnlyHostsNameHasTheDefaults(t *testing.T) {
	pool := plan(t).Pools[0]
	same(t, pool, Pool{Name: "default", Policy: Auto, Isolation: ByShares, Preemption: PreemptByTier, Conflicts: AvoidConflicts,
		Rebalance: Rebalance{After: 5 * time.Minute}, Margin: Margin{Tolerate: ByHost}, Hosts: 1, Inventory: Amounts{4000, 8192}})
	for _, ratio := range append(pool.Ratio[:], pool.EvictAbove) {
		same(t, ratio.String(), "1")
	}
	same(t, pool.Models(Network), false)
}

func TestWorkloadDefaults(t *testing.T) {
	all := Usage{1, true}
	same(t, plan(t, "workloads: name; w").Workloads, []Workload{{
		Name: "w", Replicas: 1, Runs: 1, PeakLoad: 1, PeakGPULoad: 1, Tier: Online, MaxSlowdown: 1.25, SLATarget: 0.99, Burstable: true, Preempts: true,
		ReplicasCurve: None, Quota: None, Curve: None, MemoryCurve: None, NetworkCurve: None, GPUCurve: None, Sensitivity: None, CallGraph: None, Inside: None,
		End: Never, Duration: Never, Particulars: &Particulars{
			Every: Never, Deadline: Never, Checkpoint: Never, Usage: [KindCount]Usage{all, all, all, all}, CPULimit: Unlimited, MemoryLimit: Unlimited,
		},
	}})
}

func TestSettingDefaults(t *testing.T) {
	same(t, plan(t).Settings, Settings{Horizon: Day, SLAWindow: Day, RestartDelay: time.Minute, Seed: 1})
}

func TestTheSLAFollowsTheTier(t *testing.T) {
	p := plan(t, "workloads: name,tier,max_slowdown,sla_target; a,online-critical,,; b,online,,; c,offline,,; d,offline,2,; e,online,1.5,0")
	var got [][2]float64
	for _, w := range p.Workloads {
		got = append(got, [2]float64{w.MaxSlowdown, w.SLATarget})
	}
	same(t, got, [][2]float64{{1.1, 0.999}, {1.25, 0.99}, {0, 0.99}, {2, 0.99}, {1.5, 0}})
	same(t, []bool{p.Workloads[2].HasSLA(), p.Workloads[3].HasSLA()}, []bool{false, true})
}

func TestOnlyAWorkloadWithoutACPURequestBurstsByDefault(t *testing.T) {
	w := plan(t, "workloads: name,cpu_millicore,burstable; a,100,; b,0,; c,0,no; d,100,YES").Workloads
	same(t, []bool{w[0].Burstable, w[1].Burstable, w[2].Burstable, w[3].Burstable}, []bool{false, true, false, true})
}

func TestABlankPoolIsTheOnlyOneOrDefault(t *testing.T) {
	for pools, want := range map[string]string{"a,games,1,1": "games", "a,games,1,1; b,,1,1": "default"} {
		p := plan(t, "hosts: name,pool,cpu_millicore,memory_mib; "+pools, "workloads: name; w")
		same(t, p.Pools[p.Workloads[0].Pool].Name, want)
	}
}

func TestGPUMemoryComesFromTheCatalogue(t *testing.T) {
	h := plan(t, "hosts: name,cpu_millicore,memory_mib,gpus,gpu_model,gpu_memory_mib; a,1,1,2,T4,; b,1,1,2,T4,15000; c,1,1,2,G9,").HostRows
	same(t, []int64{h[0].GPUMemory, h[1].GPUMemory, h[2].GPUMemory, h[0].Capacity[GPU]}, []int64{16384, 15000, 0, 2000})
}

const racks = "hosts: name,count,cpu_millicore,memory_mib,zone,labels; a,3,1,1,x,disk=ssd; spare,0,1,1,x,; b,1,1,1,y,disk=ssd"

func TestHostsAreNumberedWithinTheirRow(t *testing.T) {
	p := plan(t, racks)
	var names texts
	for host := range p.Hosts {
		names = append(names, p.HostName(host))
	}
	same(t, names, texts{"a-1", "a-2", "a-3", "b"})
	for name, want := range map[string]int{"a": 0, "a-1": 0, "a-3": 2, "b": 3, "b-1": 3, "a-4": None, "a-0": None, "a-01": None, "a-": None, "spare": None} {
		got, _ := p.FindHost(name)
		same(t, got, want)
	}
}

func TestReplicasBeyondTheHostListHaveNoHost(t *testing.T) {
	p := plan(t, racks, "workloads: name,replicas,host; w,4,a-2 | | b")
	w := &p.Workloads[0]
	same(t, []int{p.HostOf(w, 0), p.HostOf(w, 1), p.HostOf(w, 2), p.HostOf(w, 3)}, []int{1, None, 3, None})
}

func TestEventsPickHosts(t *testing.T) {
	for cell, want := range map[string][]HostRange{
		"a": {{0, 3}}, "a-2": {{1, 1}}, "a-3|b": {{2, 1}, {3, 1}}, "zone=y": {{3, 1}}, "disk=ssd": {{0, 3}, {3, 1}}, "disk=ssd zone=x": {{0, 3}},
	} {
		same(t, plan(t, racks, "events: time,hosts; 1h,"+cell).Events, []Event{{Time: time.Hour, Until: Never, Hosts: want, State: Lost}})
	}
}

func TestDefaultHorizon(t *testing.T) {
	const h = time.Hour
	for name, c := range map[string]struct {
		table string
		want  time.Duration
	}{
		"a day after the last start":            {"workloads: name,start; a,1h; b,5h", 29 * h},
		"a day after an event":                  {"events: time,hosts; 2d,h", 3 * Day},
		"a day after a recovery":                {"events: time,until,hosts; 2d,4d,h", 5 * Day},
		"a day after a delivery":                {"hosts: name,cpu_millicore,memory_mib,from; h,1,1,1w", 8 * Day},
		"a day after a retirement":              {"hosts: name,cpu_millicore,memory_mib,until; h,1,1,2w", 15 * Day},
		"the last end":                          {"workloads: name,end; a,50h", 50 * h},
		"no less than a day":                    {"workloads: name,end; a,1h", Day},
		"a task's duration does not count":      {"workloads: name,duration; a,9d", Day},
		"the longest curve's period":            {"curves: curve,time,value,repeat; a,0,1,1w; b,0,1,2d", Week},
		"the whole days of a curve played once": {"curves: curve,time,value,repeat; a,0,1,no; a,49h,2,", 3 * Day},
		"the setting":                           {"settings: name,value; horizon,90m", 90 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) { same(t, plan(t, c.table).Settings.Horizon, c.want) })
	}
}

func TestTasksRepeatWithTheirChain(t *testing.T) {
	p := plan(t, "settings: name,value; horizon,3d",
		"workloads: name,replicas,start,duration,every,after; report,1,,1m,,load; load,2,,1m,,fetch; fetch,3,2h,1m,1d,; edge,1,1d,1m,1d,; once,1,,1m,,")
	var runs []int
	for _, w := range p.Workloads {
		runs = append(runs, w.Runs)
	}
	same(t, runs, []int{3, 3, 3, 2, 1})
	same(t, p.ChainOrder, []int32{2, 3, 4, 1, 0})
	same(t, []time.Duration{p.Workloads[0].Every, p.Workloads[2].RunStart(2)}, []time.Duration{Day, 50 * time.Hour})
	same(t, p.Replicas, 3+6+9+2+1)
}

func TestATaskThatRepeatedBeforeTheStartKeepsItsTime(t *testing.T) {
	w := plan(t, "settings: name,value; start,2027-03-05", "workloads: name,start,duration,every; a,2027-03-01 02:00,1m,1d; b,2027-03-01,1m,1d; c,,1m,1d").Workloads
	same(t, []time.Duration{w[0].Start, w[1].Start, w[2].Start}, []time.Duration{2 * time.Hour, 0, 0})
}

func TestRoundingSurvivesFloats(t *testing.T) {
	w := Workload{Replicas: 100}
	same(t, []int{w.ReplicasDue(0.07), w.ReplicasDue(0.071), w.ReplicasDue(1.1), w.ReplicasDue(0)}, []int{7, 8, 110, 0})
	same(t, []int64{MemoryInUse(100, 1.005), MemoryInUse(100, 1.004), MemoryInUse(5, 0.5)}, []int64{101, 100, 3})
}

func TestSensitivityIsJoinedByStraightLines(t *testing.T) {
	s := plan(t, "sensitivity: name,membw_gbps,speed,from; s,30,0.5,; s,10,1,; s,0,0.9,offline").Sensitivities[0]
	all := s.Curves[FromAll]
	same(t, []float64{all.At(0), all.At(10), all.At(20), all.At(30), all.At(99), s.Curves[FromOffline].At(5)}, []float64{1, 1, 0.75, 0.5, 0.5, 0.9})
	same(t, s.Curves[FromOnline], nil)
}

func TestTheDigestFollowsContentAlone(t *testing.T) {
	digests := map[Digest]bool{}
	for _, text := range (texts{"workloads: name,job; ab,c", "workloads: name,job; a,bc", "workloads: name,env; ab,c", "workloads: name; a; b", "workloads: name; ab", "pools: name; ab"}) {
		same(t, book(text).Digest(), book(text).Digest())
		digests[book(text).Digest()] = true
	}
	same(t, len(digests), 6)
}
