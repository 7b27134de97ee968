package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
)

// Buy is the hosts to add for pools to be safe. Its price is nil if some pool cannot be made so.
type Buy struct {
	Common
	Price    *float64    `json:"price"`
	Buy      []HostCount `json:"buy"`
	Retire   []HostCount `json:"retire" doc:"Hosts that each pool is then safe without."`
	Schedule []Order     `json:"schedule" doc:"With growth."`
	Pools    []PoolBuy   `json:"pools"`
	Rate     Rate        `json:"rate" doc:"The fastest pool's."`
	Lacking  []string    `json:"lacking,omitempty" doc:"Why growth could not be fitted for some pools."`
	Months   int         `json:"months"`
	Calendar
}

// PoolBuy is what one pool needs.
type PoolBuy struct {
	Name     string      `json:"name"`
	Rate     Rate        `json:"rate"`
	Hosts    int         `json:"hosts" doc:"That it has."`
	Models   int         `json:"models" doc:"The different rows with a price that were tried."`
	Safe     bool        `json:"safe" doc:"Once the hosts are bought."`
	Buy      []HostCount `json:"buy"`
	Cheapest bool        `json:"cheapest" doc:"Every cheaper choice was replayed and failed, or is too small on paper."`
	Floor    float64     `json:"price_floor" doc:"No cheaper choice is left to try; 0 if that is not known."`
	Bound    *Bound      `json:"bound" doc:"Why it is not safe without them."`
	Obstacle *Bound      `json:"obstacle" doc:"Why it is not safe even with plenty."`
	Retire   Retirement  `json:"retire"`
	Packed   *Packed     `json:"packed,omitempty" doc:"Given if that saves a tenth or more."`
	Schedule []Order     `json:"-"`
	Losses   Losses      `json:"losses"`
}

// Packed is the smaller purchase that would do under a policy that packs.
type Packed struct {
	Policy    string      `json:"policy"`
	InPlaceOf string      `json:"in_place_of"`
	Change    string      `json:"change"`
	Buy       []HostCount `json:"buy"`
}

// Order is the hosts that one pool needs by the start of a month, to be safe to its end.
type Order struct {
	Month       int         `json:"month" doc:"From 1."`
	NeededBy    string      `json:"needed_by" format:"date"`
	OrderBy     string      `json:"order_by" format:"date"`
	OrderInDays float64     `json:"order_in_days" doc:"Below 0 if the lead time has already begun."`
	Buy         []HostCount `json:"buy"`
	Changes     []string    `json:"changes" doc:"The what-if at the end of that month."`
}

// Order dates a month's hosts.
func (c Calendar) Order(month int, hosts []HostCount, changes []string) Order {
	days := float64(month-1) * DaysPerMonth
	return Order{month, c.Date(days), c.Date(days - c.LeadTime), days - c.LeadTime, hosts, changes}
}

func sumOf(counts []HostCount) (sum Retirement) {
	for _, c := range counts {
		sum.Add(c)
	}
	return sum
}

// NewBuy gathers the pools' needs.
func NewBuy(pools []PoolBuy, c Calendar, lacking []string, months int) *Buy {
	b := &Buy{Pools: pools, Calendar: c, Lacking: lacking, Months: months, Buy: []HostCount{}, Retire: []HostCount{}, Schedule: []Order{}}
	for _, p := range pools {
		if p.Rate.PerMonth > b.Rate.PerMonth || p.Rate.Fit != nil && b.Rate.Fit == nil {
			b.Rate = p.Rate
		}
		b.Buy, b.Retire, b.Schedule = append(b.Buy, p.Buy...), append(b.Retire, p.Retire.Rows...), append(b.Schedule, p.Schedule...)
	}
	slices.SortStableFunc(b.Schedule, func(a, b Order) int { return a.Month - b.Month })
	return b
}

