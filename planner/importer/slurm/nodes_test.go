package slurm_test

import (
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
)

const scontrol = `NodeName=c1 Arch=x86_64 CoresPerSocket=8  CPUAlloc=12 CPUEfctv=28 CPUTot=32 CPULoad=3.10 AvailableFeatures=ib,avx512 Gres=(null) OS=Linux 5.14 #1 SMP Tue  RealMemory=64000 AllocMem=24000 Sockets=2 MemSpecLimit=4000 State=MIXED ThreadsPerCore=2 Weight=5 Partitions=short,long  CfgTRES=cpu=28,mem=62.50G AllocTRES=cpu=12,mem=24000M Comment=was RealMemory=1 token=hunter2
NodeName=g1 CoresPerSocket=16 CPUAlloc=4 CPUTot=16 Gres=gpu:a100:2(S:0,1),gpu:t4:1(S:0),tmp:100G RealMemory=128000 AllocMem=8000 Sockets=1 State=MIXED+DRAIN ThreadsPerCore=2 Weight=1 Partitions=gpu AllocTRES=cpu=4,mem=8000M,gres/gpu=1,gres/gpu:t4=1 Reason=jobid 5 hung in start, State=IDLE [root@2025-01-01T00:00:00]
NodeName=later CPUAlloc=0 CPUTot=16 RealMemory=1000 State=FUTURE
`

func TestScontrolGivesNodesAndWhatIsAllocated(t *testing.T) {
	multiline := strings.NewReplacer(" CPUAlloc", "\n   CPUAlloc", " State=M", "\n   State=M", " Reason", "\n   Reason", "\nNodeName", "\n\nNodeName").Replace(scontrol)
	for _, text := range []string{scontrol, multiline, "\ufeff" + strings.ReplaceAll(scontrol, "\n", "\r\n")} {
		if got := importer.Detect(filesOf(text)).Name; got != "slurm" {
			t.Errorf("taken for %s", got)
		}
		o := run(t, text)
		o.Has(planner.Hosts, "name cpu_millicore memory_mib gpus gpu_model labels state",
			"g1,16000,128000,3,a100|a100|t4,partition=gpu,decommissioning",
			"c1,28000,60000,0,,partition=short|long feature=ib|avx512,active")
		o.Has(planner.Workloads, "name cpu_millicore memory_mib gpus gpu_models host cpu_usage", "allocated.g1,4000,8000,1,t4,g1,", "allocated.c1,12000,24000,,,c1,")
		o.Has(planner.Pools, "name queue policy preemption cpu_ratio", "slurm,backfill,first-fit,no,1")
		o.Says("a core on 1 node; a hardware thread on 1 node", "Skipped 1 node (in the state FUTURE): later")
		o.stands()
	}
}

func TestSinfoListsANodeOnceWhateverItsPartitions(t *testing.T) {
	for _, text := range []string{
		"NODELIST|PARTITION|CPUS|MEMORY|GRES|STATE\nn1|a*|32|128000|gpu:v100:2(S:0,2),gpu:t4:1|mixed\nn1|b|32|128000|gpu:v100:2(S:0,2),gpu:t4:1|mixed\n",
		"Sat Mar  1 10:00:00 2025\nNODELIST  PARTITION  CPUS(A/I/O/T) MEMORY GRES\nn1        a*         0/32/0/32 128000 gpu:v100:2,gpu:t4:1\nn1        b          0/32/0/32 128000 gpu:v100:2,gpu:t4:1\n",
		"NODELIST;PARTITION;CPUS;MEMORY;GRES\rn1;a,b;32;128000;gpu:v100:2,gpu:t4:1\rTotal;;32;128000;\r",
		"HOSTNAMES,PARTITION,CPUS,MEMORY,GRES\nn1,\"a,b\",32,128000,\"gpu:v100:2(IDX:0,3),gpu:t4\"\n",
	} {
		o := run(t, text)
		o.Has(planner.Hosts, "name cpu_millicore memory_mib gpu_model labels", "n1,32000,128000,v100|v100|t4,partition=a|b")
		o.Says("a core or a thread")
	}
}

func TestStatesOfNodes(t *testing.T) {
	for state, want := range map[string]string{
		"idle~": "active", "mix-": "active", "allocated+": "active", "IDLE+CLOUD+POWERED_DOWN": "active", "resv": "active",
		"MIXED+CLOUD+NOT_RESPONDING+POWERING_UP": "active", "DOWN+CLOUD+POWERED_DOWN+NOT_RESPONDING": "lost",
		"idle*": "lost", "down*": "lost", "DOWN+DRAIN+NOT_RESPONDING": "lost", "inval": "unhealthy", "boot^": "rebooted",
		"drng@": "decommissioning", "drained": "decommissioning", "mixed$": "decommissioning", "MIXED+DRAIN+MAINTENANCE": "decommissioning",
	} {
		o := run(t, strings.Replace(twoNodes, "idle", state, 1))
		if o.Has(planner.Hosts, "state", want, want); len(o.Imported.Warnings) > 0 {
			t.Errorf("%s: %v", state, o.Imported.Warnings)
		}
	}
	run(t, strings.Replace(twoNodes, "idle", "dozing", 1)).Says("no known state of a node")
}

func TestCPUsThatTheSystemKeepsAreNotForSale(t *testing.T) {
	for _, kept := range []string{"CPUEfctv=28 CPUSpecList=0-3", "CoreSpecCount=2 CPUSpecList=0-3", "CPUSpecList=0-1,16,17"} {
		run(t, "NodeName=n CPUTot=32 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64000 State=IDLE "+kept).Has(planner.Hosts, "cpu_millicore", "28000")
	}
}

