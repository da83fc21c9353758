package main

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestPodDeletedDuringItsBind(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "1")
	c.start(tap)

	binding, release := tap.hold("POST pods/twin/binding")
	c.addPod("twin", asks(gpu, "1"))
	binding()
	c.removePod("twin")
	// The bind must not hit this new pod, which does not fit.
	c.addPod("twin", asks(gpu, "2"))
	release()
	tap.requireCodes("POST pods/twin/binding", http.StatusConflict)
	c.waits("twin", gpu)

	c.addPod("next", asks(gpu, "1"))
	require.Equal(t, "a", c.runs("next"))
}

func TestSomeoneElseBindsThePodFirst(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "1")
	c.addNode("b", gpu, "1")
	c.start(tap)

	binding, release := tap.hold("POST pods/contested/binding")
	c.addPod("contested", asks(gpu, "1"))
	binding()
	require.NoError(t, c.admin.CoreV1().Pods(namespace).Bind(t.Context(), &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: "contested"}, Target: corev1.ObjectReference{Name: "b"},
	}, metav1.CreateOptions{}))
	release()

	// The room on a is free again, and that on b is taken.
	c.addPod("next", asks(gpu, "1"))
	require.Equal(t, "a", c.runs("next"))
	c.addPod("last", asks(gpu, "1"))
	c.waits("last", gpu)
	require.Equal(t, "b", c.pod("contested").Spec.NodeName)
	tap.requireCodes("POST pods/contested/binding", http.StatusConflict)
}

func TestFailedAndUnansweredWrites(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "2")
	c.start(tap).awaitLog("msg=scheduling")

	tap.loseAnswer("PUT configmaps/berth-journal")
	tap.loseAnswer("POST pods/unanswered/binding")
	tap.refuse("GET pods/unanswered", http.StatusServiceUnavailable)
	tap.refuse("POST pods/refused/binding", http.StatusInternalServerError)
	for _, name := range []string{"unanswered", "refused"} {
		c.addPod(name, asks(gpu, "1"), inGang("pair", 2))
	}
	c.awaitEvent("refused", "FailedBinding", "")
	for _, name := range []string{"unanswered", "refused"} {
		c.runs(name)
		tap.requireCodes("POST pods/"+name+"/binding", http.StatusCreated)
	}
	c.addPod("last", asks(gpu, "1"))
	c.waits("last", gpu)
}

// budget sets how many pods with the label app=guarded may be disrupted, as its controller would.
func (c *cluster) budget(disruptions int32) {
	budgets := c.admin.PolicyV1().PodDisruptionBudgets(namespace)
	budget, err := budgets.Get(c.Context(), "guard", metav1.GetOptions{})
	if err != nil {
		budget, err = budgets.Create(c.Context(), &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Name: "guard"},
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

func TestEvictionRefusedByABudget(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "2")
	c.budget(0)
	c.start(tap)
	c.addPod("older", asks(gpu, "1"))
	c.runs("older")
	c.addPod("guarded", asks(gpu, "1"), label("app", "guarded"))
	c.runs("guarded")

	// The first choice of victim is refused, so the second goes.
	c.addPod("first", asks(gpu, "1"), urgent)
	c.awaitEvent("guarded", "FailedEviction", "disruption budget")
	c.awaitEviction("older")
	c.removePod("older")
	c.runs("first")

	// With no other victim, it is asked again until the budget allows.
	refusals := len(tap.codes("POST pods/guarded/eviction"))
	c.addPod("second", asks(gpu, "1"), urgent)
	c.await("it is refused again", func() bool { return len(tap.codes("POST pods/guarded/eviction")) > refusals })
	c.waits("second", "")
	require.False(t, c.terminating("guarded"))
	c.budget(1)
	c.awaitEviction("guarded")
	c.removePod("guarded")
	c.runs("second")

	codes := tap.codes("POST pods/guarded/eviction")
	require.Equal(t, append(slices.Repeat([]int{http.StatusTooManyRequests}, len(codes)-1), http.StatusCreated), codes)
	tap.requireCodes("POST pods/older/eviction", http.StatusCreated)
}

func TestEvictionSparesANewPodWithTheOldName(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "1")
	c.start(tap)
	c.addPod("twin", asks(gpu, "1"))
	c.runs("twin")

	evicting, release := tap.hold("POST pods/twin/eviction")
	c.addPod("urgent", asks(gpu, "1"), urgent)
	evicting()
	c.removePod("twin")
	c.addPod("twin")
	c.runs("twin")
	release()
	tap.requireCodes("POST pods/twin/eviction", http.StatusConflict)
	c.runs("urgent")
	require.False(t, c.terminating("twin"))
}

