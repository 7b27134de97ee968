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
	errCapitalM  = errors.New("could be minutes or months; write minutes like 5m, and months in days, like 90d")
	errTooLong   = errors.New("is beyond the limit of 100 years")

	clockPattern = regexp.MustCompile(`^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$`)
	partPattern  = regexp.MustCompile(`^\s*(\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})\s*([a-zµ]+)`)
)

// longestSpan leaves room to add spans together within a time.Duration.
const longestSpan = 36500 * Day

// ParseSpan reads a length of time: seconds, parts such as 1h30m, or hours:minutes[:seconds].
func ParseSpan(cell string) (time.Duration, error) {
	if seconds, ok := plainInteger(strings.TrimSuffix(cell, "s")); ok && seconds <= int64(longestSpan/time.Second) {
		return time.Duration(seconds) * time.Second, nil
	}
	if digits, scale, ok := plainDecimal(cell); ok && scale <= int64(time.Second) && digits/scale < int64(longestSpan/time.Second) {
		return time.Duration(digits) * (time.Second / time.Duration(scale)), nil
	}
	if number, capital := strings.CutSuffix(cell, "M"); capital && IsNumber(strings.TrimSpace(number)) {
		return 0, errCapitalM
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
		out.WriteString(secondsCell(span) + "s")
	}
	return out.String()
}

func secondsCell(span time.Duration) string { return decimal.New(int64(span), -9).String() }

// parseMoment reads a time as an offset from the plan's start. An earlier date gives a negative one.
func parseMoment(cell string, start time.Time) (time.Duration, error) {
	if !isDate(cell) {
		offset, err := ParseSpan(cell)
		if errors.Is(err, errNotSpan) {
			return 0, errNotMoment
		}
		return offset, err
	}
	date, err := ParseDate(cell, start.Location())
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
