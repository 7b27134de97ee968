package slurm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/gpu"
)

// gpuLayout is a node's physical GPUs. Like nodes share one.
type gpuLayout struct {
	devices  []string   // each one's model; blank if unknown
	whole    int64      // how many are not divided by MIG
	mig      *gpu.Model // of those that are; nil if none is
	profiles []string   // of their instances
}

// migType splits a GPU type such as nvidia_a100_3g.20gb into its model, compute slices and GB.
var migType = regexp.MustCompile(`(?i)^(.*?)[-_]?(?:mig[-_]?)?(?:\d+c\.)?(\d)g[._](\d+)gb`)

func isMIG(g typedGPUs) bool { return migType.MatchString(g.kind) }

// profileOn returns nil if the model lacks the type's profile. Some drivers call a 3g.40gb a 3g.39gb.
func profileOn(m *gpu.Model, kind string) *gpu.MIGProfile {
	parts := migType.FindStringSubmatch(kind)
	if parts == nil || m == nil {
		return nil
	}
	size, _ := strconv.Atoi(parts[3])
	return cmp.Or(m.MIGProfile(fmt.Sprintf("%sg.%dgb", parts[2], size)), m.MIGProfile(fmt.Sprintf("%sg.%dgb", parts[2], size+1)))
}

func (c *cluster) layoutOf(n *node) *gpuLayout {
	if len(n.gres.gpus) == 0 {
		return &gpuLayout{}
	}
	featured := ""
	if i := slices.IndexFunc(n.features, func(name string) bool { m, _ := c.catalogue.Find(name, 0); return m.Listed }); i >= 0 {
		featured = n.features[i]
	}
	key := fmt.Sprint(n.gres.gpus, featured)
	if c.gpuLayouts[key] == nil {
		c.gpuLayouts[key] = c.newLayout(n, featured)
	}
	return c.gpuLayouts[key]
}

func (c *cluster) newLayout(n *node, featured string) *gpuLayout {
	l, plain := &gpuLayout{}, n.gres.gpus
	var cards int64
	if instances := slices.DeleteFunc(slices.Clone(plain), func(g typedGPUs) bool { return !isMIG(g) }); len(instances) > 0 {
		undivided := slices.DeleteFunc(slices.Clone(plain), isMIG)
		hints := []string{migType.FindStringSubmatch(instances[0].kind)[1], featured}
		for _, g := range undivided {
			hints = append(hints, g.kind)
		}
		if l.mig, cards = c.cardsFor(instances, hints); l.mig == nil {
			c.Notef("On %s and nodes like it, no known GPU has the MIG profiles, so each instance counts as a GPU of its own.", n.name)
		} else {
			c.Notef("On %s and nodes like it, %d MIG instances are taken to be cut from %d × %s, the fewest that hold them. The replay cuts them as jobs need, where Slurm's cuts are fixed.", n.name, total(instances), cards, l.mig.Name)
			plain = undivided
			for _, g := range instances {
				l.profiles = append(l.profiles, profileOn(l.mig, g.kind).Name)
			}
		}
	}
	if l.whole = total(plain); l.whole+cards > planner.MaxGPUsPerHost {
		c.refuse(n.place, "", n.name, "has %d GPUs; the limit is %d", l.whole+cards, planner.MaxGPUsPerHost)
		return l
	}
	// Instances fill the first devices, so those come first.
	for range cards {
		l.devices = append(l.devices, l.mig.Name)
	}
	for _, g := range plain {
		model := cmp.Or(g.kind, featured)
		if l.mig != nil && (model == "" || c.catalogue.Accepts(model, l.mig)) {
			model = l.mig.Name
		}
		l.devices = append(l.devices, slices.Repeat([]string{model}, int(g.count))...)
	}
	return l
}

// cardsFor finds the model of which the fewest cards hold the instances, among those that the first useful hint may mean.
func (c *cluster) cardsFor(instances []typedGPUs, hints []string) (best *gpu.Model, fewest int64) {
	for i, hint := range append(hints, "") {
		if hint == "" && i < len(hints) {
			continue
		}
		for _, m := range c.catalogue.Models() {
			if cards := cardsOf(m, instances); cards > 0 && (hint == "" || c.catalogue.Accepts(hint, m)) && (best == nil || cards < fewest) {
				best, fewest = m, cards
			}
		}
		if best != nil {
			break
		}
	}
	return best, fewest
}

// cardsOf is 0 if the model lacks one of the profiles.
func cardsOf(m *gpu.Model, instances []typedGPUs) int64 {
	counts := map[*gpu.MIGProfile]int64{}
	for _, g := range instances {
		p := profileOn(m, g.kind)
		if p == nil {
			return 0
		}
		counts[p] += g.count
	}
	return m.FewestCards(counts)
}

func layoutOfHost(h *planner.HostRow) *gpuLayout {
	l := &gpuLayout{whole: int64(h.GPUs)}
	for _, d := range h.Devices {
		l.devices = append(l.devices, d.Model.Name)
		if h.Sharing == planner.ByMIG && l.mig == nil && len(d.Model.MIG) > 0 {
			l.mig = d.Model
		}
	}
	return l
}

func (l *gpuLayout) modelCell() string {
	if models := slices.Compact(slices.Clone(l.devices)); len(models) <= 1 {
		return strings.Join(models, "")
	}
	names := make([]string, len(l.devices))
	for i, model := range l.devices {
		names[i] = cmp.Or(model, "unnamed")
	}
	return strings.Join(names, "|")
}

func (l *gpuLayout) sharingCell() string {
	if l.mig == nil {
		return ""
	}
	return planner.ByMIG.String()
}
