package planner

import (
	"iter"
	"slices"
	"time"
)

// Stretch is a while for which a curve holds one value.
type Stretch struct {
	From, To time.Duration
	Value    float64
}

// Stretches cuts a span of time where a curve changes. None is the curve that is always 1.
func (p *Plan) Stretches(curve int32, from, to time.Duration) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		if curve == None || p.Curves[curve].Min == p.Curves[curve].Max {
			_ = from < to && yield(Stretch{from, to, p.peakOf(curve)})
			return
		}
		c, begun := &p.Curves[curve], time.Duration(0)
		if c.Repeats {
			begun = from - from%c.Period
		}
		next, _ := slices.BinarySearch(c.Times, from-begun+1)
		for at := from; at < to; next++ {
			s := Stretch{at, to, c.Values[next-1]}
			if next < len(c.Times) {
				s.To = min(to, begun+c.Times[next])
			} else if c.Repeats {
				begun, next = begun+c.Period, 0
				s.To = min(to, begun)
			}
			if at = s.To; !yield(s) {
				return
			}
		}
	}
}

// MeanOf is the mean, over a span of time, of one curve times another. Either may be None.
func (p *Plan) MeanOf(a, b int32, from, to time.Duration) (mean float64) {
	for outer := range p.Stretches(a, from, to) {
		for inner := range p.Stretches(b, outer.From, outer.To) {
			mean += outer.Value * inner.Value * float64(inner.To-inner.From)
		}
	}
	return mean / float64(to-from)
}

// History is how far a curve's own points reach, the last counting for as long as the others do. It is 0 for one point.
func (c *Curve) History() time.Duration {
	last := len(c.Times) - 1
	if last == 0 {
		return 0
	}
	return min(c.Period, (c.Times[last]+c.Times[last]/time.Duration(last)+Day-1)/Day*Day)
}

// CurveOf is the curve that scales a workload's use of a kind.
func (w *Workload) CurveOf(k Kind) int32 {
	if own := [KindCount]int32{w.Curve, w.MemoryCurve, w.NetworkCurve, w.GPUCurve}[k]; own != None || k == Memory {
		return own
	}
	return w.Curve
}
