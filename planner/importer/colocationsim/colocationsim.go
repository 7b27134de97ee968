// Package colocationsim reads that simulator's files of services and of jobs.
package colocationsim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
)

// Format takes both files, or either one.
var Format = source.Format{
	Name: "colocationsim", Title: "ColocationSim (services and jobs)", Options: source.OptionsOf(simSettings),
	Read: read, Recognizes: recognizes, SharesHosts: true,
}

// simSetup is what ColocationSim has in its code instead of its files.
type simSetup struct {
	hosts, hostCores, serviceCores int // cores are 0 if they are to be worked out
	hostMemory                     int64
	mips, bandwidth                float64
	slaRatio, bandwidthUnit        float64 // 0 if the file decides
	copies, rounds                 int
	firstRound, between            time.Duration
}

const (
	usualHostCores    = 32
	leastServiceCores = 5
	mostCores         = 100_000
)

var simSettings = []source.Setting[simSetup]{
	source.Declare(source.Option{Name: "hosts", Title: "Hosts", Default: "33", Help: "How many hosts there are."},
		source.Whole(1, planner.MaxHosts), func(s *simSetup) *int { return &s.hosts }),
	source.Declare(source.Option{Name: "host-cores", Title: "Cores of a host", Blank: "32, or twice the largest service's", Help: "A task's cpuQuota is a percentage of these."},
		source.Whole(1, mostCores), func(s *simSetup) *int { return &s.hostCores }),
	source.Declare(source.Option{Name: "host-memory", Title: "Memory of a host", Default: "64Gi", Help: "A host evicts past 90% of it."},
		planner.Memory.ParseAmount, func(s *simSetup) *int64 { return &s.hostMemory }),
	source.Declare(source.Option{Name: "host-mips", Title: "MIPS of a core", Default: "1000", Help: "Turns millions of instructions into time."},
		source.Number(0.001, 1e9), func(s *simSetup) *float64 { return &s.mips }),
	source.Declare(source.Option{Name: "host-bandwidth", Title: "Bandwidth of a host", Default: "35", Help: "In GB/s. It scales the curves linear and fun1."},
		source.Number(0.001, 1e6), func(s *simSetup) *float64 { return &s.bandwidth }),
	source.Declare(source.Option{Name: "service-cores", Title: "Cores of a service", Blank: "5, or its most calls at once", Help: "What each service requests."},
		source.Whole(1, mostCores), func(s *simSetup) *int { return &s.serviceCores }),
	source.Declare(source.Option{Name: "service-bandwidth-unit", Title: "Unit of memBWModel", Blank: "told from the figures", Help: "MB/s or GB/s."},
		parseBandwidthUnit, func(s *simSetup) *float64 { return &s.bandwidthUnit }),
	source.Declare(source.Option{Name: "sla-ratio", Title: "SLA ratio", Blank: "the file's pd, or 0.9", Help: "A latency target is targetRT divided by this."},
		source.Number(leastRatio, 1), func(s *simSetup) *float64 { return &s.slaRatio }),
	source.Declare(source.Option{Name: "job-copies", Title: "Copies of each job", Default: "5", Help: "How many arrive together, in a round."},
		source.Whole(1, mostTasks), func(s *simSetup) *int { return &s.copies }),
	source.Declare(source.Option{Name: "job-rounds", Title: "Rounds of jobs", Default: "20", Help: "How many times they arrive."},
		source.Whole(1, mostTasks), func(s *simSetup) *int { return &s.rounds }),
	source.Declare(source.Option{Name: "job-start", Title: "First round at", Default: "110s", Help: "When the first jobs arrive."},
		planner.ParseSpan, func(s *simSetup) *time.Duration { return &s.firstRound }),
	source.Declare(source.Option{Name: "job-every", Title: "Time between rounds", Default: "5s", Help: "From one round to the next."},
		planner.ParseSpan, func(s *simSetup) *time.Duration { return &s.between }),
}

// The units of bandwidth, in GB/s.
const megabytes, gigabytes = 0.001, 1.0

func parseBandwidthUnit(answer string) (float64, error) {
	switch strings.ToUpper(strings.TrimSuffix(answer, "/s")) {
	case "MB":
		return megabytes, nil
	case "GB":
		return gigabytes, nil
	}
	return 0, errors.New("is not MB/s or GB/s")
}

