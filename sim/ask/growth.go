package ask

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"headroom/planner"
	"headroom/sim/report"
)

// grown is what grows, in the order of its option's choices.
type grown int

const (
	inReplicas grown = iota
	inUse
	inLoad
)

var (
	growOption = Option{Name: "grow", Title: "What grows", Default: "replicas", Choices: []string{"replicas", "use", "load"},
		Help: "Replicas; or what each replica uses of every kind; or its load, which leaves memory as it is. Traffic grows with all three."}
	leadTimeOption = Option{Name: "lead-time", Title: "Lead time", Help: "From an order to its hosts being in service.", Example: "8w"}
	fromOption     = Option{Name: "from", Title: "Counting from", Help: "The date on which the plan is as it stands, if not its start or, without one, today.", Example: "2027-03-01"}
)

var ratePattern = regexp.MustCompile(`(?i)^\+?(\d*\.?\d+)\s*%\s*(?:/|per |an? )\s*(day|week|month|quarter|year|d|w|mo|q|y|yr)$`)

// parseRate reads growth such as 5%/month, and returns it by the month. It compounds.
func parseRate(text string) (float64, error) {
	m := ratePattern.FindStringSubmatch(text)
	if m == nil {
		return 0, errors.New("is not a rate of growth; write it like 5%/month or 60%/year")
	}
	percent, _ := strconv.ParseFloat(m[1], 64) // the pattern has checked it
	days := map[byte]float64{'d': 1, 'w': 7, 'm': report.DaysPerMonth, 'q': 3 * report.DaysPerMonth, 'y': 12 * report.DaysPerMonth}[strings.ToLower(m[2])[0]]
	rate := percent / 100
	if days != report.DaysPerMonth {
		rate = math.Pow(1+rate, report.DaysPerMonth/days) - 1
	}
	if rate < 1e-6 || rate > 10 {
		return 0, errors.New("must be above 0, and at most 1000% a month")
	}
	return rate, nil
}

func (f *form) calendar() report.Calendar {
	from := value(f, fromOption, func(text string) (time.Time, error) { return planner.ParseDate(text, time.UTC) })
	for _, date := range []time.Time{f.plan.Settings.Start, f.today} {
		if from.IsZero() {
			from = date
		}
	}
	return report.Calendar{From: from.Format(time.DateOnly), LeadTime: f.span(leadTimeOption).Hours() / 24}
}

// growth makes the what-ifs in which some pools have more of their present work.
type growth struct {
	plan  *planner.Plan
	pools []int
	in    grown
	// butGPUs leaves the replicas of GPU work as they are.
	butGPUs bool
}

func (g growth) of(pools ...int) growth {
	g.pools = pools
	return g
}

func (g growth) holds(w *planner.Workload) bool { return g.butGPUs && w.Request[planner.GPU] > 0 }

func (g growth) grows(w *planner.Workload) bool {
	return slices.Contains(g.pools, int(w.Pool)) && (g.in != inReplicas || !w.PerHost) && !g.holds(w)
}

// Use grows in steps of a thousandth.
const useSteps = 1000

// today is the step at which the plan stands: its replicas, or useSteps. It is 0 if nothing can grow.
func (g growth) today() (step int) {
	for i := range g.plan.Workloads {
		if w := &g.plan.Workloads[i]; g.grows(w) {
			step += w.Replicas
		}
	}
	if g.in != inReplicas && step > 0 {
		return useSteps
	}
	return step
}

// highest is the step at some times today's, or at a size past which a replay would take too long to search with.
func (g growth) highest(times float64) int {
	if g.in == inReplicas {
		times = min(times, max(2, 1e6/float64(max(1, g.plan.Replicas))))
	}
	return int(float64(g.today()) * max(1, min(times, 1e6)))
}

// toStep is the what-if at a step. Its factor is cut short, since replicas round up.
func (g growth) toStep(step int) []string {
	today := decimal.NewFromInt(int64(g.today()))
	factor, _ := decimal.NewFromInt(int64(step)).QuoRem(today, int32(today.NumDigits())+2)
	return g.by(factor)
}

// by is the what-if that scales the work, the traffic that comes to it and, with replicas, its quotas.
func (g growth) by(factor decimal.Decimal) []string {
	return g.byPool(func(int) decimal.Decimal { return factor })
}

// byPool is by, with a factor for each pool. Quotas span pools, so they take the highest.
func (g growth) byPool(factorOf func(pool int) decimal.Decimal) []string {
	var changes []planner.Change
	one := decimal.NewFromInt(1)
	highest := one
	for left := slices.Clone(g.pools); len(left) > 0; {
		factor := factorOf(left[0])
		alike := slices.DeleteFunc(slices.Clone(left), func(pool int) bool { return !factorOf(pool).Equal(factor) })
		if left = slices.DeleteFunc(left, func(pool int) bool { return slices.Contains(alike, pool) }); !factor.Equal(one) {
			changes, highest = append(changes, g.of(alike...).workBy(factor)...), decimal.Max(highest, factor)
		}
	}
	if g.in == inReplicas && highest.GreaterThan(one) {
		changes = append(changes, g.quotasBy(highest)...)
	}
	if changes == nil {
		return nil
	}
	return planner.Written(changes...)
}

