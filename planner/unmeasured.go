package planner

import "strings"

// assumedMark begins a usage cell whose figure nobody measured, such as a blank that a what-if has scaled.
const assumedMark = "~"

func isAssumed(cell string) bool { return cell == "" || strings.HasPrefix(cell, assumedMark) }

// Uses is a set of the things that a replica uses: a bit for each kind, then one for memory bandwidth.
type Uses uint8

// UseOfBandwidth follows the kinds.
const UseOfBandwidth Uses = 1 << KindCount

// UseOf is the set of one kind.
func UseOf(k Kind) Uses { return 1 << k }

// Names lists the set in words.
func (u Uses) Names() (names []string) {
	for _, k := range Kinds {
		if u&UseOf(k) != 0 {
			names = append(names, k.String())
		}
	}
	if u&UseOfBandwidth != 0 {
		names = append(names, "memory bandwidth")
	}
	return names
}

// findUnmeasured notes, for each workload, the uses that come from no figure, curve or program.
func (p *Plan) findUnmeasured(t *Table) {
	for _, k := range Kinds {
		cells := t.Column(k.Stem() + "_usage")
		for row := range p.Workloads {
			w := &p.Workloads[row]
			known := w.Curve != None || k == CPU && w.Answers() || k != Network && w.HasTasks
			if k == Memory {
				known = w.MemoryCurve != None
			}
			if !known && isAssumed(cells.At(row)) && w.Use(k) > 0 {
				w.Unmeasured |= UseOf(k)
			}
			if w.BandwidthProfile != nil {
				w.Unmeasured |= UseOfBandwidth
			}
		}
	}
}

// UseIsMeasured reports whether a workload's use of a kind rests on a figure or a curve of that kind's
// own. That is stricter than Unmeasured, for which a load curve vouches for network and GPUs too.
func (p *Plan) UseIsMeasured(workload int, k Kind) bool {
	w := &p.Workloads[workload]
	if cell := p.Book.Table(Workloads).Cell(workload, k.Stem()+"_usage"); cell != "" {
		return !isAssumed(cell)
	}
	return k == CPU && w.Curve != None || k == Memory && w.MemoryCurve != None || k == Network && w.NetworkCurve != None || k == GPU && w.GPUCurve != None
}
