package views

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"headroom/sim"
	"headroom/sim/report"
)

// chart is an ECharts option, with what the page's script needs to finish it. JSON cannot carry the
// functions that format ticks and tooltips. Colours are names of CSS variables, so that the script
// can follow the theme.
type chart struct {
	Option map[string]any `json:"option"` // as go-echarts gives it
	Unit   string         `json:"unit"`
	Ticks  map[int]string `json:"ticks"` // by bucket
	Step   float64        `json:"step"`
	Height int            `json:"height"`
	Cursor *int           `json:"cursor,omitempty"` // the bucket to mark; a click moves it
	Heat   bool           `json:"heat,omitempty"`
	Links  []string       `json:"links,omitempty"` // by row of a heat map
	Plane  *plane         `json:"plane,omitempty"` // if it has no time axis
}

func (c *chart) linkRows(ctx context.Context, a Address, rows []report.Link) {
	for _, row := range rows {
		to, _ := a.follow(row)
		c.Links = append(c.Links, at(ctx, to.String()))
	}
}

// timeAxis returns a label for every bucket, and short ones at round times for the ticks.
func timeAxis(clock report.Clock, g sim.Grid) (labels []string, ticks map[int]string) {
	const mostTicks, day = 8, 86400
	spacing := 365.0 * day
	for _, round := range []float64{1, 10, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, day, 2 * day, 7 * day, 14 * day, 28 * day, 91 * day, 182 * day} {
		if clock.Horizon/round <= mostTicks && round >= g.Step {
			spacing = round
			break
		}
	}
	hour, minute, second := clock.Start.Clock()
	sinceMidnight := float64(3600*hour + 60*minute + second)
	ticks = map[int]string{}
	for at := math.Ceil(sinceMidnight/spacing)*spacing - sinceMidnight; at < clock.Horizon; at += spacing {
		ticks[int(at/g.Step)] = clock.Tick(at, spacing)
	}
	for i := range g.Len {
		labels = append(labels, report.Capital(clock.At(float64(i)*g.Step)))
	}
	return labels, ticks
}

// pen is how a series is drawn.
type pen struct {
	colour, dash string
	width, fill  float32
}

var pens = map[string]pen{
	"capacity": {"--ink", "solid", 1.25, 0}, "sellable": {"--muted", "dashed", 1.25, 0}, "ceiling": {"--ink", "dashed", 1.25, 0},
	"sold": {"--series-3", "solid", 1.5, 0}, "wanted": {"--series-2", "solid", 1.5, 0}, "granted": {"--accent", "solid", 0, 0.3}, "used": {"--accent", "solid", 1.5, 0.16},
	"waited_for": {"--series-2", "solid", 2, 0},
	"backlog":    {"--muted", "solid", 1, 0.12}, "waiting": {"--accent", "solid", 1.5, 0}, "slow": {"--series-2", "solid", 1.5, 0},
	"preempted": {colour: "--accent"}, "pressure": {colour: "--series-2"}, "host_down": {colour: "--muted"}, "own_limit": {colour: "--series-3"},
	"reclaimed": {colour: "--series-4"}, "gang": {colour: "--ink"}, "reclaimable": {"--muted", "dashed", 1.25, 0}, "sold_offline": {"--series-3", "solid", 1.5, 0.16},
	"p50": {"--series-3", "solid", 1.25, 0}, "p95": {"--series-2", "solid", 1.25, 0}, "percentile": {"--accent", "solid", 1.75, 0}, "target": {"--ink", "dashed", 1.25, 0},
	"late": {"--series-2", "solid", 1.5, 0.16}, "failed": {"--accent", "solid", 1.5, 0.16},
	"runs_p5": {"--series-2", "solid", 1.25, 0}, "runs_p25": {colour: "--heat-3"}, "runs_p50": {"--accent", "solid", 1.75, 0}, "runs_p75": {colour: "--heat-3"}, "runs_p95": {colour: "--heat-2"},
	"sellable_after_loss": {"--series-3", "dotted", 1.5, 0}, "max_utilization": {"--series-2", "dashed", 1, 0}, "planned": {"--ink", "dashed", 1, 0},
	"a": {"--muted", "solid", 2.5, 0}, "b": {"--accent", "solid", 1.5, 0}, "c": {"--series-2", "dashed", 1.5, 0}, "d": {"--series-3", "dotted", 1.75, 0},
}

