package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"headroom/planner"
)

// Clock writes the moments of one plan: as dates if it has a start, otherwise from day 1.
type Clock struct {
	Start   time.Time `json:"start,omitzero"`
	Horizon float64   `json:"horizon_s"`
}

// ClockOf returns the plan's clock.
func ClockOf(p *planner.Plan) Clock { return Clock{p.Settings.Start, p.Settings.Horizon.Seconds()} }

const day = 86400

func (c Clock) date(seconds float64) time.Time {
	return c.Start.Add(time.Duration(math.Round(seconds*1e3)) * time.Millisecond)
}

// At writes a moment, such as Friday 20:10 or day 5, 20:10.
func (c Clock) At(seconds float64) string {
	clock := "15:04"
	if c.Horizon <= 3*3600 {
		clock = "15:04:05"
	}
	if c.Start.IsZero() && c.Horizon > day {
		return c.Day(seconds) + ", " + c.date(seconds).Format(clock)
	}
	return strings.TrimSpace(c.Day(seconds) + " " + c.date(seconds).Format(clock))
}

// Day names the day of a moment. A plan of one day without dates has no need to.
func (c Clock) Day(seconds float64) string {
	switch {
	case c.Start.IsZero() && c.Horizon <= day && seconds < day:
		return ""
	case c.Start.IsZero():
		return fmt.Sprintf("day %d", int((seconds+0.0005)/day)+1)
	case c.Horizon <= 7*day && seconds < 7*day:
		return c.date(seconds).Format("Monday")
	case c.Horizon <= 300*day:
		return c.date(seconds).Format("Mon 2 Jan")
	}
	return c.date(seconds).Format("2 Jan 2006")
}

// Tick is a short label for a time axis: the day at midnight, and otherwise the hour.
func (c Clock) Tick(seconds, spacing float64) string {
	date := c.date(seconds)
	switch midnight := date.Format("15:04:05") == "00:00:00"; {
	case c.Horizon <= day && spacing < 60:
		return date.Format("15:04:05")
	case spacing < day && (!midnight || c.Start.IsZero() && c.Horizon <= day):
		return date.Format("15:04")
	case c.Start.IsZero():
		return c.Day(seconds)
	case c.Horizon <= 14*day:
		return date.Format("Mon 2")
	case c.Horizon <= 300*day:
		return date.Format("2 Jan")
	}
	return date.Format("Jan 2006")
}

// Window describes the span that the replay covers.
func (c Clock) Window() string {
	if c.Start.IsZero() {
		return Span(c.Horizon)
	}
	return Span(c.Horizon) + " from " + c.Start.Format("Mon 2 Jan 2006 15:04 MST")
}
