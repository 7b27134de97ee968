package planner

import (
	"fmt"
	"slices"
	"strings"
)

// Model is a sort of host that a pool can buy: more of a row that has a price.
type Model struct {
	*HostRow // as the new hosts will be
	Row      int
	// NewRow adds an empty copy of that row, where new hosts cannot simply join it.
	NewRow []Change
}

// Models lists the different sorts of host that a pool can buy. New hosts must not inherit a row's
// state, delivery, retirement or outages, nor the name of another host, so they may need a row of their own.
func (p *Plan) Models(pool int) (models []Model) {
	inEvents, inSelectors, numbered := p.namedInEvents(), map[string]bool{}, map[string]bool{}
	for i := range p.Workloads {
		p.Workloads[i].Selector.addHostNames(inSelectors)
	}
	for _, h := range p.HostRows {
		if cut := strings.LastIndexByte(h.Name, '-'); cut > 0 {
			if _, isNumber := plainInteger(h.Name[cut+1:]); isNumber {
				numbered[h.Name[:cut]] = true
			}
		}
	}
	seen := map[string]bool{}
	for _, copies := range []bool{false, true} {
		for i, h := range p.HostRows {
			onOrder := h.From > 0 && h.Count > 0 // with no hosts, from is when the model can be had
			closed := onOrder || h.State != Active || h.Until != Never || inEvents[h.Name] || numbered[h.Name] || h.Count == 1 && inSelectors[h.Name]
			if h.Pool != pool || h.Price <= 0 || closed != copies {
				continue
			}
			if h.State, h.Until = Active, Never; onOrder {
				h.From = 0
			}
			sort := h
			if sort.Count, sort.First = 0, 0; closed || !inSelectors[h.Name] {
				sort.Name = ""
			}
			if key := fmt.Sprint(sort); !seen[key] {
				seen[key], models = true, append(models, Model{HostRow: &h, Row: i})
				if closed {
					p.giveOwnRow(&models[len(models)-1], numbered)
				}
			}
		}
	}
	slices.SortFunc(models, func(a, b Model) int { return a.Row - b.Row })
	return models
}

func (p *Plan) giveOwnRow(m *Model, numbered map[string]bool) {
	m.Name = UnusedName(m.Name+"-new", func(name string) bool {
		_, isRow := p.inventory.named[name]
		_, isHost := p.inventory.find(name)
		return isRow || isHost || numbered[name]
	})
	cells := [][2]string{{"count", "0"}}
	for _, c := range p.Book.Table(Hosts).Columns {
		own := slices.Contains([]string{"name", "count", "state", "until"}, c.Name) || c.Name == "from" && m.From <= 0
		if Hosts.Column(c.Name) != nil && !own {
			cells = append(cells, [2]string{c.Name, c.At(m.Row)})
		}
	}
	m.NewRow = NewRow(Hosts, m.Name, cells...)
}

// namedInEvents holds the names of the rows that events pick by name, rather than by place or label.
func (p *Plan) namedInEvents() map[string]bool {
	names, events := map[string]bool{}, p.Book.Table(Events)
	for row := range events.Len() {
		for _, item := range p.inventory.items(events.Cell(row, "hosts")) {
			if named, isRow := p.inventory.named[item]; isRow {
				names[p.HostRows[named].Name] = true
			} else if selector, err := parseSelector(item); err == nil {
				selector.addHostNames(names)
			}
		}
	}
	return names
}

func (s Selector) addHostNames(names map[string]bool) {
	for _, t := range slices.Concat(s...) {
		for i := 0; t.Key == HostKey && i < len(t.Values); i++ {
			names[t.Values[i]] = true
		}
	}
}
