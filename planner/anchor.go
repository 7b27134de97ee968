package planner

import "time"

// earliestDates holds the earliest date that names a zone, and the earliest that does not.
type earliestDates struct{ zoned, unzoned time.Time }

func (e *earliestDates) add(date time.Time) {
	earliest := &e.zoned
	if date.Location() == noZone {
		earliest = &e.unzoned
	}
	if !date.IsZero() && (earliest.IsZero() || date.Before(*earliest)) {
		*earliest = date
	}
}

// earliestDates is worked out once a table, as a what-if shares most tables with its revision.
func (t *Table) earliestDates() earliestDates {
	t.datesOnce.Do(func() {
		for _, cells := range t.Columns {
			if column := t.Schema.Column(cells.Name); column == nil || column.Form != FormMoment {
				continue
			}
			for row := range cells.Len() {
				if cell := cells.At(row); isDate(cell) {
					date, _ := ParseDate(cell, noZone) // a bad cell is reported when its table is read
					t.dates.add(date)
				}
			}
		}
	})
	return t.dates
}

// earliestDate is time 0 of a book that sets no start, or the zero time if it has no dates. It is in
// the zone of the earliest date that names one, or else in UTC.
func (b Book) earliestDate() time.Time {
	var all earliestDates
	for _, t := range b.tables {
		all.add(t.earliestDates().zoned)
		all.add(t.earliestDates().unzoned)
	}
	if d := all.unzoned; !d.IsZero() {
		all.add(time.Date(d.Year(), d.Month(), d.Day(), d.Hour(), d.Minute(), d.Second(), d.Nanosecond(), all.zoned.Location()))
	}
	return all.zoned
}

// keepStart holds time 0 where it was when changes delay or remove the earliest date. Otherwise a
// launch put off by a week would take the start of the plan with it.
func keepStart(before, after Book) Book {
	if before.setting("start") != "" || after.setting("start") != "" {
		return after
	}
	was, is := before.earliestDate(), after.earliestDate()
	if was.IsZero() || !is.IsZero() && !is.After(was) {
		return after
	}
	return after.withSetting("start", was.Format(time.RFC3339Nano))
}
