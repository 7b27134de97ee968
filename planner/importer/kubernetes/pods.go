package kubernetes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/importer/podname"
)

// pod is what is kept of one.
type pod struct {
	name
	*traits
	controller podname.Owner // its ReplicaSet or Job
	owner      podname.Owner // their Deployment or CronJob
	qos        string
	bytes      int64 // of memory, before rounding
	gpus       []gpuAmount
	gaps       gaps

	node        string // blank while it is pending
	meantFor    string // the node of a DaemonSet's pod, even while it is pending
	phase       core.PodPhase
	nominated   string // the node on which the scheduler is preempting for it
	terminating bool
	started     time.Time // of one that has finished
	ran         time.Duration
}

// traits are what the replicas of one workload have in common. Pods that agree share one.
type traits struct {
	cpu, cpuLimit       int64 // millicores
	memory, memoryLimit int64 // MiB
	priority            int32
	priorityClass       string
	neverPreempts       bool
	placement
}

// sharedParts holds one copy of what many pods have alike, so that it compares by pointer.
type sharedParts struct {
	traits      map[traits]*traits
	selectors   map[string]*planner.Selector
	tolerations map[string]*planner.Tolerations
}

func newSharedParts() sharedParts {
	return sharedParts{map[traits]*traits{}, map[string]*planner.Selector{}, map[string]*planner.Tolerations{}}
}

func share[K comparable, V any](known map[K]*V, key K, value V) *V {
	if known[key] == nil {
		known[key] = new(value)
	}
	return known[key]
}

type podBody struct {
	spec   podSpec
	status podStatus
}

func (b *podBody) parts() [2]any { return [2]any{&b.spec, &b.status} }

// Of one pod.
const (
	mostContainers = 5000 // each is listed again in its status
	mostInstances  = 10_000
)

func (b *podBody) addTo(s *snapshot, meta *metadata) error {
	if len(b.spec.Containers) == 0 {
		s.remarks.Skip("pod", "no containers are listed, so its requests are unknown", meta.key().String())
		return nil
	}
	if len(b.spec.Containers)+len(b.spec.InitContainers)+len(b.status.Containers)+len(b.status.InitContainers) > 2*mostContainers {
		return fmt.Errorf("has more than the limit of %s containers", planner.Grouped(mostContainers))
	}
	d, err := s.lastDemand.of(&b.spec, &b.status)
	if err != nil {
		return err
	}
	for _, g := range d.gpus {
		// Each MIG instance becomes a replica.
		if s.gpuUnits += g.count; s.gpuUnits > planner.MaxReplicas {
			return fmt.Errorf("takes the GPUs that pods request past the limit of %s", planner.Grouped(planner.MaxReplicas))
		}
		if profileOf(g.resource) != "" && g.count > mostInstances {
			return fmt.Errorf("requests more than the limit of %s MIG instances", planner.Grouped(mostInstances))
		}
	}
	p := &pod{
		name: meta.key(), qos: b.status.QoS, bytes: d.memory, gpus: d.gpus, gaps: gapsOf(&b.spec, d),
		node: b.spec.NodeName, meantFor: b.spec.NodeName, phase: b.status.Phase, nominated: b.status.NominatedNode, terminating: meta.Deleted != "",
	}
	p.controller, p.owner = ownersOf(meta, p.node)
	t := traits{
		cpu: d.cpu, cpuLimit: d.cpuLimit, memory: ceilDiv(d.memory, mib), memoryLimit: ceilDiv(d.memoryLimit, mib),
		priority: b.spec.Priority, priorityClass: b.spec.PriorityClass, neverPreempts: b.spec.PreemptionPolicy == string(core.PreemptNever),
	}
	if t.placement, err = s.placementOf(p, &b.spec, meta.Labels); err != nil {
		return err
	}
	if p.traits = share(s.shared.traits, t, t); p.isFinished() {
		p.started, p.ran = runOf(&b.status)
	}
	put(s, s.pods, "pod", p.name, p)
	return nil
}

func (p *pod) isFinished() bool { return p.phase == core.PodSucceeded || p.phase == core.PodFailed }

// isPerHost reports whether the pod belongs to its node, and never moves.
func (p *pod) isPerHost() bool {
	return p.controller.Kind == kindDaemonSet || p.controller.Kind == kindNode
}

// ownersOf rolls a pod's controller up to the object that people manage, by the way that each names the next.
func ownersOf(meta *metadata, node string) (controller, top podname.Owner) {
	controller, has := meta.controller()
	if !has {
		return controller, podname.Owner{Kind: podname.Pod, Name: meta.Name}
	}
	switch controller.Kind {
	case kindNode:
		return controller, podname.Owner{Kind: podname.StaticPod, Name: strings.TrimSuffix(meta.Name, "-"+node)}
	case kindReplicaSet:
		if name, ok := strings.CutSuffix(controller.Name, "-"+meta.Labels.first("rollouts-pod-template-hash")); ok {
			return controller, podname.Owner{Kind: "Rollout", Name: name}
		}
		if name, ok := strings.CutSuffix(controller.Name, "-"+meta.Labels.first("pod-template-hash")); ok {
			return controller, podname.Owner{Kind: podname.Deployment, Name: name}
		}
		if name, ok := podname.DeploymentOf(controller.Name); ok { // in a dump whose labels were removed
			return controller, podname.Owner{Kind: podname.Deployment, Name: name}
		}
	case "ReplicationController":
		if name := meta.Labels.first("deploymentconfig"); name != "" {
			return controller, podname.Owner{Kind: podname.DeploymentConfig, Name: name}
		}
	case podname.Job:
		if name, ok := podname.CronJobOf(controller.Name); ok {
			return controller, podname.Owner{Kind: podname.CronJob, Name: name}
		}
	}
	return controller, controller
}

// sortPods lists the pods by name: those that hold room or wait for it, and those that have finished.
func (c *conversion) sortPods() (live, finished []*pod) {
	nominees := map[string][]*pod{}
	for _, p := range c.pods {
		if p.nominated != "" && p.node == "" && !p.terminating && !p.isFinished() {
			nominees[p.nominated] = append(nominees[p.nominated], p)
		}
	}
	for _, name := range sortedNames(c.pods) {
		p := c.pods[name]
		if parent, known := c.parents[owner{p.namespace, p.controller}]; known && parent.Kind != kindNode {
			p.owner = parent
		}
		switch {
		case p.isFinished():
			finished = append(finished, p)
		case p.terminating && p.node == "":
			c.r.Skip("pod", "deleted before it was scheduled", name.String())
		case p.terminating && slices.ContainsFunc(nominees[p.node], func(n *pod) bool { return n.priority > p.priority }):
			c.r.Skip("pod", "preempted already, for a pending pod that takes its room", name.String())
		default:
			live = append(live, p)
		}
	}
	return live, finished
}

// withHosts drops the pods that have no place in the plan. To put them elsewhere would invent a shortage.
func (c *conversion) withHosts(pods []*pod) (kept []*pod) {
	for _, p := range pods {
		switch h := c.hostNamed[p.meantFor]; {
		case p.meantFor == "" && p.isPerHost():
			c.r.Skip("pod", "it belongs to a node, but names none", p.String())
		case p.meantFor != "" && h == nil:
			c.r.Skip("pod", "its node is not among the hosts", p.String())
		case p.isPerHost() && !h.State.Up():
			c.r.Skip("pod", "it belongs to a node that is down", p.String())
		default:
			kept = append(kept, p)
		}
	}
	return kept
}
