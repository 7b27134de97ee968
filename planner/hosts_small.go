package planner

import "fmt"

// No real host has less than these, while most counts of cores and of GiB are below them.
const (
	leastLikelyMillicores = 500
	leastLikelyMiB        = 1000
	leastLikelyMiBPerCore = 64
)

// warnOfSmallHosts points out capacities that were most likely typed in cores or GiB.
func (s *scope) warnOfSmallHosts(t *Table) {
	s.warnOfSmall(t, CPU, "millicores", "cores", func(has *Amounts) bool { return has[CPU] < leastLikelyMillicores })
	s.warnOfSmall(t, Memory, "MiB", "GiB", func(has *Amounts) bool {
		return has[Memory] < max(leastLikelyMiB, has[CPU]/1000*leastLikelyMiBPerCore)
	})
}

// warnOfSmall warns once a column, so that a large inventory does not crowd out other warnings.
func (s *scope) warnOfSmall(t *Table, k Kind, unit, likelyUnit string, isSmall func(*Amounts) bool) {
	var rows []int
	for row := range s.inventory.rows {
		if isSmall(&s.inventory.rows[row].Capacity) {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return
	}
	others := ""
	if len(rows) > 1 {
		others = fmt.Sprintf(" (%s rows are as small)", Grouped(int64(len(rows))))
	}
	s.warn(t, rows[0], k.Column(), `is read as %s, which is very little for a host%s; if it is in %s, write "%d %s"`,
		unit, others, likelyUnit, s.inventory.rows[rows[0]].Capacity[k], likelyUnit)
}
