package planner

import (
	"math"
	"slices"
	"time"
)

// Settings apply to the whole plan.
type Settings struct {
	Horizon      time.Duration
	SLAWindow    time.Duration
	Start        time.Time // zero if the plan has no dates
	RestartDelay time.Duration
	Step         time.Duration // 0 leaves it to the charts
	Seed         int
}

var date = cellType[time.Time]{parse: func(cell string, _ *scope) (time.Time, error) { return parseDate(cell, time.UTC) }}

var settingFields = []field[Settings]{
	declare(Column{Name: "horizon", Blank: "a day past the last thing scheduled, the last end, or the longest curve's period, whichever is latest",
		Help: "How long the replay runs."},
		positive(span).such(func(d time.Duration) bool { return d <= MaxHorizon }, "is beyond the limit of 5 years"), func(s *Settings) *time.Duration { return &s.Horizon }),
	declare(Column{Name: "sla_window", Default: "24h", Help: "SLAs are judged window by window, so a long replay cannot hide an outage."},
		span.such(func(d time.Duration) bool { return d >= time.Millisecond }, "must be at least 1ms"), func(s *Settings) *time.Duration { return &s.SLAWindow }),
	declare(Column{Name: "start", Blank: "the earliest date in the plan", Help: "The date of time 0. Other dates that name no time zone are in this one's."},
		date, func(s *Settings) *time.Time { return &s.Start }),
	declare(Column{Name: "restart_delay", Default: "60s", Help: "From an eviction until the replica queues again."}, span, func(s *Settings) *time.Duration { return &s.RestartDelay }),
	declare(Column{Name: "step", Blank: "about 500 points a chart", Help: "The resolution of charts. It never changes a result."}, positive(span), func(s *Settings) *time.Duration { return &s.Step }),
	declare(Column{Name: "seed", Default: "1", Help: "Starts any random choice. No rule makes one, so it changes no result."},
		integer(FormInteger, math.MinInt64, math.MaxInt64), func(s *Settings) *int { return &s.Seed }),
}

// SettingColumns declares each setting as if it were a column.
var SettingColumns = columnsOf(settingFields)

// SettingsTable holds the settings, one a row.
var SettingsTable = &Schema{
	Name: "settings", Help: "Settings of the whole plan, one a row.", Key: []string{"name"}, Starter: []string{"name", "value"},
	Columns: []*Column{
		{Name: "name", Required: true, Aliases: []string{"setting", "key"}, Form: FormChoice, Choices: settingNames(), Help: "Which setting."},
		{Name: "value", Help: "A blank takes the default."},
	},
}

func settingNames() []string {
	var names []string
	for _, c := range SettingColumns {
		names = append(names, c.Name)
	}
	return names
}

// SettingNamed returns a setting's declaration, or nil.
func SettingNamed(name string) *Column {
	if i := choose(SettingsTable.Columns[0].Choices, name); i >= 0 {
		return SettingColumns[i]
	}
	return nil
}

func readSettings(t *Table, s *scope) Settings {
	settings := withDefaults(Settings{}, settingFields)
	if t.Len() > 0 && t.Column("value") == nil {
		s.refuse(t, WholeTable, "value", "is missing; settings are rows of name and value")
	}
	setAt := map[*Column]int{}
	for row := range t.Len() {
		column := SettingNamed(t.Cell(row, "name"))
		if earlier, twice := setAt[column]; column == nil {
			s.refuse(t, row, "name", "is not a setting; there are %s", joinSorted(slices.Values(settingNames())))
		} else if twice {
			s.refuse(t, row, "name", "is already set in row %d; keep one", t.line(earlier))
		} else if setAt[column] = row; t.Cell(row, "value") != "" {
			if err := settingFields[slices.Index(SettingColumns, column)].read(&settings, t.Cell(row, "value"), s); err != nil {
				s.refuse(t, row, "value", "%v", err)
			}
		}
	}
	return settings
}

// eachMoment visits every filled cell of the book that holds a time.
func (b Book) eachMoment(visit func(t *Table, column *Column, row int, cell string)) {
	for _, t := range b.tables {
		for _, column := range t.Schema.Columns {
			if cells := t.Column(column.Name); cells != nil && column.Form == FormMoment {
				for row := range cells.Len() {
					if cell := cells.At(row); cell != "" {
						visit(t, column, row, cell)
					}
				}
			}
		}
	}
}

// settings reads the settings, and anchors the plan's dates at the setting start or else the earliest.
func (b Book) settings(s *scope) Settings {
	settings := readSettings(b.Table(SettingsTable), s)
	if settings.Start.IsZero() {
		b.eachMoment(func(_ *Table, _ *Column, _ int, cell string) {
			if !isDate(cell) {
				return
			}
			if date, err := parseDate(cell, time.UTC); err == nil && (settings.Start.IsZero() || date.Before(settings.Start)) {
				settings.Start = date
			}
		})
	}
	// A named zone would depend on the machine, so only the offset is kept.
	if _, offset := settings.Start.Zone(); offset != 0 {
		settings.Start = settings.Start.In(time.FixedZone("", offset))
	} else {
		settings.Start = settings.Start.UTC()
	}
	s.start = settings.Start
	return settings
}

// eachScheduled visits every start, event, recovery, delivery and retirement.
func (p *Plan) eachScheduled(visit func(schema *Schema, row int, column string, at time.Duration)) {
	visitSet := func(schema *Schema, row int, column string, at time.Duration) {
		if at != Never {
			visit(schema, row, column, at)
		}
	}
	for i := range p.HostRows {
		visitSet(Hosts, i, "from", p.HostRows[i].From)
		visitSet(Hosts, i, "until", p.HostRows[i].Until)
	}
	for i := range p.Workloads {
		visitSet(Workloads, i, "start", p.Workloads[i].Start)
	}
	for i, e := range p.Events {
		visitSet(Events, i, "time", e.Time)
		visitSet(Events, i, "until", e.Until)
	}
}

// settleHorizon works out the default horizon, or warns of what a set one cuts off.
func (p *Plan) settleHorizon(s *scope) {
	if horizon := p.Settings.Horizon; horizon > 0 {
		p.eachScheduled(func(schema *Schema, row int, column string, at time.Duration) {
			if at >= horizon {
				s.warn(p.Book.Table(schema), row, column, "is at or past the horizon of %s, so the replay never reaches it", SpanCell(horizon))
			}
		})
		return
	}
	horizon, cause := Day, Problem{}
	reach := func(schema *Schema, row int, column string, at time.Duration) {
		if at > horizon {
			if horizon = at; at > MaxHorizon {
				cause = p.Book.Table(schema).Problem(row, column, "takes the replay beyond the limit of 5 years; set a horizon in settings")
			}
		}
	}
	p.eachScheduled(func(schema *Schema, row int, column string, at time.Duration) { reach(schema, row, column, at+Day) })
	for i := range p.Workloads {
		if end := p.Workloads[i].End; end != Never {
			reach(Workloads, i, "end", end)
		}
	}
	for i := range p.Curves {
		reach(Curves, WholeTable, "time", p.Curves[i].Period)
	}
	if horizon > MaxHorizon {
		s.problems.Add(cause)
	}
	p.Settings.Horizon = min(horizon, MaxHorizon)
}
