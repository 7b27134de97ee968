package rvtools

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"headroom/planner"
	"headroom/planner/csvio"
)

// column is a header as RVTools shows it, followed by the other names that it exports it under.
type column []string

var (
	vmName       = column{"VM", "VMName"}
	vmUUID       = column{"VM UUID", "UUID"}
	server       = column{"VI SDK Server"}
	datacenter   = column{"Datacenter"}
	clusterName  = column{"Cluster"}
	hostName     = column{"Host", "vHostName"}
	hostCores    = column{"# Cores", "NumCpuCores"}
	hostMemory   = column{"# Memory", "vHostMemorySize"}
	hostCPUUse   = column{"CPU usage %", "vHostOverallCpuUsage"}
	hostRAMUse   = column{"Memory usage %", "vHostOverallMemoryUsage"}
	hostMHz      = column{"Speed", "CpuMhz"}
	hyperthreads = column{"HT Active"}
	maintenance  = column{"in Maintenance Mode"}
	faultDomain  = column{"vSAN Fault Domain Name"}
	powerState   = column{"Powerstate"}
	template     = column{"Template"}
	placeholder  = column{"SRM Placeholder"}
	connection   = column{"Connection state"}
	vmCPUs       = column{"CPUs"}
	vmMemory     = column{"Memory", "Memory MiB", "Memory MB"}
	folder       = column{"Folder"}
	resourcePool = column{"Resource pool"}
	restartOrder = column{"HA Restart Priority"}
	usedMHz      = column{"Overall", "vCPUOverallCpuUsage"}
	consumed     = column{"Consumed", "vMemoryHostMemoryUsage"}
	ownName      = column{"Name"}
	drsEnabled   = column{"DRS enabled"}
	drsBehavior  = column{"DRS default VM behavior"}
	haEnabled    = column{"HA enabled"}
)

// tab is one of RVTools' tables.
type tab struct {
	name    string
	needs   []column // which also tell it from the others
	numbers []column
}

var (
	vHost    = &tab{"vHost", []column{hostName, hostCores, hostMemory}, []column{hostCores, hostMemory, hostCPUUse, hostRAMUse, hostMHz}}
	vInfo    = &tab{"vInfo", []column{vmName, powerState, vmCPUs, vmMemory}, []column{vmCPUs, vmMemory}}
	vCPU     = &tab{"vCPU", []column{vmName, usedMHz}, []column{usedMHz}}
	vMemory  = &tab{"vMemory", []column{vmName, consumed}, []column{consumed}}
	vCluster = &tab{"vCluster", []column{ownName, drsEnabled}, nil}
	tabs     = []*tab{vHost, vInfo, vCPU, vMemory, vCluster}

	// tabName finds a tab's name in that of a sheet or a file.
	tabName = regexp.MustCompile(`(?i)^(?:.*RVTools_)?(?:tab)?(d?v[a-z_+]+)$`)
)

