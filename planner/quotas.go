package planner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Ceilings that are not amounts.
const (
	Unlimited  = math.MaxInt64
	Undeclared = -1
)

// UnlimitedCell is a ceiling of [Unlimited], as a cell holds it.
const UnlimitedCell = "unlimited"

// Quota caps the requests of one product's running replicas in one environment, across all pools.
type Quota struct {
	Product, Env string
	Ceiling      Amounts
}

var quotaFields = slices.Concat(
	[]field[Quota]{
		declare(Column{Name: "product", Help: "Matches the product of workloads."}, text, func(q *Quota) *string { return &q.Product }),
		declare(Column{Name: "env", Aliases: []string{"environment"}, Help: "Matches the env of workloads."}, text, func(q *Quota) *string { return &q.Env }),
	},
	perKind(func(k Kind) field[Quota] {
		return declare(Column{Name: k.Column(), Blank: "refused", absent: UnlimitedCell, stems: kindStems[k],
			Help: fmt.Sprintf("The most %v that its running replicas may request. Without this column, %[1]v is not subject to quota.", k)},
			amount(k, maxFleetAmount).or(UnlimitedCell, Unlimited), func(q *Quota) *int64 { return &q.Ceiling[k] })
	}),
)

// Quotas caps what each product may request.
var Quotas = &Schema{
	Name: "quotas", Help: "Ceilings by product and environment. With no rows, quotas are not enforced; with any, every workload needs one.",
	Key: []string{"product", "env"}, Columns: columnsOf(quotaFields), Starter: []string{"product", "env", "cpu_millicore", "memory_mib", "gpus"},
}

type owner struct{ product, env string }

func readQuotas(t *Table, s *scope) []Quota {
	var blank Quota
	for _, k := range Kinds {
		blank.Ceiling[k] = Unlimited
		if t.Column(k.Column()) != nil {
			blank.Ceiling[k] = Undeclared
		}
	}
	if t.Len() > 0 && t.Column("product") == nil {
		s.warn(t, WholeTable, "product", "is missing, so these quotas cover only workloads that name no product")
	}
	var quotas []Quota
	s.quotas = map[owner]int{}
	for row, q := range readRows(t, quotaFields, blank, s) {
		if q == blank && strings.Join(t.Row(row), "") == "" { // a file could not hold it
			s.refuse(t, row, "", "is empty; give it a product or a ceiling, or delete it")
		}
		if _, taken := s.quotas[owner{q.Product, q.Env}]; taken {
			s.warn(t, row, "product", "already has a quota for environment %q; the first holds", q.Env)
			continue
		}
		s.quotas[owner{q.Product, q.Env}] = len(quotas)
		quotas = append(quotas, q)
	}
	return quotas
}

// Name is the quota's key, product:env.
func (q *Quota) Name() string { return q.Product + ":" + q.Env }

// Title is its name in a sentence, which spares one without an environment, such as a namespace, its colon.
func (q *Quota) Title() string { return cmp.Or(strings.TrimSuffix(q.Name(), ":"), "(no product)") }

// Capped reports whether the quota has an amount as its ceiling for the kind.
func (q *Quota) Capped(k Kind) bool { return q.Ceiling[k] != Unlimited && q.Ceiling[k] != Undeclared }

// Room is what is left under each ceiling. It may be negative.
func (q *Quota) Room(used *Amounts) Amounts {
	room := q.Ceiling
	room.Add(used, -1)
	return room
}

// Admits says why the quota refuses a request on top of what is used, or NotWaiting if it does not.
func (q *Quota) Admits(used, request *Amounts) WaitReason {
	for k, amount := range request {
		if amount > 0 && q.Ceiling[k] == Undeclared {
			return KindNotDeclared
		}
	}
	if room := q.Room(used); !room.Covers(request) {
		return QuotaExceeded
	}
	return NotWaiting
}

// QuotaRequest asks for an amount of one kind.
type QuotaRequest struct {
	Product, Env string
	Kind         Kind
	Amount       int64
}

// QuotaAnswer is the outcome of one request.
type QuotaAnswer struct {
	Refusal string // blank if the request is granted
	Left    int64  // under the ceiling afterwards; Unlimited or Undeclared if there is none
}

// CheckQuotaRequests answers a batch in order, on top of what each of the plan's quotas already
// has in use. A refused request uses no quota.
func (p *Plan) CheckQuotaRequests(used []Amounts, requests []QuotaRequest) []QuotaAnswer {
	used = slices.Concat(used, make([]Amounts, max(0, len(p.Quotas)-len(used))))
	answers := make([]QuotaAnswer, len(requests))
	for i, r := range requests {
		answer, asked := QuotaAnswer{Left: Undeclared}, Amounts{}
		asked[r.Kind] = r.Amount
		index := slices.IndexFunc(p.Quotas, func(q Quota) bool { return q.Product == r.Product && q.Env == r.Env })
		switch {
		case r.Amount <= 0:
			answer.Refusal = "amount must be positive"
		case len(p.Quotas) == 0:
			answer.Left = Unlimited
		case index < 0:
			answer.Refusal = NoQuota.String()
		default:
			q := &p.Quotas[index]
			if answer.Refusal = q.Admits(&used[index], &asked).String(); answer.Refusal == "" {
				used[index].Add(&asked, 1)
			}
			if answer.Left = q.Ceiling[r.Kind]; q.Capped(r.Kind) {
				answer.Left = max(0, q.Room(&used[index])[r.Kind])
			}
		}
		answers[i] = answer
	}
	return answers
}

// keepUnquotedRunning follows the first rows added to a book without quotas. Quotas are now
// enforced, so every other product of that book gets an unlimited row.
func keepUnquotedRunning(before, after Book) Book {
	quotas := after.Table(Quotas)
	if before.Table(Quotas).Len() > 0 || quotas.Len() == 0 {
		return after
	}
	covered := map[owner]bool{}
	for row := range quotas.Len() {
		covered[owner{quotas.Cell(row, "product"), quotas.Cell(row, "env")}] = true
	}
	var rows [][]string
	workloads := before.Table(Workloads)
	products, envs := workloads.Column("product"), workloads.Column("env")
	for row := range workloads.Len() {
		if o := (owner{products.At(row), envs.At(row)}); !covered[o] {
			covered[o] = true
			rows = append(rows, []string{o.product, o.env, UnlimitedCell})
		}
	}
	if rows == nil {
		return after
	}
	return after.With(quotas.WithRows(NewTable(Quotas, []string{"product", "env", CPU.Column()}, rows...)))
}
