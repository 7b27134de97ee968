package planner

import (
	"errors"
	"strings"
)

// Skews holds, for each kind of domain, how many more of a workload's replicas one may have than
// the emptiest. 0 sets no limit.
type Skews [SpreadCount]int32

// A bare number is kept under NoSpread until the row's spread is known.
var skews = cellType[Skews]{parse: func(cell string, s *scope) (Skews, error) {
	var most Skews
	words := strings.Fields(cell)
	for _, word := range words {
		by := NoSpread
		if domain, number, named := strings.Cut(word, "="); named {
			by, word = Spread(max(0, choose(spreads, domain))), number
			if by == NoSpread {
				return Skews{}, errSkew
			}
		}
		n, err := integer(FormInteger, 1, MaxReplicas).parse(word, s)
		if err != nil || most[by] > 0 || by == NoSpread && len(words) > 1 {
			return Skews{}, errSkew
		}
		most[by] = int32(n)
	}
	return most, nil
}}

var errSkew = errors.New("is not a whole number from 1, or one each for zone, rack or host, like zone=1 host=2")

var skewField = declare(Column{Name: "max_skew", Blank: "no limit",
	Help: "A replica waits rather than put its zone, rack or host more than this ahead of the emptiest: zone=1 host=2, or one number for the domain in spread."},
	skews, func(w *Workload) *Skews { return &w.own().MaxSkew })

// HasSkew reports whether the workload has a max_skew.
func (w *Workload) HasSkew() bool { return w.MaxSkew != Skews{} }

func settleSkew(t *Table, row int, w *Workload, s *scope) {
	bare := w.MaxSkew[NoSpread]
	if bare == 0 {
		return
	}
	if w.Spread == NoSpread && s.sound(t, row, "spread") {
		s.refuse(t, row, "max_skew", "does not say over what; set spread, or write it like zone=%d", bare)
	}
	w.own().MaxSkew[w.Spread] = bare
	w.MaxSkew[NoSpread] = 0
}
