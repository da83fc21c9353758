package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth/examples/kube/internal/translate"
)

func TestGangBindsWholeOrNotAtAll(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "2")
	c.start(nil)

	member := []podOption{inGang("train", 3), asks(gpu, "1")}
	for _, name := range []string{"train-0", "train-1"} {
		c.addPod(name, member...)
		c.waits(name, "incomplete")
	}
	c.addPod("train-2", member...)
	for i := range 3 {
		c.waits(fmt.Sprint("train-", i), gpu)
	}

	c.addNode("b", gpu, "1")
	require.ElementsMatch(t, []string{"a", "a", "b"}, []string{c.runs("train-0"), c.runs("train-1"), c.runs("train-2")})
}

func TestCPUPodsKeepOffGPUNodes(t *testing.T) {
	c := newCluster(t)
	// The GPU node would win by name and by free CPU.
	c.addNode("a-gpu", gpu, "8", "cpu", "64")
	c.addNode("b-cpu")
	c.start(nil)

	for i := range 4 {
		name := fmt.Sprint("cpu-", i)
		c.addPod(name, asks("cpu", "2"))
		require.Equal(t, "b-cpu", c.runs(name))
	}
	c.addPod("overflow", asks("cpu", "2"))
	require.Equal(t, "a-gpu", c.runs("overflow"))
}

func TestPreemptionSurvivesBeingKilled(t *testing.T) {
	const cooldown = 8 * time.Second
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "4")
	p := c.start(tap)

	c.addPod("victim", asks(gpu, "2"), annotation("volcano.sh/cooldown-time", cooldown.String()))
	c.runs("victim")
	c.addPod("urgent", asks(gpu, "4"), urgent)
	c.waits("urgent", "cooldown")
	reason := translate.ScheduledCondition(c.pod("urgent")).Message
	end, err := time.Parse(time.RFC3339Nano, regexp.MustCompile(`until (\S+Z)`).FindStringSubmatch(reason)[1])
	require.NoError(t, err)
	require.WithinRange(t, end.Add(-cooldown), c.pod("victim").CreationTimestamp.Time, time.Now())

	// A restart does not begin the cooldown again, or the reason would change.
	p = c.restart(p, tap)
	c.awaitEviction("victim")
	require.False(t, time.Now().Before(end), "evicted during the cooldown")
	c.await("urgent is nominated", func() bool { return c.pod("urgent").Status.NominatedNodeName == "a" })
	c.waits("urgent", "nominated")
	c.awaitEvent("urgent", "FailedScheduling", "nominated")
	for _, message := range c.events("urgent", "FailedScheduling") {
		if strings.Contains(message, "cooldown") {
			require.Equal(t, reason, message)
		}
	}

	// The two idle GPUs are held, before and after another restart.
	c.addPod("early", asks(gpu, "1"))
	c.waits("early", "claimed")
	c.restart(p, tap)
	c.addPod("late", asks(gpu, "1"))
	c.waits("late", "claimed")
	c.waits("urgent", "nominated")

	c.removePod("victim")
	require.Equal(t, "a", c.runs("urgent"))
	c.await("the nomination is cleared", func() bool { return c.pod("urgent").Status.NominatedNodeName == "" })
	c.waits("early", "insufficient")
	tap.requireCodes("DELETE pods/victim", http.StatusOK)
	tap.requireCodes("POST pods/urgent/binding", http.StatusCreated)
}

func TestStoredPlanIsCarriedOutAfterAKill(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "2")
	p := c.start(tap)
	for _, name := range []string{"older", "younger"} {
		c.addPod(name, asks(gpu, "1"))
		c.runs(name)
	}

	evicting, _ := tap.hold("DELETE pods/younger")
	c.addPod("urgent", asks(gpu, "1"), urgent)
	evicting()
	p = c.restart(p, tap)
	c.awaitEviction("younger")

	binding, _ := tap.hold("POST pods/urgent/binding")
	c.removePod("younger")
	binding()
	c.restart(p, tap)
	c.runs("urgent")

	tap.requireCodes("DELETE pods/younger", http.StatusOK)
	tap.requireCodes("POST pods/urgent/binding", http.StatusCreated)
	require.False(t, c.terminating("older"))
}

