package sim

import "time"

// axis is the curves that have the same times, and so move together.
type axis struct {
	times       []time.Duration
	period      time.Duration // 0 if they do not repeat
	point       int
	periodStart time.Duration
	first       strand // often the only one
	others      []strand

	block     []float64 // the others' values at some points in a row, point by point
	blockFrom int
}

type strand struct {
	slot   int32
	values []float64
}

// advance moves to the next point, and returns its time.
func (a *axis) advance() float64 {
	if a.point++; a.point == len(a.times) {
		if a.period == 0 {
			return never
		}
		a.point, a.periodStart = 0, a.periodStart+a.period
	}
	return (a.periodStart + a.times[a.point]).Seconds()
}

const pointsInBlock = 16

// othersAt returns the others' values at a point. Each curve's lie far from the next one's, so several points are read at once.
func (a *axis) othersAt(point int) []float64 {
	count := len(a.others)
	if from := point - point%pointsInBlock; a.block == nil || from != a.blockFrom {
		if a.blockFrom = from; a.block == nil {
			a.block = make([]float64, count*min(pointsInBlock, len(a.times)))
		}
		for i, s := range a.others {
			for n, value := range s.values[from:min(from+pointsInBlock, len(s.values))] {
				a.block[n*count+i] = value
			}
		}
	}
	return a.block[point%pointsInBlock*count:][:count]
}
