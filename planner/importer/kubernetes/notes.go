package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/importer/podname"
	"headroom/planner/importer/source"
)

// remark is something that a planner should know about some of a cluster's objects.
type remark struct {
	thing, text string
	warns       bool
}

var (
	cordoned         = &remark{"node", "Cordoned nodes are decommissioning, so they keep their pods and add no headroom", false}
	notReady         = &remark{"node", "Nodes that are not ready are unhealthy, or lost if they have gone silent", false}
	notReadyWithPods = &remark{"node", "Nodes that are not ready but still hold pods are decommissioning; set their state to lost to see those pods move", false}
	byCapacity       = &remark{"node", "Nodes without allocatable have their capacity, which includes what the system keeps", true}
	virtual          = &remark{"node", "Virtual nodes report a size that is no hardware, and it counts as headroom", true}
	roundedUp        = &remark{"node", "Full nodes have a few MiB more than they report, so that requests rounded up to whole MiB still fit", false}
	overMemory       = &remark{"node", "Some pods request more memory than their node has, so their memory_usage is the most that it can be, and no measurement", true}

	timeSliced     = &remark{"node", "Time-sliced GPUs count as real cards, and a pod gets its slice as a share of one", false}
	underMIG       = &remark{"node", "MIG nodes have real cards, which a replay may divide anew", false}
	guessedModel   = &remark{"node", "The gpu_model of some MIG nodes is a guess from their profiles", true}
	migAsFractions = &remark{"node", "MIG instances that are time-sliced, or of an unknown model, are shares of a card", false}
	splitShares    = &remark{"node", "Some nodes' cards are so full that their pods' shares might not pack, so each slice is a replica of its own", false}
	unknownCards   = &remark{"node", "No label says how many cards are behind some shared GPUs, so one is assumed; correct gpus, or label the node with nvidia.com/gpu.count", true}
	gpusInUse      = &remark{"node", "Some nodes offer fewer GPUs than their pods hold, so they have as many as are held", true}

	noGPUsOffered     = &remark{"node", "Some nodes are labelled with GPUs but offer none, as when the device plugin is down, so they have none", true}
	otherAccelerators = &remark{"node", "Only nvidia.com/gpu, its shared and MIG forms, and amd.com/gpu are read as GPUs, so other accelerators and their requests are missing", true}

	splitOwner  = &remark{"workload", "An owner whose pods differ in requests or placement has further workloads", false}
	furtherGPUs = &remark{"workload", "A replica holds whole cards, a share of one or one MIG instance, so what more a pod has is in replicas of its own", false}
	heldDaemon  = &remark{"workload", "DaemonSets that run on only some of the nodes that they match are held to those by a host term in selector", false}
	pending     = &remark{"pod", "Pending pods are demand that starts as soon as the plan has room. Unless the scheduler is making room for them, their workloads have preempts=no", false}
	terminating = &remark{"pod", "Terminating pods still hold their room, and so are replicas", false}
	runningJob  = &remark{"pod", "Nothing says when a running Job ends, so it stays for the whole replay", false}

	otherCeilings = &remark{"quota", "Ceilings on limits and on the number of pods are left out", false}
	uncappedGPUs  = &remark{"namespace", "GPUs are unlimited where pods use a sort that their quota does not cap", false}
)

// subjects are the objects that a remark is about.
type subjects struct {
	*remark
	count int
	first string
}

func (c *conversion) remark(r *remark, name string) {
	i := slices.IndexFunc(c.remarked, func(s subjects) bool { return s.remark == r })
	if i < 0 {
		i, c.remarked = len(c.remarked), append(c.remarked, subjects{remark: r, first: name})
	}
	c.remarked[i].count++
}

// gaps is a set of things about a pod that a plan cannot say.
type gaps uint16

const (
	podAffinity gaps = 1 << iota
	onePerDomain
	otherTopology
	preferredNodes
	volumeClaims
	resourceClaims
	otherResources
	schedulingGates
	otherScheduler
)

var gapNames = []string{
	"affinity to other pods", "a limit of one pod to a zone or rack", "spread over other topologies or other pods", "preferred nodes", "volumes that may tie a pod to a zone or node",
	"devices from resource claims, GPUs among them", "other resources, such as huge pages", "scheduling gates", "another scheduler's rules",
}

func gapsOf(spec *podSpec, d demand) (found gaps) {
	note := func(gap gaps, has bool) {
		if has {
			found |= gap
		}
	}
	note(podAffinity, spec.Affinity.PodAffinity != nil)
	note(preferredNodes, spec.Affinity.NodeAffinity != nil && len(spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0)
	for _, v := range spec.Volumes {
		note(volumeClaims, v.Claim != nil)
	}
	note(resourceClaims, len(spec.Claims) > 0)
	note(otherResources, d.hasOthers)
	note(schedulingGates, len(spec.Gates) > 0)
	note(otherScheduler, spec.Scheduler != "" && spec.Scheduler != core.DefaultSchedulerName)
	return found
}

// describe opens the notes.
func (c *conversion) describe() {
	c.r.Notef("Read %s.", c.contents())
	if len(c.nodes) == 0 {
		c.r.Notef("No nodes came, so the hosts are those that the pool %s already has.", c.pool)
		return
	}
	c.r.Notef("The cluster is the pool %s. As under the default scheduler, it sells what is allocatable and no more, takes the least allocated node, and preempts by priority. "+
		"A core is a CPU as Kubernetes counts them: a thread, where cores have several.", c.pool)
	if len(c.pods) == 0 {
		c.r.Notef("No pods came, so the hosts are empty. To add them, import the output of kubectl get pods -A -o json.")
	}
}

// explain notes how the pods were read, and then all that was remarked on.
func (c *conversion) explain(pods []*pod) {
	for _, w := range c.workloads {
		if w.further {
			c.remark(furtherGPUs, w.name)
		} else if !w.isMain && w.job == "" {
			c.remark(splitOwner, w.name)
		}
	}
	for _, p := range pods {
		switch {
		case p.node == "":
			c.remark(pending, p.String())
		case p.terminating:
			c.remark(terminating, p.String())
		case p.controller.Kind == podname.Job:
			c.remark(runningJob, p.String())
		}
	}
	if len(c.workloads) > 0 {
		c.r.Notef("The pods of one owner are a workload, whose product is its namespace. DaemonSets and static pods are per_host.")
		c.r.Notef("Kubernetes keeps no record of use, so pods are taken to use all that they request, and nothing if they request nothing. Import prometheus for real use.")
	}
	c.tiers.Explain(c.r, "workload", "a pod with requests or a priority above 0 is online, and any other is offline")
	for _, s := range c.remarked {
		text := fmt.Sprintf("%s (%s%s %.100s)", s.text, source.Count(s.count, s.thing), cmp.Or(source.When(s.count > 1, ", such as"), ":"), s.first)
		if s.warns {
			c.r.Warnings.Add(planner.Problem{Message: text})
		} else {
			c.r.Notef("%s.", text)
		}
	}
	c.explainGaps(pods)
}

func (c *conversion) explainGaps(pods []*pod) {
	var found []string
	for bit, gap := range gapNames {
		count := 0
		for _, p := range pods {
			count += int(p.gaps >> bit & 1)
		}
		if count > 0 {
			found = append(found, fmt.Sprintf("%s (%s)", gap, source.Count(count, "pod")))
		}
	}
	if found != nil {
		c.r.Notef("Left out, so a pod that starts or moves may find room where the cluster would not: %s.", strings.Join(found, "; "))
	}
}
