package nvidiasmi

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
	"headroom/planner/importer/usage"
)

// machine is a host as the files show it.
type machine struct {
	name, file string
	fromFile   bool // nothing but its file's name names it
	count      int  // of GPUs, as its driver reports; 0 if it was not asked
	devices    []*device
}

type device struct {
	id, model string
	index     int   // -1 if unknown
	memory    int64 // MiB; 0 if unknown
	mig       string
	held      bool
	readings  []reading
}

type reading struct{ at, percent float64 }

// heldAbove is the share of its memory past which a GPU is taken to be in use. The driver takes about 1%.
const heldAbove = 0.05

func (m *machine) knowsUse() bool {
	return !slices.ContainsFunc(m.devices, func(d *device) bool {
		return !slices.ContainsFunc(d.readings, func(r reading) bool { return !math.IsNaN(r.percent) })
	})
}

// series takes the mean of readings less than a second apart, and so of all if they have no times.
func (d *device) series(m *machine) *usage.Series {
	s := &usage.Series{File: m.file, Labels: usage.Labels{"__name__": "gpu", "host": m.name, "gpu": d.id}, Unit: usage.Percent, Held: d.held}
	count := 0.0
	for _, r := range slices.SortedStableFunc(slices.Values(d.readings), func(a, b reading) int { return cmp.Compare(a.at, b.at) }) {
		last := len(s.Times) - 1
		switch {
		case math.IsNaN(r.percent):
		case last >= 0 && math.Round(r.at) == s.Times[last]:
			count++
			s.Values[last] += (r.percent - s.Values[last]) / count
		default:
			s.Times, s.Values, count = append(s.Times, math.Round(r.at)), append(s.Values, r.percent), 1
		}
	}
	return s
}

type machines struct {
	r     *source.Reading
	zone  *time.Location
	list  []*machine
	named map[string]*machine
}

// fields holds the names of each field that is read: nvidia-smi's own, and for the host those that people add.
var fields = map[string]string{
	"name": "name", "gpu_name": "name", "uuid": "uuid", "gpu_uuid": "uuid", "index": "index", "pci.bus_id": "bus", "gpu_bus_id": "bus", "count": "count",
	"timestamp": "time", "memory.total": "memory", "memory.used": "used", "utilization.gpu": "busy", "mig.mode.current": "mig",
	"host": "host", "hostname": "host", "node": "host",
}

func fieldOf(header string) string {
	name, _, _ := strings.Cut(header, "[")
	return fields[strings.ToLower(strings.TrimSpace(name))]
}

// hostPrefix is what pdsh and clush put before each line.
var hostPrefix = regexp.MustCompile(`(?m)^([A-Za-z0-9][\w.-]*): `)

// sheet is one file.
type sheet struct {
	*machines
	*csvio.Sheet
	columns map[string]*planner.Cells
	row     int
}

func (ms *machines) read(file csvio.File, host string) {
	text, problems := file.Text()
	if problems != nil {
		ms.r.Refuse(problems...)
		return
	}
	header, _, _ := bytes.Cut(text, []byte("\n"))
	if first := hostPrefix.FindIndex(header); first != nil && bytes.Contains(header, []byte(", ")) {
		text = append([]byte("host, "), hostPrefix.ReplaceAll(text[first[1]:], []byte("$1, "))...)
	}
	read, problems := csvio.ReadSheet(csvio.File{Name: file.Name, Data: text}, func(header string) bool { return fieldOf(header) != "" })
	s := &sheet{machines: ms, Sheet: read, columns: map[string]*planner.Cells{}}
	if read != nil {
		var numeric []string
		for _, cells := range read.Columns {
			if field := fieldOf(cells.Name); field == "memory" || field == "used" || field == "busy" {
				numeric = append(numeric, cells.Name)
			}
		}
		problems = append(problems, read.PlainNumbers(numeric...)...)
		for _, cells := range read.Columns {
			s.columns[fieldOf(cells.Name)] = singleSpaced(cells)
		}
	}
	if s.columns["name"] == nil {
		problems = planner.Problems{{File: file.Name, Message: "has no header with the GPUs' name; on the host, run " + command}}
	} else if len(read.Origin.Lines) == 0 {
		problems.Add(planner.Problem{File: file.Name, Message: "lists no GPUs"})
	}
	if ms.r.Refuse(problems...); len(problems) == 0 {
		s.readRows(host)
	}
}

// singleSpaced mends the padding of a column that was pasted from a terminal.
func singleSpaced(cells *planner.Cells) *planner.Cells {
	if all := cells.Joined(); !strings.Contains(all, "  ") && !strings.ContainsFunc(all, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return cells
	}
	return cells.Map(func(_ int, cell string) string { return strings.Join(strings.Fields(cell), " ") })
}

// cell is blank where nvidia-smi has only an excuse in brackets.
func (s *sheet) cell(field string) string {
	cell := s.columns[field].At(s.row)
	if strings.HasPrefix(cell, "[") || strings.EqualFold(cell, "N/A") {
		return ""
	}
	return cell
}

func (s *sheet) refuse(field, message string) {
	s.r.Refuse(planner.Problem{File: s.Origin.File, Line: int(s.Origin.Lines[s.row]), Row: s.row, Column: s.columns[field].Name, Value: s.columns[field].At(s.row), Message: message})
}

