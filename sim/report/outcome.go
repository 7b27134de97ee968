package report

// Outcome is how one what-if among many fared. One that is not valid has only its bound.
type Outcome struct {
	Valid bool   `json:"valid" doc:"Its changes make a plan."`
	OK    bool   `json:"ok"`
	Safe  bool   `json:"safe"`
	Bound *Bound `json:"bound" doc:"Why it is not safe."`
	Pool  string `json:"pool,omitempty" doc:"That the bound is of."`

	Cost        float64 `json:"cost" doc:"Over the horizon."`
	CostPerHour float64 `json:"cost_per_hour"`
	Price       float64 `json:"price"`
	Hosts       int     `json:"hosts"`
	Replicas    int     `json:"replicas"`

	WorkloadsAtRisk int      `json:"workloads_at_risk"`
	ServicesAtRisk  int      `json:"services_at_risk" doc:"Entry points that miss their latency target."`
	SLAViolation    *float64 `json:"sla_violation"`
	Evictions       int      `json:"evictions"`
	Utilization     float64  `json:"utilization" doc:"The most CPU that online work wants in any pool, as a share of its capacity."`
}

// Outcome sums the replay up, with the first of some pools that is not ok or else the first past its
// max_utilization. Losses are left to the caller. The result must have margins.
func (r *Report) Outcome(pools []int) Outcome {
	s := &r.Summary
	o := Outcome{
		Valid: true, OK: s.OK, Cost: s.Cost, CostPerHour: 3600 * s.Cost / s.Horizon, Price: s.Price, Hosts: s.Hosts, Replicas: s.Replicas,
		WorkloadsAtRisk: s.WorkloadsAtRisk, ServicesAtRisk: s.ServicesAtRisk, SLAViolation: s.SLAViolation, Evictions: s.Evictions,
	}
	for _, pool := range pools {
		o.Utilization = max(o.Utilization, r.Margins[pool].Utilization)
		if o.Bound != nil && o.Bound.Rule == IsOK {
			continue
		}
		if b := r.Unsafe(pool); o.Bound == nil || b != nil && b.Rule == IsOK {
			o.BoundBy(r.Plan.Pools[pool].Name, b)
		}
	}
	return o
}

// BoundBy records why a pool is not safe, unless the bound is nil.
func (o *Outcome) BoundBy(pool string, b *Bound) {
	if b != nil {
		o.Pool, o.Bound = pool, b
	}
}

func (o *Outcome) atRisk() int { return o.WorkloadsAtRisk + o.ServicesAtRisk }

func (o *Outcome) violation() float64 {
	if o.SLAViolation == nil {
		return 0
	}
	return *o.SLAViolation
}

// why is the bound in words, which name its pool unless they name a workload.
func (o *Outcome) why() string {
	if o.Bound.Rule == IsOK {
		return o.Bound.Why
	}
	return "in pool " + o.Pool + ", " + o.Bound.Why
}

// grade is the outcome in a word or two.
func (o *Outcome) grade() Cell {
	switch {
	case o.Safe:
		return textCell("safe").with(Good)
	case !o.Valid:
		return textCell("not valid")
	case o.Bound.Rule == MaxUtilization:
		return textCell("too busy").with(Tight)
	case o.Bound.Rule == Tolerate:
		return textCell("no spare").with(Tight)
	case o.atRisk() > 0:
		return textCell(Number(float64(o.atRisk())) + " at risk").with(Bad)
	}
	return textCell("past a limit").with(Bad)
}

// WhyAtRisk is a clause on a workload that is at risk or, failing that, misses its latency target.
func (r *Report) WhyAtRisk(workload int) string {
	w := r.workload(workload)
	if !w.AtRisk {
		return w.Name + " misses its latency target"
	}
	return r.Standing(w) + r.becauseOf(w, r.heldUpBy(w))
}
