package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	c.bindPod("contested", "b")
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
	tap.refuse("POST events", http.StatusServiceUnavailable)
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

func TestEvictionSparesANewPodWithTheOldName(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "1")
	c.start(tap)
	c.addPod("twin", asks(gpu, "1"))
	c.runs("twin")

	evicting, release := tap.hold("DELETE pods/twin")
	c.addPod("urgent", asks(gpu, "1"), urgent)
	evicting()
	c.removePod("twin")
	c.addPod("twin")
	c.runs("twin")
	release()
	tap.requireCodes("DELETE pods/twin", http.StatusConflict)
	c.runs("urgent")
	require.False(t, c.terminating("twin"))
}

func TestChangeOfLeader(t *testing.T) {
	endings := map[string]struct {
		end   func(*process)
		lease string
	}{
		// This lease outlasts the test's patience, so it must be handed over.
		"stopped": {(*process).stop, "10m"},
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

func TestFailedEvictionTurnsToAnotherVictim(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "2")
	c.start(tap)
	for _, name := range []string{"older", "younger"} {
		c.addPod(name, asks(gpu, "1"))
		c.runs(name)
	}
	tap.refuse("DELETE pods/younger", http.StatusInternalServerError)
	c.addPod("urgent", asks(gpu, "1"), urgent)
	c.awaitEvent("younger", "FailedEviction", "")
	c.awaitEviction("older")
	require.False(t, c.terminating("younger"))
}

func TestStandbyIsWarm(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a")
	leader := c.start(nil)
	leader.awaitLog("msg=scheduling")
	standby := c.start(tap)
	c.await("the standby has asked for the lease twice", func() bool { return len(tap.codes("GET leases/berth")) > 1 })
	require.Equal(t, "ok\n", standby.get("/readyz"))

	// The watch that is open goes on, and no other could be had.
	tap.cutOff("WATCH pods", "GET pods")
	leader.stop()
	c.addPod("pod")
	c.runs("pod")
}

func TestLeaseOutlivesAHungRequestButNotACutOff(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a")
	p := c.start(tap, "-lease", "12s")
	p.awaitLog("msg=scheduling")
	level, err := c.admin.FlowcontrolV1().PriorityLevelConfigurations().Get(t.Context(), "leader-election", metav1.GetOptions{})
	require.NoError(t, err)
	c.await("renewals have their own priority level", func() bool { return tap.level("PUT leases/berth") == string(level.UID) })

	renewing, _ := tap.hold("PUT leases/berth")
	renewing()
	renewals := len(tap.codes("PUT leases/berth"))
	c.await("the lease is renewed again", func() bool { return len(tap.codes("PUT leases/berth")) > renewals })
	c.addPod("first")
	c.runs("first")

	// By the time that it tries to hand the lease over, a leader that was cut off has stopped.
	tap.cutOff("PUT leases/berth", "GET leases/berth")
	p.awaitLog("Failed to renew lease")
	c.addPod("second")
	require.Equal(t, 1, p.exitCode())
	require.Empty(t, c.pod("second").Spec.NodeName)
}

// The status of so large a gang is stored in parts.
func TestLargeGangSurvivesARestart(t *testing.T) {
	const size = 300
	c := newCluster(t)
	c.addNode("a", gpu, fmt.Sprint(size), "pods", "1000")
	for i := range size {
		c.addPod(fmt.Sprint("gang-", i), asks(gpu, "1"), inGang("gang", size))
	}
	tap := c.newTap()
	binding, _ := tap.hold("POST pods/gang-7/binding")
	p := c.start(tap)
	binding()
	p.kill()
	c.addPod("rival", asks(gpu, "1"))
	p = c.restart(p, nil)
	c.runs("gang-7")
	c.waits("rival", gpu)
	require.Contains(t, p.log(), "restored=1")
}
