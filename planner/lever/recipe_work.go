package lever

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"headroom/planner"
)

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
