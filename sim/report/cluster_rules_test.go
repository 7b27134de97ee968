package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"headroom/sim"
)

// whereAll lists the hosts of each workload at the end.
func whereAll(r *Report) string {
	var places []string
	for _, w := range r.Workloads {
		places = append(places, fmt.Sprint(w.Name, w.Hosts))
	}
	return strings.Join(places, " ") + "."
}

func TestAPerHostWorkloadFollowsTheHosts(t *testing.T) {
	r := replayed(sim.Options{}, tenHours,
		"hosts: name,count,cpu_cores,memory_gib,from,taints,state; h,2,4,16,,,; late,1,4,16,5h,,; gpu,1,4,16,,gpu,; cordoned,1,4,16,,,decommissioning",
		"workloads: name,replicas,tier,cpu_cores,per_host; web,4,online-critical,2,; agent,9,online,1,yes",
		"events: time,until,hosts; 2h,4h,h-2")
	// The agent is the lower tier, yet it has its core on every host before web, and keeps it.
	expect(t, whereAll(r), "web[h-1 h-2 late] agent[h-1 h-2 late cordoned].")
	agent, _ := r.Workload("agent")
	if hours := agent.Ran / 3600; agent.Wait != 0 || agent.Evictions != 0 || hours != 10+8+5+10 {
		t.Errorf("the agent waits %v s, is evicted %d times and runs %v h", agent.Wait, agent.Evictions, hours)
	}
}

func TestAPerHostReplicaPreemptsOrWaitsForItsOwnHost(t *testing.T) {
	r := replayed(sim.Options{}, tenHours, "hosts: name,count,cpu_cores,memory_gib,taints; h,3,4,16,; old,1,4,16,retiring",
		"workloads: name,tier,cpu_cores,per_host,host,duration; db,online-critical,4,,h-1,; batch,offline,4,,h-2,20h; agent,online,1,yes,old,")
	expect(t, whereAll(r), "db[h-1] batch[] agent[h-2 h-3 old].")
	expect(t, why(r, "agent"), "At the end it is missing from 1 host: it needs 1 core; 1 host lacks CPU; the nearest, h-1, is 1 core short.")
}

func TestTaintsKeepOutAllButThoseThatTolerateThem(t *testing.T) {
	r := replayed(sim.Options{}, "hosts: name,cpu_cores,memory_gib,taints; gpu,64,64,gpu=yes:NoExecute; spot,8,64,spot:PreferNoSchedule; plain,2,16,",
		"workloads: name,replicas,cpu_cores,tolerations; web,2,2,; train,1,16,gpu; big,1,16,gpu=no")
	expect(t, whereAll(r), "web[plain spot] train[gpu] big[].")
	expect(t, why(r, "big"), "1 host has a taint that it does not tolerate; of the other 2, 2 lack CPU")
	expect(t, r.HeadroomSentence(r.Supplies()[0]), "Taints keep some of the work off 1 host, with 64 cores of its capacity.")
	alone := replayed(sim.Options{}, "hosts: name,cpu_cores,memory_gib,taints; gpu,64,64,gpu=yes", "workloads: name,cpu_cores; web,1")
	expect(t, why(alone, "web"), "the nearest, gpu, has the taint gpu=yes:NoSchedule.")
}

func TestHostsThatAreRuledOutAreNotCountedAsLackingRoom(t *testing.T) {
	r := replayed(sim.Options{}, "hosts: name,count,cpu_cores,memory_gib,zone,taints; small,30,2,4,a,; kept,2,2,4,a,x; large,3,8,64,b,; lone,1,8,8,c,",
		"workloads: name,cpu_cores,memory_gib,memory_usage,selector; wide,9,16,1%,zone=b; tall,9,16,1%,zone=c")
	expect(t, why(r, "wide"), "33 hosts do not match its selector; of the other 3, 3 lack CPU; the nearest, large-1, is 1 core short.")
	expect(t, why(r, "tall"), "35 hosts do not match its selector; the other one lacks CPU and lacks memory;")
}

func TestAHostTakesNoMoreThanItsMaxReplicas(t *testing.T) {
	r := replayed(sim.Options{}, "hosts: name,cpu_cores,memory_gib,max_pods; h,64,64,3",
		"workloads: name,replicas,tier,cpu_cores,start; batch,2,offline,1,0; web,4,online,1,1h")
	expect(t, whereAll(r), "batch[] web[h h h].")
	expect(t, why(r, "web"), "1 host already runs its max_replicas")
}

func TestALostZoneHoldsBackAWorkloadWithAMaxSkewUntilItIsDecommissioned(t *testing.T) {
	const (
		zones = "hosts: name,cpu_cores,memory_gib,zone; a,16,16,a; b,16,16,b; c,16,16,c"
		web   = "workloads: name,replicas,cpu_cores,max_skew; web,6,1,zone=1"
	)
	lost := replayed(sim.Options{}, zones, web, "events: time,hosts,state; 1h,zone=c,lost")
	expect(t, whereAll(lost), "web[a b a b].")
	expect(t, lost.Verdict().Sentence(), "web is held back by its max_skew.")
	expect(t, why(lost, "web"), "2 hosts would break its max_skew")
	expect(t, why(lost, "web"), "no zone may be more than 1 ahead of zone c, which runs 0 and still counts though it takes no work.")
	expect(t, whereAll(replayed(sim.Options{}, zones, web, "events: time,hosts,state; 1h,zone=c,decommissioned")), "web[a b a a b b].")

	later := replayed(sim.Options{}, zones, web, "events: time,hosts,state; 1h,zone=c,lost; 3h,zone=c,decommissioned")
	expect(t, fmt.Sprint(later.Workloads[0].Wait/3600, " h, ", whereAll(later)), "4 h, web[a b a a b b].")
}

