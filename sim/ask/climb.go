package ask

import (
	"maps"
	"slices"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// climb searches for the highest step that is safe. Every step that it reports has been replayed.
type climb struct {
	least, most, guess int
	size               int  // of the plan; 0 to search to the last step whatever it costs
	firstOnly          bool // safe steps above an unsafe one do not count, as when the steps are passed in turn
	try                func(step int) (trial.PoolCheck, error)

	tried map[int]trial.PoolCheck
}

const noStep = -1

// A climb takes about this many trials.
const climbTrials = 12

// Steps are searched to the last one on plans up to this size, and beyond it to within half a percent.
const exactUpTo = 5000

// summit finds the highest safe step and the lowest unsafe one above it; either may be noStep. Packing is
// discrete, so an unsafe step can have safe ones above it: the search looks a little further before it ends
// or, with firstOnly, a little back.
func (c *climb) summit() (safe, unsafe int, err error) {
	c.tried = map[int]trial.PoolCheck{}
	step, stride := max(c.least, min(c.guess, c.most)), max(1, c.guess/8)
	for step != noStep {
		if c.tried[step], err = c.try(step); err != nil {
			return noStep, noStep, err
		}
		switch safe, unsafe = c.bracket(); {
		case safe == c.most || unsafe == c.least && safe == noStep:
			step = noStep
		case unsafe == noStep:
			step, stride = min(c.most, safe+stride), 3*stride
		case safe == noStep:
			step, stride = max(c.least, unsafe-min(stride, (unsafe+1)/2)), 2*stride
		case unsafe-safe > c.grain(safe):
			step = (safe + unsafe) / 2
		case c.firstOnly:
			step = c.untried(safe, -1)
		default:
			step = c.untried(unsafe, 1)
		}
	}
	return safe, unsafe, nil
}

func (c *climb) grain(step int) int {
	if c.size > exactUpTo {
		return max(1, step/200)
	}
	return 1
}

func (c *climb) bracket() (safe, unsafe int) {
	safe, unsafe = noStep, noStep
	for _, step := range c.steps() {
		if c.tried[step].Bound == nil {
			safe, unsafe = step, noStep
		} else if c.firstOnly {
			return safe, step
		} else if unsafe == noStep {
			unsafe = step
		}
	}
	return safe, unsafe
}

// untried is a step to try a little above another or, with a sign of -1, below it, until a few nearby have
// been. A runway on a small plan looks further back, since one unsafe day ends it.
func (c *climb) untried(from, sign int) int {
	grain := c.grain(from)
	reaches := [][2]int{{1, grain}, {grain + 1, 3 * grain}}
	for step := 2; c.firstOnly && c.size <= exactUpTo && step <= 12; step++ {
		reaches = append(reaches, [2]int{step, step})
	}
	for _, reach := range reaches {
		near := func(step int) bool { return reach[0] <= sign*(step-from) && sign*(step-from) <= reach[1] }
		if step := max(c.least, min(c.most, from+sign*reach[1])); near(step) && !slices.ContainsFunc(c.steps(), near) {
			return step
		}
	}
	return noStep
}

func (c *climb) steps() []int { return slices.Sorted(maps.Keys(c.tried)) }

// bound is why a step is not safe; nil for noStep.
func (c *climb) bound(step int) *report.Bound { return c.tried[step].Bound }

// triedAs lists the steps for a picture.
func (c *climb) triedAs(changes func(step int) []string, x func(step int, found *trial.PoolCheck) float64) []report.Tried {
	all := []report.Tried{}
	for _, step := range c.steps() {
		if found := c.tried[step]; found.Bound == nil || found.Bound.Limit != report.Validity {
			t := report.Tried{At: x(step, &found), Safe: found.Bound == nil, Utilization: found.Utilization, Changes: changes(step)}
			for _, k := range planner.Kinds {
				*t.Sold.Of(k), *t.Wanted.Of(k) = found.Sold[k], found.Wanted[k]
			}
			all = append(all, t)
		}
	}
	return all
}
