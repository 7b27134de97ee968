package colocationsim

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

type simService struct {
	Name         string        `json:"name"`
	Priority     *float64      `json:"priority"`
	SensitiveFun string        `json:"sensitiveFun"`
	MemModel     simMemory     `json:"memModel"`
	MemBWModel   *simBandwidth `json:"memBWModel"`
	Program      []simStep     `json:"program"`
}

type simMemory struct {
	BaseMB      *float64 `json:"baseMB"`
	MemPerReqMB float64  `json:"memPerReqMB"`
}

type simBandwidth struct {
	Base     float64 `json:"base"`
	BWPerReq float64 `json:"BWPerReq"`
}

type simStep struct {
	Type   string   `json:"type"`
	InsNum *float64 `json:"insNum"`
	Deps   []string `json:"deps"`
}

func (x *simImport) readServices() {
	file := x.services
	programs := source.NewRows(planner.Workloads, "name program")
	for i := range file.Services {
		programs.Add(file.Services[i].Name, x.checkService(&file.Services[i], placeOf("service", file.Services[i].Name, i)))
	}
	traffic, boosts, phases := x.readLoad()
	if len(x.Problems) > 0 {
		return
	}
	plan := x.checked(file, func(p planner.Problem) string {
		if p.Schema == planner.Workloads && p.Line > 0 {
			return placeOf("service", file.Services[p.Row].Name, p.Row)
		}
		return "load"
	}, programs, traffic, boosts)
	if plan != nil {
		x.tables = append(x.tables, x.sizeServices(programs, newIdleRun(plan, phases)), traffic, boosts)
	}
}

// checkService returns the service's program, as a cell.
func (x *simImport) checkService(s *simService, place string) string {
	file := x.services
	if s.Name == "" || s.Name != strings.TrimSpace(s.Name) {
		x.fault(file, place, "needs a name, without spaces around it")
	}
	if _, known := x.sensitivity(s.SensitiveFun); !known {
		x.fault(file, place, "has %.60q as its sensitiveFun, which is not in sensitiveFunctions, nor best, linear or fun1", s.SensitiveFun)
	}
	x.figure(file, place, "memModel.baseMB", s.MemModel.BaseMB)
	x.figure(file, place, "memModel.memPerReqMB", &s.MemModel.MemPerReqMB)
	if s.MemBWModel == nil {
		x.fault(file, place, "has no memBWModel")
	} else {
		x.figure(file, place, "memBWModel.base", &s.MemBWModel.Base)
		x.figure(file, place, "memBWModel.BWPerReq", &s.MemBWModel.BWPerReq)
	}
	if s.Program == nil {
		x.fault(file, place, "has no program")
	}
	var steps []string
	for i, step := range s.Program {
		switch place := fmt.Sprintf("%s, step %d", place, i+1); {
		case step.Type == "local":
			steps = append(steps, "local("+source.Decimal(1000*x.figure(file, place, "insNum", step.InsNum)/x.mips)+"ms)")
		case step.Type != "remote":
			x.fault(file, place, "has %.60q as its type, which must be local or remote", step.Type)
		case len(step.Deps) == 0:
			x.fault(file, place, "is remote but has no deps to call")
		default:
			callees := make([]string, len(step.Deps))
			for j, name := range step.Deps {
				callees[j] = planner.StepArgument(name)
			}
			steps = append(steps, "remote("+strings.Join(callees, ", ")+")")
		}
	}
	return cmp.Or(strings.Join(steps, " "), "local(0ms)")
}

// settleBandwidthUnit takes figures that alone would fill a host to be in MB/s.
func (x *simImport) settleBandwidthUnit() {
	var largest float64
	for _, s := range x.services.Services {
		largest = max(largest, s.MemBWModel.Base+s.MemBWModel.BWPerReq)
	}
	switch {
	case x.bandwidthUnit != 0:
	case largest > x.bandwidth:
		x.bandwidthUnit = megabytes
		x.note("memBWModel names no unit. One request reaches %v, where a host has %v, so it was read as MB/s; curves and tasks are in GB/s.", largest, x.bandwidth)
	default:
		x.bandwidthUnit = gigabytes
		x.note("memBWModel names no unit. Its figures fit within a host's %v, so it was read as GB/s, as curves and tasks are.", x.bandwidth)
	}
}

func (x *simImport) sizeServices(programs *source.Rows, run *idleRun) *source.Rows {
	x.settleBandwidthUnit()
	services := source.NewRows(planner.Workloads, "name tier cpu_millicore memory_mib membw_gbps sensitivity host program")
	var busiest, larger, offline int
	for i, s := range x.services.Services {
		cores := cmp.Or(x.serviceCores, max(leastServiceCores, run.mostAtOnce[i]))
		if busiest = max(busiest, cores); cores > leastServiceCores {
			larger++
		}
		// The file's figures go by the requests that are open, and the plan's by the share of the cores in use.
		open, load := run.peakCalls[i]*run.latency[i], run.peakCalls[i]*run.plan.Workloads[i].Program.MeanWork()/float64(cores)
		if load == 0 {
			open, load = float64(cores), 1
		}
		const placedAbove = 50
		tier, host := planner.Online, ""
		if s.Priority != nil && *s.Priority <= placedAbove {
			tier, offline = planner.Offline, offline+1
		}
		if i < x.hosts {
			host = simHost
			if x.hosts > 1 {
				host += "-" + strconv.Itoa(i+1)
			}
		}
		curve, _ := x.sensitivity(s.SensitiveFun)
		services.Add(s.Name, tier.String(), millicores(float64(cores)), source.Decimal(math.Ceil(*s.MemModel.BaseMB+s.MemModel.MemPerReqMB*math.Ceil(open))),
			source.Decimal(min(mostBandwidth, x.bandwidthUnit*(s.MemBWModel.Base+s.MemBWModel.BWPerReq*open)/load)), curve, host, programs.Cell(i, 1))
	}
	if x.hostCores = cmp.Or(x.hostCores, max(usualHostCores, 2*busiest)); busiest > x.hostCores {
		x.Refuse(planner.Problem{File: "option host-cores", Value: strconv.Itoa(x.hostCores), Message: fmt.Sprintf("is less than the %d cores that a service requests", busiest)})
	}
	x.explainServices(busiest, larger, offline)
	return services
}

// mostBandwidth is the most that a cell takes. Only a service that is all but idle comes near it.
const mostBandwidth = 1e6

func (x *simImport) explainServices(busiest, larger, offline int) {
	if x.serviceCores == 0 {
		more := ""
		if larger > 0 {
			more = fmt.Sprintf(", or up to %d for the %d with more calls at once", busiest, larger)
		}
		x.note("ColocationSim never shares a CPU. So that none queues at the file's load, each service requests %d cores%s. Its CPU use follows from its calls, not from cpuModel.", leastServiceCores, more)
	}
	x.note("A service's memory and bandwidth are those of the requests that it has open on average, at the file's highest load.")
	if surplus := len(x.services.Services) - x.hosts; surplus > 0 {
		x.note("The first %d services start on a host each, in the file's order. The policy places the other %d, which ColocationSim would leave out.", x.hosts, surplus)
	} else {
		x.note("The services start on a host each, in the file's order. Clear their host cells to have the policy place them.")
	}
	if offline > 0 {
		x.note("Services with a priority of 50 or less, which ColocationSim would leave out, are offline: %d of them.", offline)
	}
}
