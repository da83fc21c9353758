package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
)

func TestRequestCountsInitContainersSidecarsAndOverhead(t *testing.T) {
	pod := newPod("p", spec(`
overhead: {cpu: 100m}
initContainers:
  - {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}
  - {name: init, resources: {requests: {cpu: 4}}}
containers:
  - {name: main, resources: {requests: {cpu: 2, memory: 2Gi, nvidia.com/gpu: 0}}}`))
	require.Equal(t, berth.Resources{"cpu": 5100, "memory": 3 << 30}, request(pod))
}

func affinity(terms string) podOption {
	return spec("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " + terms + "}}}")
}

func TestNodeAffinityBecomesASelector(t *testing.T) {
	for terms, want := range map[string]selector{
		"[{matchExpressions: [{key: zone, operator: In, values: [b, a]}]}]":   {"pool": {"x"}, "zone": {"a", "b"}},
		"[{matchExpressions: [{key: pool, operator: In, values: [x, z]}]}]":   {"pool": {"x"}},
		"[{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]": {"pool": {"x"}, nameLabel: {"n1"}},
		"[{}, {matchExpressions: [{key: zone, operator: In, values: [a]}]}]":  {"pool": {"x"}, "zone": {"a"}},
		`[{matchExpressions: [{key: zone, operator: In, values: [a]}]},
		  {matchExpressions: [{key: zone, operator: In, values: [b]}]}]`: {"pool": {"x"}, "zone": {"a", "b"}},
	} {
		f := toFacts(newPod("p", spec("nodeSelector: {pool: x}"), affinity(terms)))
		assert.Empty(t, f.obstacle, terms)
		assert.Equal(t, want, f.group.NodeSelector, terms)
	}
}

func TestObstaclesAreNamed(t *testing.T) {
	for want, option := range map[string]podOption{
		"podAntiAffinity":       shuns("web"),
		"required podAffinity":  spec("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}"),
		"DoNotSchedule":         spec("topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]"),
		"hostPort 53":           spec("initContainers: [{ports: [{hostPort: 53}]}]"),
		`Claim of volume "pvc"`: spec("volumes: [{name: pvc, persistentVolumeClaim: {claimName: c}}]"),
		`Claim of volume "tmp"`: spec("volumes: [{name: tmp, ephemeral: {}}]"),
		`disk of volume "lun"`:  spec("volumes: [{name: lun, iscsi: {}}]"),
		"resourceClaims":        spec("resourceClaims: [{name: c}]"),
		"schedulingGroup":       spec("schedulingGroup: {podGroupName: g}"),
		"request for cpu":       asks("cpu", "1e30"),
		"request for memory":    asks("memory", "4Ei"),
		`"0" is not a number`:   inGang("g", 0),
		`NotIn on "zone"`:       affinity("[{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}]"),
		"no node can match":     affinity("[{matchExpressions: [{key: k, operator: In, values: [a]}, {key: k, operator: In, values: [b]}]}]"),
		"terms differ":          affinity("[{matchExpressions: [{key: k, operator: In, values: [a]}]}, {matchExpressions: [{key: l, operator: In, values: [a]}]}]"),
		"values of one key": affinity(`[{matchExpressions: [{key: k, operator: In, values: [a]}, {key: l, operator: In, values: [a]}]},
		  {matchExpressions: [{key: k, operator: In, values: [b]}, {key: l, operator: In, values: [b]}]}]`),
	} {
		assert.Contains(t, toFacts(newPod("p", option)).obstacle, want)
		assert.Empty(t, toFacts(newPod("p", option, spec("nodeName: a"))).obstacle, "a running pod is past its obstacles")
	}
}

func TestSoftConstraintsAreNoObstacle(t *testing.T) {
	require.Empty(t, toFacts(newPod("p", spec(`
topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}
volumes: [{name: token, projected: {}}, {name: scratch, emptyDir: {}}]`))).obstacle)
}

func TestAntiAffinityHasAScope(t *testing.T) {
	placed, elsewhere := newPod("placed", shuns("web")), func(p *corev1.Pod) { p.Namespace = "other" }
	require.True(t, repels(placed, newPod("p", label("app", "web"))))
	require.False(t, repels(placed, newPod("p", label("app", "db"))))
	require.False(t, repels(placed, newPod("p", label("app", "web"), elsewhere)))
	antiAffinity(placed)[0].Namespaces = []string{"other"}
	require.True(t, repels(placed, newPod("p", label("app", "web"), elsewhere)))
}

func TestKeysOfOtherSchedulers(t *testing.T) {
	for _, as := range []func(key, value string) podOption{label, annotation} {
		for _, key := range []string{"scheduling.volcano.sh/queue-name", "kai.scheduler/queue", "quota.scheduling.koordinator.sh/name"} {
			assert.Equal(t, "team", toFacts(newPod("p", as(key, "team"))).quota, key)
		}
		for key, value := range map[string]string{
			"volcano.sh/preemptable": "False", "kai.scheduler/preemptibility": "non-preemptible", "quota.scheduling.koordinator.sh/preemptible": "false",
		} {
			assert.True(t, toFacts(newPod("p", as(key, value))).protected, key)
		}
		f := toFacts(newPod("p", as("gang.scheduling.koordinator.sh/name", "g"), as("gang.scheduling.koordinator.sh/min-available", "4")))
		assert.Equal(t, "gang/default/g", f.task.Job)
		assert.Equal(t, 4, f.minimum)
	}
	f := toFacts(newPod("p", label("volcano.sh/preemptable", "maybe")))
	require.False(t, f.protected)
	require.Len(t, f.warnings, 1)
}

func TestPodsOfAGangMakeOneJob(t *testing.T) {
	g := &gang{name: "g", members: map[string]*member{}}
	for _, pod := range []*corev1.Pod{
		newPod("a", inGang("g", 2), asks(gpu, "1"), label("index", "0"), label("kai.scheduler/queue", "first")),
		newPod("b", inGang("g", 3), asks(gpu, "1"), label("index", "1"), label("kai.scheduler/queue", "second"), spec("priority: 5")),
		newPod("c", inGang("g", 2), asks("cpu", "1"), label("volcano.sh/preemptable", "false"), spec("schedulingGates: [{name: wait}]")),
	} {
		g.members[pod.Name] = &member{facts: toFacts(pod), pod: pod}
	}
	job, tasks := g.describe()
	require.Len(t, job.Groups, 2)
	require.Len(t, tasks, 2)
	job.Groups, job.Annotations = nil, nil
	require.Equal(t, berth.Job{Name: "g", MinAvailable: 3, Priority: 5, Quota: "first", NonPreemptible: true}, job)
}
