package report

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"headroom/planner"
	"headroom/sim"
)

// Tried is one what-if that a search replayed.
type Tried struct {
	At          float64             `json:"at" doc:"Its ratio, or its day."`
	Safe        bool                `json:"safe"`
	Utilization float64             `json:"utilization" doc:"The most CPU that online work wants, as a share of capacity."`
	Sold        sim.ByKind[float64] `json:"peak_sold_share"`
	Wanted      sim.ByKind[float64] `json:"peak_wanted_share"`
	Changes     []string            `json:"changes"`
}

// triedPoints draws what was tried, safe or not. A click opens it.
func triedPoints(tried []Tried, y func(*Tried) float64) []Trace {
	traces := []Trace{{Title: "Safe", Ink: MainInk}, {Title: "Not safe", Ink: BadInk}}
	for _, t := range tried {
		trace := &traces[0]
		if !t.Safe {
			trace = &traces[1]
		}
		trace.Points = append(trace.Points, Point{X: t.At, Y: y(&t), Link: whatIfCell("", ToOverview, t.Changes).Link})
	}
	return traces
}

// Losses says how a safe answer was checked against the loss that its pool must survive.
type Losses struct {
	Tolerate  string `json:"tolerate"`
	Rehearsed int    `json:"rehearsed"`
	Replayed  int    `json:"replayed"`
}

// noteLosses says what safe means, and how far it was checked, for the pool that an answer leads with.
func (c *Common) noteLosses(pool string, l Losses) {
	switch {
	case l.Tolerate == planner.NoSpread.Loss():
		c.Explain("Safe means that the plan is ok and that %s stays under its max_utilization.", pool)
	case l.Rehearsed == 0: // nothing was found safe
	case l.Replayed == l.Rehearsed:
		c.Explain("Safe means that the plan is ok, and that %s stays under its max_utilization and survives the loss of any %s at its peak. Every such loss was replayed.", pool, l.Tolerate)
	default:
		c.Explain("Safe means that the plan is ok, and that %s stays under its max_utilization and survives the loss of any %s at its peak. Every such loss was rehearsed, and the hardest replayed.", pool, l.Tolerate)
	}
}

// noteMargin says where a margin that stands in the way is set.
func (c *Common) noteMargin(b *Bound) {
	if b.Rule == Tolerate || b.Rule == MaxUtilization {
		c.Note("That margin is the column %s of the table pools.", b.Rule)
	}
}

// noteNoFit explains a bound that the pool's totals do not show.
func (c *Common) noteNoFit(b *Bound) {
	if b.NoFit != "" {
		c.Note("%s.", Capital(b.NoFit))
	}
}

// boundFields are the columns that say why something is not safe, with a link that shows it.
func boundFields[R any](title string, bound func(R) *Bound) []field[R] {
	return []field[R]{
		words("rule", "", func(r R) Cell { return ifSet(bound(r), func(b Bound) Cell { return textCell(string(b.Rule)) }) }),
		words("why", title, func(r R) Cell {
			return ifSet(bound(r), func(b Bound) Cell { return whatIfCell(b.Why, b.place(), b.Changes) })
		}),
	}
}

func (b *Bound) place() Place {
	if b.Rule == MaxUtilization {
		return ToPool
	}
	return ToOverview
}

// HostCount is so many hosts of one row.
type HostCount struct {
	Name        string   `json:"name"`
	Count       int      `json:"count"`
	Pool        string   `json:"pool"`
	Price       float64  `json:"price" doc:"Of them all."`
	CostPerHour float64  `json:"cost_per_hour" doc:"Of them all."`
	Each        string   `json:"each" doc:"What one has."`
	NewRow      []string `json:"new_row,omitempty" doc:"The changes that add the row, if bought hosts need one of their own."`
	Type        string   `json:"type,omitempty" doc:"Its instance type, if a label gives one."`
	Zone        string   `json:"zone,omitempty"`
}

// cell leads with the instance type, as an imported row is named after one machine.
func (c HostCount) cell() Cell {
	if c.Type == "" {
		return textCell(c.Name)
	}
	return Cell{Text: c.Type, Raw: c.Name, Aside: "like " + c.Name}
}

