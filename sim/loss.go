package sim

import (
	"context"
	"slices"
	"time"

	"headroom/planner"
)

// Standing is who has no host, and who is slow, at one moment.
type Standing struct {
	At        float64
	Workloads []WorkloadStanding // only those that have any such replica, in the plan's order
}

// WorkloadStanding is one workload of a [Standing].
type WorkloadStanding struct {
	WorkloadMoment
	SlowReplicas int
	Slowdown     Slowdown // of one of those
}

// Waiting counts its replicas without a host.
func (w *WorkloadStanding) Waiting() int { return w.Restarting + w.Queued }

// A restart may preempt, and the victim's restart may preempt once more. Past that, replicas are being evicted in circles.
const restartRounds = 3

// AfterLoss loses some hosts for good, and reads how the work stands once its restart delay has passed.
func AfterLoss(ctx context.Context, plan *planner.Plan, hosts []planner.HostRange, at float64, options Options) (Standing, error) {
	lost := *plan
	lost.Events = append(slices.Clip(plan.Events), planner.Event{Time: time.Duration(at*1e3+0.5) * time.Millisecond, Until: planner.Never, Hosts: hosts, State: planner.Lost})
	delay := plan.Settings.RestartDelay.Seconds()
	_, standing, err := standingWhen(ctx, &lost, at+delay, at+restartRounds*delay, options)
	return standing, err
}

// StandingAt reads how the work stands at a moment.
func StandingAt(ctx context.Context, plan *planner.Plan, at float64, options Options) (Standing, error) {
	_, standing, err := standingWhen(ctx, plan, at, at, options)
	return standing, err
}

// standingWhen stops at the first moment from a time at which nothing that needs a place is about to restart.
func standingWhen(ctx context.Context, plan *planner.Plan, from, latest float64, options Options) (*engine, Standing, error) {
	longer := *plan
	longer.Settings.Horizon = max(plan.Settings.Horizon, time.Duration((latest+1)*float64(time.Second)))
	e := compile(ctx, &longer, options)
	err := e.play(options.Progress, func(next float64) bool {
		return next >= latest+instant || next >= from+instant && !e.anyAboutToRestart()
	})
	if err != nil {
		return nil, Standing{}, err
	}
	standing, noFits := Standing{At: max(from, e.now)}, map[*shape]*NoFit{}
	slowdowns := map[int32]Slowdown{}
	for i := range e.hosts {
		for _, r := range e.hosts[i].residents {
			if r.culprit != 0 {
				slowdowns[r.workload] = r.culprit.slowdown()
			}
		}
	}
	for i := range e.ledgers {
		if l := &e.ledgers[i]; l.restarting+l.queued+l.slow > 0 {
			standing.Workloads = append(standing.Workloads, WorkloadStanding{e.inspectWait(Probe{i, standing.At}, noFits), int(l.slow), slowdowns[int32(i)]})
		}
	}
	return e, standing, nil
}

func (e *engine) anyAboutToRestart() bool {
	for i := range e.ledgers {
		if e.ledgers[i].restarting > 0 && e.workloads[i].NeedsPlace() {
			return true
		}
	}
	return false
}
