package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
)

// BenchmarkRace gives Berth and kube-scheduler the same backlog of 3,000 pods on 500 nodes. It
// times each from the start of its process until a watch has seen the last bind. Run it with -benchtime 1x.
func BenchmarkRace(b *testing.B) {
	b.Run("berth", func(b *testing.B) {
		race(b, "berth", func(c *cluster) func() *os.ProcessState {
			p := c.start(nil, "-config", "")
			return func() *os.ProcessState {
				p.kill()
				return p.cmd.ProcessState
			}
		})
	})
	b.Run("kube-scheduler", func(b *testing.B) { race(b, corev1.DefaultSchedulerName, (*cluster).startKubeScheduler) })
}

func race(b *testing.B, scheduler string, start func(*cluster) (stop func() *os.ProcessState)) {
	const nodes, pods = 500, 3000
	if b.N > 1 {
		b.Skip("run with -benchtime 1x, and repeat with -count")
	}
	c := newCluster(b)
	for i := range nodes {
		c.addNode(fmt.Sprint("node-", i), "cpu", "64", "memory", "256Gi", gpu, fmt.Sprint(i%2*8))
	}
	shapes := []podOption{
		asks("cpu", "2", "memory", "4Gi"), asks("cpu", "8", "memory", "16Gi"), asks("cpu", "2", "memory", "4Gi"),
		asks("cpu", "1", "memory", "2Gi"), asks("cpu", "4", gpu, "1"), asks("cpu", "4", gpu, "2"),
	}
	var last *corev1.Pod
	for i := range pods {
		last = c.addPod(fmt.Sprint("pod-", i), shapes[i%len(shapes)], spec("schedulerName: "+scheduler))
	}
	watch, err := metadata.NewForConfigOrDie(controlPlane.env.Config).Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(namespace).
		Watch(b.Context(), metav1.ListOptions{
			ResourceVersion: last.ResourceVersion, FieldSelector: "spec.nodeName!=", TimeoutSeconds: new(int64(5 * patience / time.Second)),
		})
	require.NoError(b, err)
	defer watch.Stop()

	b.ResetTimer()
	stop := start(c)
	for bound := map[string]bool{}; len(bound) < pods; {
		pod, ok := (<-watch.ResultChan()).Object.(*metav1.PartialObjectMetadata)
		require.True(b, ok, "the watch ended after %d binds", len(bound))
		bound[pod.Name] = true
	}
	b.StopTimer()
	ended := stop()
	b.ReportMetric(pods/b.Elapsed().Seconds(), "pods/s")
	b.ReportMetric((ended.UserTime() + ended.SystemTime()).Seconds(), "cpu-s")
}
