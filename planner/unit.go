package planner

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// dimension is the set of units in which one kind of amount may be written.
type dimension struct {
	base    string                     // the unit of a bare number
	places  int32                      // decimals that a bare number may have
	example string                     // cells that would be right
	offered []string                   // what to ask a user whose header names no unit
	cased   map[string]decimal.Decimal // units that only their letter case tells apart
	units   map[string]decimal.Decimal // the rest, in lower case
}

// factors reads "names=factor" entries into a map from each name to its size in base units.
func factors(entries ...string) map[string]decimal.Decimal {
	units := map[string]decimal.Decimal{}
	for _, entry := range entries {
		names, factor, _ := strings.Cut(entry, "=")
		for name := range strings.FieldsSeq(names) {
			units[name] = decimal.RequireFromString(factor)
		}
	}
	return units
}

var dimensions = [KindCount]*dimension{
	CPU: {
		base: "millicores", example: "4000, 500m or 4 cores", offered: []string{"cores", "millicores"},
		units: factors("m milli millicore millicores mcore mcores millicpu=1", "core cores vcpu vcpus vcore vcores cpus=1000"),
	},
	Memory: {
		base: "MiB", example: "8192, 512Mi or 64 GiB", offered: []string{"GiB", "MiB"},
		// Kubernetes' bare suffixes are powers of ten. MB and GB are powers of two, as RAM is sold.
		cased: factors("k=0.00095367431640625", "M=0.95367431640625", "G=953.67431640625", "T=953674.31640625"),
		units: factors("b byte bytes=0.00000095367431640625", "ki kib kb=0.0009765625", "mi mib mb=1", "gi gib gb=1024", "ti tib tb=1048576"),
	},
	Network: {
		base: "Mbps", example: "1000, 500 Mbps or 10 Gbps", offered: []string{"Gbps", "Mbps"},
		cased: factors("MB/s MBps=8", "GB/s GBps=8000", "Mb/s=1", "Gb/s=1000"),
		units: factors("bps=0.000001", "kbps kbit/s=0.001", "mbps mbit mbit/s=1", "gbps gbit gbit/s gbe=1000", "tbps=1000000"),
	},
	GPU: {
		base: "devices", places: 3, example: "2, 0.25 or 250m",
		units: factors("m milli=1", "gpu gpus device devices count=1000"),
	},
}

func (d *dimension) factor(unit string) (decimal.Decimal, bool) {
	if factor, ok := d.cased[unit]; ok {
		return factor, true
	}
	factor, ok := d.units[strings.ToLower(unit)]
	return factor, ok
}

// parse reads an amount from 0 to most. A unit that does not divide evenly gives the nearest whole
// amount, but never rounds something to nothing.
func (d *dimension) parse(cell string, most int64) (int64, error) {
	if n, ok := plainInteger(cell); ok && d.places == 0 && n <= most {
		return n, nil
	}
	number, unit, ok := cutNumber(cell)
	factor, known := d.factor(unit)
	if unit == "" {
		factor, known = decimal.New(1, d.places), true
	}
	amount := number.Mul(factor)
	switch {
	case !ok || !known:
		return 0, fmt.Errorf("is not an amount; write it like %s", d.example)
	case amount.IsNegative():
		return 0, fmt.Errorf("is negative; write it like %s", d.example)
	case amount.GreaterThan(decimal.NewFromInt(most)):
		return 0, fmt.Errorf("is above the limit of %s %s", Grouped(decimal.New(most, -d.places).IntPart()), d.base)
	case unit == "" && !amount.IsInteger() && d.places > 0:
		return 0, fmt.Errorf("has more than %d decimal places", d.places)
	case unit == "" && !amount.IsInteger():
		return 0, fmt.Errorf("is not a whole number of %s; for another unit, name it, like %s", d.base, d.example)
	case amount.IsZero():
		return 0, nil
	}
	return max(1, amount.Round(0).IntPart()), nil
}

func (d *dimension) format(amount int64) string {
	if d.places == 0 {
		return strconv.FormatInt(amount, 10)
	}
	return decimal.New(amount, -d.places).String()
}

// Cell writes an amount of this kind as a plan's cell holds it.
func (k Kind) Cell(amount int64) string { return dimensions[k].format(amount) }
