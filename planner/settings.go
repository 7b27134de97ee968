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
	Requests     RequestMode
	RPCDelay     time.Duration
}

var date = cellType[time.Time]{parse: func(cell string, _ *scope) (time.Time, error) { return ParseDate(cell, time.UTC) }}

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
	declare(Column{Name: "seed", Default: "1", Help: "Starts every random choice, of requests and of the policy random, so that a replay can be repeated."},
		integer(FormInteger, math.MinInt64, math.MaxInt64), func(s *Settings) *int { return &s.Seed }),
	declare(Column{Name: "requests", Default: "auto", Help: "With all, every request is simulated; with sampled, figures come with intervals; auto samples only heavy traffic."},
		choice[RequestMode]([]string{"auto", "all", "sampled"}), func(s *Settings) *RequestMode { return &s.Requests }),
	declare(Column{Name: "rpc_delay", Default: "0", Help: "Added to each call from one service to another."}, span, func(s *Settings) *time.Duration { return &s.RPCDelay }),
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
	if t.Len() > 0 && t.Column("name") == nil {
		s.refuse(t, WholeTable, "name", "is missing; settings are rows of name and value")
		return settings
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

// settings reads the settings, and anchors the plan's dates at the setting start or else the earliest.
func (b Book) settings(s *scope) Settings {
	settings := readSettings(b.Table(SettingsTable), s)
	if settings.Start.IsZero() {
		settings.Start = b.earliestDate()
	}
	s.start = settings.Start
	return settings
}

// setting returns a setting's cell, which is blank if it has no row.
func (b Book) setting(name string) string {
	t := b.Table(SettingsTable)
	if row := t.find("name", name); row >= 0 {
		return t.Cell(row, "value")
	}
	return ""
}

func (b Book) withSetting(name, value string) Book {
	t := b.Table(SettingsTable)
	if row := t.find("name", name); row >= 0 {
		return b.With(t.WithCells("value", map[int]string{row: value}))
	}
	return b.With(t.WithRows(NewTable(SettingsTable, SettingsTable.Starter, []string{name, value})))
}
