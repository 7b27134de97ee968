package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// ceilings are an account's limits on CPU, memory and GPUs, in the plan's units.
type ceilings [3]int64

var (
	cappedKinds = [len(ceilings{})]planner.Kind{planner.CPU, planner.Memory, planner.GPU}
	noCeilings  = ceilings{planner.Unlimited, planner.Unlimited, planner.Unlimited}
)

type account struct {
	name, parent, cluster string
	ceilings              ceilings
}

// accounts is what sacctmgr said.
type accounts struct {
	listed     []account
	hasParents bool
	product    map[string]string // the nearest account with a limit, at or above each
}

func (a *accounts) productOf(account string) string { return cmp.Or(a.product[account], account) }

func (c *cluster) addAssociation(r *row) {
	name := r.text("account")
	limits, column := r.get("grptres")
	if r.text("user") != "" {
		c.Skip("association", "a user's, while quotas are by account", "")
		return
	}
	a := account{name, r.text("parentname"), r.text("cluster"), noCeilings}
	for item := range strings.SplitSeq(limits, ",") {
		kind := slices.Index([]string{"cpu", "mem", "gres/gpu"}, strings.Split(item, "=")[0])
		if t, err := parseTRES(item); err != nil && limits != "" {
			c.refuse(r.place, column, limits, "%v", err)
		} else if kind >= 0 {
			a.ceilings[kind] = ceilings{t.cpus * millicores, t.memory, t.gpus * planner.WholeGPU}[kind]
		} else if limits != "" {
			c.Skip("limit", "not on CPUs, memory or all GPUs", fmt.Sprint(item, " of ", name))
		}
	}
	c.accounts.listed, c.accounts.hasParents = append(c.accounts.listed, a), c.accounts.hasParents || r.has("parentname")
}

// ownAccounts leaves out those of other clusters that share the database.
func (c *cluster) ownAccounts() []account {
	listed := c.accounts.listed
	if !slices.ContainsFunc(listed, func(a account) bool { return a.cluster != listed[0].cluster }) {
		return listed
	}
	own := cmp.Or(c.scheduler.config.cluster, c.history.cluster, c.pool)
	if !slices.ContainsFunc(listed, func(a account) bool { return a.cluster == own }) {
		c.refuse(place{}, "", "", "the accounts are of several clusters; run sacctmgr with cluster=NAME")
	}
	return slices.DeleteFunc(listed, func(a account) bool {
		if a.cluster != own {
			c.Skip("association", "of another cluster", a.name)
		}
		return a.cluster != own
	})
}

// settleAccounts writes a quota for each account with a limit. Those below it without their own share it.
func (c *cluster) settleAccounts() *source.Rows {
	quotas := source.NewRows(planner.Quotas, "product cpu_millicore memory_mib gpus")
	var names []string
	named := map[string]account{}
	for _, a := range c.ownAccounts() {
		if earlier, twice := named[a.name]; !twice {
			names = append(names, a.name)
		} else if earlier.ceilings != a.ceilings {
			c.refuse(place{}, "", a.name, "is an account with two different limits; run sacctmgr with cluster=NAME, and with User among its fields")
		}
		named[a.name] = a
	}
	c.accounts.product = map[string]string{}
	if earlier := c.Base.Table(planner.Workloads); names == nil && c.Base.Table(planner.Quotas).Len() > 0 {
		// The plan's jobs tell whose quota their accounts share.
		accounts, products := earlier.Column("account"), earlier.Column("product")
		for row := range earlier.Len() {
			if accounts.At(row) != "" {
				c.accounts.product[accounts.At(row)] = products.At(row)
			}
		}
	}
	capped, nested := 0, 0
	for _, name := range names {
		tightest, limits := noCeilings, 0
		for a, depth := named[name], 0; a.name != "" && depth < deepestAccount; a, depth = named[a.parent], depth+1 {
			if a.ceilings != noCeilings {
				c.accounts.product[name], limits = cmp.Or(c.accounts.product[name], a.name), limits+1
			}
			for kind := range tightest {
				tightest[kind] = min(tightest[kind], a.ceilings[kind])
			}
		}
		if c.accounts.product[name] == name {
			addQuota(quotas, name, tightest)
			capped++
			countIf(&nested, limits > 1)
		}
	}
	if len(names) > 0 {
		c.Notef("Accounts are products. Of %s, the %d with a GrpTRES have a quota%s.", source.Count(len(names), "account"), capped,
			source.When(c.accounts.hasParents, ", which the accounts below them share")+source.When(!c.accounts.hasParents, "; without ParentName, it does not cover the accounts below them"))
	}
	if nested > 0 {
		c.Notef("Quotas do not nest, so what runs in %s with a limit below another does not count against the upper one.", source.Count(nested, "account"))
	}
	return quotas
}

const deepestAccount = 100

func addQuota(quotas *source.Rows, product string, limits ceilings) {
	cells := []string{product}
	for i, limit := range limits {
		if limit == planner.Unlimited {
			cells = append(cells, planner.UnlimitedCell)
		} else {
			cells = append(cells, cappedKinds[i].Cell(limit))
		}
	}
	quotas.Add(cells...)
}

// addOpenQuotas lets the jobs of other accounts run: once a plan has quotas, every workload needs one.
func (c *cluster) addOpenQuotas(quotas *source.Rows, jobs []*job) {
	earlier, covered := c.Base.Table(planner.Quotas), map[string]bool{}
	for _, product := range c.accounts.product {
		covered[product] = true
	}
	if len(covered) == 0 && earlier.Len() == 0 {
		return
	}
	listed := map[string]bool{}
	for _, a := range c.accounts.listed {
		listed[a.name] = true
	}
	for row := range earlier.Len() {
		if product := earlier.Cell(row, "product"); earlier.Cell(row, "env") == "" && !covered[product] {
			if covered[product] = true; listed[product] { // its limit has been lifted
				addQuota(quotas, product, noCeilings)
			}
		}
	}
	for _, j := range jobs {
		if product := c.accounts.productOf(j.account); !covered[product] {
			covered[product] = true
			addQuota(quotas, product, noCeilings)
		}
	}
}
