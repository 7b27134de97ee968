package rvtools_test

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
	"headroom/planner/workbook"
	"headroom/sim"
)

const (
	vHost = `Host,Datacenter,Cluster,in Maintenance Mode,Speed,HT Active,# CPU,# Cores,CPU usage %,# Memory,Memory usage %
esx1,dc,prod,False,2000,True,2,8,50,32768,75
esx2,dc,prod,False,2000,True,2,8,10,32768,25
esx3,dc,prod,True,2000,True,2,8,0,32768,2
`
	vInfo = `VM,Powerstate,Template,SRM Placeholder,CPUs,Memory,In Use MiB,Folder,HA Restart Priority,Annotation,Cluster,Host,VM UUID
db,poweredOn,False,False,8,32768,900000,/dc/core,high,password hunter2,prod,esx1,aaaaaaaa-1
web,poweredOn,False,False,8,16384,10,/dc/web,medium,,prod,esx1,bbbbbbbb-1
web,poweredOn,False,False,4,16384,10,/dc/web,medium,,prod,esx2,cccccccc-1
old,poweredOff,False,False,8,65536,10,,,,prod,esx1,d
nap,suspended,False,False,8,65536,10,,,,prod,esx1,e
gold,poweredOff,True,False,2,16384,10,,,,prod,esx1,f
copy,poweredOn,False,True,2,16384,10,,,,prod,esx1,g
stray,poweredOn,False,False,2,16384,10,,,,prod,esx9,h
`
)

// tabs takes names and contents in turn.
func tabs(pairs ...string) (files []csvio.File) {
	for pair := range slices.Chunk(pairs, 2) {
		files = append(files, csvio.File{Name: "RVTools_tab" + pair[0] + ".csv", Data: []byte(pair[1])})
	}
	return files
}

