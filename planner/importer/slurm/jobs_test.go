package slurm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
)

const hour = 3600

func TestStepsGiveTheirJobItsUse(t *testing.T) {
	o := run(t, twoNodes, sacct("JobID|State|Start|End|NNodes|NTasks|NodeList|AllocTRES|TotalCPU|MaxRSS",
		"1|COMPLETED|@00:00|@01:00|2||n[1-2]|billing=99,cpu=8,mem=7.50G,node=2|02:00:00|",
		"1.batch|COMPLETED|@00:00|@01:00|1|1|n1|cpu=4|00:01.500|700M",
		"1.0|COMPLETED|@00:00|@01:00|2|4|n[1-2]|cpu=8|01:59:58|524288000",
		"2|TIMEOUT|@00:00|@02:00|1||n1|cpu=1,mem=1G|00:00:00|",
		"3|CANCELLED by 1001|@00:00|@00:30|1||n1|cpu=1,mem=1G|1-00:00:00|",
		"3.batch|CANCELLED|@00:00|@00:30|1|1|n1|cpu=1|1-00:00:00|2097152K",
		"4|CANCELLED by 0|None|@00:10|1||None assigned||00:00:00|",
		"5|FAILED|@00:10|@00:10|1||n1|cpu=1|00:00:00|",
		"9.batch|FAILED|@00:10|@00:10|1||n1|cpu=1|00:00:00|"))
	o.Has(planner.Workloads, "name replicas gang max_per_host cpu_millicore memory_mib duration cpu_usage memory_usage host",
		"1,2,yes,1,4000,3840,3600s,25%,1000Mi,n1|n2", "2,1,,,1000,1024,7200s,,,n1", "3,1,,,1000,1024,1800s,100%,1024Mi,n1")
	o.Says("Skipped 1 job (never started): 4", "(ran for less than a second): 5", "(its job is not listed above it): 9.batch")
	o.ran("1", 0, hour)
	o.ran("3", 0, hour/2)
	o.stands()
}

func TestOldFieldsGiveRequests(t *testing.T) {
	run(t, strings.Replace(twoNodes, "(null)", "gpu:2", 1), sacct("JobID|Start|Elapsed|NNodes|AllocCPUS|ReqMem|ReqGRES|",
		"1|@00:00|1-01:00:00|2|4|1000Mc|gpu:1|", "2|@00:00|10:00|2|4|2Gn||", "3|@00:00|10:00|2|4|3000||", "4|@00:00|10:00|1|1|0?||")).
		Has(planner.Workloads, "cpu_millicore memory_mib gpus duration", "2000,2000,1,90000s", "2000,2048,,600s", "2000,1500,,600s", "1000,,,600s")
}

func TestRunningJobsKeepTheirNodesAndPendingOnesWait(t *testing.T) {
	o := run(t, twoNodes, sacct("JobID|Partition|State|Submit|Eligible|Start|End|Timelimit|NodeList|ReqTRES|AllocTRES",
		"7_[2-8:2%1]|main,gone|PENDING|@00:00|@00:00|Unknown|Unknown|01:00:00|None assigned|cpu=8,node=1|",
		"7_2|main|RUNNING|@00:00|@00:00|@00:00|Unknown|03:00:00|n2|cpu=8,node=1|cpu=8,node=1",
		"8|main|RUNNING|@01:00|@01:00|@01:00|Unknown|UNLIMITED|n1|cpu=1,node=1|cpu=8,node=1",
		"9|main|PENDING|@00:30|Unknown|Unknown|Unknown|01:00:00|None assigned|cpu=1,node=1|"))
	o.Has(planner.Workloads, "name job replicas gang duration selector host", "7_2,7,1,,10800s,,n2", "8,,1,,,,n1", "7_[2-8:2%1],7,3,,3600s,,")
	o.ran("7_[2-8:2%1]", 3*hour, 6*hour)
	o.Says("held, or waiting", "never to end")
	o.stands()
}

func TestEachTaskOfAnArrayOnSeveralNodesIsAGang(t *testing.T) {
	run(t, twoNodes, sacct(jobHeader+"5_[1,3]|a|main|q|PENDING|@00:00|Unknown|Unknown|None assigned|cpu=4,node=2")).
		Has(planner.Workloads, "name replicas gang", "5_1,2,yes", "5_3,2,yes")
}