func TestOverdueJobIsRequeuedOnlyUnderContention(t *testing.T) {
	const expected = time.Second
	c := newCluster(t)
	tap := c.newTap()
	c.mount("scheduler.yaml", "{actions: 'allocate, requeue', tiers: [{plugins: [{name: expectedruntime}]}]}")
	c.addNode("a", gpu, "8")
	p := c.start(tap)

	overdue := []podOption{asks(gpu, "8"), annotation("kai.scheduler/expected-runtime", expected.String()), annotation("kai.scheduler/requeue-delay", "1h")}
	c.addPod("overdue", overdue...)
	c.runs("overdue")
	time.Sleep(expected)

	// Neither an equal nor a job that could never fit is contention.
	c.addPod("equal", asks(gpu, "8"))
	c.addPod("too-large", asks(gpu, "9"), urgent)
	c.waits("equal", gpu)
	c.waits("too-large", gpu)
	require.EqualValues(t, 1, p.metric(`berth_requeue_nominations_total{plugin="expectedruntime"}`))
	require.False(t, c.terminating("overdue"))
	require.Zero(t, p.metric("berth_requeue_commits_total"))
	c.removePod("equal")

	c.addPod("first", asks(gpu, "8"), urgent)
	c.awaitEviction("overdue")
	require.EqualValues(t, 1, p.metric("berth_requeue_commits_total"))
	c.removePod("overdue")
	c.runs("first")

	// The delay outlives the pod and the scheduler, and binds the pod's successor.
	p = c.restart(p, tap)
	c.removePod("first")
	c.addPod("overdue", overdue...)
	c.runs("overdue")
	time.Sleep(expected)
	c.addPod("second", asks(gpu, "8"), urgent)
	c.waits("second", gpu)
	require.EqualValues(t, 1, p.metric(`berth_requeue_nomination_skipped_total{plugin="expectedruntime",reason="cooldown"}`))
	tap.requireCodes("DELETE pods/overdue", http.StatusOK)
}

func TestRaisingAQuotaStartsItsPod(t *testing.T) {
	c := newCluster(t)
	c.mount("quotas.yaml", "quotas: [{name: team, max: {nvidia.com/gpu: 1}}]")
	c.addNode("a", gpu, "8")
	p := c.start(nil)

	c.addPod("held", asks(gpu, "2"), label("kai.scheduler/queue", "team"))
	c.waits("held", `quota "team"`)

	c.mount("quotas.yaml", "quotas: [{name: team, max: {nvidia.com/gpu: plenty}}]")
	p.awaitLog("cannot use the quota file")
	c.settle()
	c.waits("held", "limit 1")

	c.mount("quotas.yaml", "quotas: [{name: team, max: {nvidia.com/gpu: 2}}]")
	c.runs("held")
}

func TestProtectedAndPolitePods(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "1")
	c.start(nil)
	c.addPod("protected", asks(gpu, "1"), label("volcano.sh/preemptable", "false"))
	c.runs("protected")
	c.addPod("urgent", asks(gpu, "1"), urgent)
	c.waits("urgent", gpu)
	c.removePod("urgent")
	require.False(t, c.terminating("protected"))

	c.patchPod("protected", `{"metadata": {"labels": {"volcano.sh/preemptable": "true"}}}`)
	c.addPod("polite", asks(gpu, "1"), spec("priorityClassName: polite"))
	c.waits("polite", "preemptionPolicy")
	require.False(t, c.terminating("protected"))

	c.addPod("urgent", asks(gpu, "1"), urgent)
	c.awaitEviction("protected")
}

func TestOthersPodsTakeRoom(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addPod("theirs", asks("cpu", "6"), foreignOnA)
	c.addPod("not-ours", spec("schedulerName: other"))
	c.addPod("ours", asks("cpu", "4"), urgent)
	c.start(nil)
	c.waits("ours", "cpu")
	require.False(t, c.terminating("theirs"))

	c.patchPod("theirs", `{"status": {"phase": "Succeeded"}}`, "status")
	c.runs("ours")
	require.Empty(t, c.pod("not-ours").Spec.NodeName)
	require.Empty(t, c.pod("not-ours").Status.Conditions)
}

func TestLimitOfPodsOnANode(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", "pods", "2")
	c.addPod("theirs", foreignOnA)
	c.start(nil)
	c.addPod("first", asks("cpu", "1"))
	c.runs("first")
	c.addPod("second", asks("cpu", "1"))
	c.waits("second", "limit of pods")

	c.addPod("urgent", asks("cpu", "1"), urgent)
	c.awaitEviction("first")
	c.waits("urgent", "nominated")
	c.removePod("first")
	c.runs("urgent")
	c.settle()
	c.waits("second", "limit of pods")
	c.removePod("theirs")
	c.runs("second")
}