func TestADeadNodeWithoutASizeIsSkipped(t *testing.T) {
	o := run(t, twoNodes+"n3|main|0|0|(null)|down*\n")
	o.Has(planner.Hosts, "name", "n1", "n2")
	o.Says("reports no CPUs or no memory): n3")
}

func TestGRESWithoutACountIsQueried(t *testing.T) {
	for gres, warnings := range map[string]int{"gpu:a100": 1, "gpu:a100:2,": 1, "gpu:4": 0, "gpu:a100:4(S:0,1)": 0, "gpu:2,tmp:1G": 0} {
		if o := run(t, strings.Replace(twoNodes, "(null)", gres, 1)); len(o.Imported.Warnings) != warnings {
			t.Errorf("%s has the warnings %v, want %d", gres, o.Imported.Warnings, warnings)
		}
	}
}

func TestHostListsKeepTheirZerosAndMultiply(t *testing.T) {
	run(t, strings.Replace(twoNodes, "n[1-2]", "n[009-010,7],r[0-1]_b[2-3]x,solo", 1)).
		Has(planner.Hosts, "name", "n009", "n010", "n7", "r0_b2x", "r0_b3x", "r1_b2x", "r1_b3x", "solo")
}

func TestMIGInstancesAreCountedAsTheirCards(t *testing.T) {
	for gres, want := range map[string]string{
		"gpu:a100_1g.5gb:14":                               "2,A100 SXM4 40GB,mig",
		"gpu:a100_2g.10gb:24":                              "8,A100 SXM4 40GB,mig", // three to a card, though seven cards have the compute
		"gpu:1g.10gb:7(S:0)":                               "1,A100 SXM4 80GB,mig",
		"gpu:nvidia_h100_80gb_hbm3_3g.40gb:4":              "2,H100 SXM,mig",
		"gpu:a100:2,gpu:a100_3g.39gb:1,gpu:a100_4g.40gb:1": "3,A100 SXM4 80GB,mig",
		"gpu:z9_1g.3gb:4":                                  "4,z9_1g.3gb,",
	} {
		run(t, strings.Replace(twoNodes, "(null)", gres, 1)).Has(planner.Hosts, "gpus gpu_model gpu_sharing", want, want)
	}
}

func TestBadFilesSayWhatWouldBeRight(t *testing.T) {
	job := func(from, to string) string {
		return twoNodes + sacct(jobHeader+strings.Replace("1|a|main|q|COMPLETED|@00:00|@01:00|@02:00|n1|cpu=1,mem=1G", from, to, 1))
	}
	nodes := func(from, to string) string { return strings.Replace(twoNodes, from, to, 1) }
	for _, c := range [][2]string{
		{nodes("16000", "16.000"), "is not an amount of memory"},
		{nodes("16000", "16000+"), "run sinfo with -N"},
		{nodes("(null)", "gpu:a100:4(S:0"), "cut short"},
		{"NODELIST CPUS MEMORY GRES\nn1 8 1000 gpu:nvidia_a100-sxm4\n", "cut short"},
		{"NODELIST CPUS MEMORY GRES\nn1 8 1000 gpu:a100:4(S:0-1),gp\n", "cut short"},
		{nodes("(null)", "gpu:2000000000"), "the limit is 64"},
		{nodes("n[1-2]", "n[1-99999999999]"), "limit of 200,000"},
		{nodes("n[1-2]", "a[1-999]b[1-999]c[1-999]"), "limit of 200,000"},
		{nodes("n[1-2]", "n[2-1]"), "not a list of nodes"},
		{nodes("n[1-2]", "n[1-2"), "not a list of nodes"},
		{"PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nmain* up infinite 2 idle n[1-2]\n", "has no CPUs or no memory"},
		{"n1|main|8|16000|(null)|idle\n", "keep the header"},
		{"NodeName=n[1-4] CPUs=8 RealMemory=1000\n", "rather than slurm.conf"},
		{"JobID   JobName  State\n------- -------- ------\n1       a        FAILED\n", "run sacct -a -P"},
		{"JobID|State|AllocTRES\n", "has no Start"},
		{sacct(jobHeader), "add the output of scontrol show nodes"},
		{job("@02:00", "yesterday"), "row 4, column End"},
		{job("@02:00", "@00:30"), "TZ=UTC"},
		{job("1G", "lots"), `"mem=lots"`},
		{job("COMPLETED", "FINE"), "is not the state of a job"},
		{job("|n1|cpu=1,mem=1G", ""), "has 8 cells, but the header has 10"},
		{job("1|a|main|q|COMPLETED", "1_[1-4,7+|a|main|q|PENDING"), "SLURM_BITSTR_LEN=0"},
		{job("1|a|main|q|COMPLETED", "1_[1-4000000000]|a|main|q|PENDING"), "limit of 5,000,000"},
	} {
		if _, err := tryImport(nil, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s\ngot: %v\nwant one problem with: %s", c[0], err, c[1])
		}
	}
}

func TestOtherTablesAreNotTakenForSlurms(t *testing.T) {
	for _, text := range []string{"name,cpu_cores,memory_gib\nh,4,16\n", "JobID,cpu,memory\n1,2,3\n", "name,preempt\na,yes\n"} {
		if got := importer.Detect(filesOf(text)).Name; got == "slurm" {
			t.Errorf("%q is taken for Slurm's", text)
		}
	}
}
