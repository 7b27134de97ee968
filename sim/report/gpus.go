package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// HasGPUs reports whether the plan owns any GPU, or asks for one.
func (r *Report) HasGPUs() bool {
	return len(r.Plan.DeviceModels) > 0 || slices.ContainsFunc(r.Plan.Workloads, func(w planner.Workload) bool { return w.Request[planner.GPU] > 0 })
}

// TightestGPUMoment is when most GPUs are waited for or, if none ever are, when the tightest pool has sold most.
func (r *Report) TightestGPUMoment() (at float64) {
	if r.Detail.MostGPUsWaitedFor > 0 {
		return r.Detail.MostGPUsWaitedForAt
	}
	var most float64
	for _, s := range r.Supplies() {
		if s.Kind == planner.GPU && orZero(s.PeakSold) > most {
			most, at = *s.PeakSold, orZero(s.PeakSoldAt)
		}
	}
	return at
}

// GPUTimeline sets the GPUs that are waited for beside those that are owned, sold and used.
func (r *Report) GPUTimeline() *Timeline {
	g := r.Detail.Grid
	sum := func(of func(pool *sim.Levels) []float64) []float64 {
		total := make([]float64, g.Len)
		for i := range r.Detail.Pools {
			for bucket, amount := range of(&r.Detail.Pools[i]) {
				total[bucket] += amount
			}
		}
		return tidy(total)
	}
	series := []Series{
		{Key: "capacity", Title: "Capacity", Values: sum(func(l *sim.Levels) []float64 { return l[planner.GPU].Capacity })},
		{Key: "sold", Title: "Sold", Values: sum(func(l *sim.Levels) []float64 { return l[planner.GPU].Sold })},
		{Key: "granted", Title: "Used", Values: sum(func(l *sim.Levels) []float64 { return l[planner.GPU].Granted })},
		{Key: "waited_for", Title: "Waited for", Values: r.Detail.GPUsWaitedFor},
	}
	if sellable := sum(func(l *sim.Levels) []float64 { return l[planner.GPU].Sellable }); !slices.Equal(sellable, series[0].Values) {
		series = slices.Insert(series, 0, Series{Key: "sellable", Title: "Sellable", Values: sellable})
	}
	t := r.amountTimeline("gpus-over-time", "GPUs over time", g, planner.GPU, series)
	t.Note = fmt.Sprintf("Each point is the worst of its %s, summed over the pools. Click it to look at that time.", Span(g.Step))
	return t
}

// gpuTally is what has become of some devices, in whole GPUs.
type gpuTally struct {
	owned, sold, watts float64
	// These and what is stranded make up what is owned.
	used, idle, free, out float64
	stranded              sim.Stranded
}

// add counts a device. Where its pool oversells, what is sold and stranded is scaled back to the one real GPU.
func (t *gpuTally) add(h *sim.GPUHost, d *sim.GPUDevice) {
	sold, used := min(1, float64(d.Sold)/float64(max(1, d.Sellable))), min(1, d.Used/planner.WholeGPU)
	unsold := 1 - max(sold, used) // a share may use more than it bought
	t.owned, t.sold, t.watts, t.used, t.idle = t.owned+1, t.sold+sold, t.watts+d.Watts, t.used+used, t.idle+max(0, sold-used)
	if h.State != planner.Active {
		t.out += unsold
		return
	}
	scale := unsold / float64(max(1, d.Sellable-d.Sold))
	t.stranded.Unsuited += scale * d.Stranded.Unsuited
	t.stranded.Fragment += scale * d.Stranded.Fragment
	t.stranded.Starved += scale * d.Stranded.Starved
	t.free += max(0, unsold-scale*d.Stranded.Total())
}

// owns reports whether the host has been delivered, and not yet retired, at the surveyed moment.
func (r *Report) owns(h *sim.GPUHost) bool {
	row, at := r.Plan.HostRow(h.Host), r.Survey.At+instant
	return row.From.Seconds() < at && at <= row.Until.Seconds()
}

type modelTally struct {
	name string
	gpuTally
}

func modelName(d *sim.GPUDevice) string { return cmp.Or(d.Model.Name, "unnamed model") }

// tallyGPUs counts the surveyed devices: all together, and by model with the most numerous first.
func (r *Report) tallyGPUs() (all gpuTally, models []*modelTally) {
	named := map[string]*modelTally{}
	for i := range r.Survey.Hosts {
		h := &r.Survey.Hosts[i]
		if !r.owns(h) {
			continue
		}
		for j := range h.Devices {
			name := modelName(&h.Devices[j])
			if named[name] == nil {
				named[name] = &modelTally{name: name}
				models = append(models, named[name])
			}
			all.add(h, &h.Devices[j])
			named[name].add(h, &h.Devices[j])
		}
	}
	slices.SortStableFunc(models, func(a, b *modelTally) int { return cmp.Compare(b.owned, a.owned) })
	return all, models
}