func TestRequeuedRunsCountButRepeatedRecordsDoNot(t *testing.T) {
	first := sacct(jobHeader+"1|a|main|q|REQUEUED|@00:00|@00:00|@01:00|n1|cpu=8", "1|a|main|q|PENDING|@01:00|Unknown|Unknown|None assigned|cpu=8",
		"2|a|main|q|RUNNING|@00:00|@00:00|Unknown|n2|cpu=8")
	second := sacct(jobHeader+"1|a|main|q|REQUEUED|@00:00|@00:00|@01:00|n1|cpu=8", "1|a|main|q|COMPLETED|@01:00|@02:00|@04:00|n1|cpu=8",
		"2|a|main|q|COMPLETED|@00:00|@00:00|@03:00|n2|cpu=8")
	run(t, twoNodes, first).Has(planner.Workloads, "name slurm_state", "1,REQUEUED", "2,RUNNING", "1#2,PENDING")
	for _, o := range []outcome{run(t, twoNodes, first, second), run(t, second+first+twoNodes)} {
		o.Has(planner.Workloads, "name duration slurm_wait_s", "1,3600s,0", "2,10800s,0", "1#2,7200s,3600")
		o.Says("Skipped 3 job records")
	}
}

func TestBarsInFreeTextShiftNothingAndAreNotKept(t *testing.T) {
	o := run(t, twoNodes, sacct("JobID|JobName|State|Start|End|Constraints|AllocTRES|SubmitLine",
		"1|a|b|c|COMPLETED|@00:00|@01:00||cpu=1|sbatch", "2|x|COMPLETED|@00:00|@01:00|ib|opa|cpu=2|sbatch",
		"3|x|COMPLETED|@00:00|@01:00||cpu=3|sbatch --export=TOKEN=hunter2 --wrap 'a | b", "echo hunter2'"), scontrol)
	o.Has(planner.Workloads, "name cpu_millicore", "1,1000", "2,2000", "3,3000")
	kept := strings.Join(o.Imported.Notes, "")
	for _, table := range o.book().Tables() {
		for _, cells := range table.Columns {
			kept += cells.Joined()
		}
	}
	if strings.Contains(kept, "hunter2") {
		t.Errorf("a secret is kept: %s", kept)
	}
}

func TestGPUsOfJobs(t *testing.T) {
	nodes := "NODELIST|CPUS|MEMORY|GRES\ng[1-2]|8|16000|gpu:v100:2,gpu:t4:1,shard:12\nm|8|16000|gpu:a100_3g.20gb:1,gpu:a100_1g.5gb:3\n"
	o := run(t, nodes, sacct("JobID|Start|End|NodeList|AllocTRES",
		"1|@00:00|@01:00|g1|cpu=1,gres/gpu=2,gres/gpu:v100=2,gres/gpumem=9G,gres/gpuutil=80",
		"2|@01:00|@02:00|g[1-2]|cpu=2,gres/gpu=3",
		"3|@02:00|@03:00|m|cpu=3,gres/gpu=3,gres/gpu:a100_1g.5gb=2,gres/gpu:a100_3g.20gb=1",
		"4|@03:00|@04:00|g2|cpu=1,gres/shard=2"))
	o.Has(planner.Workloads, "name replicas cpu_millicore gpus gpu_models gpu_profile host",
		"1,1,1000,2,v100,,g1", "2,1,1000,2,,,g1", "2~2,1,1000,1,,,g2", "3,2,1000,,A100 SXM4 40GB,1g.5gb,m|m", "3~2,1,1000,,A100 SXM4 40GB,3g.20gb,m", "4,1,1000,0.5,,,g2")
	o.ran("3~2", 2*hour, 3*hour)
	o.stands()
}

func TestAJobOnUnlikeNodesKeepsItsTotals(t *testing.T) {
	o := run(t, twoNodes+"big|main|24|48000|(null)|idle\n", sacct(jobHeader+"1|a|main|q|COMPLETED|@00:00|@00:00|@01:00|big,n[1-2]|cpu=40,mem=80000M"))
	o.Has(planner.Workloads, "name job replicas cpu_millicore memory_mib", "1,1,1,24000,48000", "1~2,1,2,8000,16000")
	o.stands()
}

func TestAJobLargerThanItsNodeIsNowTakesAllOfIt(t *testing.T) {
	o := run(t, twoNodes, sacct(jobHeader+"1|a|main|q|COMPLETED|@00:00|@00:00|@01:00|n2|cpu=16,mem=64G"))
	o.Has(planner.Workloads, "cpu_millicore memory_mib host", "8000,16000,n2")
	o.Says("Cut down to the size")
	o.stands()
}

