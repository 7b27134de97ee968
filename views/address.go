package views

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"headroom/sim/report"
)

// Tab is a page of a plan, and the last part of its path.
type Tab string

// The tabs. Host, Workload and Job are reached from the others.
const (
	Overview  Tab = "overview"
	Headroom  Tab = "headroom"
	Evictions Tab = "evictions"
	Risk      Tab = "sla"
	Services  Tab = "services"
	Quotas    Tab = "quotas"
	GPUs      Tab = "gpus"
	Cluster   Tab = "cluster"
	Policies  Tab = "policies"
	Job       Tab = "job"
	Host      Tab = "host"
	Workload  Tab = "workload"
	Questions Tab = "questions"
	Answer    Tab = "answer" // where a shared link opens, if on an answer or a comparison
	Prices    Tab = "prices"
	Compare   Tab = "compare"
	Edit      Tab = "edit"
	History   Tab = "history"
	Links     Tab = "links"
)

var (
	// MainTabs are the pages of results that the tab bar lists.
	MainTabs = []Tab{Overview, Headroom, Evictions, Risk, Services, Quotas, GPUs, Cluster, Policies}
	// ResultTabs are the pages that a replay fills, which a shared link opens too.
	ResultTabs = slices.Concat(MainTabs, []Tab{Host, Workload, Job})
	planTabs   = []Tab{Questions, Compare, Edit, History, Links}

	tabTitles = map[Tab]string{
		Overview: "Overview", Headroom: "Headroom", Evictions: "Evictions", Risk: "SLA risk", Quotas: "Quotas", Host: "Host", Workload: "Workload",
		Services: "Services", GPUs: "GPUs", Cluster: "Cluster", Policies: "Policies", Job: "Job",
		Questions: "Questions", Answer: "Answer", Prices: "Prices", Compare: "Compare", Edit: "Edit", History: "History", Links: "Links",
	}
)

// MaxChanges is the most that a what-if holds, since an address must carry them.
const MaxChanges = 200

// Address is a page of a what-if. It is all in the URL, so the back button undoes.
type Address struct {
	Base     string // the plan's path, or a shared link's
	Tab      Tab
	Revision int // 0 follows the latest
	Changes  []string
	Params   url.Values // of the page itself
}

// readable keeps the punctuation of changes as it is, which a query allows.
var readable = strings.NewReplacer("%2F", "/", "%3A", ":", "%2A", "*", "%3D", "=")

// Query is the what-if and the page's parameters, as a query string.
func (a Address) Query() string {
	values := url.Values{}
	maps.Copy(values, a.Params)
	if a.Revision > 0 {
		values.Set("rev", strconv.Itoa(a.Revision))
	}
	values["set"] = a.Changes
	return readable.Replace(values.Encode())
}

func (a Address) String() string {
	path := a.Base + "/" + string(a.Tab)
	if a.Tab == Answer { // a link opens on it
		path = a.Base
	}
	return strings.TrimSuffix(path+"?"+a.Query(), "?")
}

// On is the same what-if on another tab.
func (a Address) On(tab Tab) Address {
	a.Tab, a.Params = tab, nil
	return a
}

// With is the same page with one parameter set or, if blank, dropped.
func (a Address) With(name, value string) Address {
	params := url.Values{}
	maps.Copy(params, a.Params)
	if params.Set(name, value); value == "" {
		params.Del(name)
	}
	a.Params = params
	return a
}

func (a Address) without(step report.Step) Address {
	a.Changes = slices.Delete(slices.Clone(a.Changes), step.First, step.End)
	return a
}

func (a Address) onRevision(number int, changes []string) Address {
	a.Revision, a.Changes = number, changes
	return a
}

// number reads a whole-number parameter, which is at least 1.
func (a Address) number(name string) int {
	n, _ := strconv.Atoi(a.Params.Get(name))
	return max(1, n)
}

// shared reports whether the address is a shared link's.
func (a Address) shared() bool { return strings.HasPrefix(a.Base, "/s/") }

// follow returns the page that a figure leads to, and whether the levers stay beside it.
func (a Address) follow(link report.Link) (to Address, live bool) {
	a.Changes = slices.Concat(a.Changes, link.Changes)
	switch link.To {
	case report.ToOverview:
		to = a.On(Overview)
	case report.ToHost:
		to = a.On(Host).With("name", link.Name)
	case report.ToWorkload:
		to = a.On(Workload).With("name", link.Name)
	case report.ToJob:
		if to = a.On(Job).With("name", link.Name); link.Run > 0 {
			to = to.With("run", strconv.Itoa(link.Run))
		}
	case report.ToGPUs:
		to = a.On(GPUs).With("find", link.Name)
	case report.ToCluster:
		to = a.On(Cluster).With("quota", link.Name)
	case report.ToPool:
		to = a.On(Headroom).With("pool", link.Name)
	case report.ToQuota:
		to = a.On(Quotas).With("quota", link.Name)
	case report.ToEvictions:
		to = a.On(Evictions)
	case report.ToService:
		to = a.On(Services).With("name", link.Name)
	case report.ToRisk:
		to = a.On(Risk)
	case report.ToInventory, report.ToPrices, report.Nowhere:
		if !a.shared() && link.To == report.ToPrices {
			return a.On(Prices), false
		} else if !a.shared() {
			return a.On(Edit).With("table", "hosts"), false
		}
		to = a.On(Headroom)
	}
	if link.Kind != nil {
		to = to.With("kind", link.Kind.Stem())
	}
	if link.At != nil {
		to = to.With("at", secondsParam(*link.At))
	}
	return to, link.Changes == nil // other changes move the levers, which the server draws
}

// paging is one page of a long list.
type paging struct {
	first, end, total int
	previous, next    *Address
}

func (a Address) page(param string, total, size int) paging {
	number := min(a.number(param), max(1, (total+size-1)/size))
	p := paging{first: (number - 1) * size, end: min(total, number*size), total: total}
	if number > 1 {
		p.previous = new(a.With(param, strconv.Itoa(number-1)))
	}
	if p.end < total {
		p.next = new(a.With(param, strconv.Itoa(number+1)))
	}
	return p
}
