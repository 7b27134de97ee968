package colocationsim

import (
	"cmp"
	"strconv"

	"headroom/planner"
	"headroom/planner/importer/source"
)

type simLoad struct {
	Type        string          `json:"type"`
	StartAt     *float64        `json:"startAt"`
	Duration    *float64        `json:"duration"`
	EntryPoints []simEntryPoint `json:"entrypoints"`
}

type simEntryPoint struct {
	Service string   `json:"service"`
	QPS     *float64 `json:"qps"`

	StartAt       *float64 `json:"startAt"`
	Duration      *float64 `json:"duration"`
	SteadyQPS     *float64 `json:"steadyQPS"`
	BoostLoad     *float64 `json:"boostLoad"`
	BoostStart    *float64 `json:"boostStart"`
	BoostDuration *float64 `json:"boostDuration"`
}

type simTarget struct {
	Service  string   `json:"service"`
	TargetRT *float64 `json:"targetRT"`
}

const (
	usualRatio = 0.9
	leastRatio = 0.01
)

// readLoad returns the traffic, the curves of its boosts, and the same as phases of steady arrivals.
func (x *simImport) readLoad() (traffic, boosts *source.Rows, phases []phase) {
	file := x.services
	traffic, boosts = source.NewRows(planner.TrafficTable, "name service qps curve start end arrivals latency_target"), source.NewRows(planner.Curves, "curve time value repeat")
	if file.Load == nil || len(file.Load.EntryPoints) == 0 {
		x.fault(file, "", "has no load with entrypoints")
		return traffic, boosts, nil
	}
	var from, length float64
	switch file.Load.Type {
	case "const", "":
		from, length = x.figure(file, "load", "startAt", cmp.Or(file.Load.StartAt, new(0.0))), x.figure(file, "load", "duration", file.Load.Duration)
	case "boost":
	default:
		x.fault(file, "load", "has %.60q as its type, which must be const or boost", file.Load.Type)
		return traffic, boosts, nil
	}
	targets, rowsOf := x.readTargets(), map[string]int{}
	for i, e := range file.Load.EntryPoints {
		place, name, curve, qps := placeOf("entry point", e.Service, i), e.Service, "", 1.0
		if rowsOf[e.Service]++; rowsOf[e.Service] > 1 {
			name += "-" + strconv.Itoa(rowsOf[e.Service])
		}
		if file.Load.Type == "boost" {
			from, length = x.figure(file, place, "startAt", e.StartAt), x.figure(file, place, "duration", e.Duration)
			steady, boosted := x.figure(file, place, "steadyQPS", e.SteadyQPS), x.figure(file, place, "boostLoad", e.BoostLoad)
			up := from + min(length, x.figure(file, place, "boostStart", e.BoostStart))
			down := min(from+length, up+x.figure(file, place, "boostDuration", e.BoostDuration))
			if length > 0 {
				curve = name + "-qps"
			}
			for _, p := range []phase{{i, from, up, steady}, {i, up, down, boosted}, {i, down, from + length, steady}} {
				if p.until > p.from {
					boosts.Add(curve, source.Seconds(p.from), source.Decimal(p.qps), "no")
					phases = append(phases, p)
				}
			}
		} else {
			qps = x.figure(file, place, "qps", e.QPS)
			phases = append(phases, phase{i, from, from + length, qps})
		}
		traffic.Add(name, e.Service, source.Decimal(qps), curve, source.Seconds(from), source.Seconds(from+length), "even", targets[e.Service])
		const timeout = 60
		x.horizon = max(x.horizon, from+length+timeout)
	}
	x.note("Requests are evenly spaced, where ColocationSim sends each second's at once.")
	if file.Load.Type == "boost" {
		x.note("A boost lasts its boostDuration, where ColocationSim adds a second.")
	}
	return traffic, boosts, phases
}

// readTargets returns latency_target cells, by service.
func (x *simImport) readTargets() map[string]string {
	file, targets := x.services, map[string]string{}
	ratio, whence := x.slaRatio, "the SLA ratio given"
	if ratio == 0 && file.PD == nil {
		ratio, whence = usualRatio, "as the file has no pd"
	} else if ratio == 0 {
		if ratio, whence = *file.PD, "the file's pd"; ratio < leastRatio || ratio > 1 {
			x.fault(file, "", "has %v as its pd, which must be a share from %v to 1", ratio, leastRatio)
		}
	}
	known := map[string]bool{}
	for _, s := range file.Services {
		known[s.Name] = true
	}
	for i, t := range file.SLA {
		place := placeOf("sla of", t.Service, i)
		target := x.figure(file, place, "targetRT", t.TargetRT)
		switch cell := source.Seconds(target / ratio); {
		case !known[t.Service]:
			x.Warnings.Add(planner.Problem{File: placeIn(file, place), Message: "is ignored: there is no such service"})
		case targets[t.Service] != "" && targets[t.Service] != cell:
			x.fault(file, place, "is given twice, with different targets; keep one")
		case target > 0:
			targets[t.Service] = cell
		}
	}
	if len(targets) > 0 {
		x.note("An entry point's latency target is its targetRT ÷ %v, %s. MaxRT, MaxRTRaise and the targets of other services are not used.", ratio, whence)
	}
	return targets
}