func recognizes(file csvio.File) bool {
	const enough = 1 << 20
	// Dropping zero bytes lets the keys show in UTF-16 too.
	head := bytes.ReplaceAll(file.Data[:min(len(file.Data), enough)], []byte{0}, nil)
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff\xfe\xff \t\r\n"), []byte("{")) &&
		slices.ContainsFunc([]string{`"sensitiveFun`, `"entrypoints"`, `"insNum"`, `"jobName"`, `"taskName"`}, func(key string) bool { return bytes.Contains(head, []byte(key)) })
}

// simFile is either of the two files. A field that they must have is a pointer, a slice or a name.
type simFile struct {
	name string

	Services []simService           `json:"services"`
	Load     *simLoad               `json:"load"`
	SLA      []simTarget            `json:"sla"`
	PD       *float64               `json:"pd"`
	Curves   map[string][][]float64 `json:"sensitiveFunctions"`

	Jobs []simJob `json:"jobs"`
}

// simImport is a ColocationSim import under way.
type simImport struct {
	*source.Reading
	simSetup
	services, jobs *simFile
	curves         map[string]planner.Response // those that some workload has
	tables         []*source.Rows
	horizon        float64
}

func read(files []csvio.File, answers source.Answers, r *source.Reading) {
	x := simImport{Reading: r, simSetup: source.Settle(simSettings, answers, r), curves: map[string]planner.Response{}}
	for _, file := range files {
		x.open(file)
	}
	if len(r.Problems) == 0 && x.services != nil {
		x.readServices()
	}
	x.hostCores = cmp.Or(x.hostCores, usualHostCores)
	if len(r.Problems) == 0 && x.jobs != nil {
		x.readJobs()
	}
	if len(r.Problems) > 0 {
		r.Unread = planner.Schemas
		return
	}
	x.addHosts()
	x.addCurves()
	r.Book = source.BookOf(x.tables...)
}

func (x *simImport) open(file csvio.File) {
	read, problems := source.ReadJSON[simFile](file)
	if x.Refuse(problems...); read == nil {
		return
	}
	read.name = file.Name
	switch hasServices, hasJobs := len(read.Services) > 0, len(read.Jobs) > 0; {
	case !hasServices && !hasJobs:
		x.fault(read, "", `lists no "services" and no "jobs", so it is neither a service file nor a job file`)
	case hasServices && x.services != nil || hasJobs && x.jobs != nil:
		x.fault(read, "", "is a second file of its kind; give one service file and one job file")
	default:
		if hasServices {
			x.services = read
		}
		if hasJobs {
			x.jobs = read
		}
	}
}

func placeIn(file *simFile, place string) string {
	return strings.TrimSuffix(file.name+", "+place, ", ")
}

func (x *simImport) fault(file *simFile, place, format string, args ...any) {
	x.Refuse(planner.Problem{File: placeIn(file, place), Message: fmt.Sprintf(format, args...)})
}

func (x *simImport) note(format string, args ...any) {
	x.Notes = append(x.Notes, fmt.Sprintf(format, args...))
}

// placeOf names an element of a list by its name or, if it has none, by its number.
func placeOf(kind, name string, index int) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, index+1)
	}
	return fmt.Sprintf("%s %.60q", kind, name)
}

// No figure of a real file comes near this, and below it no product of two overflows a cell.
const largestFigure = 1e9

// figure returns a number that the file must have.
func (x *simImport) figure(file *simFile, place, key string, value *float64) float64 {
	switch {
	case value == nil:
		x.fault(file, place, "has no %s", key)
	case *value < 0 || *value > largestFigure:
		x.fault(file, place, "has %v as its %s, which must be from 0 to %s", *value, key, planner.Grouped(largestFigure))
	default:
		return *value
	}
	return 0
}

// checked has the plan's own rules look at some rows, and refuses what they find in the file's terms.
func (x *simImport) checked(file *simFile, placeOfRow func(p planner.Problem) string, all ...*source.Rows) *planner.Plan {
	host := source.NewRows(planner.Hosts, "name cpu_millicore memory_mib")
	host.Add("host", "1000", "1024")
	plan, err := source.BookOf(append(all, host)...).Plan()
	problems, _ := errors.AsType[planner.Problems](err)
	for _, p := range problems {
		x.Refuse(planner.Problem{File: placeIn(file, placeOfRow(p)), Value: p.Value, Message: p.Message})
	}
	return plan
}

func (x *simImport) addHosts() {
	hosts := source.NewRows(planner.Hosts, "name count cpu_millicore memory_mib")
	hosts.Add(simHost, strconv.Itoa(x.hosts), millicores(float64(x.hostCores)), planner.Memory.Cell(x.hostMemory))
	pools := source.NewRows(planner.Pools, "name evict_above")
	pools.Add("default", "90%")
	// The plan may hold the other file already, and must not be cut short.
	if earlier, err := x.Base.Plan(); err == nil && len(earlier.Workloads) > 0 {
		x.horizon = max(x.horizon, earlier.Settings.Horizon.Seconds())
	}
	settings := source.NewRows(planner.SettingsTable, "name value")
	settings.Add("horizon", source.Seconds(math.Ceil(x.horizon)))
	settings.Add("restart_delay", "0s")
	x.tables = append(x.tables, hosts, pools, settings)
	x.note("The files hold no hosts, so there are %s of %d cores at %v MIPS. ColocationSim's scheduler is not in them either: set the pool's policy to choose one.",
		planner.Grouped(int64(x.hosts)), x.hostCores, x.mips)
}

const simHost = "host"

func millicores(cores float64) string { return source.Decimal(math.Round(1000 * cores)) }