// CountOf describes so many hosts of a row.
func CountOf(h *planner.HostRow, count int) HostCount {
	return HostCount{
		Name: h.Name, Count: count, Pool: h.PoolName, Price: float64(count) * h.Price, CostPerHour: float64(count) * h.CostPerHour,
		Each: amounts(h.Capacity), Type: instanceType(h), Zone: h.Zone,
	}
}

// Purchase is the changes that add hosts.
func Purchase(counts []HostCount) (changes []string) {
	for _, c := range counts {
		change := planner.SetCell(planner.Hosts, "count", strconv.Itoa(c.Count), c.Name)
		change.Op = planner.Increase
		changes = append(append(changes, c.NewRow...), change.String())
	}
	return changes
}

func hostCountTable(t Table, counts []HostCount) *Table {
	return tabulate(t, counts,
		words("name", "Model", HostCount.cell),
		words("pool", "Pool", func(c HostCount) Cell { return textCell(c.Pool) }).minor(),
		figure("count", "Hosts", func(c HostCount) Cell { return countCell(c.Count) }),
		words("each", "Each has", func(c HostCount) Cell { return textCell(c.Each) }).minor(),
		figure("price", "Price in all", func(c HostCount) Cell { return pricedCell(c.Price) }),
		figure("cost_per_hour", "Cost an hour", func(c HostCount) Cell { return pricedCell(c.CostPerHour) }).minor(),
		words("type", "", func(c HostCount) Cell { return textCell(c.Type) }),
		words("zone", "", func(c HostCount) Cell { return textCell(c.Zone) }),
	)
}

func moneyCell(sum float64) Cell { return Cell{Text: Money(sum), Raw: raw(sum)} }

// pricedCell does not show hosts that were given no price as free.
func pricedCell(sum float64) Cell {
	if sum == 0 {
		return Cell{Text: "–"}
	}
	return moneyCell(sum)
}

// Retirement is hosts that a pool is safe without.
type Retirement struct {
	Hosts       int         `json:"hosts"`
	Price       float64     `json:"price"`
	CostPerHour float64     `json:"cost_per_hour"`
	Rows        []HostCount `json:"rows"`
	Changes     []string    `json:"changes" doc:"The what-if without them."`
}

// Add counts some hosts in.
func (r *Retirement) Add(c HostCount) {
	r.Rows, r.Hosts, r.Price, r.CostPerHour = append(r.Rows, c), r.Hosts+c.Count, r.Price+c.Price, r.CostPerHour+c.CostPerHour
}

// Words counts the hosts, with their money if the plan gives any.
func (r *Retirement) Words() string {
	var money []string
	if r.CostPerHour > 0 {
		money = append(money, Money(r.CostPerHour*24*DaysPerMonth)+" a month to keep")
	}
	if r.Price > 0 {
		money = append(money, Money(r.Price)+" to buy")
	}
	if money == nil {
		return Count(r.Hosts, "host")
	}
	return fmt.Sprintf("%s (%s)", Count(r.Hosts, "host"), list(money))
}

func (r *Retirement) cell() Cell {
	if r.Hosts == 0 {
		return countCell(0)
	}
	cell := countCell(r.Hosts)
	cell.Link = whatIfCell("", ToOverview, r.Changes).Link
	return cell
}

// DaysPerMonth is a twelfth of the mean year.
const DaysPerMonth = 365.25 / 12

// Calendar turns days into dates.
type Calendar struct {
	From     string  `json:"from" format:"date" doc:"The date on which the plan is as it stands."`
	LeadTime float64 `json:"lead_time_days"`
}

// Date is the date so many days on, for programs.
func (c Calendar) Date(days float64) string {
	from, _ := time.Parse(time.DateOnly, c.From) // it was written so
	return from.AddDate(0, 0, int(math.Floor(days+1e-9))).Format(time.DateOnly)
}

func dateWords(date string) string {
	day, _ := time.Parse(time.DateOnly, date) // as above
	return day.Format("2 Jan 2006")
}

func dateCell(date string) Cell { return Cell{Text: dateWords(date), Raw: date} }

func daysWords(days float64) string { return Count(int(days+1e-9), "day") }

// ratioWords rounds a safe ratio down, as one that was rounded up would not be safe.
func ratioWords(ratio float64) string {
	return strconv.FormatFloat(math.Floor(100*ratio+1e-9)/100, 'f', -1, 64)
}

func ratioCell(ratio float64) Cell { return Cell{Text: ratioWords(ratio), Raw: raw(ratio)} }
