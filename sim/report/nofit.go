package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/policy"
)

// failing says what a host does that fails each condition: for one host, and for several.
var failing = map[string][2]string{
	"memory in use": {"has too much memory in use", "have too much memory in use"},
	"selector":      {"does not match its selector", "do not match its selector"},
	"GPU model":     {"has another GPU model", "have another GPU model"},
	"max_per_host":  {"is at its max_per_host", "are at its max_per_host"},
	"policy":        {"has room, but the policy keeps it from the replicas there", "have room, but the policy keeps it from the replicas there"},
	"conflict":      {"conflicts", "conflict"},

	sim.Tainted:       {"has a taint that it does not tolerate", "have a taint that it does not tolerate"},
	sim.AtMaxReplicas: {"already runs its max_replicas", "already run their max_replicas"},
	sim.TooSkewed:     {"would break its max_skew", "would break its max_skew"},
	sim.LacksDomain:   {"has no zone or rack for its max_skew to count", "have no zone or rack for its max_skew to count"},

	sim.WrongSharing:  {"has a gpu_sharing that does not take such a request", "have a gpu_sharing that does not take such a request"},
	sim.LacksProfile:  {"has no GPU with that profile", "have no GPU with that profile"},
	sim.NoMIGStart:    {"has enough free MIG slots but no legal start for it", "have enough free MIG slots but no legal start for it"},
	sim.OtherVGPUSize: {"has room only on GPUs that hold another profile size", "have room only on GPUs that hold another profile size"},
}

func failingWords(condition string, hosts int) string {
	if phrases, ok := failing[condition]; ok {
		return verb(hosts, phrases[0], phrases[1])
	}
	return verb(hosts, "lacks ", "lack ") + condition
}

// failureCounts says how many hosts are ruled out, and then what the others lack.
func failureCounts(n *sim.NoFit) string {
	var excluded, lacking []string
	others := n.Hosts
	for _, f := range n.Failed {
		if sim.Excludes(f.Condition) {
			excluded, others = append(excluded, countFailing(f, excluded == nil)), others-f.Hosts
		}
	}
	for _, f := range n.Failed {
		if sim.Excludes(f.Condition) {
			continue
		} else if excluded != nil && others == 1 {
			lacking = append(lacking, failingWords(f.Condition, 1))
		} else {
			lacking = append(lacking, countFailing(f, excluded == nil && lacking == nil))
		}
	}
	switch {
	case excluded == nil || lacking == nil:
		return list(append(excluded, lacking...))
	case others == 1:
		return list(excluded) + "; the other one " + list(lacking)
	}
	return fmt.Sprintf("%s; of the other %s, %s", list(excluded), planner.Grouped(int64(others)), list(lacking))
}

func countFailing(f sim.FailedOn, first bool) string {
	if first {
		return Count(f.Hosts, "host") + " " + failingWords(f.Condition, f.Hosts)
	}
	return planner.Grouped(int64(f.Hosts)) + " " + failingWords(f.Condition, f.Hosts)
}

// NoFitWords explains, with numbers, why no host fits a replica.
func NoFitWords(w *planner.Workload, n *sim.NoFit) string {
	text := "it needs " + Request(w)
	if n.Nearest == nil {
		return text + ", and its pool has no active host"
	}
	counts := failureCounts(n)
	if n.Gang != nil {
		return gangWords(w, n.Gang, counts)
	}
	if slices.Contains(n.Nearest.Failed, "policy") {
		return fmt.Sprintf("%s, and draws up to %s of memory bandwidth; %s", text, gbps(policy.PeakDraw(w)), counts)
	}
	var short planner.Amounts
	for _, k := range planner.Kinds {
		short[k] = *n.Nearest.Short.Of(k)
	}
	miss := "is " + amounts(short) + " short"
	if short == (planner.Amounts{}) && len(n.Nearest.Failed) > 0 {
		miss = failingWords(n.Nearest.Failed[0], 1)
	}
	if taint := n.Nearest.Taint; taint != "" && short == (planner.Amounts{}) && n.Nearest.Failed[0] == sim.Tainted {
		miss = "has the taint " + taint
	} else if taint != "" {
		miss += " and has the taint " + taint
	}
	if w.GPURemote {
		text += ", with the GPU on the same host or another"
	}
	return fmt.Sprintf("%s; %s; the nearest, %s, %s", text, counts, n.Nearest.Host, miss) + skewWords(n)
}

// gangWords explains why a gang finds no hosts, given how they fail one more of its members.
func gangWords(w *planner.Workload, g *sim.GangFit, failures string) string {
	text := fmt.Sprintf("its gang needs %s at once, each with %s, and ", Count(g.Members, "replica"), Request(w))
	switch {
	case g.Room == 0:
		return text + "there is room for none: " + failures
	case g.Room < g.Members:
		return text + fmt.Sprintf("there is room for %s; with those in, %s", planner.Grouped(int64(g.Room)), failures)
	}
	return text + "placing them one after another leaves one that no host takes, even by preemption"
}