func TestNodesThatAreOutNowStillRunTheirPastJobs(t *testing.T) {
	o := run(t, strings.Replace(twoNodes, "idle", "down*", 1)+"n3|main|8|16000|(null)|idle\n", sacct(jobHeader+"1|a|main|q|NODE_FAIL|@00:00|@00:00|@01:00|n1|cpu=8",
		"2|a|main|q|COMPLETED|@00:00|@01:00|@02:00|retired|cpu=8", "3|a|main|q|COMPLETED|@00:00|@01:00|@02:00|retired|cpu=64"))
	o.Has(planner.Hosts, "name state", "n1,active", "n2,lost", "n3,active")
	o.Has(planner.Events, "time hosts state", "2025-03-01 01:00:00,n1,lost")
	o.ran("1", 0, hour)
	o.ran("2", hour, 2*hour)
	o.Says("(it fits none of the listed nodes): 3", "Placed by the replay")
	o.stands()
}

func TestOversubscriptionSetsTheRatios(t *testing.T) {
	o := run(t, twoNodes, sacct(jobHeader+"1|a|main|q|COMPLETED|@00:00|@00:00|@01:00|n[1-2]|cpu=16,mem=32000M", "2|a|main|q|COMPLETED|@00:00|@00:30|@02:00|n1|cpu=8,mem=8000M"))
	o.Has(planner.Pools, "cpu_ratio memory_ratio", "1.5,1.25")
	o.ran("2", hour/2, 2*hour)
	o.Has(planner.Workloads, "cpu_usage memory_usage", "~50%,~66.66%", "~50%,~66.66%")
	o.Says("Use is scaled down for 2 jobs")
	o.stands()
}

var contended = sacct(jobHeader+"1|a|main|low|COMPLETED|@00:00|@00:00|@02:00|n[1-2]|cpu=16", "2|b|fast|high|COMPLETED|@01:00|@05:00|@06:00|n1|cpu=8")

func TestQueuedJobsWaitOnlyForRoom(t *testing.T) {
	run(t, twoNodes, contended).ran("2", 5*hour, 6*hour)
	o := runWith(t, importer.Answers{"jobs": "queued", "tiers": "qos:high=online"}, twoNodes, contended)
	o.ran("2", 2*hour, 3*hour)
	o.Has(planner.Workloads, "tier selector", "offline,", "online,")
	o.Says("had waited 2h on average", "No node is in the partition fast")
}

func TestByDefaultWaitsAnswerToTheHosts(t *testing.T) {
	o := runWith(t, nil, twoNodes, contended)
	o.ran("2", 2*hour, 3*hour)
	o.after("+hosts/n3", "hosts/n3/pool=slurm", "hosts/n3/cpu_millicore=8000", "hosts/n3/memory_mib=16000").ran("2", hour, 2*hour)
}

func TestTheConfigurationSetsQueueAndPreemption(t *testing.T) {
	const config = "Configuration data as of 2025-03-01T00:00:00\nAuthType = auth/munge\nPreemptMode             = REQUEUE\nPreemptType             = preempt/"
	const partitions = "PartitionName=main PriorityTier=1 OverSubscribe=NO\nPartitionName=fast\n   PriorityTier=10 OverSubscribe=FORCE:4\n"
	for name, c := range map[string]struct {
		files      []string
		pool       string
		secondFrom float64
	}{
		"by partition": {[]string{config + "partition_prio\n", partitions}, "backfill,first-fit,priority,1", hour},
		"by QoS":       {[]string{config + "qos\n", "Name|Preempt\nlow|\nhigh|low\n"}, "backfill,first-fit,priority,1", hour},
		"by evidence":  {[]string{sacct(jobHeader + "3|a|main|low|PREEMPTED|@09:00|@09:00|@10:00|n1|cpu=1")}, "backfill,first-fit,priority,1", hour},
		"never":        {[]string{config + "none\nSchedulerType = sched/builtin\nSelectTypeParameters = CR_CORE,CR_LLN\n", partitions}, "fifo,least-allocated,no,1", 2 * hour},
		"shared CPUs":  {[]string{"PartitionName=main OverSubscribe=FORCE:2\n"}, "backfill,first-fit,no,2", hour},
	} {
		t.Run(name, func(t *testing.T) {
			o := runWith(t, importer.Answers{"jobs": "queued"}, append(c.files, twoNodes, contended)...)
			o.Has(planner.Pools, "queue policy preemption cpu_ratio", c.pool)
			if got := *o.workload("2").FirstStart; got != c.secondFrom {
				t.Errorf("the second job starts at %v", got)
			}
		})
	}
}

