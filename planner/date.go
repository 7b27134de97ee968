package planner

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	errNotDate  = errors.New("is not a date; write it like 2027-03-05 or 2027-03-05 20:00")
	errDayOrder = errors.New("could have the day or the month first; write it like 2027-03-05")

	slashPattern = regexp.MustCompile(`^(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d{2})\b(.*)$`)
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006",
	}
	clockLayouts = func() (layouts []string) {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			layouts = append(layouts, "15:04:05"+zone, "15:04"+zone, "3:04:05PM"+zone, "3:04PM"+zone)
		}
		return layouts
	}()
	clockTidier = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "Z", "GMT", "Z")
)

// A number from here on is Unix time: 2001 or later. No offset within the longest horizon is that large.
const firstUnixTime = 1e9

// ParseDate reads a date, a timestamp, or Unix time in seconds or milliseconds. A cell that names
// no zone is in the given one.
func ParseDate(cell string, zone *time.Location) (time.Time, error) {
	if IsNumber(cell) {
		switch n, _ := strconv.ParseFloat(cell, 64); {
		case firstUnixTime <= n && n < 4e9:
			return time.UnixMicro(int64(n*1e6 + 0.5)).UTC(), nil
		case 1000*firstUnixTime <= n && n < 4e12:
			return time.UnixMilli(int64(n)).UTC(), nil
		}
		return time.Time{}, errNotDate
	}
	order := SlashOrder(cell)
	if order == EitherFirst {
		return time.Time{}, errDayOrder
	}
	dayText, clockText := strings.ToUpper(WithYearFirst(cell, order)), "0:00:00"
	if beforeColon, _, hasClock := strings.Cut(dayText, ":"); hasClock {
		beforeHour := strings.TrimRight(beforeColon, "0123456789")
		dayText, clockText = strings.TrimRight(beforeHour, "T, "), clockTidier.Replace(dayText[len(beforeHour):])
	}
	day, isDay := parseAny(dayLayouts, dayText, time.UTC)
	clock, isClock := parseAny(clockLayouts, clockText, zone)
	if !isDay || !isClock {
		return time.Time{}, errNotDate
	}
	return clock.AddDate(day.Year(), int(day.Month())-1, day.Day()-1), nil
}

func parseAny(layouts []string, text string, zone *time.Location) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.ParseInLocation(layout, text, zone); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// noZone marks the dates that name no zone. No real zone has its offset.
var noZone = time.FixedZone("", 1)

// isDate tells whether a time cell is meant as a date rather than an offset.
func isDate(cell string) bool {
	if n, ok := plainInteger(cell); ok || len(cell) < 6 {
		return n >= firstUnixTime
	}
	if IsNumber(cell) {
		n, _ := parseFloat(cell)
		return n >= firstUnixTime
	}
	if strings.ContainsAny(cell, "-/") {
		return true
	}
	_, err := ParseSpan(cell)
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
	if len(cell) < 6 || isDigit(cell[1]) && isDigit(cell[2]) {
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
