package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

const (
	volcanoGang = "scheduling.k8s.io/group-name"
	kaiGang     = "pod-group-name"
	// unlimited is the rest of the resources of a KAI queue.
	unlimited = "cpu: {quota: -1, limit: -1}, memory: {quota: -1, limit: -1}"
)

func TestEachFamilysPodGroupGivesTheMinimum(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.start(nil)
	for name, family := range map[string]struct {
		head string
		join func(key, value string) podOption
		key  string
	}{
		"volcano":     {volcanoGroup, annotation, volcanoGang},
		"plugins":     {pluginsGroup, label, "scheduling.x-k8s.io/pod-group"},
		"koordinator": {koordinatorGroup, label, "pod-group.scheduling.sigs.k8s.io"},
		"kai":         {kaiGroup, annotation, kaiGang},
	} {
		c.addPod(name+"-0", family.join(family.key, name))
		c.waits(name+"-0", "has no PodGroup")
		c.apply(family.head + "metadata: {name: " + name + "}\nspec: {minMember: 2}")
		c.waits(name+"-0", "incomplete")
		c.addPod(name+"-1", family.join(family.key, name))
		c.runs(name + "-0")
		c.runs(name + "-1")
	}
}

// This is the order in which the controller of a Volcano Job, or Kubeflow's, does things.
func TestVolcanoJobFromAdmissionToCompletion(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "1")
	c.start(nil)
	group := c.apply(volcanoGroup + "metadata: {name: job}\nspec: {minMember: 2, queue: team, minResources: {nvidia.com/gpu: 2}}")
	c.awaitField(group, "does not exist", "status", "conditions")
	queue := c.apply(volcanoQueue + "metadata: {name: team}\nspec: {capability: {nvidia.com/gpu: 1}}")
	c.awaitField(group, "may ever use", "status", "conditions")
	require.Equal(t, "Pending", c.field(group, "status", "phase"))
	c.patch(queue, "spec: {capability: {nvidia.com/gpu: 2}}")
	c.awaitField(group, "Inqueue", "status", "phase")

	pods := []string{"job-0", "job-1"}
	for _, name := range pods {
		c.addPod(name, asks(gpu, "1"), annotation(volcanoGang, "job"), label("volcano.sh/queue-name", "team"))
	}
	c.awaitField(group, gpu, "status", "conditions")
	c.addNode("b", gpu, "8")
	for _, name := range pods {
		c.runs(name)
	}
	c.awaitField(group, "2", "status", "running")
	require.Equal(t, "Running", c.field(group, "status", "phase"))
	c.awaitField(queue, "2", "status", "allocated", gpu)
	c.addPod("over", asks(gpu, "1"), label("volcano.sh/queue-name", "team"))
	c.waits("over", `quota "team"`)

	c.patch(queue, "status: {state: Closed}")
	c.waits("over", "Closed")
	for _, name := range pods {
		c.patchPod(name, `{"status": {"phase": "Succeeded"}}`, "status")
	}
	c.awaitField(group, "Completed", "status", "phase")
	c.awaitField(queue, "0", "status", "allocated", gpu)

	// The built-in queue needs no object, and another scheduler's group is left alone.
	c.addPod("theirs", annotation(volcanoGang, "theirs"), foreignOnA)
	theirs := c.apply(volcanoGroup + "metadata: {name: theirs}\nspec: {minMember: 1}")
	c.addPod("plain", label("volcano.sh/queue-name", "default"))
	c.runs("plain")
	c.awaitField(c.apply(volcanoGroup+"metadata: {name: later}\nspec: {minMember: 1}"), "Inqueue", "status", "phase")
	require.Empty(t, c.field(theirs, "status", "phase"))
}

// Volcano's controller gives a group to a plain pod, which may be running by then.
func TestRunningPodJoinsAGroup(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "2")
	c.start(nil)
	c.addPod("plain", asks(gpu, "1"))
	c.runs("plain")

	c.patchPod("plain", `{"metadata": {"annotations": {"`+volcanoGang+`": "late"}}}`)
	c.settle()
	group := c.apply(volcanoGroup + "metadata: {name: late}\nspec: {minMember: 1}")
	c.awaitField(group, "Running", "status", "phase")

	// Its GPU is counted once.
	c.addPod("second", asks(gpu, "1"))
	c.runs("second")
	c.addPod("third", asks(gpu, "1"))
	c.waits("third", gpu)
	require.False(t, c.terminating("plain"))
}

func TestKindThatComesLater(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	p := c.start(nil)
	c.addPod("first", asks("cpu", "2"))
	c.runs("first")

	c.install(pluginsQuotaKind)
	c.apply(pluginsQuota + "metadata: {name: cap}\nspec: {max: {cpu: 3}}")
	p.awaitLog("count=1")
	c.addPod("second", asks("cpu", "2"))
	c.waits("second", `quota "default/cap"`)
}

