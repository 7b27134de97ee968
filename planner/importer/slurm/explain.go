package slurm

import (
	"slices"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// tally counts the jobs of which each note is true.
type tally struct {
	phases                     [pending + 1]int
	gangs, split, reruns       int
	endless, homeless, trimmed int
	cpuKnown, memoryKnown      int
	tasksUnknown, noMemory     int
	squeezed, withGPUs, waited int
	wait                       int64
}

func countIf(count *int, holds bool) {
	if holds {
		*count++
	}
}

func (c *cluster) tally(jobs []*job) (t tally) {
	for _, j := range jobs {
		first := &j.parts[0]
		t.phases[j.phase] += j.copies
		countIf(&t.gangs, j.holds.nodes > 1)
		countIf(&t.split, len(j.parts) > 1)
		countIf(&t.reruns, len(j.name) > len(c.prefix)+len(j.id))
		countIf(&t.homeless, j.phase != pending && first.nodes == nil)
		countIf(&t.trimmed, j.trimmed)
		countIf(&t.cpuKnown, first.use[ofCPU] > 0)
		countIf(&t.memoryKnown, j.phase == ended && j.usedMemory > 0)
		countIf(&t.tasksUnknown, j.phase == ended && j.tasksUnknown)
		countIf(&t.noMemory, j.holds.memory == 0)
		countIf(&t.withGPUs, j.holds.gpus > 0 || first.gpu > 0)
		countIf(&t.squeezed, slices.ContainsFunc(j.parts, func(p part) bool { return p.squeeze != [2]float64{} }))
		if j.work() == 0 {
			t.endless += j.copies
		}
		if j.submit > 0 && j.start > 0 {
			t.waited, t.wait = t.waited+1, t.wait+max(0, j.start-j.submit)
		}
	}
	return t
}

func (c *cluster) explainJobs(jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	if !c.history.given {
		c.Notef("Without sacct, what is allocated on each of %s is one workload that stays, and uses all that it holds.", source.Count(len(jobs), "node"))
		return
	}
	t := c.tally(jobs)
	note := func(count int, format string) {
		if count > 0 {
			c.Notef(format, source.Count(count, "job"))
		}
	}
	c.Notef("Read %s that had ended, %s running and %s pending, as of %s. Times are taken as UTC.",
		source.Count(t.phases[ended], "job"), planner.Grouped(int64(t.phases[running])), planner.Grouped(int64(t.phases[pending])), dateCell(c.history.now))
	if c.queued {
		c.Notef("Each job queues from its submission, or from when it became eligible, and the replay places it. Fair share, reservations and limits on users are left out. To see what did run where, set the jobs option to as-run.")
	} else {
		c.Notef("Each job starts when and where it did, so only pending jobs wait, from the export on. To see how waits answer to what-ifs, set the jobs option to queued.")
		note(t.homeless, "Placed by the replay, as their nodes are not listed or lack their GPUs: %s.")
	}
	if t.waited > 0 && t.wait >= int64(t.waited) {
		c.Notef("In Slurm, the jobs that started had waited %s on average.", spanCell(t.wait/int64(t.waited)))
	}
	note(t.trimmed, "Cut down to the size that their nodes have now: %s.")
	note(t.gangs, "A job on several nodes is a gang, with an even share of its totals on each: %s.")
	note(t.split, "Split into workloads that start apart, as their nodes or GPUs are unlike: %s.")
	note(t.reruns, "Each further run of a requeued or reused id is a task of its own, named like 12#2: %s.")
	note(t.phases[running]+t.phases[pending]-t.endless, "Taken to run to their time limits: %s running or pending.")
	note(t.endless, "Taken never to end, for want of a Timelimit: %s running or pending.")
	c.Notef("CPU use is measured for %s, as TotalCPU ÷ the time run, and memory use for %s, as the peak of its largest step. Other use, and that of GPUs, is taken to be the whole request.",
		source.Count(t.cpuKnown, "job"), source.Count(t.memoryKnown, "job"))
	note(t.tasksUnknown, "Memory use may be too low for %s, as MaxRSS is one task's; add NTasks to sacct's fields.")
	note(t.noMemory, "No memory request is recorded for %s, so none is sold to them.")
	note(t.squeezed, "Use is scaled down for %s that shared a node which cannot have held it all.")
	if t.withGPUs == 0 && slices.ContainsFunc(c.sizes(), func(n *node) bool { return n.gpus.devices != nil }) {
		c.Notef("No job shows a GPU, though nodes have them. sacct lists GPUs only in AllocTRES, and only if AccountingStorageTRES has gres/gpu.")
	}
}
