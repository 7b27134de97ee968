package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// command times a command line. PLAN stands for the plan's folder, and a word that starts with OUT for a new file or folder.
func (b *bench) command(line, plan string) usage {
	return typical(worthRepeating, func() usage {
		args := strings.Fields(line)
		for i, arg := range args {
			if arg == "PLAN" {
				args[i] = b.input(plan)
			} else if strings.HasPrefix(arg, "OUT") {
				args[i] = b.scratch(arg)
			}
		}
		return b.run(args...)
	})
}

func (b *bench) commands() {
	t := b.table("Commands", "`planner …`", "the demo", "peak memory", "`colocated 5000`", "peak memory")
	for _, line := range []string{"version", "demo -o OUT"} {
		t.row("`"+line+"`", func() []string { return b.command(line, "").cells() })
	}
	for _, line := range []string{"check PLAN", "run PLAN --at 3d -o OUT", "fill PLAN --seeds 1", "import csv PLAN -o OUT", "import csv PLAN -o OUT.zip", "import csv PLAN -o OUT.xlsx"} {
		t.row("`"+line+"`", func() []string {
			return append(b.command(line, "demo").cells(), b.command(line, "colocated 5000").cells()...)
		})
	}
	t.row("`check PLAN.xlsx`", func() (cells []string) {
		for _, plan := range []string{"demo", "colocated 5000"} {
			workbook := b.scratch("plan.xlsx")
			if b.run("import", "csv", b.input(plan), "-o", workbook).stopped {
				panic(notRun("the workbook was not written in time"))
			}
			cells = append(cells, typical(worthRepeating, func() usage { return b.run("check", workbook) }).cells()...)
		}
		return cells
	})
}

func (b *bench) importers() {
	t := b.table("Importers", "format", "50 hosts", "peak memory", "large", "its files", "time", "peak memory")
	for _, export := range []struct {
		shape, format string
		hosts         int
		onto          string // the shape of the plan that it adds to
		options       string
	}{
		{"kubernetes-json", "kubernetes", 1000, "", ""},
		{"kubernetes-yaml", "kubernetes", 1000, "", ""},
		{"yarn", "yarn", 5000, "", ""},
		{"slurm", "slurm", 1000, "", ""},
		{"rvtools", "rvtools", 5000, "", ""},
		{"nvidia-smi", "nvidia-smi", 1000, "", "--new-host-cores 96 --new-host-memory 1Ti"},
		{"prometheus", "prometheus", 1000, "tasks", ""},
		{"grafana", "grafana", 1000, "tasks", "--values cpu:cores"},
	} {
		measure := func(hosts int) (usage, []string) {
			files := filesIn(b.input(fmt.Sprint(export.shape, " ", hosts)))
			return typical(worthRepeating, func() usage {
				out := b.scratch("imported")
				if export.onto != "" {
					b.run("import", "csv", filepath.Join(b.input(fmt.Sprint(export.onto, " ", hosts)), "hosts.csv"), "-o", out)
				}
				return b.run(slices.Concat([]string{"import", export.format, "-o", out}, files, strings.Fields(export.options))...)
			}), files
		}
		t.row("`"+export.shape+"`", func() []string {
			hosts := export.hosts
			if b.large {
				hosts *= 5
			}
			small, _ := measure(50)
			large, files := measure(hosts)
			return slices.Concat(small.cells(), []string{fmt.Sprint(hosts, " hosts"), size(sizeOf(files))}, large.cells())
		})
	}
	for _, trace := range [][4]string{
		{"alibaba-gpu", "alibaba-gpu-2023", "openb_node_list_all_node.csv", "openb_pod_list_default.csv"},
		{"colocationsim", "colocationsim", "socialnetwork.json", "beJobs-sf-mbw.json"},
	} {
		t.row("`"+trace[0]+"`", func() []string {
			files := []string{filepath.Join(b.input(trace[1]), trace[2]), filepath.Join(b.input(trace[1]), trace[3])}
			u := typical(worthRepeating, func() usage { return b.run("import", trace[0], files[0], files[1], "-o", b.scratch("imported")) })
			return append([]string{"", "", "as published", size(sizeOf(files))}, u.cells()...)
		})
	}
}
