package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BenchmarkBind times a backlog of 2,000 pods on 500 nodes, from the start of
// the program until a watch has seen the last bind. Berth's share is the time
// spent in cycles, in explaining, and in turning watch events into its calls.
func BenchmarkBind(b *testing.B) {
	const nodes, pods = 500, 2000
	c := newCluster(b)
	for i := range nodes {
		c.addNode(fmt.Sprint("node-", i), "cpu", "64", "memory", "256Gi", gpu, fmt.Sprint(i%2*8))
	}
	shapes := []podOption{asks("cpu", "2", "memory", "4Gi"), asks("cpu", "8", "memory", "16Gi"), asks("cpu", "4", gpu, "1"), asks("cpu", "8", gpu, "2")}
	api, seconds := c.admin.CoreV1().Pods(namespace), map[string]float64{}

	b.ResetTimer()
	for range b.N {
		b.StopTimer()
		require.NoError(b, api.DeleteCollection(b.Context(), *metav1.NewDeleteOptions(0), metav1.ListOptions{}))
		var last *corev1.Pod
		for i := range pods {
			last = c.addPod(fmt.Sprint("pod-", i), shapes[i%len(shapes)])
		}
		watch, err := api.Watch(b.Context(), metav1.ListOptions{ResourceVersion: last.ResourceVersion, TimeoutSeconds: new(int64(5 * patience / time.Second))})
		require.NoError(b, err)

		b.StartTimer()
		p := c.start(nil)
		for bound := map[string]bool{}; len(bound) < pods; {
			pod, ok := (<-watch.ResultChan()).Object.(*corev1.Pod)
			require.True(b, ok, "the watch ended after %d binds", len(bound))
			if pod.Spec.NodeName != "" {
				bound[pod.Name] = true
			}
		}
		b.StopTimer()

		watch.Stop()
		for _, step := range []string{"schedule", "update", "explain", "store"} {
			seconds[step] += p.metric(fmt.Sprintf("berth_step_seconds_sum{step=%q}", step))
		}
		p.stop()
	}
	total := b.Elapsed().Seconds()
	b.ReportMetric(float64(b.N*pods)/total, "pods/s")
	b.ReportMetric(100*(seconds["schedule"]+seconds["update"]+seconds["explain"])/total, "berth-%")
	for step, sum := range seconds {
		b.ReportMetric(1000*sum/float64(b.N), step+"-ms")
	}
}
