package lever

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"headroom/planner"
)

// Recipe is a short form that makes one or more changes.
type Recipe struct {
	Name, Title string
	Fields      []Field
	make        func(form url.Values) ([]planner.Change, error)
}

// Field is one input of a recipe. With Options and not Free, it is one of them.
type Field struct {
	Name, Label, Example string
	Options              []string
	Free, Optional       bool
}

// Changes reads a filled-in form. The error is a [planner.Problems].
func (r Recipe) Changes(form url.Values) ([]planner.Change, error) {
	var problems planner.Problems
	typed := url.Values{}
	for _, f := range r.Fields {
		if typed.Set(f.Name, strings.TrimSpace(form.Get(f.Name))); typed.Get(f.Name) == "" && !f.Optional {
			problems.Add(planner.Problem{File: f.Label, Message: "is needed"})
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	changes, err := r.make(typed)
	if err != nil && !errors.As(err, &problems) {
		return nil, planner.Problems{{Message: err.Error()}}
	}
	return changes, err
}

// Recipes returns the forms that suit a plan.
func Recipes(p *planner.Plan) []Recipe {
	recipes := []Recipe{outage(p), newHosts(p), newGPUHosts(p), retire(p), NewWorkload(p), growth(p), quota(p)}
	if len(p.CallGraphs) > 0 {
		recipes = append(recipes, moreTraffic(p))
	}
	if afresh := Afresh(p); afresh != nil {
		recipes = append(recipes, Recipe{Name: "afresh", Title: "Place everything afresh", make: func(url.Values) ([]planner.Change, error) {
			return afresh, nil
		}})
	}
	return append(recipes, Recipe{
		Name: "any", Title: "Any other change", Fields: []Field{{Name: "change", Label: "Change", Example: "pools/default/evict_above=90%"}},
		make: func(form url.Values) ([]planner.Change, error) { return planner.ParseChanges(form["change"]) },
	})
}

// distinct lists the first few different values of some items, leaving out blanks.
func distinct[T any](items []T, value func(*T) string) []string {
	const most = 100
	var values []string
	for i := 0; i < len(items) && len(values) < most; i++ {
		if v := value(&items[i]); v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func pair(key, value string) string {
	if value == "" {
		return ""
	}
	return key + "=" + value
}

func poolField(p *planner.Plan) Field {
	return Field{Name: "pool", Label: "Pool", Options: distinct(p.Pools, func(pool *planner.Pool) string { return pool.Name }), Optional: true}
}

// places lists zones, racks and rows of hosts.
func places(p *planner.Plan) []string {
	return slices.Concat(
		distinct(p.HostRows, func(h *planner.HostRow) string { return pair("zone", h.Zone) }),
		distinct(p.HostRows, func(h *planner.HostRow) string { return pair("rack", h.Rack) }),
		distinct(p.HostRows, func(h *planner.HostRow) string { return h.Name }))
}

// rows turns a name, or column=value, into the part of a change that picks rows.
func rows(typed string) string {
	if column, value, byColumn := strings.Cut(typed, "="); byColumn {
		return planner.EscapeName(column) + "=" + planner.EscapeName(value)
	}
	return planner.EscapeName(typed)
}

// amount gives a bare number the unit that its field's label names.
func amount(k planner.Kind, typed string) [2]string {
	if planner.IsNumber(typed) {
		typed += Units[k].Suffix
	}
	return [2]string{k.Column(), typed}
}

func moment(p *planner.Plan, typed string) (time.Duration, error) {
	at, err := p.ParseMoment(typed)
	if err != nil {
		return 0, fmt.Errorf("%q %w", typed, err)
	}
	return max(0, at), nil
}

// momentCell is a typed time as a cell holds it. A blank stays blank.
func momentCell(p *planner.Plan, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	at, err := moment(p, typed)
	return planner.SpanCell(at), err
}

// stretch reads a form's time and length as the cells of a start and an end.
func stretch(p *planner.Plan, form url.Values) (from, until string, err error) {
	at, err := moment(p, form.Get("time"))
	if typed := form.Get("length"); err == nil && typed != "" {
		length, err := planner.ParseSpan(typed)
		if err != nil || planner.IsNumber(typed) {
			return "", "", fmt.Errorf("%q is not a length with its unit; write it like 2h or 30m", typed)
		}
		until = planner.SpanCell(at + length)
	}
	return planner.SpanCell(at), until, err
}

func outage(p *planner.Plan) Recipe {
	return Recipe{Name: "outage", Title: "An outage", Fields: []Field{
		{Name: "hosts", Label: "Host, rack or zone", Options: places(p), Free: true, Example: cmp.Or(append(places(p), "zone=b")...)},
		{Name: "time", Label: "When", Example: "day 5, 20:00, or 4d20h"},
		{Name: "length", Label: "How long", Example: "2h; blank for good", Optional: true},
	}, make: func(form url.Values) ([]planner.Change, error) {
		from, until, err := stretch(p, form)
		name := planner.UnusedName("outage", func(name string) bool {
			return slices.ContainsFunc(p.Events, func(e planner.Event) bool { return e.Name == name })
		})
		return planner.NewRow(planner.Events, name, [2]string{"hosts", form.Get("hosts")}, [2]string{"time", from}, [2]string{"until", until}), err
	}}
}

func newHosts(p *planner.Plan) Recipe {
	return Recipe{Name: "hosts", Title: "New hosts", Fields: append([]Field{
		{Name: "name", Label: "Name", Example: "h100"}, {Name: "count", Label: "How many", Example: "8"}, poolField(p),
		{Name: "cpu", Label: "Cores each", Example: "96"}, {Name: "memory", Label: "Memory each, GiB", Example: "1024"},
		{Name: "gpus", Label: "GPUs each", Optional: true}, {Name: "gpu_model", Label: "GPU model", Options: slices.Collect(p.GPUs.Names), Free: true, Optional: true},
		{Name: "zone", Label: "Zone", Optional: true}, {Name: "from", Label: "Delivery", Example: "day 4, or a date", Optional: true},
		{Name: "cost_per_hour", Label: "Cost each an hour", Optional: true}, {Name: "price", Label: "Price each", Optional: true},
	}, likeFields(p)...), make: func(form url.Values) ([]planner.Change, error) {
		marks, err := marksLike(p, form.Get("like"), form.Get("pool"))
		if err != nil {
			return nil, err
		}
		cells := append([][2]string{{"count", form.Get("count")}, {"pool", form.Get("pool")}, amount(planner.CPU, form.Get("cpu")), amount(planner.Memory, form.Get("memory"))}, marks...)
		for _, column := range []string{"gpus", "gpu_model", "zone", "cost_per_hour", "price"} {
			cells = append(cells, [2]string{column, form.Get(column)})
		}
		from, err := momentCell(p, form.Get("from"))
		return planner.NewRow(planner.Hosts, form.Get("name"), append(cells, networkIn(p, form.Get("pool")), [2]string{"from", from})...), err
	}}
}

// networkIn makes new hosts like their pool's first, since where a pool models network every host must give it.
func networkIn(p *planner.Plan, pool string) [2]string {
	if i := slices.IndexFunc(p.HostRows, func(h planner.HostRow) bool { return h.PoolName == pool && h.Capacity[planner.Network] > 0 }); i >= 0 {
		return [2]string{planner.Network.Column(), planner.Network.Cell(p.HostRows[i].Capacity[planner.Network])}
	}
	return [2]string{}
}

func retire(p *planner.Plan) Recipe {
	return Recipe{Name: "retire", Title: "Retire hosts", Fields: []Field{
		{Name: "hosts", Label: "Row, rack or zone", Options: places(p), Free: true},
		{Name: "time", Label: "When", Example: "day 4; blank to remove them", Optional: true},
	}, make: func(form url.Values) ([]planner.Change, error) {
		change := planner.Change{Op: planner.RemoveRow, Schema: planner.Hosts, Rows: rows(form.Get("hosts"))}
		until, err := momentCell(p, form.Get("time"))
		if until != "" {
			change.Op, change.Column, change.Value = planner.Set, "until", until
		}
		return []planner.Change{change}, err
	}}
}

// QuotaNames suggests product:env pairs: the quotas' or, without any, the workloads'.
func QuotaNames(p *planner.Plan) []string {
	if len(p.Quotas) == 0 {
		return distinct(p.Workloads, func(w *planner.Workload) string { return w.Product + ":" + w.Env })
	}
	return distinct(p.Quotas, (*planner.Quota).Name)
}

// Owner splits product:env, preferring a split that the plan knows, since a product may hold a colon.
func Owner(p *planner.Plan, typed string) (product, env string) {
	if i := slices.IndexFunc(p.Workloads, func(w planner.Workload) bool { return w.Product+":"+w.Env == typed }); i >= 0 {
		return p.Workloads[i].Product, p.Workloads[i].Env
	}
	if i := slices.IndexFunc(p.Quotas, func(q planner.Quota) bool { return q.Name() == typed }); i >= 0 {
		return p.Quotas[i].Product, p.Quotas[i].Env
	}
	product, env, _ = strings.Cut(typed, ":")
	return product, env
}

// NewWorkload is the form for a workload that the plan does not have yet.
func NewWorkload(p *planner.Plan) Recipe {
	return Recipe{Name: "workload", Title: "A new workload", Fields: []Field{
		{Name: "name", Label: "Name", Example: "launch"}, {Name: "replicas", Label: "Replicas", Example: "200"}, poolField(p),
		{Name: "tier", Label: "Tier", Options: []string{planner.Online.String(), planner.OnlineCritical.String(), planner.Offline.String()}},
		{Name: "quota", Label: "Product:env", Options: QuotaNames(p), Free: true, Optional: len(p.Quotas) == 0},
		{Name: "cpu", Label: "Cores each", Example: "4"}, {Name: "memory", Label: "Memory each, GiB", Example: "8"}, {Name: "gpus", Label: "GPUs each", Optional: true},
		{Name: "cpu_usage", Label: "CPU use", Example: "100%", Optional: true},
		{Name: "curve", Label: "Load curve", Options: distinct(p.Curves, func(c *planner.Curve) string { return c.Name }), Free: true, Optional: true},
		{Name: "start", Label: "Start", Example: "0", Optional: true},
	}, make: func(form url.Values) ([]planner.Change, error) {
		product, env := Owner(p, form.Get("quota"))
		use := form.Get("cpu_usage")
		if planner.IsNumber(use) {
			return nil, fmt.Errorf("a CPU use of %s needs a unit; write it like 60%% or 2 cores", use)
		}
		start, err := momentCell(p, form.Get("start"))
		return planner.NewRow(planner.Workloads, form.Get("name"), [][2]string{
			{"replicas", form.Get("replicas")}, {"pool", form.Get("pool")}, {"tier", form.Get("tier")}, {"product", product}, {"env", env},
			amount(planner.CPU, form.Get("cpu")), amount(planner.Memory, form.Get("memory")), amount(planner.GPU, form.Get("gpus")),
			{"cpu_usage", use}, {"curve", form.Get("curve")}, {"start", start},
		}...), err
	}}
}

func growth(p *planner.Plan) Recipe {
	return Recipe{Name: "growth", Title: "Growth", Fields: []Field{
		{Name: "of", Label: "Product or workload", Example: "blank for all", Free: true, Optional: true, Options: slices.Concat(
			distinct(p.Workloads, func(w *planner.Workload) string { return pair("product", w.Product) }),
			distinct(p.Workloads, func(w *planner.Workload) string { return w.Name }))},
		{Name: "in", Label: "In", Options: []string{"replicas", "CPU use", "memory use", "network use", "GPU use"}},
		{Name: "percent", Label: "By, %", Example: "20"},
	}, make: func(form url.Values) ([]planner.Change, error) {
		typed := strings.TrimSpace(strings.TrimSuffix(form.Get("percent"), "%"))
		if !planner.IsNumber(typed) {
			return nil, fmt.Errorf("%q is not a percentage; write it like 20, or -10 for a fall", form.Get("percent"))
		}
		percent, err := decimal.NewFromString(typed)
		return []planner.Change{{
			Op: planner.Scale, Schema: planner.Workloads, Rows: cmp.Or(rows(form.Get("of")), "*"),
			Column: strings.Replace(strings.ToLower(form.Get("in")), " use", "_usage", 1), Value: percent.Shift(-2).Add(decimal.NewFromInt(1)).String(),
		}}, err
	}}
}

// KindChoices names each kind with the unit of its form fields.
func KindChoices() []string {
	var choices []string
	for _, k := range planner.Kinds {
		choices = append(choices, fmt.Sprintf("%v (%s)", k, Units[k].Name))
	}
	return choices
}

func quota(p *planner.Plan) Recipe {
	return Recipe{Name: "quota", Title: "A quota", Fields: []Field{
		{Name: "quota", Label: "Product:env", Options: QuotaNames(p), Free: true},
		{Name: "kind", Label: "Kind", Options: KindChoices()},
		{Name: "ceiling", Label: "Ceiling", Example: "500, or unlimited"},
	}, make: func(form url.Values) ([]planner.Change, error) {
		kind := planner.Kind(max(0, slices.Index(KindChoices(), form.Get("kind"))))
		product, env := Owner(p, form.Get("quota"))
		ceiling := amount(kind, form.Get("ceiling"))
		set := planner.SetCell(planner.Quotas, ceiling[0], ceiling[1], product, env)
		if slices.ContainsFunc(p.Quotas, func(q planner.Quota) bool { return q.Product == product && q.Env == env }) {
			return []planner.Change{set}, nil
		}
		if !slices.ContainsFunc(p.Workloads, func(w planner.Workload) bool { return w.Product == product && w.Env == env }) {
			return nil, fmt.Errorf("no workload belongs to %q, so its quota would change nothing; pick one from the list, or add the workload first", form.Get("quota"))
		}
		changes := []planner.Change{{Op: planner.AddRow, Schema: planner.Quotas, Rows: set.Rows}, set}
		for _, k := range planner.Kinds { // a blank would refuse the other kinds
			if k != kind && (len(p.Quotas) == 0 || p.Book.Table(planner.Quotas).Column(k.Column()) != nil) {
				changes = append(changes, planner.SetCell(planner.Quotas, k.Column(), planner.UnlimitedCell, product, env))
			}
		}
		return changes, nil
	}}
}

// Afresh is the change that leaves every replica to the policy. It is nil if none names its host.
func Afresh(p *planner.Plan) []planner.Change {
	if !slices.ContainsFunc(p.Workloads, func(w planner.Workload) bool { return w.Hosts != nil }) {
		return nil
	}
	return []planner.Change{{Op: planner.Set, Schema: planner.Workloads, Rows: "*", Column: "host"}}
}