// Conclude puts the answer into words.
func (b *Buy) Conclude() *Buy {
	total, retired := sumOf(b.Buy), sumOf(b.Retire)
	b.WhatIf = "the plan with those hosts"
	if i := slices.IndexFunc(b.Pools, func(p PoolBuy) bool { return !p.Safe }); i >= 0 {
		p := b.Pools[i]
		if b.Status, b.Sentence = Bad, fmt.Sprintf("No purchase makes pool %s safe: even with plenty of hosts, %s.", p.Name, p.Obstacle.Why); p.Models == 0 {
			b.Sentence = fmt.Sprintf("Pool %s is not safe, and none of its rows of hosts has a price to buy at: %s.", p.Name, p.Obstacle.Why)
			b.Note("Give a row its price. One with a count of 0 is a model that could be bought.")
		}
		b.Obstacle, b.Unpriced = p.Obstacle, p.Models == 0
		b.noteMargin(p.Obstacle)
		return b
	}
	ahead := ""
	if b.Months > 0 {
		ahead, b.WhatIf = fmt.Sprintf(" for %s of growth at %s a month", Count(b.Months, "month"), Percent(b.Rate.PerMonth)), "the last month, with those hosts"
	}
	if b.Rate.Fit != nil {
		ahead = fmt.Sprintf(" for %s of fitted growth, at up to %s a month", Count(b.Months, "month"), rateWords(max(0, b.Rate.PerMonth)))
		defer b.noteGrowth()
	}
	if b.Answered, b.Price = true, &total.Price; total.Hosts == 0 {
		b.Status, b.Sentence = Good, fmt.Sprintf("Nothing needs to be bought to be safe%s.", ahead)
	} else {
		b.Status, b.Sentence = Tight, fmt.Sprintf("Buy %s for %s to be safe%s: %s.", Count(total.Hosts, "host"), Money(total.Price), ahead, someOf(byType(b.Buy)))
		b.notePacking()
		b.noteSearch()
	}
	if retired.Hosts > 0 {
		b.Note("%s could then be retired.", retired.Words())
	}
	if len(b.Pools) > 0 {
		b.noteLosses("each pool", b.Pools[0].Losses)
	}
	return b
}

// byType counts hosts by what an order would call them.
func byType(counts []HostCount) (phrases []string) {
	var names []string
	hosts := map[string]int{}
	for _, c := range counts {
		name := cmp.Or(c.Type, c.Name)
		if hosts[name] += c.Count; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		phrases = append(phrases, planner.Grouped(int64(hosts[name]))+" × "+name)
	}
	return phrases
}

func (b *Buy) noteGrowth() {
	var fits []string
	for _, p := range b.Pools {
		fits = p.Rate.addFit(fits, p.Name)
	}
	b.noteFits(fits, b.Lacking, "Some pools are taken not to grow")
	b.Note("It buys for the middle of each range, and takes no pool to shrink. To cover the top, give that as the growth.")
}

func (b *Buy) notePacking() {
	for _, p := range b.Pools {
		if p.Packed == nil {
			continue
		}
		less, enough := sumOf(p.Packed.Buy), "no new host"
		if less.Hosts > 0 {
			enough = fmt.Sprintf("only %s, for %s", Count(less.Hosts, "host"), Money(less.Price))
		}
		b.Note("If pool %s packed its work, under the policy %s in place of %s, it would need %s.", p.Name, p.Packed.Policy, p.Packed.InPlaceOf, enough)
		b.Packing = append(b.Packing, p.Packed.Change)
	}
}

func (b *Buy) noteSearch() {
	if len(b.Schedule) > 0 && b.Schedule[0].OrderInDays < 0 {
		b.Status = Bad
		b.Note("The first are needed by %s, which is sooner than the lead time allows: order now.", dateWords(b.Schedule[0].NeededBy))
	} else if len(b.Schedule) > 0 {
		b.Note("The first order is due by %s.", dateWords(b.Schedule[0].OrderBy))
	}
	proven, floor := true, 0.0
	for _, p := range b.Pools {
		if proven, floor = proven && p.Cheapest, floor+p.Floor; p.Cheapest {
			floor += sumOf(p.Buy).Price - p.Floor
		}
	}
	switch {
	case proven:
		b.Explain("It is the cheapest, with the work placed afresh: every cheaper choice failed its replay, or is too small on paper.")
	case floor > *b.Price/2:
		b.Note("It is the cheapest that a search found safe, with the work placed afresh; nothing under %s can do.", Money(floor))
	default:
		b.Note("It is the cheapest that a search found safe, with the work placed afresh; not every cheaper choice was replayed.")
	}
}