func TestRebalancingMovesWorkOnceAndLosesNone(t *testing.T) {
	const pool = "pools: name,rebalance,cpu_ratio; default,yes,4"
	r := replayed(sim.Options{}, twoHosts, tenHours, pool,
		"workloads: name,cpu_cores,cpu_usage,host,duration; small,2,50%,h-1,; job,3,100%,h-1,2h")
	expect(t, csvOf(r.MoveTable(Link{})), "300,job,1,h-1,CPU,1,h-2,0.75\n")
	expect(t, r.EvictionSentence(), "Nothing is evicted. Rebalancing makes 1 move off 1 overloaded host, without stopping anything.")
	if finish := *r.Workloads[1].Finish; finish != 7200 {
		t.Errorf("the job finishes at %v s", finish)
	}

	// The two hosts take turns at being overloaded, and each time only the mover would fit on the other.
	seesaw := replayed(sim.Options{}, twoHosts, tenHours, pool,
		"workloads: name,cpu_cores,curve,host,selector; day,3,day,h-1,host=h-1; night,3,night,h-2,host=h-2; mover,1,,h-1,",
		"curves: curve,time,value,repeat; day,0,1,2h; day,1h,0,; night,0,0,2h; night,1h,1,")
	expect(t, fmt.Sprint(len(seesaw.Moves), " ", whereAll(seesaw)), "1 day[h-1] night[h-2] mover[h-2].")
}

func TestOnlyReplicasThatLostTheirHostRestartPastTheRatio(t *testing.T) {
	tables := []string{twoHosts, tenHours, "events: time,hosts; 1h,h-2", "workloads: name,replicas,cpu_cores,cpu_usage,memory_gib,memory_usage; vm,2,3,50%,4,100%"}
	expect(t, why(replayed(sim.Options{}, tables...), "vm"), "1 replica still waits: pool sold out")

	tables = append(tables, "pools: name,failover_oversell; default,yes")
	r := replayed(sim.Options{}, tables...)
	expect(t, fmt.Sprint(r.Summary.OK, *r.Pools[0].CPU.MinHeadroom, " ", whereAll(r)), "true -2000 vm[h-1 h-1].")
	expect(t, r.EvictionSentence(), "In pool default, failover_oversell restarts 1 replica that would otherwise wait, 1 h 1 min in.")

	tables[3] = "workloads: name,replicas,cpu_cores,memory_gib,memory_usage,start; vm,2,3,10,100%,; new,1,2,1,100%,2h"
	full := replayed(sim.Options{}, tables...)
	expect(t, whereAll(full), "vm[h-1] new[].")
	expect(t, why(full, "vm"), "only where its memory in use and all else fit")
}

func TestEveryPlaceSaysWhenAMissedSLARestsOnUnmeasuredUse(t *testing.T) {
	const oversold = "pools: name,cpu_ratio; default,4"
	r := replayed(sim.Options{}, oneHost, oversold,
		"workloads: name,cpu_cores,cpu_usage,memory_gib,memory_usage; guessed,8,,1,50%; measured,8,100%,1,50%; huge,9,,1,")
	expect(t, r.Verdict().Sentence(), "3 services miss their SLA (2 on use that nobody measured)")
	expect(t, r.RiskSentence(), "miss it (2 on use that nobody measured).")
	expect(t, why(r, "guessed"), "guessed misses its 99% SLA, on CPU use that nobody measured.")
	expect(t, why(r, "guessed"), "Use is assumed here, its own included")
	expect(t, why(r, "measured"), "that of other replicas on the hosts included, so the real cluster may do better; measured figures in cpu_usage would settle it.")
	expect(t, why(r, "huge"), "huge misses its 99% SLA. ") // it fits no host whatever it uses
	expect(t, r.Text(), "measured misses its 99% SLA, on CPU use that nobody measured.")
	expect(t, r.Text(), "2 at risk on unmeasured use")
	expect(t, csvOf(r.SLATable()), `mostly from guessed",CPU`+"\n")
	expect(t, r.SLATable().Row(1)[1].Text, "misses SLA on unmeasured use")
	expect(t, string(must(json.Marshal(r.Result))), `"at_risk":true,"unmeasured_use":["CPU"]`)

	known := replayed(sim.Options{}, oneHost, oversold, "workloads: name,replicas,cpu_cores,cpu_usage,memory_gib; web,2,8,100%,1")
	expect(t, why(known, "web"), "web misses its 99% SLA. ") // its memory is unmeasured, but has no part in that

	memory := replayed(sim.Options{}, oneHost, "pools: name,memory_ratio; default,2", "workloads: name,replicas,memory_gib,host; web,2,10,h|h")
	expect(t, why(memory, "web"), "on memory use that nobody measured")

	latency := replayed(sim.Options{}, oneHost, oversold, "settings: name,value; horizon,10m",
		"workloads: name,cpu_cores,program,replicas; api,1,local(10ms),1; hog,8,,3", "traffic: service,qps,latency_target; api,10,15ms")
	expect(t, latency.Story(latency.ServicesByRisk()[0]), "takes its CPU, on CPU use that nobody measured")
}
