package colocationsim

import (
	"maps"
	"math"
	"slices"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// sensitivity returns the cell for a sensitiveFun, and whether there is any such curve.
func (x *simImport) sensitivity(name string) (cell string, known bool) {
	if x.curves[name] != nil {
		return name, true
	}
	switch {
	case x.services != nil && x.services.Curves[name] != nil:
		x.curves[name] = x.listedCurve(name)
	case name == "best":
		return "", true
	case name == "linear":
		x.curves[name] = planner.Response{{Speed: 1}, {Pressure: x.bandwidth, Speed: 1e-8}}
	case name == "fun1":
		const pieces = 80
		for i := range pieces + 1 {
			share := float64(i) / pieces
			x.curves[name] = append(x.curves[name], planner.ResponsePoint{Pressure: share * x.bandwidth, Speed: 1 / (1 + math.Exp(20*share-3))})
		}
	case !x.baseHasCurve(name):
		return "", false
	}
	return name, true
}

func (x *simImport) baseHasCurve(name string) bool {
	t := x.Base.Table(planner.Sensitivities)
	for row := range t.Len() {
		if t.Cell(row, "name") == name {
			return true
		}
	}
	return false
}

// listedCurve holds speeds to 1, as ColocationSim does: above that is noise of measurement.
func (x *simImport) listedCurve(name string) planner.Response {
	place, curve, speedAt := placeOf("curve", name, 0), planner.Response{}, map[float64]float64{}
	for i, point := range x.services.Curves[name] {
		if len(point) != 2 || point[0] < 0 || point[0] > 1e6 || point[1] < 0 || point[1] > 2 {
			x.fault(x.services, place, "has %v as point %d, which must be [pressure, speed] with a speed from 0 to about 1", point[:min(len(point), 4)], i+1)
		} else if earlier, twice := speedAt[point[0]]; twice && earlier != point[1] {
			x.fault(x.services, place, "has two speeds at the pressure %v; keep one", point[0])
		} else if !twice {
			speedAt[point[0]], curve = point[1], append(curve, planner.ResponsePoint{Pressure: point[0], Speed: min(1, point[1])})
		}
	}
	if len(x.services.Curves[name]) == 0 {
		x.fault(x.services, place, "has no points")
	}
	return curve
}

func (x *simImport) addCurves() {
	points := source.NewRows(planner.Sensitivities, "name membw_gbps speed")
	for _, name := range slices.Sorted(maps.Keys(x.curves)) {
		for _, p := range x.curves[name] {
			points.Add(name, source.Decimal(p.Pressure), source.Decimal(p.Speed))
		}
	}
	x.tables = append(x.tables, points)
}
