package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestShippedReplicasAreCriticalAndKeepApart(t *testing.T) {
	c := newCluster(t)
	// The large node would take both, by its free room.
	c.addNode("large", "cpu", "64")
	c.addNode("small", "cpu", "500m")
	deployment, err := c.admin.AppsV1().Deployments(system).Get(t.Context(), "berth", metav1.GetOptions{})
	require.NoError(t, err)
	c.startKubeScheduler()

	var nodes []string
	for i := range *deployment.Spec.Replicas {
		pod := c.addPod(fmt.Sprint("replica-", i), func(p *corev1.Pod) {
			p.Labels = deployment.Spec.Template.Labels
			p.Spec = deployment.Spec.Template.Spec
		})
		require.Equal(t, "system-cluster-critical", pod.Spec.PriorityClassName)
		nodes = append(nodes, c.runs(pod.Name))
	}
	require.ElementsMatch(t, []string{"large", "small"}, nodes)
}
