package e2e

import (
	"context"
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
// times each from the start of its process until a watch has seen the last bind. Its CPU is counted
// until it has also written its Scheduled events. Run it with -benchtime 1x.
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

	b.ResetTimer()
	stop := start(c)
	c.awaitBinds(pods, last.ResourceVersion)
	b.StopTimer()
	events := c.countEvents()
	b.ReportMetric(float64(events), "events-at-last-bind")
	for before := -1; events > before && events < pods; events = c.countEvents() {
		before = events
		time.Sleep(2 * time.Second)
	}
	ended := stop()
	b.ReportMetric(float64(events), "events")
	b.ReportMetric(pods/b.Elapsed().Seconds(), "pods/s")
	b.ReportMetric((ended.UserTime() + ended.SystemTime()).Seconds(), "cpu-s")
}

// awaitBinds follows the pods from a resource version. A busy server ends a watch that falls behind, so it opens another.
func (c *cluster) awaitBinds(pods int, version string) {
	client := metadata.NewForConfigOrDie(controlPlane.env.Config).Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(namespace)
	ctx, cancel := context.WithTimeout(c.Context(), 2*patience)
	defer cancel()
	bound := map[string]bool{}
	for len(bound) < pods {
		watch, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: version, FieldSelector: "spec.nodeName!="})
		require.NoError(c, err, "after %d binds", len(bound))
		for event := range watch.ResultChan() {
			pod, ok := event.Object.(*metav1.PartialObjectMetadata)
			require.True(c, ok, "after %d binds: %v", len(bound), event.Object)
			bound[pod.Name] = true
			version = pod.ResourceVersion
			if len(bound) == pods {
				break
			}
		}
		watch.Stop()
	}
}

func (c *cluster) countEvents() int {
	page, err := c.admin.CoreV1().Events(namespace).List(c.Context(), metav1.ListOptions{Limit: 1})
	require.NoError(c, err)
	if page.RemainingItemCount == nil {
		return len(page.Items)
	}
	return len(page.Items) + int(*page.RemainingItemCount)
}
