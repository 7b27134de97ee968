// Package nvidiasmi reads the CSV of nvidia-smi --query-gpu: a host's GPUs, and how busy they are.
package nvidiasmi

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
	"headroom/planner/importer/usage"
)

// Format puts GPUs on the plan's hosts, or on new ones that the options describe.
var Format = source.Format{
	Name: "nvidia-smi", Title: "nvidia-smi (a host's GPUs)", Options: source.OptionsOf(settings), Amends: true, Recognizes: recognizes, Read: read,
}

const command = "nvidia-smi --query-gpu=timestamp,index,uuid,name,memory.total,memory.used,utilization.gpu,mig.mode.current --format=csv"

type setup struct {
	host, pool  string
	cpu, memory int64
	zone        *time.Location
}

var settings = []source.Setting[setup]{
	source.Declare(source.Option{Name: "host", Title: "Host", Blank: "each file's name", Help: "The host that has these GPUs, or a row of hosts that all have the same."},
		source.Text, func(s *setup) *string { return &s.host }),
	source.Declare(source.Option{Name: "new-host-cores", Title: "Cores of a new host", Blank: "none is added", Help: "For a host that the plan lacks."},
		parseCores, func(s *setup) *int64 { return &s.cpu }),
	source.Declare(source.Option{Name: "new-host-memory", Title: "Memory of a new host", Blank: "none is added", Help: "For a host that the plan lacks. Such as 512Gi."},
		parseMemory, func(s *setup) *int64 { return &s.memory }),
	source.Declare(source.Option{Name: "new-host-pool", Title: "Pool of a new host", Blank: "the plan's only pool, or default", Help: "For a host that the plan lacks."},
		source.Text, func(s *setup) *string { return &s.pool }),
	usage.ZoneSetting(func(s *setup) **time.Location { return &s.zone }),
}

func parseCores(answer string) (int64, error) {
	if planner.IsNumber(answer) {
		answer += " cores"
	}
	return planner.CPU.ParseAmount(answer)
}

func parseMemory(answer string) (int64, error) {
	if planner.IsNumber(answer) {
		return 0, errors.New("could be GiB or MiB; write it like 512Gi")
	}
	return planner.Memory.ParseAmount(answer)
}

func recognizes(file csvio.File) bool {
	head := string(file.Head(16 << 10))
	return strings.Contains(head, "memory.total [") || strings.Contains(head, "utilization.gpu [") || strings.Contains(head, "NVIDIA-SMI")
}

func read(files []csvio.File, answers source.Answers, r *source.Reading) {
	s := source.Settle(settings, answers, r)
	if r.Failed() {
		return
	}
	all := &machines{r: r, zone: cmp.Or(s.zone, r.Base.Start().Location()), named: map[string]*machine{}}
	for _, file := range files {
		all.read(file, s.host)
	}
	if r.Failed() {
		return
	}
	hosts := s.equip(all.list, r)
	if r.Book = planner.NewBook(hosts); r.Failed() {
		return
	}
	// If the new GPUs do not suit the plan's workloads, the import's own check says so.
	if plan, err := r.Base.With(hosts).Plan(); err == nil {
		r.Book = r.Book.With(addUse(all.list, plan, s.zone, r).Tables()...)
	}
	r.Failed()
}

// addUse hands on how busy each GPU was, for the hosts on which that is known of all.
func addUse(machines []*machine, plan *planner.Plan, zone *time.Location, r *source.Reading) planner.Book {
	c := usage.NewCollector(plan, usage.Settings{Zone: zone, Quiet: true}, r)
	dated := false
	for _, m := range machines {
		if !m.knowsUse() {
			r.Skip("host", "only its use, which is not given for every GPU, as under MIG", m.name)
			continue
		}
		for _, d := range m.devices {
			c.Add(d.series(m))
			dated = dated || len(d.readings) > 1
		}
	}
	if !c.Matched() {
		return planner.Book{}
	}
	if dated && zone == nil {
		r.Notef("nvidia-smi writes its host's local time, which was taken to be in the zone of the plan's start, or UTC. The time-zone option changes that.")
	}
	return c.Finish()
}