// standing imports files, whose replay must leave every VM where it is and at ease.
func standing(t *testing.T, answers importer.Answers, files []csvio.File) importtest.Outcome {
	t.Helper()
	format := importer.Detect(files)
	if format.Name != "rvtools" {
		t.Fatalf("taken for %s", format.Name)
	}
	imported, err := format.Import(planner.Book{}, files, importer.Options{Answers: answers})
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Replay(t.Context(), imported.Plan, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !result.Summary.OK || result.Summary.Evictions > 0 {
		t.Errorf("it does not replay as it stands: %+v", result.Summary)
	}
	for i, w := range result.Workloads {
		if home := imported.Plan.Book.Table(planner.Workloads).Cell(i, "host"); len(w.Hosts) != 1 || home != "" && w.Hosts[0] != home {
			t.Errorf("%s ends on %v, not on %s", w.Name, w.Hosts, home)
		}
	}
	return importtest.Outcome{Imported: imported, T: t}
}

func asWorkbook(t *testing.T, pairs ...string) []csvio.File {
	var tables []workbook.Table
	for pair := range slices.Chunk(pairs, 2) {
		lines := strings.Split(strings.TrimSpace(pair[1]), "\n")
		cell := func(row, column int) string { return strings.Split(lines[row+1], ",")[column] }
		tables = append(tables, workbook.Table{Name: pair[0], Header: strings.Split(lines[0], ","), Len: len(lines) - 1, Cell: cell,
			Numeric: func(row, column int) bool { return planner.IsNumber(cell(row, column)) }})
	}
	var out bytes.Buffer
	if err := workbook.Write(&out, tables); err != nil {
		t.Fatal(err)
	}
	return []csvio.File{{Name: "export.xlsx", Data: out.Bytes()}}
}

func zipped(t *testing.T, files []csvio.File) []csvio.File {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		w, err := archive.Create("export/" + f.Name)
		if err == nil {
			_, err = w.Write(f.Data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return []csvio.File{{Name: "export.zip", Data: out.Bytes()}}
}

func TestAnExportInAnyFormGivesTheSamePlan(t *testing.T) {
	german := strings.NewReplacer(",", ";", "32768", "32.768", "True", "WAHR", "False", "FALSCH").Replace
	internal := strings.NewReplacer("Host,Datacenter,Cluster", "vHostName,vHostDatacenter,vHostCluster", "# Cores", "vHostNumCpuCores", "# Memory", "vHostMemorySize",
		"CPU usage %", "vHostOverallCpuUsage", "Memory usage %", "vHostOverallMemoryUsage", "VM,Powerstate,Template", "vInfoVMName,vInfoPowerstate,vInfoTemplate",
		"CPUs,Memory", "vInfoCPUs,vInfoMemory", "Host,VM UUID", "vInfoHost,vInfoUUID").Replace
	const licences = "Name,Key\nESXi,hunter2\n"
	for name, files := range map[string][]csvio.File{
		"CSV":            tabs("vInfo", vInfo, "vHost", vHost, "vLicense", licences),
		"German":         tabs("vInfo", german(vInfo), "vHost", german(vHost)),
		"internal names": tabs("vInfo", internal(vInfo), "vHost", internal(vHost)),
		"renamed":        {{Name: "a.csv", Data: []byte(vHost)}, {Name: "vms.csv", Data: []byte(vInfo)}},
		"given twice":    tabs("vInfo", vInfo, "vHost", vHost, "vInfo", vInfo, "vHost", vHost),
		"zip":            zipped(t, tabs("vInfo", vInfo, "vHost", vHost)),
		"workbook":       asWorkbook(t, "vInfo", vInfo, "vLicense", licences, "vHost", vHost),
		"old workbook":   asWorkbook(t, "tabvInfo", vInfo, "tabvHost", vHost),
	} {
		t.Run(name, func(t *testing.T) {
			o := standing(t, importer.Answers{"tiers": "folder:core=online-critical"}, files)
			o.Has(planner.Hosts, "name pool cpu_millicore memory_mib state", "esx1,prod,8000,32768,active", "esx2,prod,8000,32768,active", "esx3,prod,8000,32768,decommissioning")
			o.Has(planner.Pools, "name cpu_ratio memory_ratio preemption rebalance rebalance_above failover_oversell", "prod,2,1.5,no,yes,,yes")
			o.Has(planner.Workloads, "name tier priority cpu_millicore memory_mib cpu_usage memory_usage host",
				"db,online-critical,1,8000,32768,2000m,16384Mi,esx1", "web (bbbbbbbb),online,0,8000,16384,2000m,8192Mi,esx1", "web (cccccccc),online,0,4000,16384,800m,8192Mi,esx2")
			o.Says("physical cores, not its threads", "it is the host's at the export, shared out by vCPUs", "runs at 1.25 and 1.00 overall",
				"(powered off): old", "(suspended): nap", "(a template): gold", "Recovery Manager): copy", "not in vHost")
		})
	}
}

func TestTheVMsOwnFiguresDivideTheHostsUse(t *testing.T) {
	const keys = "VM,Host,VM UUID,"
	figures := func(column, db, web string) string {
		return keys + column + "\ndb,esx1,aaaaaaaa-1," + db + "\nweb,esx1,bbbbbbbb-1," + web + "\n"
	}
	own := tabs("vInfo", vInfo, "vCPU", figures("Overall", "6000", "2000"), "vMemory", figures("Consumed", "2000", "16000"))
	o := standing(t, nil, append(tabs("vHost", vHost), own...))
	o.Has(planner.Workloads, "cpu_usage memory_usage", "3000m,8192Mi", "1000m,16384Mi", "800m,8192Mi")
	o.Says("CPU use of 2 VMs is the host's at the export, shared out by Overall", "CPU use of 1 VM is not each one's own")

	o = standing(t, nil, append(tabs("vHost", "Host,Cluster,Speed,# Cores,# Memory\nesx1,prod,4000,8,32768\nesx2,prod,4000,8,32768\n"), own...))
	o.Has(planner.Workloads, "cpu_usage memory_usage", "1500m,2000Mi", "500m,16000Mi", ",")
}

func TestUnmeasuredMemoryEvictsNothing(t *testing.T) {
	o := standing(t, nil, tabs("vInfo", vInfo, "vHost", "Host,Cluster,# Cores,CPU usage %,# Memory,Memory usage %\nesx1,prod,16,0,24576,0\nesx2,prod,16,,65536,\n"))
	o.Has(planner.Workloads, "cpu_usage memory_usage", ",~50%", ",~50%", ",")
	o.Says("CPU use of 3 VMs is not measured", "taken to fill the host")
}

func TestUnmeasuredCPUSlowsAndMovesNothing(t *testing.T) {
	o := standing(t, nil, tabs("vHost", "Host,Cluster,# Cores,# Memory\ne1,c,8,65536\ne2,c,8,65536\n",
		"vInfo", "VM,Powerstate,CPUs,Memory,Host\na,poweredOn,8,1024,e1\nb,poweredOn,4,1024,e1\nc,poweredOn,4,1024,e1\n"))
	o.Has(planner.Workloads, "cpu_usage", "~50%", "~50%", "~50%")
	o.Says("CPU use of 3 VMs is not measured")
}

func TestWhatTwoExportsShareCountsOnce(t *testing.T) {
	const hosts, vms = "Host,Cluster,# Cores,# Memory\ne1,c,8,65536\ne2,c,8,65536\n", "VM,Powerstate,CPUs,Memory,VM UUID,Host\na,poweredOn,2,1024,42,"
	o := standing(t, nil, tabs("vHost", hosts, "vInfo", vms+"e1\n", "vHost", strings.Replace(hosts, "e1", "E1", 1), "vInfo", vms+"e2\n"))
	o.Has(planner.Hosts, "name", "e1", "e2")
	o.Has(planner.Workloads, "name host", "a,e1")
}

func TestADisconnectedHostIsNotForSale(t *testing.T) {
	o := standing(t, nil, tabs("vHost", "Host,Cluster,# Cores,# Memory\ne1,c,8,65536\ne2,c,8,65536\n",
		"vInfo", "VM,Powerstate,CPUs,Memory,Host,Connection state\na,poweredOn,6,1024,e1,connected\nb,poweredOn,6,1024,e2,disconnected\n"))
	o.Has(planner.Hosts, "state", "active", "decommissioning")
	o.Has(planner.Pools, "cpu_ratio", "1")
	o.Says("Disconnected from vCenter")
}

func TestClustersKeepTheirOwnSettingsAndNames(t *testing.T) {
	o := standing(t, nil, tabs(
		"vHost", "Host,Cluster,# Cores,CPU usage %,# Memory,Memory usage %,VI SDK Server\ne1,c,8,5,8192,91,east\ne2,c,8,5,8192,5,east\ne1,c,8,5,8192,50,west\nlone,,8,5,8192,50,west\n",
		"vCluster", "Name,HA enabled,DRS enabled,DRS default VM behavior,VI SDK Server\nc,False,True,manual,west\nc,True,True,fullyAutomated,east\n",
		"vInfo", "VM,Powerstate,CPUs,Memory,Cluster,Host,VI SDK Server\na,poweredOn,1,4096,c,e1,east\na,poweredOn,1,4096,c,e1,east\nb,poweredOn,1,4096,c,e1,west\nd,poweredOn,1,512,c,,west\n"))
	o.Has(planner.Pools, "name rebalance rebalance_above failover_oversell", "c (east),yes,92%,yes", "c (west),no,,no", "lone,no,,no")
	o.Has(planner.Workloads, "name pool host", "a,c (east),e1 (east)", "a~2,c (east),e1 (east)", "b,c (west),e1 (west)", "d,c (west),")
}

func TestHostsAloneLeaveThePlansRatios(t *testing.T) {
	first := standing(t, nil, tabs("vHost", vHost, "vInfo", vInfo))
	second, err := importer.FormatNamed("rvtools").Import(first.Imported.Plan.Book, tabs("vHost", vHost), importer.Options{Again: importer.Again{Sources: first.Imported.Sources}})
	if err != nil {
		t.Fatal(err)
	}
	importtest.Outcome{Imported: second, T: t}.Has(planner.Pools, "cpu_ratio memory_ratio", "2,1.5")
	importtest.Outcome{Imported: second, T: t}.Has(planner.Workloads, "host", "esx1", "esx1", "esx2")
}

func TestBadExportsSayWhatWouldBeRight(t *testing.T) {
	for want, files := range map[string][]csvio.File{
		"add RVTools_tabvHost.csv":      tabs("vInfo", vInfo),
		"has no column # Cores":         tabs("vHost", strings.Replace(vHost, "# Cores", "Cores per CPU", 1)),
		"row 2, column # Memory":        tabs("vHost", strings.Replace(vHost, "32768", "", 1)),
		"is not a number from 0 to 100": tabs("vHost", strings.Replace(vHost, ",75", ",24576", 1)),
		"is not poweredOn":              tabs("vHost", vHost, "vInfo", strings.Replace(vInfo, "poweredOn", "up", 1)),
		"is not True or False":          tabs("vHost", vHost, "vInfo", strings.Replace(vInfo, "False", "maybe", 1)),
	} {
		_, err := importer.FormatNamed("rvtools").Import(planner.Book{}, files, importer.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one problem with %q", err, want)
		}
	}
}