func gpus(devices float64) string { return Amount(planner.GPU, devices*planner.WholeGPU) }

// Less of a GPU than this is not worth a word.
const gpuCrumb = 0.005

// aboutGPUs writes a number of GPUs that is a mean, such as those stranded, to no more digits than it deserves.
func aboutGPUs(devices float64) string {
	if devices < 0.1 {
		return Number(math.Round(100*devices) / 100)
	}
	return Number(math.Round(10*devices) / 10)
}

// GPUSentences say why work waits while GPUs idle, at the surveyed moment.
func (r *Report) GPUSentences() (status Status, lead, detail string) {
	all, _ := r.tallyGPUs()
	when, idle := Capital(strings.Replace(r.when(r.Survey.At), "from the start", "at the start", 1)), all.idle+all.stranded.Total()+all.free
	waiters := r.gpuWaiters()
	if len(waiters) == 0 {
		if lead = when + ", nothing waits for a GPU,"; r.Detail.MostGPUsWaitedFor == 0 {
			status, lead = Good, "Nothing ever waits for a GPU. "+when+", the fleet stands"
		}
		return status, fmt.Sprintf("%s with %s of %s sold and %s in use.", lead, Number(all.sold), gpus(all.owned), aboutGPUs(all.used)), all.idleSentence()
	}
	var replicas int
	var asked float64
	var byReason [planner.WaitReasonCount]float64
	status = Tight
	for _, w := range waiters {
		replicas, asked, byReason[w.Reason], status = replicas+w.Queued, asked+w.asked(), byReason[w.Reason]+w.asked(), max(status, statusIf(w.AtRisk, Bad))
	}
	lead = fmt.Sprintf("%s, %s %s for %s, with %s of the %s idle.", when, Count(replicas, "replica"), verb(replicas, "waits", "wait"), gpus(asked), aboutGPUs(idle), gpus(all.owned))
	main := planner.WaitReason(slices.Index(byReason[:], slices.Max(byReason[:])))
	first := waiters[slices.IndexFunc(waiters, func(w gpuWaiter) bool { return w.Reason == main })]
	detail = fmt.Sprintf("The main reason is “%v”, as for %s", main, first.Name)
	if first.NoFit == nil { // those words are long, and the table has them
		detail += ": " + r.waitWords(first.Spec, first.WorkloadMoment)
	}
	return status, lead, strings.TrimSpace(detail + ". " + all.idleSentence())
}

func (t *gpuTally) idleSentence() string {
	var parts []string
	add := func(amount float64, words string) {
		if amount >= gpuCrumb {
			parts = append(parts, aboutGPUs(amount)+" "+words)
		}
	}
	add(t.idle, "sold but unused")
	add(t.stranded.Fragment, "stranded in pieces too small")
	add(t.stranded.Starved, "stranded on hosts short of CPU, memory or network")
	add(t.stranded.Unsuited, "stranded as the wrong sort for the work")
	add(t.free, "free")
	if parts == nil {
		return ""
	}
	return "Idle GPUs: " + list(parts) + "."
}

// The parts of a GPU, in the order that pictures draw them.
var gpuParts = []Part{
	{"used_gpus", "Used", MainInk}, {"sold_unused_gpus", "Sold but unused", PaleInk}, {"stranded_gpus", "Stranded", SecondInk},
	{"free_gpus", "Free", FaintInk}, {"out_of_service_gpus", "Host out of service", QuietInk},
}

func (r *Report) modelLink(name string) Link { return Link{To: ToGPUs, Name: name, At: &r.Survey.At} }

// GPUStacks splits each model's GPUs by what has become of them.
func (r *Report) GPUStacks() *Stacks {
	s := &Stacks{
		Name: "gpu-split", Title: "Where the GPUs go, " + r.Clock.At(r.Survey.At), Unit: "GPUs", Parts: gpuParts,
		Note: "A free GPU is stranded by the share of the pool's GPU replicas that could not use it.",
	}
	_, models := r.tallyGPUs()
	for _, m := range models {
		s.Rows = append(s.Rows, Stack{m.name, gpus(m.owned), r.modelLink(m.name), []float64{m.used, m.idle, m.stranded.Total(), m.free, m.out}})
	}
	return s
}

