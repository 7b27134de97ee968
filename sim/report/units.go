package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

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