// Exhibits draws the pools' hosts or the spending by month, and lists the hosts.
func (b *Buy) Exhibits() []Exhibit {
	hosts := &Stacks{Name: "buy-hosts", Title: "Hosts in each pool", Unit: "hosts", Parts: []Part{{"keep", "To keep", QuietInk}, {"retire", "Could be retired", FaintInk}, {"buy", "To buy", MainInk}}}
	for _, p := range b.Pools {
		bought := sumOf(p.Buy).Hosts
		hosts.Rows = append(hosts.Rows, Stack{
			Label: p.Name, Detail: fmt.Sprintf("%d today, %d to buy", p.Hosts, bought), Amounts: []float64{float64(p.Hosts - p.Retire.Hosts), float64(p.Retire.Hosts), float64(bought)},
		})
	}
	type row = PoolBuy
	return slices.Concat([]Exhibit{hosts, hostCountTable(Table{Name: "buy", Title: "To buy"}, b.Buy)}, b.scheduleExhibits(), []Exhibit{
		tabulate(Table{Name: "buy-pools", Title: "Pools"}, b.Pools, slices.Concat([]field[row]{
			words("pool", "Pool", func(p row) Cell { return textCell(p.Name).with(statusIf(!p.Safe, Bad)) }),
			figure("buy_hosts", "To buy", func(p row) Cell { return countCell(sumOf(p.Buy).Hosts) }),
			figure("price", "Price", func(p row) Cell { return moneyCell(sumOf(p.Buy).Price) }),
			figure("retire_hosts", "Could retire", func(p row) Cell { return p.Retire.cell() }),
		}, boundFields("Without them", func(p row) *Bound { return p.Bound }))...),
		hostCountTable(Table{Name: "retire", Title: "Could be retired", Note: "Each pool was replayed without them. Another set might save more."}, b.Retire),
	})
}

func (b *Buy) scheduleExhibits() []Exhibit {
	if len(b.Schedule) == 0 {
		return nil
	}
	type row struct {
		*Order
		HostCount
	}
	var rows []row
	spent := Trace{Title: "Ordered", Ink: MainInk, Joined: true, Points: []Point{{}}}
	for i := range b.Schedule {
		order, before := &b.Schedule[i], spent.Points[len(spent.Points)-1].Y
		months := max(0, order.OrderInDays) / DaysPerMonth
		spent.Points = append(spent.Points, Point{X: months, Y: before}, Point{X: months, Y: before + sumOf(order.Buy).Price})
		for _, c := range order.Buy {
			rows = append(rows, row{order, c})
		}
	}
	spent.Points = append(spent.Points, Point{X: float64(b.Months), Y: sumOf(b.Buy).Price})
	return []Exhibit{
		&Plot{Name: "buy-spending", Title: "Spending, by the date of each order", Traces: []Trace{spent},
			X: Axis{Key: "months", Title: "Months from " + dateWords(b.From), Unit: Unit{Size: 1}}, Y: Axis{Key: "price", Title: "Ordered so far", Unit: Unit{Size: 1}}},
		tabulate(Table{Name: "schedule", Title: "Schedule", Note: "Hosts are needed by the start of the month that they keep safe."}, rows,
			words("order_by", "Order by", func(r row) Cell { return dateCell(r.OrderBy).with(statusIf(r.OrderInDays < 0, Bad)) }),
			words("needed_by", "Needed by", func(r row) Cell {
				cell := dateCell(r.NeededBy)
				cell.Link = Link{To: ToPool, Name: r.Pool, Changes: r.Changes}
				return cell
			}),
			words("name", "Model", func(r row) Cell { return r.cell() }),
			words("pool", "Pool", func(r row) Cell { return textCell(r.Pool) }).minor(),
			figure("count", "Hosts", func(r row) Cell { return countCell(r.Count) }),
			figure("price", "Price in all", func(r row) Cell { return moneyCell(r.Price) }),
			words("type", "", func(r row) Cell { return textCell(r.Type) }),
			words("zone", "", func(r row) Cell { return textCell(r.Zone) })),
	}
}