// number reads a cell in the one unit that nvidia-smi writes it in. It is NaN if unknown.
func (s *sheet) number(field, unit string, most float64) float64 {
	cell := s.cell(field)
	if cell == "" {
		return math.NaN()
	}
	value, err := planner.ParseNumber(strings.TrimSpace(strings.TrimSuffix(cell, unit)), 0, most)
	if err != nil || unit != "%" && strings.HasSuffix(cell, "%") {
		s.refuse(field, strings.TrimSpace(fmt.Sprintf("is not a number from 0 to %s %s", planner.Grouped(int64(most)), unit)))
	}
	return value
}

func (s *sheet) readRows(host string) {
	position := map[*machine]int{} // since its last header
	for s.row = range s.Origin.Lines {
		if s.columns["name"].At(s.row) == s.columns["name"].Name {
			delete(position, s.named[s.hostName(host)])
			s.r.Skip("row", "the header again", "")
			continue
		}
		if s.columns["name"].At(s.row) == "" {
			s.r.Warnings.Add(planner.Problem{File: s.Origin.File, Line: int(s.Origin.Lines[s.row]), Value: s.Columns[0].At(s.row), Message: "is skipped: it names no GPU, so one may be missing"})
			continue
		}
		m := s.machine(host)
		d := s.device(m, position[m])
		if d == nil {
			return
		}
		s.fillIn(m, d)
		position[m]++
	}
	if s.columns["uuid"] == nil && s.columns["bus"] == nil && s.columns["index"] == nil {
		s.r.Warnings.Add(planner.Problem{File: s.Origin.File, Message: "has no uuid or index, so each row below a header was taken for another GPU; that is wrong if it was made with --loop"})
	}
}

func (s *sheet) hostName(option string) string {
	base := path.Base(strings.ReplaceAll(s.Origin.File, `\`, "/"))
	return cmp.Or(s.cell("host"), option, strings.TrimSuffix(base, path.Ext(base)))
}

func (s *sheet) machine(option string) *machine {
	name := s.hostName(option)
	if s.named[name] == nil {
		s.named[name] = &machine{name: name, file: s.Origin.File, fromFile: s.cell("host")+option == ""}
		s.list = append(s.list, s.named[name])
	}
	return s.named[name]
}

// device finds the row's GPU, or adds it. It returns nil if the file cannot be read on.
func (s *sheet) device(m *machine, position int) *device {
	uuid, index := s.cell("uuid"), -1
	if strings.Trim(uuid, "GPU-0xX*") == "" { // masked before it was shared
		uuid = ""
	}
	if n := s.number("index", "", 1000); !math.IsNaN(n) {
		index = int(n)
	}
	id := cmp.Or(uuid, s.cell("index"), s.cell("bus"), "row "+strconv.Itoa(position))
	if i := slices.IndexFunc(m.devices, func(d *device) bool { return d.id == id }); i >= 0 {
		if model := s.cell("name"); model != "" && m.devices[i].model != "" && model != m.devices[i].model {
			s.refuse("name", "is not the model that this GPU had before; give each host a file of its own, named after it, or add a host column")
			return nil
		}
		return m.devices[i]
	}
	switch {
	case index >= 0 && slices.ContainsFunc(m.devices, func(d *device) bool { return d.index == index }):
		s.refuse("index", "is also that of another GPU, so these are the GPUs of several hosts; give each a file of its own, named after it, or add a host column")
	case len(m.devices) == planner.MaxGPUsPerHost:
		s.refuse("name", fmt.Sprintf("is beyond the limit of %d GPUs a host; add uuid to the query, and give each host a file of its own", planner.MaxGPUsPerHost))
	default:
		m.devices = append(m.devices, &device{id: id, index: index})
		return m.devices[len(m.devices)-1]
	}
	return nil
}

const mostMemory = 1e7 // MiB

func (s *sheet) fillIn(m *machine, d *device) {
	d.model, d.mig = cmp.Or(s.cell("name"), d.model), cmp.Or(strings.ToLower(s.cell("mig")), d.mig)
	if d.mig != "" && d.mig != "enabled" && d.mig != "disabled" {
		s.refuse("mig", "is neither Enabled nor Disabled")
		d.mig = ""
	}
	if memory := s.number("memory", "MiB", mostMemory); memory > 0 {
		d.memory = int64(memory)
	}
	if count := s.number("count", "", 1000); count > 0 {
		m.count = int(count)
	}
	d.held = s.number("used", "MiB", mostMemory) > heldAbove*float64(d.memory) && d.memory > 0 || d.held
	r := reading{percent: s.number("busy", "%", 100)}
	if cell := s.cell("time"); cell != "" {
		date, err := planner.ParseDate(cell, s.zone)
		if err != nil {
			s.refuse("time", err.Error())
		} else if date.Location() == s.zone {
			first := usage.InZone(date, s.zone, func() bool { return false })
			date = usage.InZone(date, s.zone, func() bool {
				return len(d.readings) > 0 && float64(first.Unix()) < math.Floor(d.readings[len(d.readings)-1].at)
			})
		}
		r.at = float64(max(0, date.UnixMilli())) / 1000
	}
	d.readings = append(d.readings, r)
}