func frame(unit string, bars bool) []charts.GlobalOpts {
	y := opts.YAxis{Name: unit}
	if bars || unit == "replicas" {
		y.MinInterval = 1
	}
	return []charts.GlobalOpts{
		charts.WithAnimation(false),
		charts.WithGridOpts(opts.Grid{Left: "16", Right: "20", Top: "34", Bottom: "38", ContainLabel: opts.Bool(true)}),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(true), Bottom: "6", ItemWidth: 18, ItemHeight: 8}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
		charts.WithYAxisOpts(y),
	}
}

// points is a series' values. JSON has no NaN, so a gap is null.
type points []float64

func (p points) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, value := range p {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(value) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, value, 'f', -1, 64)
		}
	}
	return append(text, ']'), nil
}

// scaled puts values in the unit of the axis, to no more digits than a tooltip shows.
func scaled(values []float64, unit report.Unit) points {
	out := make(points, len(values))
	for i, value := range values {
		out[i] = math.Round(1000*value/unit.Size) / 1000
	}
	return out
}

func lineChart(t, baseline *report.Timeline, cursor *float64) chart {
	labels, ticks := timeAxis(t.Clock, t.Grid)
	c := chart{Unit: t.Unit.Name, Ticks: ticks, Step: t.Grid.Step}
	if cursor != nil {
		c.Cursor = new(min(t.Grid.Len-1, int(*cursor/t.Grid.Step)))
	}
	if t.Stacked {
		c.Option = barOption(t, labels)
		return c
	}
	line := charts.NewLine().SetXAxis(labels)
	line.SetGlobalOptions(frame(t.Unit.Name, false)...)
	line.Selected = map[string]bool{}
	draw := func(title string, values []float64, p pen) {
		style := []charts.SeriesOpts{
			charts.WithLineChartOpts(opts.LineChart{Step: "end", Symbol: "none"}),
			charts.WithLineStyleOpts(opts.LineStyle{Width: p.width, Type: p.dash, Opacity: opts.Float(min(1, p.width))}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: p.colour}),
			charts.WithSeriesOpts(func(s *charts.SingleSeries) { s.Data = scaled(values, t.Unit) }), // a third the size of an object a point
		}
		if p.fill > 0 {
			style = append(style, charts.WithAreaStyleOpts(opts.AreaStyle{Opacity: opts.Float(p.fill)}))
		}
		line.AddSeries(title, nil, style...)
	}
	if baseline != nil && baseline.Grid == t.Grid {
		// The baseline's demand or latency goes underneath, and shows only where a change has moved it.
		i := slices.IndexFunc(t.Series, func(s report.Series) bool { return s.Key == "wanted" || s.Key == "granted" || s.Key == "percentile" })
		if i >= 0 && i < len(baseline.Series) && baseline.Series[i].Title == t.Series[i].Title && slices.Compare(t.Series[i].Values, baseline.Series[i].Values) != 0 {
			draw(t.Series[i].Title+", baseline", baseline.Series[i].Values, pen{"--muted", "dotted", 1.25, 0})
		}
	}
	for _, s := range t.Series {
		draw(s.Title, s.Values, pens[s.Key])
		if s.Hidden {
			line.Selected[s.Title] = false
		}
	}
	for i, band := range t.Bands {
		shade(line, strconv.Itoa(i), scaled(t.Series[band[0]].Values, t.Unit), scaled(t.Series[band[1]].Values, t.Unit))
	}
	line.Validate()
	c.Option = line.JSON()
	return c
}

