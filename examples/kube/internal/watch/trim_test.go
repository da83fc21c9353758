package watch

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/component-helpers/resource"
)

const samplePod = `
metadata:
  name: p
  labels: {app: web}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: long, gpu-fraction: "0.5"}
spec:
  schedulerName: other
  volumes: [{name: token, projected: {}}, {name: data, persistentVolumeClaim: {claimName: data}}]
  initContainers: [{name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 1}}}]
  containers:
    - name: main
      env: [{name: A, value: long}]
      ports: [{containerPort: 1}, {containerPort: 2, hostPort: 2}]
      resources: {requests: {cpu: 1}}
      restartPolicyRules: [{action: RestartAllContainers}]
status:
  containerStatuses: [{name: main, imageID: long, allocatedResources: {cpu: 3}, resources: {requests: {cpu: 3}}}]`

func TestTrimmedPodKeepsWhatSchedulingReads(t *testing.T) {
	pod := &corev1.Pod{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(samplePod), pod))
	trimPod(pod, "berth")
	require.NotContains(t, pod.String(), "long")
	require.Equal(t, "0.5", pod.Annotations["gpu-fraction"])
	require.Len(t, pod.Spec.Volumes, 1)
	require.Len(t, pod.Spec.Containers[0].Ports, 1)
	require.Equal(t, []string{"RestartAllContainersOnContainerExits"}, Features(pod))
	requests := resource.PodRequests(pod, resource.PodResourcesOptions{UseStatusResources: true})
	require.EqualValues(t, 4, requests.Cpu().Value())

	again := pod.DeepCopy()
	trimPod(again, "berth")
	require.Equal(t, pod, again)

	pod.Status.Phase = corev1.PodSucceeded
	trimPod(pod, "berth")
	require.Empty(t, pod.Spec)
}
