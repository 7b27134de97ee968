package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// HeatMap is hosts or workloads by time, worst first. A chart draws the first rows; its CSV has all.
type HeatMap struct {
	Name, Title, Note string
	Clock             Clock
	Grid              sim.Grid
	Rows              []Link
	Value             func(row, bucket int) float64 // a share; NaN where the host was down
}

// Table lists the map with one column a bucket.
func (m *HeatMap) Table() *Table {
	fields := []field[int]{words("name", "Name", func(row int) Cell { return textCell(m.Rows[row].Name) })}
	for bucket := range m.Grid.Len {
		fields = append(fields, figure(m.Clock.stamp(float64(bucket)*m.Grid.Step), "", func(row int) Cell {
			if share := m.Value(row, bucket); !math.IsNaN(share) {
				return Cell{Raw: raw(math.Round(share*1e6) / 1e6)}
			}
			return Cell{}
		}))
	}
	return tabulate(Table{Name: m.Name, Title: m.Title}, upTo(len(m.Rows)), fields...)
}

// HostHeat maps what is wanted of one kind on a pool's hosts.
func (r *Report) HostHeat(s Supply) *HeatMap { return r.HeatOf(s.Kind, r.hostsIn(s.Pool)...) }

// HeatOf maps what is wanted of one kind on the given hosts.
func (r *Report) HeatOf(k planner.Kind, hosts ...int) *HeatMap {
	type row struct {
		*sim.HostDetail
		peak int16
	}
	var rows []row
	for _, index := range hosts {
		if h := &r.Detail.Hosts[index]; h.Heat[k] != nil {
			rows = append(rows, row{h, slices.Max(h.Heat[k])})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.peak, a.peak) })
	wanted := "wanted"
	if k == planner.Memory {
		wanted = "in use"
	}
	m := &HeatMap{
		Name: "host-heat", Title: fmt.Sprintf("%s %s, by host", Capital(k.String()), wanted), Clock: r.Clock, Grid: r.Detail.HeatGrid,
		Note: fmt.Sprintf("The most in each %s, as a share of the host's real capacity. A gap is a host that is down.", Span(r.Detail.HeatGrid.Step)),
		Value: func(row, bucket int) float64 {
			if heat := rows[row].Heat[k][bucket]; heat != sim.HeatDown {
				return float64(heat) / 1000
			}
			return math.NaN()
		},
	}
	for _, h := range rows {
		m.Rows = append(m.Rows, Link{To: ToHost, Name: h.Name})
	}
	return m
}

// BudgetHeat maps when the given workloads spend their error budget; with none given, all that spend any.
func (r *Report) BudgetHeat(workloads ...Workload) *HeatMap {
	if workloads == nil {
		workloads = r.byRisk()
	}
	var spent [][]float32
	m := &HeatMap{
		Name: "budget-heat", Title: "When the error budget is spent", Clock: r.Clock, Grid: r.Detail.HeatGrid,
		Note:  fmt.Sprintf("Time waiting or slow in each %s, as a share of what the SLA allows in %s.", Span(r.Detail.HeatGrid.Step), Span(r.Plan.Settings.SLAWindow.Seconds())),
		Value: func(row, bucket int) float64 { return float64(spent[row][bucket]) },
	}
	for _, w := range workloads {
		if heat := r.Detail.BudgetSpent[w.Index]; heat != nil {
			m.Rows, spent = append(m.Rows, Link{To: ToWorkload, Name: w.Name}), append(spent, heat)
		}
	}
	return m
}