// GPUModelTable goes from owned to used, by model.
func (r *Report) GPUModelTable() *Table {
	all, models := r.tallyGPUs()
	total := &modelTally{"All", all}
	if len(models) > 1 {
		models = append(models, total)
	}
	amount := func(key, title string, of func(*modelTally) float64) field[*modelTally] {
		return figure(key, title, func(m *modelTally) Cell { return Cell{Text: aboutGPUs(of(m)), Raw: raw(of(m))} })
	}
	note := "In real GPUs: where a pool oversells, a device that is half sold counts as a half. Stranded is a mean, so it need not be whole: a free GPU that half of the pool's GPU replicas could not use counts as a half. The three causes make it up."
	return tabulate(Table{Name: "gpu-models", Title: "Owned, sold, stranded and used", Note: sentences(note, r.guessedModels(), r.unratedModels())}, models,
		words("model", "Model", func(m *modelTally) Cell {
			if m == total {
				return textCell(m.name)
			}
			return Cell{Text: m.name, Raw: m.name, Link: r.modelLink(m.name)}
		}),
		amount("owned_gpus", "Owned", func(m *modelTally) float64 { return m.owned }),
		amount("sold_gpus", "Sold", func(m *modelTally) float64 { return m.sold }),
		amount("stranded_gpus", "Stranded", func(m *modelTally) float64 { return m.stranded.Total() }),
		amount("fragment_gpus", "In small pieces", func(m *modelTally) float64 { return m.stranded.Fragment }).minor(),
		amount("starved_gpus", "Host is short", func(m *modelTally) float64 { return m.stranded.Starved }).minor(),
		amount("unsuited_gpus", "Wrong sort", func(m *modelTally) float64 { return m.stranded.Unsuited }).minor(),
		amount("used_gpus", "Used", func(m *modelTally) float64 { return m.used }),
		figure("used_share", "Of owned", func(m *modelTally) Cell { return barCell(m.used / m.owned) }).minor(),
		figure("watts", "Watts", func(m *modelTally) Cell { return unlessZero(m.watts, numberCell) }).minor(),
	)
}

// unratedModels names the models whose power is unknown.
func (r *Report) unratedModels() string {
	for _, m := range r.Plan.DeviceModels {
		if m.MaxWatts == 0 {
			return fmt.Sprintf("Power leaves out models whose watts are unknown, such as %s; add them to gpu_models.", cmp.Or(m.Name, "unnamed ones"))
		}
	}
	return ""
}

// guessedModels says how the plan's vague names of models were read.
func (r *Report) guessedModels() string {
	const mostNotes = 4
	var notes []string
	for _, h := range r.Plan.HostRows {
		i := slices.IndexFunc(h.Devices, func(d planner.Device) bool { return d.Guessed })
		if i < 0 || len(notes) == mostNotes {
			continue
		}
		if note := fmt.Sprintf("%s is taken to mean the %s.", h.GPUModel, h.Devices[i].Model.Name); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, " ")
}

type gpuWaiter struct {
	Workload
	*sim.WorkloadMoment
}

// asked is the GPUs that its queued replicas wait for.
func (w gpuWaiter) asked() float64 {
	return float64(w.Queued) * float64(w.Spec.Request[planner.GPU]) / planner.WholeGPU
}

// gpuWaiters lists the workloads that wait, those that ask for most first.
func (r *Report) gpuWaiters() []gpuWaiter {
	waiters := make([]gpuWaiter, len(r.Survey.Waiting))
	for i := range waiters {
		waiters[i] = gpuWaiter{r.workload(r.Survey.Waiting[i].Workload), &r.Survey.Waiting[i]}
	}
	slices.SortStableFunc(waiters, func(a, b gpuWaiter) int { return cmp.Compare(b.asked(), a.asked()) })
	return waiters
}

// GPUWaitTable says why each workload that waits for a GPU does.
func (r *Report) GPUWaitTable() *Table {
	return tabulate(Table{
		Name: "gpu-waiters", Title: "Why they wait, " + r.Clock.At(r.Survey.At), Note: "The reason is the first check that a replica fails. A host can fail it on several counts.",
	}, r.gpuWaiters(),
		words("workload", "Workload", func(w gpuWaiter) Cell {
			return linkCell(ToWorkload, w.Name).at(r.Survey.At).with(statusIf(w.AtRisk, Bad))
		}),
		figure("replicas", "Replicas", func(w gpuWaiter) Cell { return countCell(w.Queued) }).minor(),
		figure("gpus", "GPUs", func(w gpuWaiter) Cell { return numberCell(w.asked()) }),
		words("reason", "Reason", func(w gpuWaiter) Cell { return textCell(w.Reason.String()) }).minor(),
		words("why", "In numbers", func(w gpuWaiter) Cell { return textCell(r.waitWords(w.Spec, w.WorkloadMoment)) }),
	)
}
