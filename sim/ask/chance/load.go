package chance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"unicode/utf8"

	"headroom/planner"
)

// load is the cells that a run scales. Factors are log-normal, with the plan as their median.
type load struct {
	odds    Odds
	swings  []swing
	groups  int
	grouped bool // some workloads share a factor of their own
}

// swing is one change that scales with a group's factor.
type swing struct {
	planner.Change
	group    int // shared for only the factor that all have
	replicas int // if it sets one workload's replicas, which scaling would round up
}

const shared = -1

// newLoad gives each workload a factor of its own if that takes few enough changes. Otherwise those whose
// names end alike share one, since a wildcard can pick them in one change.
func newLoad(plan *planner.Plan, odds Odds, room int) load {
	if odds.Together == 0 && odds.Apart == 0 {
		return load{odds: odds}
	}
	if len(plan.Workloads) <= mostChanges {
		if l := loadBy(plan, odds, planner.EscapeName, false); len(l.swings) <= max(room, mostChanges/4) {
			return l
		}
	}
	if odds.Apart == 0 {
		return loadBy(plan, odds, func(string) string { return "*" }, true)
	}
	return loadBy(plan, odds, func(name string) string {
		last, _ := utf8.DecodeLastRuneInString(name)
		return "*" + planner.EscapeName(string(last))
	}, true)
}

func loadBy(plan *planner.Plan, odds Odds, rowsOf func(name string) string, grouped bool) load {
	l, groups, seen := load{odds: odds, grouped: grouped}, map[string]int{}, map[planner.Change]bool{}
	groupOf := func(rows string) int {
		if _, known := groups[rows]; !known {
			groups[rows] = len(groups)
		}
		return groups[rows]
	}
	add := func(schema *planner.Schema, rows, column string, group, replicas int) {
		if c := (planner.Change{Op: planner.Scale, Schema: schema, Rows: rows, Column: column}); !seen[c] {
			seen[c], l.swings = true, append(l.swings, swing{c, group, replicas})
		}
	}
	servesOnGPUs := slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool { return w.Answers() && w.Use(planner.GPU) > 0 })
	profiled := slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool { return w.BandwidthProfile != nil })
	for i := range plan.Workloads {
		w := &plan.Workloads[i]
		rows := rowsOf(w.Name)
		for _, column := range columnsOf(w, odds.Varies) {
			switch {
			case !grouped && column == "replicas":
				add(planner.Workloads, rows, column, groupOf(rows), w.Replicas)
			case !grouped, column == "replicas", column == "cpu_usage", column == "memory_usage", column == "gpu_usage" && !servesOnGPUs:
				add(planner.Workloads, rows, column, groupOf(rows), 0)
			case column != "membw_gbps" || !profiled: // a profile cannot be scaled
				add(planner.Workloads, "program=", column, shared, 0)
			}
		}
	}
	for _, t := range plan.Traffic {
		rows := rowsOf(plan.Workloads[t.Service].Name)
		add(planner.TrafficTable, "service="+rows, "qps", groupOf(rows), 0)
	}
	l.groups = len(groups)
	return l
}

// columnsOf lists the cells of a workload that vary. The load of one with a program follows its traffic.
func columnsOf(w *planner.Workload, varies string) (columns []string) {
	if varies == "replicas" {
		if w.PerHost || w.Replicas == 0 {
			return nil
		}
		return []string{"replicas"}
	}
	for _, k := range planner.Kinds {
		if w.Use(k) > 0 && (k == planner.Memory && varies == "use" || k != planner.Memory && !w.Answers()) {
			columns = append(columns, k.Stem()+"_usage")
		}
	}
	if w.Bandwidth > 0 && w.BandwidthProfile == nil && !w.Answers() {
		columns = append(columns, "membw_gbps")
	}
	if w.GPUBandwidth > 0 && !w.Answers() {
		columns = append(columns, "gpu_membw")
	}
	return columns
}

func (l *load) draw(random *rand.Rand) (changes []planner.Change, together float64) {
	factor := func(spread float64) float64 { return math.Pow(1+spread, random.NormFloat64()) }
	rounded := func(x float64) float64 { return math.Round(1000*x) / 1000 }
	together, own := rounded(factor(l.odds.Together)), make([]float64, l.groups)
	for i := range own {
		own[i] = rounded(together * factor(l.odds.Apart))
	}
	for _, s := range l.swings {
		by := together
		if s.group != shared {
			by = own[s.group]
		}
		if s.Value = strconv.FormatFloat(by, 'f', -1, 64); s.replicas > 0 {
			replicas := max(1, int(math.Round(by*float64(s.replicas))))
			if s.Op, s.Value = planner.Set, strconv.Itoa(replicas); replicas == s.replicas {
				continue
			}
		}
		if by != 1 {
			changes = append(changes, s.Change)
		}
	}
	return changes, together
}
