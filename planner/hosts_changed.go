package planner

import (
	"cmp"
	"slices"
	"strings"
)

// forgetGoneHosts clears the mentions of hosts that an edit removed: their replicas are placed like
// any other, and events that named only them are dropped.
func forgetGoneHosts(before, after Book) Book {
	mentioned := after.Table(Workloads).Column("host") != nil || after.Table(Events).Len() > 0
	if !mentioned || before.Table(Hosts) == after.Table(Hosts) {
		return after
	}
	had, has := readHosts(before.Table(Hosts), &scope{}), readHosts(after.Table(Hosts), &scope{})
	if cleared := hostListsLeft(after.Table(Workloads), &had, &has); len(cleared) > 0 {
		after = after.With(after.Table(Workloads).WithCells("host", cleared))
	}
	if narrowed := eventHostsLeft(after.Table(Events), &had, &has); len(narrowed) > 0 {
		events := after.Table(Events).WithCells("hosts", narrowed)
		after = after.With(events.Without(func(row int) bool { left, ok := narrowed[row]; return ok && left == "" }))
	}
	return after
}

// hostListsLeft returns the host cells that name a gone host, with a blank in its place.
func hostListsLeft(workloads *Table, had, has *inventory) map[int]string {
	left := map[int]string{}
	for row, cells := 0, workloads.Column("host"); cells != nil && row < cells.Len(); row++ {
		names, changed := list(cells.At(row)), false
		for i, name := range names {
			if _, exists := has.find(name); !exists {
				if _, existed := had.find(name); existed {
					names[i], changed = "", true
				}
			}
		}
		if changed {
			left[row] = strings.TrimRight(strings.Join(names, "|"), "|")
		}
	}
	return left
}

// eventHostsLeft returns the hosts cells that name a gone host, without it.
func eventHostsLeft(events *Table, had, has *inventory) map[int]string {
	narrowed := map[int]string{}
	for row := range events.Len() {
		named := had.items(events.Cell(row, "hosts"))
		left := slices.DeleteFunc(slices.Clone(named), func(name string) bool {
			_, errBefore := had.pick(name)
			_, errAfter := has.pick(name)
			return errBefore == nil && errAfter != nil
		})
		if len(left) < len(named) {
			narrowed[row] = strings.Join(left, "|")
		}
	}
	return narrowed
}

// keepPools keeps each workload in its pool when hosts come and go. A pool that lost every host
// remains, and when a second pool appears, workloads that name none stay in the first. Only when one
// pool takes the place of the only other do they move with it.
func keepPools(before, after Book) Book {
	workloads := after.Table(Workloads)
	if workloads.Len() == 0 || before.Table(Hosts) == after.Table(Hosts) && before.Table(Pools) == after.Table(Pools) {
		return after
	}
	had, has, former := before.poolNames(), after.poolNames(), before.defaultPoolName()
	someBlank := workloads.find("pool", "") >= 0
	if slices.Equal(had, has) {
		return after
	}
	for _, name := range had {
		used := func() bool {
			return workloads.find("pool", name) >= 0 || someBlank && name == former && (len(had) > 1 || len(has) == 0)
		}
		if !slices.Contains(has, name) && before.Table(Hosts).namesPool(name) && used() {
			after = after.With(after.Table(Pools).WithRows(NewTable(Pools, []string{"name"}, []string{name})))
		}
	}
	if !someBlank || after.defaultPoolName() == former || !slices.Contains(after.poolNames(), former) {
		return after
	}
	named := map[int]string{}
	for row, pools := 0, workloads.Column("pool"); row < workloads.Len(); row++ {
		if pools.At(row) == "" {
			named[row] = former
		}
	}
	return after.With(workloads.WithCells("pool", named))
}

func (t *Table) namesPool(name string) bool {
	return t.find("pool", name) >= 0 || name == DefaultPool && t.find("pool", "") >= 0
}

// poolNames lists the rows of the pools table, then the pools that only hosts name.
func (b Book) poolNames() []string {
	var names []string
	seen, pools, hosts := map[string]bool{}, b.Table(Pools), b.Table(Hosts)
	for row := range pools.Len() {
		name := pools.Cell(row, "name")
		seen[name], names = true, append(names, name)
	}
	for row, cells := 0, hosts.Column("pool"); row < hosts.Len(); row++ {
		if name := cmp.Or(cells.At(row), DefaultPool); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// defaultPoolName is the pool of a workload that names none.
func (b Book) defaultPoolName() string {
	if names := b.poolNames(); len(names) == 1 {
		return names[0]
	}
	return DefaultPool
}