func TestJobsThatWerePendingPreemptNothing(t *testing.T) {
	o := run(t, twoNodes, "PreemptType = preempt/qos\nName|Preempt\nhigh|low\n", sacct(jobHeader+"1|a|main|low|RUNNING|@00:00|@00:00|Unknown|n[1-2]|cpu=16",
		"2|b|main|high|PENDING|@01:00|Unknown|Unknown|None assigned|cpu=8"))
	o.Has(planner.Workloads, "priority preempts", ",", "1,no")
	o.evictsNothing()
}

const associations = "Account|User|Par Name|GrpTRES\nroot|||\nlab||root|cpu=8,mem=1T,node=3\na||lab|\na|u1||cpu=1\nc||lab|cpu=99,gres/gpu=0\nb||root|\n"

func TestAccountsShareTheLimitAboveThem(t *testing.T) {
	o := run(t, associations, twoNodes, contended)
	o.Has(planner.Quotas, "product cpu_millicore memory_mib gpus", "lab,8000,1048576,unlimited", "c,8000,1048576,0", "b,unlimited,unlimited,unlimited")
	o.Has(planner.Workloads, "product account", "lab,a", "b,")
	o.Says("Skipped 1 association", "node=3 of lab", "Quotas do not nest")
}

func TestFilesCanComeOneAtATime(t *testing.T) {
	o := run(t, scontrol, "SchedulerType = sched/builtin\n")
	o = o.again(associations)
	o = o.again(sacct(jobHeader + "1|b|long|q|COMPLETED|@00:00|@00:00|@01:00|c1|cpu=28"))
	o.Has(planner.Workloads, "name replicas selector host", "allocated.g1,0,,", "allocated.c1,0,,", "1,1,partition=long,c1")
	o.Has(planner.Pools, "queue", "fifo")
	o.ran("1", 0, hour)
	o.stands()
	o = o.again(scontrol)
	o.Has(planner.Workloads, "replicas", "0", "0", "1")
}

func TestALaterExportTakesThePlaceOfWhatItCovers(t *testing.T) {
	down := strings.Replace(twoNodes, "idle", "down", 1) + "n3|main|8|16000|(null)|idle\n"
	first := run(t, down, contended, associations, "SchedulerType = sched/builtin\n")
	first.Has(planner.Events, "hosts", "n1", "n2")

	o := first.again(contended + sacct("3|new|main|low|COMPLETED|@07:00|@07:00|@08:00|n3|cpu=1"))
	o.Has(planner.Hosts, "name cpu_millicore", "n1,8000", "n2,8000", "n3,8000")
	o.Has(planner.Events, "hosts", "n1", "n2")
	o.Has(planner.Quotas, "product cpu_millicore", "lab,8000", "c,8000", "b,unlimited", "new,unlimited")
	o.Has(planner.Workloads, "product", "lab", "b", "new")
	o.Has(planner.Pools, "queue policy", "fifo,first-fit")

	o = first.again(twoNodes, sacct(jobHeader+"3|b|main|low|COMPLETED|@07:00|@07:00|@08:00|n1|cpu=1"), "Account|GrpTRES\nlab|\nb|cpu=4\n")
	o.Has(planner.Hosts, "name state", "n1,active", "n2,active")
	o.Has(planner.Events, "hosts")
	o.Has(planner.Workloads, "name", "3")
	o.Has(planner.Quotas, "product cpu_millicore", "lab,unlimited", "b,4000")
	o.Has(planner.Pools, "queue", "fifo")
	o.ran("3", 0, hour)
}

func TestTheSampleAsksForNodesAndThenImports(t *testing.T) {
	data := os.Getenv("HEADROOM_DATA")
	if data == "" {
		t.Skip("HEADROOM_DATA is not set; it names the folder that holds the public traces")
	}
	text, err := os.ReadFile(filepath.Join(data, "samples", "slurm-sacct-header.txt"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tryImport(nil, string(text)); err == nil || !strings.Contains(err.Error(), "add the output of scontrol show nodes") {
		t.Errorf("alone: %v", err)
	}
	run(t, string(text), strings.Replace(twoNodes, "n[1-2]", "pe2", 1)).
		Has(planner.Workloads, "cpu_millicore memory_mib duration cpu_usage memory_usage", "2000,2200,12805s,0.05%,225Mi", "1000,500,17s,4.72%,1Mi")
}

func TestAJobSelectsItsPartitionOnlyIfThatLeavesOutANode(t *testing.T) {
	job := func(id, partition string) string {
		return id + "|a|" + partition + "|q|COMPLETED|@00:00|@00:00|@01:00|n1|cpu=1"
	}
	run(t, twoNodes+"n1|fast|8|16000|(null)|idle\n", jobHeader+sacct(job("1", "main"), job("2", "fast"))).Has(planner.Workloads, "selector", "", "partition=fast")
}
