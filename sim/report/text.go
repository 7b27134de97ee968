package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"headroom/planner"
)

// IsControl reports whether a character can drive a terminal, or change the order of a line.
func IsControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Printable escapes control characters, so that a name in a plan cannot drive a terminal or forge a line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Text is the summary that the command line prints.
func (r *Report) Text() string { return printed(r.eachLine) }

func (r *Report) eachLine(line func(cells ...string)) {
	verdict := r.Verdict()
	if line(verdict.Sentence()); verdict.Basis != "" {
		line(verdict.Basis)
	}
	line()
	for _, tile := range r.Tiles(nil) {
		line(tile.Title, tile.Value, tile.Detail)
	}
	for i, finding := range r.Findings(3, nil) {
		if i == 0 {
			line()
		}
		line(fmt.Sprintf("%d. %s. %s", i+1, finding.Title, finding.Cause))
	}
	r.ServiceTable().eachLine(12, line)
	r.PoolTable().eachLine(20, line)
	r.CandidateTable().eachLine(3, line)
	r.MoveTable(Link{}).eachLine(3, line)
	if r.Census != nil {
		r.Cluster("").eachLine(line)
	}
}

// eachLine gives the title, header and first rows of a table that has any.
func (t *Table) eachLine(most int, line func(cells ...string)) {
	if t.Len == 0 {
		return
	}
	line()
	line(t.Title)
	for i := -1; i < min(most, t.Len); i++ {
		var cells []string
		for column, c := range t.Columns {
			if c.Title != "" && i < 0 {
				cells = append(cells, c.Title)
			} else if c.Title != "" {
				cell := t.Row(i)[column]
				cells = append(cells, strings.TrimSpace(cell.Text+" "+cell.Aside))
			}
		}
		line(cells...)
	}
	if t.Len > most {
		line(fmt.Sprintf("… and %s more", planner.Grouped(int64(t.Len-most))))
	}
}

// Describe lists a plan's pools and quotas in sorted lines of exact amounts, fit for a log or a diff.
func Describe(p *planner.Plan) []string {
	var pools, quotas []string
	for i := range p.Pools {
		pool := &p.Pools[i]
		pools = append(pools, fmt.Sprintf("pool %s: hosts=%d policy=%v evict_above=%v", pool.Name, pool.Hosts, pool.PolicyCell(), pool.EvictAbove))
		if pool.Queue != planner.Backfill {
			pools = append(pools, fmt.Sprintf("pool %s: queue=%v", pool.Name, pool.Queue))
		}
		if r := &pool.Reclaim; r.On {
			pools = append(pools, fmt.Sprintf("pool %s: reclaim cpu_up_to=%v memory_up_to=%v suppress_above=%v evict_above=%v evict_margin=%v",
				pool.Name, r.UpTo[planner.CPU], r.UpTo[planner.Memory], r.SuppressAbove, r.EvictAbove, r.EvictMargin))
		}
		if r := &pool.Rebalance; r.On {
			pools = append(pools, fmt.Sprintf("pool %s: rebalance above=%v after=%s", pool.Name, r.Above, planner.SpanCell(r.After)))
		}
		if pool.FailoverOversell {
			pools = append(pools, fmt.Sprintf("pool %s: failover_oversell", pool.Name))
		}
		for k, sellable := range pool.Sellable(pool.Inventory) {
			if k := planner.Kind(k); pool.Inventory[k] > 0 {
				pools = append(pools, fmt.Sprintf("pool %s: %s inventory=%s ratio=%v sellable=%s guaranteed=%s",
					pool.Name, k.Column(), k.Cell(pool.Inventory[k]), pool.Ratio[k], k.Cell(sellable), k.Cell(pool.Guaranteed[k])))
			}
		}
	}
	for i := range p.Quotas {
		q := &p.Quotas[i]
		line := "quota " + q.Name() + ":"
		for _, k := range planner.Kinds {
			ceiling := k.Cell(q.Ceiling[k])
			if !q.Capped(k) {
				ceiling = map[int64]string{planner.Unlimited: "unlimited", planner.Undeclared: "undeclared"}[q.Ceiling[k]]
			}
			line += " " + k.Column() + "=" + ceiling
		}
		quotas = append(quotas, line)
	}
	lines := slices.Concat(pools, quotas, []string{fmt.Sprintf("plan: hosts=%d workloads=%d replicas=%d curves=%d events=%d horizon=%s",
		p.Hosts, len(p.Workloads), p.Replicas, len(p.Curves), len(p.Events), planner.SpanCell(p.Settings.Horizon))})
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	slices.Sort(lines)
	return lines
}