func (g growth) workBy(factor decimal.Decimal) (changes []planner.Change) {
	scale := func(schema *planner.Schema, rows, column string) {
		changes = append(changes, planner.Change{Op: planner.Scale, Schema: schema, Rows: rows, Column: column, Value: factor.String()})
	}
	for _, pool := range g.pools {
		inPool := g.of(pool)
		for _, column := range inPool.columns() {
			scale(planner.Workloads, "pool="+planner.EscapeName(g.plan.Pools[pool].Name), column)
			changes = append(changes, inPool.keepWhatTrafficScales(column)...)
		}
		changes = append(changes, inPool.roundLumps(factor)...)
		for i := 0; g.butGPUs && i < len(g.plan.Workloads); i++ {
			if w := &g.plan.Workloads[i]; int(w.Pool) == pool && g.holds(w) && !w.PerHost {
				changes = append(changes, planner.SetCell(planner.Workloads, "replicas", strconv.Itoa(w.Replicas), w.Name))
			}
		}
	}
	var entries []string
	rows := 0
	for _, t := range g.plan.Traffic {
		if w := &g.plan.Workloads[t.Service]; g.grows(w) {
			if rows++; !slices.Contains(entries, "service="+planner.EscapeName(w.Name)) {
				entries = append(entries, "service="+planner.EscapeName(w.Name))
			}
		}
	}
	if rows > 0 && rows == len(g.plan.Traffic) {
		entries = []string{"*"}
	}
	for _, entry := range entries {
		scale(planner.TrafficTable, entry, "qps")
	}
	return changes
}

// keepWhatTrafficScales puts back the use of services whose load comes from their calls, or it would grow twice.
func (g growth) keepWhatTrafficScales(column string) (changes []planner.Change) {
	for _, k := range []planner.Kind{planner.Network, planner.GPU} {
		for i := 0; i < len(g.plan.Workloads) && column == k.Stem()+"_usage"; i++ {
			w := &g.plan.Workloads[i]
			ownCurve := k == planner.Network && w.NetworkCurve != planner.None || k == planner.GPU && w.GPUCurve != planner.None
			if g.grows(w) && w.Answers() && w.Use(k) > 0 && !ownCurve {
				changes = append(changes, planner.SetCell(planner.Workloads, column, g.plan.Book.Table(planner.Workloads).Cell(i, column), w.Name))
			}
		}
	}
	return changes
}

// columns lists those of the workloads that scale.
func (g growth) columns() (columns []string) {
	if g.today() == 0 {
		return nil
	} else if g.in == inReplicas {
		return []string{"replicas"}
	}
	for _, k := range planner.Kinds {
		uses := func(w planner.Workload) bool { return g.grows(&w) && w.Use(k) > 0 }
		if (g.in == inUse || k != planner.Memory) && slices.ContainsFunc(g.plan.Workloads, uses) {
			columns = append(columns, k.Stem()+"_usage")
		}
	}
	return columns
}

// quotasBy lets ceilings grow in step, since a question about hosts should not end at a quota. Replicas
// round up, so a ceiling that held all its services before is raised further if it must be to hold them now.
func (g growth) quotasBy(factor decimal.Decimal) (changes []planner.Change) {
	before, after := make([]planner.Amounts, len(g.plan.Quotas)), make([]planner.Amounts, len(g.plan.Quotas))
	for _, w := range g.plan.Workloads {
		if w.Quota != planner.None && w.NeedsPlace() {
			if before[w.Quota].Add(&w.Request, int64(g.plan.ReplicasPerRun(&w))); g.grows(&w) {
				w.Replicas = int(factor.Mul(decimal.NewFromInt(int64(w.Replicas))).Ceil().IntPart())
			}
			after[w.Quota].Add(&w.Request, int64(g.plan.ReplicasPerRun(&w)))
		}
	}
	for _, k := range planner.Kinds {
		if slices.ContainsFunc(g.plan.Quotas, func(q planner.Quota) bool { return q.Capped(k) && q.Ceiling[k] > 0 }) {
			changes = append(changes, planner.Change{Op: planner.Scale, Schema: planner.Quotas, Rows: "*", Column: k.Column(), Value: factor.String()})
		}
		for i, q := range g.plan.Quotas {
			if q.Capped(k) && before[i][k] <= q.Ceiling[k] && float64(after[i][k]) > float64(q.Ceiling[k])*factor.InexactFloat64() {
				changes = append(changes, planner.SetCell(planner.Quotas, k.Column(), k.Cell(after[i][k]), q.Product, q.Env))
			}
		}
	}
	return changes
}
