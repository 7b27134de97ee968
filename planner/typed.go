package planner

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// Start is the date of the book's time 0, or the zero time if it has no dates.
func (b Book) Start() time.Time { return b.settings(&scope{}).Start }

// shownMoment matches a day and an hour as pages write them: day 5, 20:10 or Friday 20:10 or Fri 5 Mar 20:10.
var shownMoment = regexp.MustCompile(`^(?:day (\d{1,4})|((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(?: \d{1,2}(?: [a-z]{3})?)?))(?:,? (\d{1,2}:\d\d(?::\d\d)?))?$`)

// ParseMoment reads a time that someone typed into a page: as a cell would hold it, or as pages show it.
// A weekday is the first of its name.
func (p *Plan) ParseMoment(typed string) (time.Duration, error) {
	start := p.Settings.Start
	m := shownMoment.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(typed), " ")))
	if m == nil {
		return parseMoment(typed, start)
	}
	var clock time.Duration
	if m[3] != "" {
		var err error
		if clock, err = ParseSpan(m[3]); err != nil {
			return 0, errNotMoment
		}
	}
	if day, isNumbered := plainInteger(m[1]); isNumbered {
		return time.Duration(max(0, day-1))*Day + clock, nil
	}
	if start.IsZero() {
		return 0, errors.New("names a weekday, but the plan has no start date; write it like day 5, 20:00")
	}
	midnight := time.Date(start.Year(), start.Month(), start.Day(), 0, 0, 0, 0, start.Location())
	for day := midnight; day.Sub(start) <= MaxHorizon; day = day.Add(Day) {
		for _, layout := range []string{"Monday", "Mon", "Mon 2", "Mon 2 Jan", "Monday 2", "Monday 2 Jan"} {
			if at := day.Add(clock).Sub(start); at >= 0 && strings.EqualFold(day.Format(layout), m[2]) {
				return at, nil
			}
		}
	}
	return 0, errNotMoment
}

// ParseInteger reads a whole number within limits.
func ParseInteger(text string, least, most int) (int, error) {
	return integer(FormInteger, least, most).parse(text, nil)
}

// ParseNumber reads a number or a percentage within limits.
func ParseNumber(text string, least, most float64) (float64, error) {
	return number(least, most).parse(text, nil)
}

// ParseAmount reads an amount of the kind that is above 0.
func (k Kind) ParseAmount(text string) (int64, error) {
	return positive(amount(k, maxAmount)).parse(text, nil)
}
