package slurm

import (
	"encoding/csv"
	"slices"
	"strings"
)

// command tells whose table a header starts.
type command int

const (
	sinfo command = iota
	sacct
	associations
	qualities
)

// header is the first line of a table.
type header struct {
	command
	separator string // blank where columns are padded with spaces
	names     []string
	index     map[string]int // by lower-case name
	refused   bool
}

func (h *header) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := h.index[name]; return ok })
}

// isDistinct reports whether a header could hardly be that of anyone's own spreadsheet.
func (h *header) isDistinct() bool {
	return h != nil && (h.separator == "|" || h.has("nodelist", "alloctres", "alloccpus", "grptres"))
}

// headerIn returns nil if the line is no header.
func headerIn(line string) *header {
	lower := strings.ToLower(line)
	if strings.Contains(line, "=") || !slices.ContainsFunc([]string{"jobid", "nodelist", "hostnames", "grptres", "preempt"}, func(name string) bool { return strings.Contains(lower, name) }) {
		return nil
	}
	h := &header{index: map[string]int{}}
	if at := strings.IndexAny(line, "|;,\t"); at >= 0 {
		h.separator = line[at : at+1]
	}
	h.names = h.split(strings.Replace(line, "Par Name", "ParentName", 1))
	for i, name := range slices.Backward(h.names) {
		h.index[strings.ToLower(name)] = i
	}
	switch {
	case h.has("jobid", "jobidraw") && h.has("state", "st", "start", "elapsed", "elapsedraw", "partition", "jobname", "alloctres"):
		h.command = sacct
	case h.has("nodelist", "hostnames") && h.has("partition", "state", "cpus", allCPUs, "memory", "gres"):
		h.command = sinfo
	case h.has("account") && h.has("grptres"):
		h.command = associations
	case h.has("name") && h.has("preempt"):
		h.command = qualities
	default:
		return nil
	}
	return h
}

// split cuts a line into cells. Slurm quotes nothing, but a spreadsheet that saves its output does.
func (h *header) split(line string) []string {
	if h.separator == "" {
		return strings.Fields(line)
	}
	cells := strings.Split(line, h.separator)
	if strings.HasPrefix(line, `"`) || h.separator != "|" && strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = rune(h.separator[0])
		if unquoted, err := reader.Read(); err == nil {
			cells = unquoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func (f *fileReader) checkHeader(h *header) {
	lacks := ""
	switch {
	case h.command == sacct && h.has("st", "nodelist(reason)"):
		lacks = "is from squeue, which does not tell when jobs started or what they hold; run " + jobsCommand
	case h.separator == "" && h.command == sacct:
		lacks = "is padded with spaces, which cuts values short; run " + jobsCommand
	case h.separator == "" && h.command != sinfo:
		lacks = "is padded with spaces, which cuts values short; run sacctmgr with -P"
	case h.command != sacct:
	case !h.has("start"):
		lacks = "has no Start; run " + jobsCommand
	case !h.has("end", "elapsed", "elapsedraw"):
		lacks = "has no End or Elapsed; run " + jobsCommand
	case !h.has("alloctres", "reqtres", "alloccpus", "ncpus", "reqcpus"):
		lacks = "has no AllocTRES or AllocCPUS; run " + jobsCommand
	}
	if h.refused = lacks != ""; h.refused {
		f.refuse(f.at, "", "", "%s", lacks)
	}
	f.history.headed = f.history.headed || h.command == sacct
}

// row is a line of a table.
type row struct {
	place
	*header
	cells []string
}

// get returns the first of these columns that has a value, and its name as the file has it.
func (r *row) get(names ...string) (value, column string) {
	for _, name := range names {
		if i, ok := r.index[name]; ok && i < len(r.cells) {
			if value = stated(r.cells[i]); value != "" {
				return value, r.names[i]
			}
		}
	}
	return "", ""
}

func (r *row) text(names ...string) string {
	value, _ := r.get(names...)
	return value
}

// cell parses the first of these columns that has a value. Without one it gives the zero value.
func cell[V any](c *cluster, r *row, parse func(string) (V, error), names ...string) V {
	value, column := r.get(names...)
	return parsed(c, r.place, column, value, parse)
}

func parsed[V any](c *cluster, at place, column, value string, parse func(string) (V, error)) (v V) {
	if value == "" {
		return v
	}
	v, err := parse(value)
	if err != nil {
		c.refuse(at, column, value, "%v", err)
	}
	return v
}

// freeText names the columns in which people may have typed the separator, or a line break.
var freeText = []string{"jobname", "constraints", "comment", "submitline", "workdir", "admincomment", "systemcomment", "extra", "reason"}

func (f *fileReader) readRow(line string) {
	r := &row{f.at, f.table, f.table.split(line)}
	for len(r.cells) > len(r.names) && r.cells[len(r.cells)-1] == "" && !r.has(freeText...) {
		r.cells = r.cells[:len(r.cells)-1]
	}
	if len(r.cells) == len(r.names)-1 && r.names[len(r.cells)] == "" {
		r.cells = append(r.cells, "")
	}
	switch {
	case len(r.cells) == len(r.names), len(r.cells) > len(r.names) && r.realign():
	case r.command == sacct && r.has(freeText...) && !jobID.MatchString(r.text("jobid", "jobidraw")):
		f.Skip("line", "the rest of a name, comment or command", "")
		return
	case r.command == sinfo && r.separator == "" && len(r.cells) == len(r.names)-1 && r.index["nodelist"] == len(r.cells) && r.text("nodes") == "0":
		return // a partition without nodes
	default:
		f.refuse(f.at, "", "", "has %d cells, but the header has %d; give the command's output unchanged, with | between the cells", len(r.cells), len(r.names))
		return
	}
	switch r.command {
	case sinfo:
		f.addSinfoRow(r)
	case sacct:
		f.addSacctRow(r)
	case associations:
		f.addAssociation(r)
	case qualities:
		f.scheduler.addQoS(r)
	}
}

// realign gives a row's surplus cells back to the first free text after which the rest make sense.
func (r *row) realign() bool {
	all, surplus := r.cells, len(r.cells)-len(r.names)
	for i, name := range r.names {
		if slices.Contains(freeText, strings.ToLower(name)) {
			if r.cells = slices.Delete(slices.Clone(all), i, i+surplus); r.command != sacct || r.isSound() {
				return true
			}
		}
	}
	r.cells = all
	return false
}
