package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// budget sets how many pods with the label app=guarded may be disrupted, as its controller would.
func (c *cluster) budget(name string, disruptions int32) {
	budgets := c.admin.PolicyV1().PodDisruptionBudgets(namespace)
	budget, err := budgets.Get(c.Context(), name, metav1.GetOptions{})
	if err != nil {
		budget, err = budgets.Create(c.Context(), &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt32(1)),
				Selector:     &metav1.LabelSelector{MatchLabels: map[string]string{"app": "guarded"}},
			},
		}, metav1.CreateOptions{})
	}
	require.NoError(c, err)
	budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: budget.Generation, DisruptionsAllowed: disruptions, DesiredHealthy: 1, CurrentHealthy: 1 + disruptions}
	_, err = budgets.UpdateStatus(c.Context(), budget, metav1.UpdateOptions{})
	require.NoError(c, err)
}

func TestBudgetSparesAGangWholeOrNotAtAll(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "2")
	c.budget("guard", 1)
	c.budget("twice", 5) // the Eviction API refuses any pod that has two
	c.start(nil)
	pair := []string{"pair-0", "pair-1"}
	for _, name := range pair {
		c.addPod(name, asks(gpu, "1"), inGang("pair", 2), label("app", "guarded"))
	}
	for _, name := range pair {
		c.runs(name)
	}
	c.addPod("urgent", asks(gpu, "1"), urgent)
	c.waits("urgent", "default/guard allows 1")
	require.False(t, c.terminating("pair-0") || c.terminating("pair-1"))

	c.budget("guard", 2)
	for _, name := range pair {
		c.awaitEviction(name)
		c.awaitEvent(name, "Preempted", "pod/default/urgent")
		var reasons []string
		for _, condition := range c.pod(name).Status.Conditions {
			if condition.Type == corev1.DisruptionTarget {
				reasons = append(reasons, condition.Reason)
			}
		}
		require.Equal(t, []string{corev1.PodReasonPreemptionByScheduler}, reasons)
	}
}

func TestBudgetIsNotSpentTwiceBeforeItsControllerCounts(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "3")
	c.budget("guard", 1)
	p := c.start(nil)
	c.addPod("free", asks(gpu, "1"))
	c.runs("free")
	for _, name := range []string{"older", "younger"} {
		c.addPod(name, asks(gpu, "1"), label("app", "guarded"))
		c.runs(name)
	}
	// Both come in one cycle.
	p.stop()
	c.addPod("first", asks(gpu, "1"), urgent)
	c.addPod("second", asks(gpu, "1"), urgent)
	c.start(nil)
	for _, victim := range []string{"younger", "free"} {
		c.awaitEviction(victim)
		c.removePod(victim)
	}
	c.runs("first")
	c.runs("second")
	c.addPod("last", asks(gpu, "1"), urgent)
	c.waits("last", "allows 0")

	c.budget("guard", 0)
	c.budget("guard", 1)
	c.awaitEviction("older")
}

func TestNothingIsEvictedByDefault(t *testing.T) {
	for name, args := range map[string][]string{"no file": {"-config", ""}, "shipped": nil} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			shipped, err := c.admin.CoreV1().ConfigMaps(system).Get(t.Context(), "berth-config", metav1.GetOptions{})
			require.NoError(t, err)
			c.mount("scheduler.yaml", shipped.Data["scheduler.yaml"])
			c.mount("quotas.yaml", "quotas: [{name: team, min: {nvidia.com/gpu: 1}}]")
			c.addNode("a", gpu, "1")
			c.addPod("runs", asks(gpu, "1"), on("a"))
			c.addPod("urgent", asks(gpu, "1"), urgent)
			c.addPod("owed", asks(gpu, "1"), label("kai.scheduler/queue", "team"))
			c.start(nil, args...)
			c.waits("urgent", gpu)
			c.waits("owed", gpu)
			require.False(t, c.terminating("runs"))
		})
	}
}

func TestAnotherSchedulersNominationHoldsRoom(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addPod("theirs", asks("cpu", "6"), spec("schedulerName: other"))
	c.patchPod("theirs", `{"status": {"nominatedNodeName": "a"}}`, "status")
	c.start(nil)
	c.addPod("equal", asks("cpu", "4"))
	c.waits("equal", "another scheduler")
	c.addPod("urgent", asks("cpu", "4"), urgent)
	c.runs("urgent")
	c.removePod("theirs")
	c.runs("equal")
}

func TestAnotherSchedulersPlaceholderGivesWay(t *testing.T) {
	c := newCluster(t)
	c.apply("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: placeholder}, value: -1}")
	c.addNode("a")
	c.addPod("placeholder", asks("cpu", "8"), foreignOnA, spec("priorityClassName: placeholder"))
	c.start(nil)
	c.addPod("ours", asks("cpu", "1"))
	c.awaitEviction("placeholder")
	c.removePod("placeholder")
	c.runs("ours")
}