func TestQuotaComesFromTheNamespaceOrTheOwner(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "8")
	c.apply(koordinatorQuota + "metadata: {name: org}\nspec: {max: {nvidia.com/gpu: 1}}")
	c.apply(koordinatorQuota + `
metadata:
  name: team
  labels: {quota.scheduling.koordinator.sh/parent: org}
  annotations: {quota.scheduling.koordinator.sh/namespaces: '["default"]'}
spec: {min: {nvidia.com/gpu: 1}, max: {nvidia.com/gpu: 8}}`)
	c.apply(kaiQueue + "metadata: {name: vision}\nspec: {resources: {gpu: {limit: 3}, " + unlimited + "}}")
	c.start(nil)

	c.addPod("unlabelled", asks(gpu, "2"))
	c.waits("unlabelled", `quota "org"`)
	c.addPod("owned", asks(gpu, "4"), ownedBy(c.addJob("{name: job, labels: {kai.scheduler/queue: vision}}")))
	c.waits("owned", `quota "vision"`)
	// The quota guarantees no storage, and need not.
	c.addNode("b", gpu, "1", "ephemeral-storage", "10Gi")
	c.addPod("protected", asks(gpu, "1", "ephemeral-storage", "1Gi"), label("quota.scheduling.koordinator.sh/preemptible", "false"))
	c.runs("protected")
}

func TestMinimumOnTheOwner(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.start(nil)
	for name, key := range map[string]string{"volcano": "scheduling.volcano.sh/group-min-member", "kai": "kai.scheduler/batch-min-member"} {
		job := c.addJob(fmt.Sprintf(`{name: %s, annotations: {%s: "2"}}`, name, key))
		c.addPod(name+"-0", ownedBy(job))
		c.waits(name+"-0", "incomplete")
		c.addPod(name+"-1", ownedBy(job))
		c.runs(name + "-0")
	}
	c.addPod("orphan", ownedBy(parse("{apiVersion: batch/v1, kind: Job, metadata: {name: gone, uid: none}}")))
	c.runs("orphan")
}

func TestKoordinatorsGangsStartTogether(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "2")
	for name, minimum := range map[string]int{"masters": 1, "workers": 2} {
		c.apply(koordinatorGroup + fmt.Sprintf(`
metadata: {name: %s, annotations: {gang.scheduling.koordinator.sh/groups: '["default/masters", "default/workers"]'}}
spec: {minMember: %d}`, name, minimum))
	}
	c.start(nil)
	member := func(name, gang string) {
		c.addPod(name, asks(gpu, "1"), label("pod-group.scheduling.sigs.k8s.io", gang))
	}
	member("master", "masters")
	c.waits("master", `"default/workers" has no pods`)
	member("worker-0", "workers")
	member("worker-1", "workers")
	c.waits("master", gpu)
	c.addNode("b", gpu, "1")
	for _, name := range []string{"master", "worker-0", "worker-1"} {
		c.runs(name)
	}
}

func TestEachRoleNeedsItsMinimum(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.apply(volcanoGroup + "metadata: {name: job}\nspec: {minMember: 2, minTaskMember: {server: 1, worker: 1}}")
	c.start(nil)
	role := func(name, role string, request podOption) {
		c.addPod(name, request, annotation(volcanoGang, "job"), annotation("volcano.sh/task-spec", role))
	}
	role("worker-0", "worker", asks("cpu", "1"))
	role("worker-1", "worker", asks("cpu", "1"))
	c.waits("worker-1", `"server" has 0 of 1`)
	role("server", "server", asks(gpu, "1"))
	c.waits("worker-1", gpu)
	c.addNode("b", gpu, "1")
	for _, name := range []string{"server", "worker-0", "worker-1"} {
		c.runs(name)
	}
}

func TestSubgroupsStartWhole(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "3")
	c.apply(kaiGroup + "metadata: {name: job}\nspec: {minSubGroup: 1, subGroups: [{name: one, minMember: 2}, {name: two, minMember: 2}]}")
	pods := []string{"one-0", "one-1", "two-0", "two-1"}
	for _, name := range pods {
		c.addPod(name, asks(gpu, "1"), annotation(kaiGang, "job"), label("kai.scheduler/subgroup-name", name[:3]))
	}
	c.start(nil)
	c.runs("one-0")
	c.runs("one-1")
	c.waits("two-0", gpu)
	c.waits("two-1", gpu)
	c.addNode("b", gpu, "1")
	c.runs("two-0")
	c.runs("two-1")
}