// shade fills between two lines, by stacking their gap on an unseen copy of the lower. The script leaves series without a name out of keys and tooltips.
func shade(line *charts.Line, stack string, lower, gap points) {
	for i := range gap {
		gap[i] = math.Round(1000*(gap[i]-lower[i])) / 1000
	}
	for i, values := range []points{lower, gap} {
		line.AddSeries("", nil, charts.WithLineChartOpts(opts.LineChart{Step: "end", Symbol: "none", Stack: stack}),
			charts.WithLineStyleOpts(opts.LineStyle{Opacity: opts.Float(0)}), charts.WithItemStyleOpts(opts.ItemStyle{Color: "--accent"}),
			charts.WithAreaStyleOpts(opts.AreaStyle{Opacity: opts.Float(0.18 * float32(i))}),
			charts.WithSeriesOpts(func(s *charts.SingleSeries) { s.Data = values }))
	}
}

func barOption(t *report.Timeline, labels []string) map[string]any {
	bar := charts.NewBar().SetXAxis(labels)
	bar.SetGlobalOptions(frame(t.Unit.Name, true)...)
	for _, s := range t.Series {
		bar.AddSeries(s.Title, nil, charts.WithBarChartOpts(opts.BarChart{Stack: "all"}), charts.WithItemStyleOpts(opts.ItemStyle{Color: pens[s.Key].colour}),
			charts.WithSeriesOpts(func(series *charts.SingleSeries) { series.Data = s.Values }))
	}
	bar.Validate()
	return bar.JSON()
}

// heatScale is the upper bounds, in percent, of a heat map's colours but the last.
type heatScale [5]float32

var (
	loadScale   = heatScale{25, 50, 75, 100, 120}
	budgetScale = heatScale{1, 10, 50, 100, 1000}
)

func heatChart(m *report.HeatMap, scale heatScale, page paging) chart {
	labels, ticks := timeAxis(m.Clock, m.Grid)
	var names []string
	cells := [][3]float64{}
	for row := page.first; row < page.end; row++ {
		names = append(names, m.Rows[row].Name)
		for bucket := range m.Grid.Len {
			if share := m.Value(row, bucket); share > 0 || share == 0 && scale == loadScale {
				cells = append(cells, [3]float64{float64(bucket), float64(row - page.first), math.Round(1e4*share) / 100})
			}
		}
	}
	colours := []string{"--heat-1", "--heat-2", "--heat-3", "--heat-4", "--heat-5", "--heat-6"}
	pieces := []opts.Piece{{Lte: scale[0], Color: colours[0]}}
	for i, bound := range scale {
		if pieces = append(pieces, opts.Piece{Gt: bound, Color: colours[i+1]}); i+1 < len(scale) {
			pieces[i+1].Lte = scale[i+1]
		}
	}
	heat := charts.NewHeatMap()
	heat.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithGridOpts(opts.Grid{Left: "24", Right: "20", Top: "8", Bottom: "38", ContainLabel: opts.Bool(true)}),
		charts.WithXAxisOpts(opts.XAxis{Type: "category", Data: labels}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Data: names, Inverse: opts.Bool(true), AxisLabel: &opts.AxisLabel{Interval: "0", Width: 140, Overflow: "truncate"}}),
		charts.WithVisualMapOpts(opts.VisualMap{Type: "piecewise", Pieces: pieces, Orient: "horizontal", Left: "center", Bottom: "4"}),
	)
	heat.AddSeries(m.Title, nil, charts.WithSeriesOpts(func(s *charts.SingleSeries) { s.Data = cells }))
	return chart{Option: heat.JSON(), Unit: "%", Ticks: ticks, Step: m.Grid.Step, Height: 70 + len(names)*max(14, 26-len(names)), Heat: true}
}
