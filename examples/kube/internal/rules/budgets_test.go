package rules

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestBudgetThatCountsInStepsIsNotOverspent(t *testing.T) {
	const pods, desired = 3, 1
	s, err := scheduler.New(scheduler.WithPlugins(newBudgets()))
	require.NoError(t, err)
	require.NoError(t, s.SetNode(berth.Node{Name: "a", Allocatable: berth.Resources{"gpu": pods}}))
	guarded := map[string]*corev1.Pod{}
	for i := range pods {
		id := fmt.Sprint("guarded-", i)
		guarded[id] = &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: id, UID: types.UID(id)},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		}
		require.NoError(t, SetVictim(s, guarded[id], false))
		addPod(t, s, id, 0, "a")
		addPod(t, s, fmt.Sprint("urgent-", i), 1, "")
	}
	evictionsAt := func(healthy int32) int {
		require.NoError(t, SetBudget(s, &policyv1.PodDisruptionBudget{
			Spec:   policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{}},
			Status: policyv1.PodDisruptionBudgetStatus{CurrentHealthy: healthy, DesiredHealthy: desired, DisruptionsAllowed: healthy - desired},
		}, false))
		evictions := s.Schedule(start).Evictions
		for _, e := range evictions {
			require.NoError(t, Deleting(s, guarded[e.Task]))
		}
		return len(evictions)
	}

	require.Equal(t, 2, evictionsAt(3))
	require.Zero(t, evictionsAt(2), "one of the two is counted")
	require.Zero(t, evictionsAt(1), "both are counted")
	require.Equal(t, 1, evictionsAt(2), "a successor is ready")
}

// addPod sets a job of one task, which runs on the node unless that is "".
func addPod(t *testing.T, s *scheduler.Scheduler, name string, priority int, node string) {
	groups := []berth.Group{{Request: berth.Resources{"gpu": 1}}}
	require.NoError(t, s.SetJob(berth.Job{Name: name, Priority: priority, MinAvailable: 1, Groups: groups}))
	require.NoError(t, s.SetTask(berth.Task{Job: name, ID: name, Node: node}))
}