func TestGangKeepsToOneDomain(t *testing.T) {
	for name, objects := range map[string][]string{
		"kai": {
			kaiTopology + "metadata: {name: site}\nspec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}",
			kaiGroup + "metadata: {name: job}\nspec: {minMember: 3, topologyConstraint: {topology: site, requiredTopologyLevel: rack}}",
		},
		"volcano": {
			hyperNode + "metadata: {name: r1}\nspec: {tier: 1, members: [{type: Node, selector: {exactMatch: {name: a}}}]}",
			hyperNode + "metadata: {name: r2}\nspec: {tier: 1, members: [{type: Node, selector: {regexMatch: {pattern: '^[bc]$'}}}]}",
			hyperNode + `metadata: {name: all}
spec: {tier: 2, members: [{type: HyperNode, selector: {exactMatch: {name: r1}}}, {type: HyperNode, selector: {exactMatch: {name: r2}}}]}`,
			volcanoGroup + "metadata: {name: job}\nspec: {minMember: 3, networkTopology: {mode: hard, highestTierAllowed: 1}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.addLabelledNode("a", "rack=1", gpu, "2")
			c.addLabelledNode("b", "rack=2", gpu, "2")
			for _, object := range objects {
				c.apply(object)
			}
			for i := range 3 {
				c.addPod(fmt.Sprint("job-", i), asks(gpu, "1"), annotation(map[string]string{"kai": kaiGang, "volcano": volcanoGang}[name], "job"))
			}
			c.start(nil)
			c.waits("job-0", "")
			c.addLabelledNode("c", "rack=2", gpu, "1")
			require.ElementsMatch(t, []string{"b", "b", "c"}, []string{c.runs("job-0"), c.runs("job-1"), c.runs("job-2")})
		})
	}
}

func TestQueuesReclaimUnlessTheyMayNot(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "1")
	borrower := c.apply(volcanoQueue + "metadata: {name: borrower}\nspec: {reclaimable: false}")
	c.apply(volcanoQueue + "metadata: {name: owner}\nspec: {deserved: {nvidia.com/gpu: 1}}")
	c.addPod("borrows", asks(gpu, "1"), label("volcano.sh/queue-name", "borrower"), on("a"))
	c.addPod("owed", asks(gpu, "1"), label("volcano.sh/queue-name", "owner"))
	c.start(nil)
	c.waits("owed", "not reclaimable")
	c.patch(borrower, "spec: {reclaimable: true}")
	c.awaitEviction("borrows")
}

func TestQueueOfHigherPriorityGetsWhatIsLeft(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "2")
	for name, priority := range map[string]int{"low": 1, "high": 2} {
		c.apply(kaiQueue + fmt.Sprintf("metadata: {name: %s}\nspec: {priority: %d, resources: {gpu: {limit: -1, overQuotaWeight: 1}, %s}}", name, priority, unlimited))
	}
	for _, name := range []string{"low-0", "low-1", "high-0", "high-1"} {
		c.addPod(name, asks(gpu, "1"), label("kai.scheduler/queue", name[:len(name)-2]))
	}
	c.start(nil)
	c.runs("high-0")
	c.runs("high-1")
}

// bindAsKAI plays KAI's binder for one pod, and returns the pod's group.
func (c *cluster) bindAsKAI(name, portion string) string {
	c.Helper()
	request := parse(bindRequest + "metadata: {namespace: default, name: " + name + "}")
	c.awaitField(request, portion, "spec", "receivedGPU", "portion")
	groups := c.field(request, "spec", "selectedGPUGroups")
	group := groups[1 : len(groups)-1]
	c.patchPod(name, fmt.Sprintf(`{"metadata": {"labels": {"runai-gpu-group": %q}}}`, group))
	c.bindPod(name, c.field(request, "spec", "selectedNode"))
	return group
}

func TestSharesOfAGPUGoThroughKAIsBinder(t *testing.T) {
	c := newCluster(t)
	c.install(bindRequestKind)
	c.addNamespace("kai-resource-reservation", nil)
	c.addLabelledNode("a", "nvidia.com/gpu.memory=16000", gpu, "2")
	p := c.start(nil)

	c.addPod("half", annotation("gpu-fraction", "0.5"))
	request := parse(bindRequest + "metadata: {namespace: default, name: half}")
	c.awaitField(request, "a", "spec", "selectedNode")
	c.patch(request, "status: {phase: Failed, reason: no reservation}")
	c.awaitEvent("half", "FailedBinding", "no reservation")
	first := c.bindAsKAI("half", "0.5")
	reservation := c.addPod("reservation", foreignOnA, asks(gpu, "1"), label("runai-gpu-group", first), func(p *corev1.Pod) {
		p.Namespace = "kai-resource-reservation"
	})
	c.Cleanup(func() { c.forget(reservation) })
	c.addPod("most", annotation("gpu-fraction", "0.7"))
	require.NotEqual(t, first, c.bindAsKAI("most", "0.7"))

	c.restart(p, nil)
	c.addPod("too-much", annotation("gpu-fraction", "0.6"))
	c.waits("too-much", gpu)
	c.addPod("memory", annotation("gpu-memory", "6400"))
	require.Equal(t, first, c.bindAsKAI("memory", "0.4"))
}