// folded drops what differs between spellings of a header. The # stays: "# CPU" is not "CPU".
func folded(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// heads reports whether a folded header is the column's in this tab, with or without the tab's name in front.
func (t *tab) heads(header string, c column) bool {
	return slices.ContainsFunc(c, func(name string) bool { return header == folded(name) || header == folded(t.name+name) })
}

// sheet is one tab of one export.
type sheet struct {
	*planner.Table
	tab   *tab
	found map[string]*planner.Cells
}

func (s *sheet) cells(c column) *planner.Cells {
	cells, known := s.found[c[0]]
	if !known {
		if i := slices.IndexFunc(s.Columns, func(cells *planner.Cells) bool { return s.tab.heads(folded(cells.Name), c) }); i >= 0 {
			cells = s.Columns[i]
		}
		s.found[c[0]] = cells
	}
	return cells
}

func (s *sheet) lacks() (names []string) {
	for _, c := range s.tab.needs {
		if s.cells(c) == nil {
			names = append(names, c[0])
		}
	}
	return names
}

func namedTab(file csvio.File) string {
	base := path.Base(strings.ReplaceAll(file.Name, `\`, "/"))
	if m := tabName.FindStringSubmatch(cmp.Or(file.Sheet, strings.TrimSuffix(base, path.Ext(base)))); m != nil && (file.Sheet != "" || m[0] != m[1] || isKnown(m[1])) {
		return m[1]
	}
	return ""
}

func isKnown(name string) bool {
	return slices.ContainsFunc(tabs, func(t *tab) bool { return strings.EqualFold(t.name, name) })
}

func readCells(file csvio.File) (*csvio.Sheet, planner.Problems) {
	return csvio.ReadSheet(file, func(header string) bool {
		header = folded(header)
		return slices.ContainsFunc(tabs, func(t *tab) bool {
			return slices.ContainsFunc(t.needs, func(c column) bool { return t.heads(header, c) })
		})
	})
}

// asTab returns the cells as the first tab whose columns they have, or else as the tab that the file is named after.
func asTab(cells *csvio.Sheet, name string) (nearest *sheet) {
	for _, t := range tabs {
		s := &sheet{Table: &planner.Table{}, tab: t, found: map[string]*planner.Cells{}}
		if cells != nil {
			s.Columns, s.Origin = cells.Columns, cells.Origin
		}
		if s.lacks() == nil {
			return s
		} else if strings.EqualFold(t.name, name) {
			nearest = s
		}
	}
	return nearest
}

const headBytes = 16 << 10

func recognizes(file csvio.File) bool {
	isMain := func(f csvio.File) bool { name := namedTab(f); return name == vHost.name || name == vInfo.name }
	switch {
	case file.IsWorkbook():
		book, _ := csvio.OpenWorkbook(file, csvio.MaxUnpackedBytes)
		return book != nil && slices.ContainsFunc(book.SheetNames(), func(name string) bool { return isMain(csvio.File{Sheet: name}) })
	case file.IsZip():
		return strings.Contains(string(file.Data[max(0, len(file.Data)-headBytes):]), "RVTools_tabv") // in its list of files
	}
	cells, _ := readCells(csvio.File{Data: []byte(strings.ToValidUTF8(string(file.Head(headBytes)), ""))})
	s := asTab(cells, "")
	return s != nil && (s.tab == vHost || s.tab == vInfo)
}

// readFile returns how many bytes it unpacked.
func (e *estate) readFile(file csvio.File, budget int64) (unpacked int64) {
	var inside []csvio.File
	switch {
	case file.IsWorkbook():
		inside = e.sheetsIn(file, budget)
	case file.IsZip():
		var err error
		inside, err = csvio.Unzip(file, budget)
		problems, _ := errors.AsType[planner.Problems](err)
		e.Refuse(problems...)
	default:
		e.readTab(file)
	}
	for _, f := range inside {
		e.readTab(f)
		unpacked += int64(len(f.Data))
	}
	return unpacked
}

const unusedTab = "not one of vHost, vInfo, vCPU, vMemory and vCluster"

func (e *estate) sheetsIn(file csvio.File, budget int64) (sheets []csvio.File) {
	book, problems := csvio.OpenWorkbook(file, budget)
	if e.Refuse(problems...); book == nil {
		return nil
	}
	for i, name := range book.SheetNames() {
		if tab := namedTab(csvio.File{Sheet: name}); tab != "" && !isKnown(tab) {
			e.Skip("tab", unusedTab, tab)
			continue
		}
		sheet, warnings, problems := book.Sheet(i)
		if e.Refuse(problems...); problems == nil {
			sheets, e.Warnings = append(sheets, sheet), append(e.Warnings, warnings...)
		}
	}
	return sheets
}

func (e *estate) readTab(file csvio.File) {
	name := namedTab(file)
	if name != "" && !isKnown(name) {
		e.Skip("tab", unusedTab, name)
		return
	}
	cells, problems := readCells(file)
	s := asTab(cells, name)
	switch {
	case cells == nil && problems != nil:
		e.Refuse(problems...)
	case s == nil:
		e.Skip("tab", unusedTab, cmp.Or(file.Sheet, path.Base(file.Name)))
	case s.lacks() != nil && s.tab != vHost && s.tab != vInfo:
		e.Skip("tab", "it lacks a column that is read from it", s.tab.name)
	case s.lacks() != nil:
		e.Refuse(planner.Problem{File: file.Name, Message: fmt.Sprintf("is named as the %s tab, but has no column %s", s.tab.name, strings.Join(s.lacks(), ", "))})
	default:
		e.Refuse(problems...)
		e.tidy(s, cells)
		e.tabs[s.tab] = append(e.tabs[s.tab], s)
	}
}

// grouped matches thousands marks. MiB and MHz are whole numbers, so in them these are no decimal marks.
var grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+)$`)

// tidy makes a sheet's numbers plain, and drops a row of totals.
func (e *estate) tidy(s *sheet, cells *csvio.Sheet) {
	var names []string
	for _, c := range s.tab.numbers {
		found := s.cells(c)
		if found == nil {
			continue
		}
		names = append(names, found.Name)
		if !slices.Contains([]string{hostCores[0], vmCPUs[0], hostCPUUse[0], hostRAMUse[0]}, c[0]) {
			cells.Columns[slices.Index(cells.Columns, found)] = found.Map(func(_ int, cell string) string {
				if grouped.MatchString(cell) {
					return strings.ReplaceAll(strings.ReplaceAll(cell, ",", ""), ".", "")
				}
				return cell
			})
		}
	}
	e.Refuse(cells.PlainNumbers(names...)...)
	table, warnings := csvio.WithoutTotal(&planner.Table{Schema: planner.Hosts, Columns: cells.Columns, Origin: cells.Origin})
	s.Table, s.found, e.Warnings = table, map[string]*planner.Cells{}, append(e.Warnings, warnings...)
}
