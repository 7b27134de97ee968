package usage

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"headroom/planner"
	"headroom/planner/importer/source"
)

var curveColumns = [planner.KindCount]string{"curve", "memory_curve", "network_curve", "gpu_curve"}

const (
	replicasStem   = "replicas"
	replicasColumn = "replicas_curve"
	// constantCurve keeps network or GPU use from following a CPU curve.
	constantCurve = "constant 1"
)

func curveName(stem, workload string) string { return stem + " of " + workload }

// writer turns profiles into cells.
type writer struct {
	*profiles
	plan      *planner.Plan
	workloads *planner.Table
	cells     map[string]map[int]string // by column and row
	curves    []*planner.Cells
	written   map[string]bool // curves
	book      planner.Book
	start     time.Time // of the plan, once this is written

	replaced, burst, held, overLimit []int // rows to tell the user of
}

func (w *writer) setCell(row int, column, cell string) {
	if w.cell(row, column) == cell {
		return
	}
	if w.cells[column] == nil {
		w.cells[column] = map[int]string{}
	}
	w.cells[column][row] = cell
}

func (w *writer) cell(row int, column string) string {
	if cell, changed := w.cells[column][row]; changed {
		return cell
	}
	return w.workloads.Cell(row, column)
}

func (c *Collector) write(p *profiles) *writer {
	w := &writer{profiles: p, plan: c.plan, workloads: c.plan.Book.Table(planner.Workloads), cells: map[string]map[int]string{}, written: map[string]bool{}}
	w.addStandIns()
	for _, row := range slices.Sorted(maps.Keys(p.use)) {
		w.writeRow(row)
	}
	before := w.workloads
	for _, column := range planner.Workloads.Columns {
		if cells := w.cells[column.Name]; cells != nil {
			w.workloads = w.workloads.WithCells(column.Name, cells)
		}
	}
	if w.workloads.Len() > 0 {
		w.book = w.book.With(w.workloads)
	}
	w.writeCurves(before)
	if w.start = w.startIn(c.zone()); len(w.curves) > 0 && !w.start.Equal(c.plan.Settings.Start) {
		start := planner.NewTable(planner.SettingsTable, planner.SettingsTable.Starter, []string{"start", w.start.Format(time.RFC3339)})
		w.book = w.book.With(planner.NewBook(c.plan.Book.Table(planner.SettingsTable)).Merge(planner.NewBook(start)).Table(planner.SettingsTable))
	}
	return w
}

// startIn is when the plan starts. Newer use that replaces its own takes it forward, as answers count
// their dates from there. It goes by whole weeks, so other curves keep their weekdays.
func (w *writer) startIn(zone *time.Location) time.Time {
	start := w.plan.Settings.Start
	if start.IsZero() {
		return time.Unix(int64(w.first), 0).In(zone)
	}
	// Without its settings, a book has a start only if it schedules something by date.
	if dated := !w.plan.Book.With(&planner.Table{Schema: planner.SettingsTable}).Start().IsZero(); dated || w.replaced == nil {
		return start
	}
	return start.Add(seconds(max(0, w.first+w.phase-int(start.Unix())) / week * week))
}

func (w *writer) addStandIns() {
	rows, next := source.NewRows(planner.Workloads, "name pool host burstable"), w.workloads.Len()
	for _, s := range w.standIns {
		if name := w.plan.HostName(s.host); s.row == next {
			rows.Add(standInName(name), w.plan.HostRow(s.host).PoolName, name, "no")
			next++
		}
	}
	if w.workloads.Len() == 0 {
		w.workloads = rows.Table()
	} else {
		w.workloads = w.workloads.WithRows(rows.Table())
	}
	for _, s := range w.standIns {
		if s.gpus > 0 {
			w.setCell(s.row, planner.GPU.Column(), strconv.Itoa(s.gpus))
		}
		if w.of(s.row, planner.CPU) != nil {
			w.setCell(s.row, "burstable", "yes")
		}
	}
}

