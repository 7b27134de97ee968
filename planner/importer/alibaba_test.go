package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
)

const (
	nodeList  = "sn,cpu_milli,memory_mib,gpu,model\nplain,8000,16384,0,\nfat,48000,196608,4,V100M32\n"
	podHeader = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time\n"
	podList   = podHeader + "share,1500,2048,1,250,T4|V100M32,BE,Failed,10,200,11\npair,3000,4096,2,1000,,Guaranteed,Running,0,200000,0\ncpu,500,512,0,0,,LS,Pending,20,30,\n"
)

func TestAlibabaTraceBecomesHostsAndServices(t *testing.T) {
	type pod struct {
		Tier       planner.Tier
		Request    planner.Amounts
		Models     []string
		Start, End time.Duration
	}
	want := map[string]pod{
		"share": {planner.Offline, planner.Amounts{1500, 2048, 0, 250}, []string{"T4", "V100M32"}, 10 * time.Second, 200 * time.Second},
		"pair":  {planner.OnlineCritical, planner.Amounts{3000, 4096, 0, 2000}, nil, 0, 200000 * time.Second},
		"cpu":   {planner.Online, planner.Amounts{500, 512}, nil, 20 * time.Second, 30 * time.Second},
	}
	for name, pods := range map[string]string{
		"as published":         podList,
		"with floats":          strings.Replace(podList, ",1,250,", ",1.0,250.0,", 1),
		"with thousands marks": strings.Replace(podList, "1500", `"1,500"`, 1),
		"with other headers":   "Pods " + strings.Repeat("é", 100) + "\n" + strings.Replace(podList, "cpu_milli", "CPU Milli", 1),
		"split by semicolons":  strings.ReplaceAll(podList, ",", ";"),
		"with a total":         podList + "Total,5000,6656,3,1250,,,,30,200230,11\n",
		"with long notes":      strings.Replace(podList, "Failed", "x"+strings.Repeat("€", 2000), 1),
	} {
		t.Run(name, func(t *testing.T) {
			same(t, Detect(files("b.csv", pods)).Name, "alibaba-gpu")
			p := imported(t, files("b.csv", pods, "a.csv", nodeList), Options{}).Plan
			got := map[string]pod{}
			for _, w := range p.Workloads {
				got[w.Name] = pod{w.Tier, w.Request, w.GPUModels, w.Start, w.End}
			}
			same(t, got, want)
			same(t, p.Pools[0].Inventory, planner.Amounts{56000, 212992, 0, 4000})
			same(t, p.HostRows[1].GPUMemory, 32768)
			same(t, p.Settings.Horizon, 200000*time.Second)
		})
	}
}

func TestAlibabaPodsWithoutTimesStay(t *testing.T) {
	got := imported(t, files("n.csv", nodeList, "p.csv", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,1,1,1,1000"), Options{})
	same(t, got.Plan.Workloads[0].End, planner.Never)
	same(t, got.Notes[:2], []string{"The pod list has no qos, so every pod is online.", "The pod list has no times, so every pod is due from the start and stays."})
}

func TestAlibabaProblemsNameTheTracesOwnColumns(t *testing.T) {
	withPod := func(row string) []csvio.File { return files("n.csv", nodeList, "p.csv", podHeader+row) }
	for want, files := range map[string][]csvio.File{
		"give both the node list and the pod list":              files("n.csv", nodeList),
		"m.csv: is a second list of its kind":                   files("n.csv", nodeList, "m.csv", nodeList, "p.csv", podList),
		"n.csv: is no node list, as it lacks the columns model": files("n.csv", "sn,cpu_milli,memory_mib,gpu\na,1,1,0", "p.csv", podList),
		`n.csv, row 4, column sn: "fat" is already`:             files("n.csv", nodeList+"fat,1,1,0,", "p.csv", podList),
		`p.csv, row 2, column cpu_milli: "x"`:                   withPod("p,x,1,0,0,,LS,Running,0,1,0"),
		`p.csv, row 2, column gpu_milli: "1200"`:                withPod("p,1,1,1,1200,,LS,Running,0,1,0"),
		`p.csv, row 2, column qos: "gold"`:                      withPod("p,1,1,0,0,,gold,Running,0,1,0"),
		`p.csv, row 2, column deletion_time: "1" is before`:     withPod("p,1,1,0,0,,LS,Running,5,1,0"),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := AlibabaGPU.Import(planner.Book{}, files, Options{})
			says(t, err, want)
		})
	}
}

func TestThePublishedAlibabaTrace(t *testing.T) {
	data := os.Getenv("HEADROOM_DATA")
	if data == "" {
		t.Skip("the trace may not be redistributed; set HEADROOM_DATA to a folder that holds alibaba-gpu-2023")
	}
	load := func(t *testing.T, name string) csvio.File {
		text, err := os.ReadFile(filepath.Join(data, "alibaba-gpu-2023", name))
		if err != nil {
			t.Fatal(err)
		}
		return csvio.File{Name: name, Data: text}
	}
	// Pods, and the sum of num_gpu × gpu_milli, as awk counts them.
	for variant, want := range map[string][2]int64{
		"default":     {8152, 6086800},
		"cpu250":      {9420, 6086800},
		"gpushare100": {8152, 3952670},
		"gpuspec33":   {8152, 6086800},
		"multigpu50":  {9061, 11358800},
	} {
		t.Run(variant, func(t *testing.T) {
			got := imported(t, []csvio.File{load(t, "openb_node_list_all_node.csv"), load(t, "openb_pod_list_"+variant+".csv")}, Options{})
			var demand int64
			for _, w := range got.Plan.Workloads {
				demand += w.Request[planner.GPU]
			}
			same(t, [2]int64{int64(got.Plan.Replicas), demand}, want)
			same(t, [2]int64{int64(got.Plan.Hosts), got.Plan.Pools[0].Inventory[planner.GPU]}, [2]int64{1523, 6212 * planner.WholeGPU})
			says(t, got.Warnings)
		})
	}
}
