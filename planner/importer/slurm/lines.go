package slurm

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"headroom/planner"
	"headroom/planner/csvio"
)

const (
	longestLine = 16 << 20
	headBytes   = 16 << 10
)

// place is a line of a file.
type place struct {
	file string
	line int
}

func (c *cluster) refuse(at place, column, value, format string, args ...any) {
	c.Refuse(planner.Problem{File: at.file, Line: at.line, Column: column, Value: value, Message: fmt.Sprintf(format, args...)})
}

func recognizes(file csvio.File) bool {
	for line := range strings.Lines(string(file.Head(headBytes))) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "NodeName=") || strings.HasPrefix(line, "PartitionName=") ||
			strings.HasPrefix(line, configTitle) || headerIn(line).isDistinct() {
			return true
		}
	}
	return false
}

// fileReader follows a file that may hold the output of several commands, one after another.
type fileReader struct {
	*cluster
	at       place
	table    *header // that the lines now belong to
	record   *record // of scontrol, which may go on in indented lines
	inConfig bool
	known    bool // whether any of it was Slurm's
}

func (c *cluster) readFile(file csvio.File) {
	f := fileReader{cluster: c, at: place{file: file.Name}}
	stream, err := file.Stream()
	if err == nil {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, longestLine)
		for c.namesLeft >= 0 && c.withinLimits(f.at) && lines.Scan() {
			for line := range strings.SplitSeq(strings.ToValidUTF8(lines.Text(), "?"), "\r") { // which may end lines alone
				f.at.line++
				f.readLine(line)
			}
		}
		f.endRecord()
		err = errors.Join(lines.Err(), stream.Close())
	}
	switch whole := (place{file: file.Name}); {
	case errors.Is(err, bufio.ErrTooLong):
		c.refuse(whole, "", "", "has a line beyond the limit of 16 MB")
	case err != nil:
		c.refuse(whole, "", "", "cannot be read: %v", err)
	case !f.known && c.namesLeft >= 0:
		c.refuse(whole, "", "", "is not the text that scontrol, sinfo, sacct or sacctmgr prints; keep the header, and leave out --json. For the nodes, run %s", nodesCommand)
	}
}

// sinfo lists a node once for each of its partitions.
const mostSinfoRows = 5 * planner.MaxHosts

// withinLimits refuses the files as soon as they hold too much, and leaves nothing for the rest to spend.
func (c *cluster) withinLimits(at place) bool {
	if len(c.nodes) <= planner.MaxHosts && c.sinfoRows <= mostSinfoRows && len(c.history.jobs) <= planner.MaxReplicas {
		return true
	}
	c.namesLeft = -1
	c.refuse(at, "", "", "takes the files past the limit of %s nodes, %s rows of sinfo or %s jobs",
		planner.Grouped(planner.MaxHosts), planner.Grouped(mostSinfoRows), planner.Grouped(planner.MaxReplicas))
	return false
}

func (f *fileReader) readLine(raw string) {
	line := strings.TrimSpace(raw)
	if strings.HasPrefix(line, "NodeName=") || strings.HasPrefix(line, "PartitionName=") {
		f.endRecord()
		f.record, f.table, f.inConfig, f.known = &record{place: f.at, values: map[string]string{}}, nil, false, true
		f.record.add(line)
		return
	}
	if strings.Trim(line, "|,;\t-` ") == "" {
		return
	}
	// Only a line without digits at its start can be a header, which spares most of sacct's the test.
	if !unicode.IsDigit(rune(line[0])) {
		if h := headerIn(line); h != nil {
			f.endRecord()
			f.table, f.inConfig, f.known = h, false, true
			f.checkHeader(h)
			return
		}
	}
	if key, value, isSetting := settingIn(line); isSetting || strings.HasPrefix(line, configTitle) {
		f.endRecord()
		f.table, f.inConfig, f.known = nil, true, true
		f.scheduler.configure(key, value)
		return
	}
	switch {
	case f.table == nil && strings.Count(line, "|") > 2:
		f.Skip("line", "in a table without a header", "")
	case f.record != nil:
		f.record.add(line)
	case f.inConfig:
	case strings.HasPrefix(line, "CLUSTER: "):
		f.history.noteCluster(f.cluster, f.at, strings.TrimPrefix(line, "CLUSTER: "))
	case f.table == nil:
		f.Skip("line", "above any header", "")
	case !f.table.refused:
		f.readRow(raw)
	}
}

func (f *fileReader) endRecord() {
	switch {
	case f.record == nil:
	case f.record.values["NodeName"] != "":
		f.addScontrolNode(f.record)
	default:
		f.addPartition(f.record)
	}
	f.record = nil
}

// record is the Key=value pairs that scontrol prints for a node or a partition.
type record struct {
	place
	values map[string]string
}

// add takes each key's first value, as the free text that could imitate a key comes last.
func (r *record) add(line string) {
	for word := range strings.FieldsSeq(line) {
		if key, value, isPair := strings.Cut(word, "="); isPair {
			if _, seen := r.values[key]; !seen {
				r.values[key] = value
			}
		}
	}
}

func (r *record) get(key string) string { return stated(r.values[key]) }

// stated blanks the words by which Slurm says that it has no value.
func stated(value string) string {
	switch value {
	case "(null)", "N/A", "n/a", "Unknown", "None", "None assigned":
		return ""
	}
	return value
}
