package web

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"headroom/planner"
	"headroom/sim/report"
	"headroom/sim/runner"
)

// A page of many replays shows those that are done this often.
const variantsPatience = 400 * time.Millisecond

// addVariants fills in as many variants as there is time for or, for a download, all. They go one
// at a time, which leaves cores for other people's levers, and stop when the page stops asking.
func (w waiter) addVariants(b *bench, job runner.Job, variants []report.Variant) error {
	deadline := time.Now().Add(min(w.patience, variantsPatience))
	for i := range variants {
		v := &variants[i]
		if v.Brief != nil || v.Refusal != "" {
			continue
		}
		if len(b.changes)+len(v.Changes) > maxChanges {
			v.Refusal = fmt.Sprintf("Not replayed: it takes %s, and a what-if holds at most %d", report.Count(len(b.changes)+len(v.Changes), "change"), maxChanges)
			continue
		}
		changes, err := planner.ParseChanges(v.Changes)
		if err != nil {
			return err
		}
		patience := w.patience
		if patience != planner.Never {
			patience = time.Until(deadline)
		}
		v.Brief, err = w.runner.Brief(w.Request().Context(), runner.Job{Book: job.Book, Changes: slices.Concat(job.Changes, changes), Allowance: b.allowance}, w.asker, patience)
		if _, pending := errors.AsType[runner.Pending](err); pending {
			return nil
		} else if problems := problemsIn(err); problems != nil {
			v.Refusal = "Not a valid plan: " + problems[0].What()
		} else if errors.Is(err, runner.ErrOverBudget) {
			v.Refusal = "Not replayed: this link has used its share for now"
		} else if err != nil {
			return err
		}
	}
	return nil
}