func TestChangeOfLeader(t *testing.T) {
	endings := map[string]struct {
		end   func(*process)
		lease string
	}{
		// This lease outlasts the test's patience, so it must be handed over.
		"stopped": {(*process).stop, "2m"},
		"killed":  {(*process).kill, "8s"},
	}
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			tap := c.newTap()
			c.addNode("a", gpu, "3")
			c.addNode("b", gpu, "3")
			leader := c.start(tap, "-lease", ending.lease)
			leader.awaitLog("msg=scheduling")
			standby := c.start(tap)
			require.Equal(t, "ok\n", standby.get("/healthz"))

			// The leader goes with a gang half bound.
			binding, _ := tap.hold("POST pods/gang-3/binding")
			for i := range 4 {
				c.addPod(fmt.Sprint("gang-", i), asks(gpu, "1"), inGang("gang", 4))
			}
			binding()
			for i := range 3 {
				tap.requireCodes(fmt.Sprintf("POST pods/gang-%d/binding", i), http.StatusCreated)
			}
			require.EqualValues(t, 1, leader.metric("berth_leading"))
			require.Zero(t, standby.metric("berth_leading"))
			ending.end(leader)

			c.addPod("gang-4", asks(gpu, "1"), inGang("gang", 4))
			c.addPod("rival", asks(gpu, "3"))
			var nodes []string
			for i := range 5 {
				nodes = append(nodes, c.runs(fmt.Sprint("gang-", i)))
				tap.requireCodes(fmt.Sprintf("POST pods/gang-%d/binding", i), http.StatusCreated)
			}
			require.ElementsMatch(t, []string{"a", "a", "a", "b", "b"}, nodes)
			c.waits("rival", gpu)
		})
	}
}

func TestDeposedLeaderStartsNothing(t *testing.T) {
	c := newCluster(t)
	oldTap, newTap := c.newTap(), c.newTap()
	c.addNode("a")
	old := c.start(oldTap)
	old.awaitLog("msg=scheduling")

	// The old leader stalls with a plan in hand, and does not know that its lease has gone.
	storing, release := oldTap.hold("PUT configmaps/berth-journal")
	c.addPod("pod")
	storing()
	renewing, _ := oldTap.hold("PUT leases/berth")
	renewing()
	c.dropLease()
	c.start(newTap)
	c.runs("pod")

	release()
	require.Equal(t, 1, old.exitCode())
	require.Contains(t, old.log(), "taken over")
	require.Empty(t, oldTap.codes("POST pods/pod/binding"))
	newTap.requireCodes("POST pods/pod/binding", http.StatusCreated)
}

func TestNothingIsScheduledBeforeTheCachesSync(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a")
	// The pod that waits is listed before the one that takes its room.
	c.addPod("a-waits", asks("cpu", "8"))
	c.addPod("z-runs", asks("cpu", "8"), foreignOnA)
	watching, release := tap.hold("WATCH pods")
	p := c.start(tap)
	watching()
	require.Zero(t, p.metric(`berth_step_seconds_count{step="schedule"}`))
	release()
	c.waits("a-waits", "cpu")
}

func TestStoredBindIsCheckedBeforeItIsRepeated(t *testing.T) {
	for name, meanwhile := range map[string]func(*cluster){
		"filled":   func(c *cluster) { c.addPod("theirs", asks("cpu", "8"), foreignOnA) },
		"cordoned": func(c *cluster) { c.patchNode("a", `{"spec": {"unschedulable": true}}`) },
		"removed": func(c *cluster) {
			require.NoError(c, c.admin.CoreV1().Nodes().Delete(c.Context(), "a", metav1.DeleteOptions{}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			tap := c.newTap()
			c.addNode("a")
			binding, _ := tap.hold("POST pods/pod/binding")
			c.addPod("pod", asks("cpu", "1"))
			p := c.start(tap)
			binding()
			p.kill()

			meanwhile(c)
			c.addNode("b")
			c.restart(p, tap)
			require.Equal(t, "b", c.runs("pod"))
		})
	}
}
