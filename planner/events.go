package planner

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Event puts some hosts in a state for a while.
type Event struct {
	Name        string
	Time, Until time.Duration
	Hosts       []HostRange
	State       HostState
}

// HostRange is Count hosts from index First.
type HostRange struct{ First, Count int }

var eventHosts = cellType[[]HostRange]{parse: func(cell string, s *scope) ([]HostRange, error) {
	ranges, err := s.inventory.pick(cell)
	switch {
	case err == nil:
		return ranges, nil
	case strings.ContainsAny(cell, selectorSigns) && !s.soundColumn(Hosts, "labels"):
		return nil, errUncheckable
	}
	return nil, s.unknownIn(Hosts, "%w", err)
}}

// pick finds the hosts that an event names: by selector, or by the names of rows and hosts.
func (inv *inventory) pick(cell string) ([]HostRange, error) {
	var ranges []HostRange
	if _, isRow := inv.named[cell]; !isRow && strings.ContainsAny(cell, selectorSigns) {
		// A zone or a rack may have a name that no selector spells, such as US East.
		if key, name, _ := strings.Cut(cell, "="); (key == "zone" || key == "rack") && name != "" {
			if ranges = inv.selected(Selector{{{key, OneOf, []string{name}}}}); ranges != nil {
				return ranges, nil
			}
		}
		selector, err := parseSelector(cell)
		if err != nil {
			return nil, err
		}
		if ranges = inv.selected(selector); ranges == nil {
			return nil, errors.New("matches no host's zone, rack or labels")
		}
		return ranges, nil
	}
	for _, name := range inv.items(cell) {
		if row, ok := inv.named[name]; ok {
			ranges = append(ranges, HostRange{inv.rows[row].First, inv.rows[row].Count})
		} else if ref, ok := inv.find(name); ok {
			ranges = append(ranges, HostRange{inv.rows[ref.Row].First + int(ref.N), 1})
		} else {
			return nil, fmt.Errorf("is not a host, a row of hosts, or a selector like zone=b%s", DidYouMean(name, maps.Keys(inv.named)))
		}
	}
	return ranges, nil
}

// items splits an event's hosts at their bars, unless they are one row or one selector.
func (inv *inventory) items(cell string) []string {
	if _, isRow := inv.named[cell]; isRow || strings.ContainsAny(cell, selectorSigns) {
		return []string{cell}
	}
	return list(cell)
}

var eventFields = []field[Event]{
	declare(Column{Name: "name", Help: "Lets a what-if change this row."}, text, func(e *Event) *string { return &e.Name }),
	declare(Column{Name: "time", Required: true, schedules: true, Aliases: []string{"start", "from"}, Help: "When it begins."}, moment, func(e *Event) *time.Duration { return &e.Time }),
	declare(Column{Name: "until", Blank: "for good", schedules: true, Aliases: []string{"end"}, Help: "When the hosts recover."}, moment.or("never", Never), func(e *Event) *time.Duration { return &e.Until }),
	declare(Column{Name: "hosts", Required: true, Aliases: []string{"host"}, Help: "Names of hosts or rows, split by |, or a selector such as zone=b."}, eventHosts, func(e *Event) *[]HostRange { return &e.Hosts }),
	declare(Column{Name: "state", Default: "lost", Help: "The state of those hosts meanwhile."}, choice[HostState](hostStates), func(e *Event) *HostState { return &e.State }),
}

// Events holds outages and maintenance.
var Events = &Schema{
	Name: "events", Help: "Outages and maintenance. Where events overlap on a host, the later row holds.",
	Key: []string{"name"}, Columns: columnsOf(eventFields), Starter: []string{"name", "time", "until", "hosts", "state"},
}

func readEvents(t *Table, s *scope) []Event {
	events := readRows(t, eventFields, Event{Until: Never}, s)
	for i, e := range events {
		if e.Until < e.Time {
			s.refuse(t, i, "until", "is before the event's time; it counts from the start of the plan, not of the event")
		}
	}
	return events
}