func (w *writer) writeRow(row int) {
	spec := &planner.Workload{Duration: planner.Never, Particulars: &planner.Particulars{CPULimit: planner.Unlimited, MemoryLimit: planner.Unlimited}}
	if row < len(w.plan.Workloads) {
		spec = &w.plan.Workloads[row]
	}
	oldLoad, replaced := w.cell(row, "curve"), false
	for _, k := range planner.Kinds {
		if p := w.of(row, k); p != nil {
			replaced = replaced || w.cell(row, k.Stem()+"_usage") != "" || w.cell(row, curveColumns[k]) != ""
			w.checkPeak(row, spec, k, w.writeUse(row, spec, k, p))
		}
	}
	if replaced {
		w.replaced = append(w.replaced, row)
	}
	// A blank network_curve or gpu_curve follows the load, which must not change what they stood for.
	for _, k := range []planner.Kind{planner.Network, planner.GPU} {
		load, measured := w.cell(row, "curve"), w.of(row, k) != nil
		switch {
		case w.cell(row, curveColumns[k]) != "":
		case measured && (load != "" || spec.Answers()), !measured && spec.Use(k) > 0 && load != oldLoad && oldLoad == "":
			w.setCell(row, curveColumns[k], w.addCurve(constantCurve, func(int) string { return "1" }))
		case !measured && spec.Use(k) > 0 && load != oldLoad:
			w.setCell(row, curveColumns[k], oldLoad)
		}
	}
	if counts, counted := w.replicas[row]; counts != nil {
		w.setCell(row, replicasColumn, w.addCurve(curveName(replicasStem, spec.Name), func(i int) string {
			// Rounded down, since the replicas that are due are rounded up.
			return strconv.FormatFloat(math.Floor(1e7*counts[i]/float64(spec.Replicas))/1e7, 'f', -1, 64)
		}))
	} else if counted {
		w.setCell(row, replicasColumn, "")
	}
}

// writeUse sets the usage cell to the peak, and the curve to the share of that at each point.
func (w *writer) writeUse(row int, spec *planner.Workload, k planner.Kind, p *profile) (peak float64) {
	least, peak := slices.Min(p.points), slices.Max(p.points)
	isFlat := peak-least <= peak*1e-4
	if spec.IsTask() && k != planner.Memory { // a task runs at times of its own, so it gets no curve
		peak = 0
		for _, value := range p.points {
			peak += value / float64(len(p.points))
		}
	}
	curve := ""
	if !isFlat && !spec.IsTask() {
		if k != planner.GPU {
			peak = max(1, peak) // a cell cannot hold less
		}
		curve = w.addCurve(curveName(k.Stem(), w.cell(p.first, "name")), func(i int) string { return figures(p.points[i]/peak, 4) })
	}
	amount := peak * p.factor
	cell := figures(100*amount, 4) + "%"
	if k != planner.GPU {
		if amount > 0 {
			amount = max(1, math.Round(amount*10)/10)
		}
		cell = strconv.FormatFloat(amount, 'f', -1, 64)
	}
	w.setCell(row, k.Stem()+"_usage", cell)
	w.setCell(row, curveColumns[k], curve)
	return amount
}

// figures writes a number to so many significant figures, but to no more than nine places.
func figures(x float64, count int) string {
	scale := 1e9
	for limit := math.Pow10(count); x*scale >= limit && scale > 1; {
		scale /= 10
	}
	return strconv.FormatFloat(math.Round(x*scale)/scale, 'f', -1, 64)
}

// checkPeak finds use that the row's other cells would not allow.
func (w *writer) checkPeak(row int, spec *planner.Workload, k planner.Kind, peak float64) {
	switch isHeld := k == planner.CPU && !spec.Burstable && spec.Request[k] > 0 && peak > float64(spec.Request[k]); {
	case isHeld && w.cell(row, "burstable") == "" && !spec.PinnedCPU:
		w.setCell(row, "burstable", "yes")
		w.burst = append(w.burst, row)
	case isHeld, k == planner.CPU && peak > float64(spec.CPULimit):
		w.held = append(w.held, row)
	case k == planner.Memory && planner.MemoryInUse(peak, 1) > spec.MemoryLimit:
		w.overLimit = append(w.overLimit, row)
	}
}

func column(name string, length int, cell func(point int) string) *planner.Cells {
	var cells planner.CellsBuilder
	for i := range length {
		cells.Add(cell(i))
	}
	return cells.Cells(name)
}

func (w *writer) addCurve(name string, cell func(point int) string) string {
	if !w.written[name] {
		w.written[name], w.curves = true, append(w.curves, column(name, w.points(), cell))
	}
	return name
}
