package views

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/report"
)

func (t tab) quotas() {
	t.say(report.Plain, t.QuotaSentence())
	t.tiles("")
	if len(t.Quotas) == 0 {
		t.add(advice("A quota caps what one product may request in one environment. Add one, and this page will show its use and its refusals.", "Add quotas", t.editPath(planner.Quotas)))
		return
	}
	if index, k, ok := t.FullestQuota(t.address.Params.Get("quota")); ok {
		if chosen, ok := t.kindParam(); ok {
			k = chosen
		}
		var choices []chip
		for _, other := range planner.Kinds {
			if q := &t.Plan.Quotas[index]; t.Quotas[index].Of(other).Peak > 0 || other == k {
				choices = append(choices, chip{fmt.Sprintf("%s · %v", q.Title(), other), t.address.With("quota", q.Name()).With("kind", other.Stem()), other == k})
			}
		}
		t.add(chips("Kind", choices))
		t.timeline(t.QuotaTimeline(index, k), nil, nil)
	}
	t.compared((*report.Report).QuotaTable)
	t.compared((*report.Report).PromiseTable)
	t.compared((*report.Report).RefusalTable)
	if !t.address.shared() {
		t.quotaRequests()
	}
}

func (t tab) quotaRequests() {
	params, kinds := t.address.Params, lever.KindChoices()
	var typed []typedRequest
	var requests []planner.QuotaRequest
	refused := ""
	for i := range min(len(params["ask"]), len(params["of"]), len(params["amount"])) {
		row := typedRequest{strings.TrimSpace(params["ask"][i]), params["of"][i], params["amount"][i]}
		if row.quota == "" && row.amount == "" {
			continue
		}
		typed = append(typed, row)
		k := planner.Kind(max(0, slices.Index(kinds, row.kind)))
		amount, err := strconv.ParseFloat(row.amount, 64)
		if err != nil || !(math.Abs(amount) < 1e12) {
			refused = fmt.Sprintf("Request %d needs an amount.", len(typed))
		}
		product, env := lever.Owner(t.Plan, row.quota)
		requests = append(requests, planner.QuotaRequest{Product: product, Env: env, Kind: k, Amount: int64(math.Round(amount * lever.Units[k].Size))})
	}
	t.add(requestForm(append(typed, typedRequest{}), lever.QuotaNames(t.Plan), kinds, refused))
	if refused == "" {
		t.table(t.GrantTable(requests), nil)
	}
}
