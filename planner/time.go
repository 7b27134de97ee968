package planner

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// timeUnits holds each unit's nanoseconds.
var timeUnits = factors(
	"us µs=1e3", "ms millis milliseconds=1e6", "s sec secs second seconds=1e9", "m min mins minute minutes=60e9",
	"h hr hrs hour hours=3600e9", "d day days=86400e9", "w wk week weeks=604800e9")

var (
	errNotSpan   = errors.New("is not a length of time; write it like 90 (seconds), 5m, 1h30m, 7d or 2w")
	errNotMoment = errors.New("is not a time; write it like 90 (seconds), 1h30m, 7d or 2027-03-05 20:00")
	errNotDate   = errors.New("is not a date; write it like 2027-03-05 or 2027-03-05 20:00")
	errDayOrder  = errors.New("could have the day or the month first; write it like 2027-03-05")
	errTooLong   = errors.New("is beyond the limit of 100 years")

	clockPattern = regexp.MustCompile(`^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$`)
	partPattern  = regexp.MustCompile(`^\s*(\d{1,20}(?:\.\d{1,20})?)\s*([a-zµ]+)`)
	slashPattern = regexp.MustCompile(`^(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d{2})\b(.*)$`)
)

// longestSpan leaves room to add spans together within a time.Duration.
const longestSpan = 36500 * Day

// parseSpan reads a length of time: seconds, parts such as 1h30m, or hours:minutes[:seconds].
func parseSpan(cell string) (time.Duration, error) {
	if seconds, ok := plainInteger(cell); ok && seconds <= int64(longestSpan/time.Second) {
		return time.Duration(seconds) * time.Second, nil
	}
	var total decimal.Decimal
	if IsNumber(cell) {
		seconds, _, _ := cutNumber(cell)
		total, cell = seconds.Shift(9), ""
	} else if m := clockPattern.FindStringSubmatch(cell); m != nil {
		cell = m[1] + "h" + m[2] + "m0" + m[3] + "s"
	}
	for rest := strings.ToLower(cell); rest != ""; {
		m := partPattern.FindStringSubmatch(rest)
		if m == nil || timeUnits[m[2]].IsZero() {
			return 0, errNotSpan
		}
		total, rest = total.Add(decimal.RequireFromString(m[1]).Mul(timeUnits[m[2]])), rest[len(m[0]):]
	}
	switch {
	case total.IsNegative():
		return 0, errNotSpan
	case total.GreaterThan(decimal.NewFromInt(int64(longestSpan))):
		return 0, errTooLong
	}
	return time.Duration(total.Round(0).IntPart()), nil
}

// SpanCell writes a length of time as a plan's cell holds it, without loss.
func SpanCell(span time.Duration) string {
	if span == 0 {
		return "0"
	}
	var out strings.Builder
	for i, unit := range []time.Duration{Day, time.Hour, time.Minute} {
		if span >= unit {
			out.WriteString(strconv.FormatInt(int64(span/unit), 10) + "dhm"[i:i+1])
			span %= unit
		}
	}
	if span > 0 {
		out.WriteString(decimal.New(int64(span), -9).String() + "s")
	}
	return out.String()
}

var dateLayouts = func() []string {
	layouts := []string{time.RFC3339, time.RFC1123Z}
	for _, day := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
	} {
		layouts = append(layouts, day)
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07"} {
				layouts = append(layouts, day+" "+clock+zone, day+"T"+clock+zone)
			}
		}
	}
	return layouts
}()

// parseDate reads a date, a timestamp, or Unix time in seconds or milliseconds. A cell that names
// no zone is in the given one.
func parseDate(cell string, zone *time.Location) (time.Time, error) {
	if IsNumber(cell) {
		// From 2001 on. No offset within the longest horizon is that large.
		switch n, _ := strconv.ParseFloat(cell, 64); {
		case 1e9 <= n && n < 4e9:
			return time.UnixMicro(int64(n*1e6 + 0.5)).In(zone), nil
		case 1e12 <= n && n < 4e12:
			return time.UnixMilli(int64(n)).In(zone), nil
		}
		return time.Time{}, errNotDate
	}
	if SlashOrder(cell) == EitherFirst {
		return time.Time{}, errDayOrder
	}
	cell = strings.Replace(strings.ToUpper(WithYearFirst(cell, SlashOrder(cell))), " UTC", "Z", 1)
	for _, layout := range dateLayouts {
		if date, err := time.ParseInLocation(layout, cell, zone); err == nil {
			return date, nil
		}
	}
	return time.Time{}, errNotDate
}

// isDate tells, without parsing, whether a time cell is meant as a date rather than an offset.
func isDate(cell string) bool {
	if len(cell) < 6 {
		return false
	}
	if IsNumber(cell) {
		n, _ := strconv.ParseFloat(cell, 64)
		return n >= 1e9
	}
	_, err := parseSpan(cell)
	return err != nil
}

// DayOrder is what a date such as 5/3/2027 shows of how it is ordered.
type DayOrder int

// A cell that is not such a date has NoOrder; 5/3/2027 has EitherFirst, and 25/3/2027 DayFirst.
const (
	NoOrder DayOrder = iota
	EitherFirst
	SameEitherWay
	DayFirst
	MonthFirst
)

// SlashOrder tells which of day and month comes first in a date that ends in its year.
func SlashOrder(cell string) DayOrder {
	if len(cell) < 6 || !strings.ContainsAny(cell[1:3], "/-") {
		return NoOrder
	}
	m := slashPattern.FindStringSubmatch(cell)
	if m == nil {
		return NoOrder
	}
	first, _ := plainInteger(m[1])
	second, _ := plainInteger(m[2])
	switch {
	case first > 12:
		return DayFirst
	case second > 12:
		return MonthFirst
	case first == second:
		return SameEitherWay
	}
	return EitherFirst
}

// WithYearFirst rewrites a date that ends in its year, given its order. Other cells are unchanged.
func WithYearFirst(cell string, order DayOrder) string {
	if order == NoOrder || order == EitherFirst {
		return cell
	}
	m := slashPattern.FindStringSubmatch(cell)
	if m == nil {
		return cell
	}
	day, month, year := m[1], m[2], m[3]
	if order == MonthFirst {
		day, month = month, day
	}
	padded := func(digits string) string { return ("0" + digits)[len(digits)-1:] }
	return ("20" + year)[len(year)-2:] + "-" + padded(month) + "-" + padded(day) + m[4]
}

// parseMoment reads a time as an offset from the plan's start. An earlier date gives a negative one.
func parseMoment(cell string, start time.Time) (time.Duration, error) {
	if !isDate(cell) {
		offset, err := parseSpan(cell)
		if errors.Is(err, errNotSpan) {
			return 0, errNotMoment
		}
		return offset, err
	}
	date, err := parseDate(cell, start.Location())
	switch {
	case errors.Is(err, errNotDate):
		return 0, errNotMoment
	case err != nil:
		return 0, err
	case date.Sub(start).Abs() > longestSpan:
		return 0, errTooLong
	}
	return date.Sub(start), nil
}
