package kubernetes

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// quota is what is kept of a ResourceQuota.
type quota struct {
	hard       core.ResourceList // on requests, by the resource's plain name
	scoped     bool
	capsOthers bool // limits, or the number of pods
}

type quotaBody struct{ spec quotaSpec }

func (b *quotaBody) parts() [2]any { return [2]any{&b.spec, nil} }

func (b *quotaBody) addTo(s *snapshot, meta *metadata) error {
	q := &quota{hard: core.ResourceList{}, scoped: len(b.spec.Scopes)+len(b.spec.ScopeSelector.Terms) > 0}
	var reader quantityReader
	hard := reader.texts(b.spec.Hard)
	for _, key := range slices.Sorted(maps.Keys(hard)) {
		r := core.ResourceName(strings.TrimPrefix(string(key), core.DefaultResourceRequestsPrefix))
		if r == core.ResourcePods || key == "count/pods" || key == core.ResourceLimitsCPU || key == core.ResourceLimitsMemory {
			q.capsOthers = true
		} else if isModelled(r) {
			ceiling, err := parseQuantity(r, hard[key])
			if err != nil {
				return err
			}
			lower(q.hard, core.ResourceList{r: ceiling})
		}
	}
	put(s, s.quotas, "quota", meta.key(), q)
	return reader.err
}

// lower applies more ceilings, all of which must hold.
func lower(ceilings, more core.ResourceList) {
	for r, ceiling := range more {
		if old, capped := ceilings[r]; !capped || ceiling.Cmp(old) < 0 {
			ceilings[r] = ceiling
		}
	}
}

func (c *conversion) ceilings() map[string]core.ResourceList {
	ceilings := map[string]core.ResourceList{}
	for _, name := range sortedNames(c.quotas) {
		switch q := c.quotas[name]; {
		case q.scoped:
			c.r.Skip("quota", "its scopes cover only some of the namespace's pods", name.String())
		case len(q.hard) == 0:
			c.r.Skip("quota", "it caps no CPU, memory or GPU requests", name.String())
		default:
			if ceilings[name.namespace] == nil {
				ceilings[name.namespace] = core.ResourceList{}
			}
			if lower(ceilings[name.namespace], q.hard); q.capsOthers {
				c.remark(otherCeilings, name.String())
			}
		}
	}
	return ceilings
}

// quotaRows gives every namespace a row once any has one, as a plan refuses a product without.
func (c *conversion) quotaRows(pods []*pod) *source.Rows {
	rows := source.NewRows(planner.Quotas, "product env cpu_millicore memory_mib gpus")
	ceilings, old := c.ceilings(), c.r.Base.Table(planner.Quotas)
	if len(ceilings)+old.Len() == 0 {
		return rows
	}
	kept := map[string]bool{}
	for row := range old.Len() {
		if len(c.quotas) == 0 && old.Cell(row, "env") == c.env {
			kept[old.Cell(row, "product")] = true
		}
	}
	for _, w := range c.workloads {
		if _, has := ceilings[w.namespace]; !has && !kept[w.namespace] {
			ceilings[w.namespace] = nil
		}
	}
	held := holdings(pods, func(p *pod) string { return p.namespace })
	for _, namespace := range slices.Sorted(maps.Keys(ceilings)) {
		hard, has := ceilings[namespace], held[namespace]
		cpu, memory := planner.UnlimitedCell, planner.UnlimitedCell
		if q, capped := hard[core.ResourceCPU]; capped && q.CmpInt64(mostUnits) < 0 {
			cpu = planner.CPU.Cell(q.MilliValue())
		}
		if q, capped := hard[core.ResourceMemory]; capped && q.CmpInt64(mostBytes) < 0 {
			memory = planner.Memory.Cell(has.roomIn(q.Value()))
		}
		rows.Add(namespace, c.env, cpu, memory, c.gpuCeiling(namespace, hard, has))
	}
	return rows
}

// gpuCeiling adds up the ceilings on each sort of GPU, in cards. A plan has only the one.
func (c *conversion) gpuCeiling(namespace string, hard core.ResourceList, held holding) string {
	milli, capped := int64(0), false
	for r, q := range hard {
		if isGPU(r) {
			if q.CmpInt64(mostUnits) >= 0 {
				return planner.UnlimitedCell
			}
			milli, capped = milli+c.largestOffer(r, func(*host) bool { return true }).unit(r).times(q.Value()), true
		}
	}
	for r := range held.gpus {
		if _, has := hard[r]; capped && !has {
			c.remark(uncappedGPUs, namespace)
			return planner.UnlimitedCell
		}
	}
	if !capped {
		return planner.UnlimitedCell
	}
	return planner.GPU.Cell(milli)
}