func TestTaintsCordonsSelectorsAndGates(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addNode("b")
	c.patchNode("b", `{"metadata": {"labels": {"pool": "x"}}, "spec": {"unschedulable": true, "taints": [
		{"key": "own", "effect": "NoSchedule"}, {"key": "soft", "effect": "PreferNoSchedule"}]}}`)
	c.start(nil)

	c.addPod("gated", spec("schedulingGates: [{name: wait}]"))
	c.addPod("picky", spec("nodeSelector: {pool: x}"))
	c.waits("picky", "cordoned")
	c.patchNode("b", `{"spec": {"unschedulable": false}}`)
	c.waits("picky", "taint")
	c.patchPod("picky", `{"spec": {"tolerations": [{"key": "own", "operator": "Exists"}]}}`)
	require.Equal(t, "b", c.runs("picky"))

	require.Equal(t, corev1.PodReasonSchedulingGated, translate.ScheduledCondition(c.pod("gated")).Reason)
	c.patchPod("gated", `{"spec": {"schedulingGates": null}}`)
	require.Equal(t, "a", c.runs("gated"))
}

func TestWhatCannotBeHonouredStaysPending(t *testing.T) {
	c := newCluster(t)
	c.addNode("a", gpu, "1")
	c.start(nil)

	c.addPod("share", annotation("gpu-fraction", "0.5"), inGang("pair", 2))
	c.addPod("partner", inGang("pair", 2))
	c.addPod("no-minimum", label("scheduling.x-k8s.io/pod-group", "g"))
	c.addPod("odd", annotation("volcano.sh/cooldown-time", "soon"))
	for name, reason := range map[string]string{"share": "nothing on the node would enforce it", "partner": "incomplete", "no-minimum": "no minimum"} {
		c.waits(name, reason)
		c.awaitEvent(name, "FailedScheduling", reason)
	}
	c.runs("odd")
	c.awaitEvent("odd", "SchedulingWarning", "soon")
}

func TestNoEventIsLostInAFlood(t *testing.T) {
	const each = 600 // together, more than client-go's recorder would hold
	c := newCluster(t)
	c.addNode("a", "pods", "1000")
	for i := range each {
		c.addPod(fmt.Sprint("fits-", i))
		c.addPod(fmt.Sprint("waits-", i), asks("cpu", "9"))
	}
	c.start(nil)
	for _, reason := range []string{"Scheduled", "FailedScheduling"} {
		c.await("each pod has its "+reason, func() bool {
			time.Sleep(500 * time.Millisecond)
			list, err := c.admin.CoreV1().Events(namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
			require.NoError(t, err)
			pods := map[string]bool{}
			for _, event := range list.Items {
				pods[event.InvolvedObject.Name] = true
			}
			return len(pods) == each
		})
	}
}

func TestAReasonIsWrittenOnlyWhenItChanges(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a")
	p := c.start(tap)
	c.addPod("large", asks("cpu", "9"))
	c.waits("large", "cpu")
	c.awaitEvent("large", "FailedScheduling", "cpu")
	c.settle()
	c.restart(p, tap)
	c.settle()
	c.settle()
	tap.requireCodes("PATCH pods/large/status", http.StatusOK)
	require.Equal(t, []string{translate.ScheduledCondition(c.pod("large")).Message}, c.events("large", "FailedScheduling"))
}

func TestResizedPodKeepsItsStartAndTakesMoreRoom(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.start(nil)
	c.addPod("grows", asks("cpu", "2"), label("volcano.sh/cooldown-time", "1h"))
	c.runs("grows")
	c.addPod("urgent", asks("cpu", "8"), urgent)
	c.waits("urgent", "cooldown")
	until := regexp.MustCompile(`until \S+Z`).FindString(translate.ScheduledCondition(c.pod("urgent")).Message)
	require.NotEmpty(t, until)

	c.patchPod("grows", `{"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "6"}, "limits": {"cpu": "6"}}}]}}`, "resize")
	c.addPod("squeezed", asks("cpu", "4"), urgent)
	c.waits("squeezed", until)
}

func TestFinishedPodsCountOnlyForTheirOwnRun(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	p := c.start(nil)
	member := []podOption{inGang("pair", 2), asks("cpu", "4")}
	c.addPod("done", member...)
	c.addPod("fails", member...)
	c.runs("done")
	c.runs("fails")
	c.patchPod("done", `{"status": {"phase": "Succeeded"}}`, "status")
	c.patchPod("fails", `{"status": {"phase": "Failed"}}`, "status")
	c.addPod("retry", member...)
	c.runs("retry")

	// A rerun beside the pods of the last one starts whole.
	c.patchPod("retry", `{"status": {"phase": "Succeeded"}}`, "status")
	c.removePod("fails")
	c.addPod("rerun", member...)
	c.waits("rerun", "incomplete")

	p.stop()
	for _, name := range []string{"done", "retry", "rerun"} {
		c.removePod(name)
	}
	c.addPod("next-run", member...)
	c.start(nil)
	c.waits("next-run", "incomplete")
}
