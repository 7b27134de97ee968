package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
)

// Unit is a readable unit: so many of a kind's own make one.
type Unit struct {
	Name string
	Size float64
}

// UnitFor picks the unit in which an amount of a kind reads best.
func UnitFor(k planner.Kind, amount float64) Unit {
	ladder := [planner.KindCount][]Unit{
		{{"cores", 1000}}, {{"MiB", 1}, {"GiB", 1 << 10}, {"TiB", 1 << 20}, {"PiB", 1 << 30}}, {{"Mbps", 1}, {"Gbps", 1e3}, {"Tbps", 1e6}}, {{"GPUs", 1000}},
	}[k]
	unit := ladder[0]
	for _, larger := range ladder[1:] {
		if math.Abs(amount) >= larger.Size {
			unit = larger
		}
	}
	return unit
}

// Number writes about three significant digits, and every digit of a whole part.
func Number(x float64) string {
	if math.Abs(x) >= 100 {
		return planner.Grouped(int64(math.Round(x)))
	}
	decimals := 3
	if math.Abs(x) >= 10 {
		decimals = 1
	} else if math.Abs(x) >= 1 {
		decimals = 2
	}
	text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', decimals, 64), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

// Amount writes an amount of a kind, such as 1,240 cores or 3.2 TiB.
func Amount(k planner.Kind, amount float64) string {
	unit := UnitFor(k, amount)
	number := Number(amount / unit.Size)
	if number == "1" && (k == planner.CPU || k == planner.GPU) {
		return "1 " + strings.TrimSuffix(unit.Name, "s")
	}
	return number + " " + unit.Name
}

// Percent writes a share. It never rounds something to nothing, nor nearly all to all.
func Percent(share float64) string {
	text := Number(100 * share)
	switch {
	case text == "0" && share > 1e-12:
		return "<0.001%"
	case 0.99 < share && share < 1-1e-9: // among the nines, the last digits are what matters
		places := 100.0
		if share > 0.9999 {
			places = 1000
		}
		return strconv.FormatFloat(math.Floor(100*places*share+1e-6)/places, 'f', -1, 64) + "%"
	case text == "100" && share > 1+1e-9:
		return strconv.FormatFloat(math.Ceil(1e3*share)/10, 'f', -1, 64) + "%"
	}
	return text + "%"
}

// Count writes a number of things, given the word for one.
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return planner.Grouped(int64(n)) + " " + thing
}

// verb agrees a verb with a count.
func verb(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Span writes a length of time in its two largest units.
func Span(seconds float64) string {
	if seconds < 59.5 {
		return Number(seconds) + " s"
	}
	units := []Unit{{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}}
	for i, small := range units[1:] {
		large, rounded := units[i], math.Round(seconds/small.Size)*small.Size
		if seconds >= large.Size-0.5 {
			text := planner.Grouped(int64(rounded/large.Size)) + " " + large.Name
			if rest := math.Mod(rounded, large.Size); rest > 0 {
				text += fmt.Sprintf(" %.0f %s", rest/small.Size, small.Name)
			}
			return text
		}
	}
	return ""
}

// Money writes a sum in the plan's own currency, which it does not name.
func Money(sum float64) string {
	if math.Abs(sum) >= 100 || sum == math.Trunc(sum) {
		return Number(sum)
	}
	return strconv.FormatFloat(sum, 'f', 2, 64)
}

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

// list joins phrases as a sentence does.
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Capital begins a phrase of ours with a capital.
func Capital(phrase string) string {
	if phrase == "" || phrase[0] < 'a' || phrase[0] > 'z' {
		return phrase
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}
