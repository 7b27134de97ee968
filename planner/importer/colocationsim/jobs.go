package colocationsim

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

type simJob struct {
	JobName string    `json:"jobName"`
	Tasks   []simTask `json:"tasks"`
}

type simTask struct {
	TaskName       string   `json:"taskName"`
	CPUQuota       float64  `json:"cpuQuota"`
	RAMQuotaMB     float64  `json:"ramQuotaMB"`
	InstructionNum *float64 `json:"instructionNum"`
	MemBW          *float64 `json:"memBW"`
	SensitiveFun   string   `json:"sensitiveFun"`
	Parents        []string `json:"parents"`
}

// Every task of every copy is a row, so this bounds the table.
const mostTasks = 1_000_000

const usualTaskBandwidth = 10.0

func (x *simImport) readJobs() {
	var tasks int
	var longestJob, allWork float64 // seconds, if each task followed the last
	unknown, named := map[string]bool{}, map[string]bool{}
	for i, job := range x.jobs.Jobs {
		if named[job.JobName] {
			x.fault(x.jobs, placeOf("job", job.JobName, i), "is given twice; give each job its own jobName")
		}
		named[job.JobName] = true
		work := x.checkJob(i, unknown)
		tasks, longestJob, allWork = tasks+len(job.Tasks), max(longestJob, work), allWork+work
	}
	copies := x.copies * x.rounds
	if float64(tasks)*float64(copies) > mostTasks {
		x.fault(x.jobs, "", "makes more than the limit of %s tasks in %s copies; lower job-copies or job-rounds", planner.Grouped(mostTasks), planner.Grouped(int64(copies)))
	}
	if len(x.Problems) > 0 {
		return
	}
	workloads := source.NewRows(planner.Workloads, "name job tier cpu_millicore memory_mib membw_gbps sensitivity start duration after")
	var start float64
	for n := range copies {
		start = x.firstRound.Seconds() + float64(n/x.copies)*x.between.Seconds()
		for _, job := range x.jobs.Jobs {
			x.addJob(workloads, fmt.Sprintf("%s-%d", job.JobName, n+1), job.Tasks, start)
		}
	}
	x.tables = append(x.tables, workloads)
	// Long enough for jobs that are slowed, or that get a host only one task at a time.
	x.horizon = min(planner.MaxHorizon.Seconds(), max(x.horizon, 1+start+2*max(longestJob, allWork*float64(copies)/float64(x.hosts))))
	x.note("The files hold no arrivals, so %d of each job come at %s, and every %s after that, %d times in all. Tasks are offline, and request their cpuQuota as a share of a host's cores.",
		x.copies, planner.SpanCell(x.firstRound), planner.SpanCell(x.between), x.rounds)
	if len(unknown) > 0 {
		x.Warnings.Add(planner.Problem{File: x.jobs.name, Message: fmt.Sprintf(
			"names curves that no service file gives, so those tasks are never slowed: %.200s", strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))})
	}
	if x.services != nil && slices.ContainsFunc(x.jobs.Jobs, func(job simJob) bool {
		return slices.ContainsFunc(job.Tasks, func(t simTask) bool { return x.services.Curves[t.SensitiveFun] != nil })
	}) {
		x.note("Tasks are slowed by the service file's curves that they name, which ColocationSim ignores.")
	}
}

// checkJob returns the seconds of work in a job, and notes the curves that it names in vain.
func (x *simImport) checkJob(index int, unknown map[string]bool) (work float64) {
	file, job := x.jobs, &x.jobs.Jobs[index]
	ofJob := placeOf("job", job.JobName, index)
	if !isPlainName(job.JobName) {
		x.fault(file, ofJob, "needs a jobName, without a | in it or spaces around it")
	}
	if len(job.Tasks) == 0 {
		x.fault(file, ofJob, "has no tasks")
	}
	before, graph := len(x.Problems), source.NewRows(planner.Workloads, "name duration after")
	placeOfTask := func(i int) string { return ofJob + ", " + placeOf("task", job.Tasks[i].TaskName, i) }
	for i, t := range job.Tasks {
		place := placeOfTask(i)
		if !isPlainName(t.TaskName) || slices.ContainsFunc(t.Parents, func(name string) bool { return !isPlainName(name) }) {
			x.fault(file, place, "needs a taskName; neither it nor a parent may be blank, have a | in it or have spaces around it")
		}
		if t.Parents == nil {
			x.fault(file, place, "has no parents; write [] for none")
		}
		if x.figure(file, place, "cpuQuota", &t.CPUQuota) > 100 {
			x.fault(file, place, "has %v as its cpuQuota, which is a percentage of one host", t.CPUQuota)
		}
		x.figure(file, place, "ramQuotaMB", &t.RAMQuotaMB)
		x.figure(file, place, "memBW", cmp.Or(t.MemBW, new(usualTaskBandwidth)))
		work += x.figure(file, place, "instructionNum", t.InstructionNum) / x.mips
		if _, known := x.sensitivity(t.SensitiveFun); !known && t.SensitiveFun != "" {
			unknown[t.SensitiveFun] = true
		}
		graph.Add(t.TaskName, "1s", strings.Join(t.Parents, "|"))
	}
	if len(x.Problems) == before {
		x.checked(file, func(p planner.Problem) string {
			if p.Line == 0 {
				return ofJob
			}
			return placeOfTask(p.Row)
		}, graph)
	}
	return work
}

func isPlainName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && !strings.Contains(name, "|")
}

func (x *simImport) addJob(workloads *source.Rows, name string, tasks []simTask, start float64) {
	for _, t := range tasks {
		after := make([]string, len(t.Parents))
		for i, parent := range t.Parents {
			after[i] = name + "." + parent
		}
		curve, _ := x.sensitivity(t.SensitiveFun)
		workloads.Add(name+"."+t.TaskName, name, planner.Offline.String(), millicores(t.CPUQuota/100*float64(x.hostCores)), source.Decimal(math.Ceil(t.RAMQuotaMB)),
			source.Decimal(*cmp.Or(t.MemBW, new(usualTaskBandwidth))), curve, source.Seconds(start), source.Seconds(*t.InstructionNum/x.mips), strings.Join(after, "|"))
	}
}
