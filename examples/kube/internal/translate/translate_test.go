package translate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/examples/kube/internal/watch"
)

// pod merges pieces of YAML into one of this scheduler's pods.
func pod(name string, pieces ...string) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default", UID: types.UID(name)}, Spec: corev1.PodSpec{SchedulerName: "berth"}}
	for _, piece := range pieces {
		if err := yaml.UnmarshalStrict([]byte(piece), p); err != nil {
			panic(err)
		}
	}
	return p
}

func labelled(pairs string) string  { return "metadata: {labels: {" + pairs + "}}" }
func annotated(pairs string) string { return "metadata: {annotations: {" + pairs + "}}" }
func asks(pairs string) string {
	return "spec: {containers: [{resources: {requests: {" + pairs + "}}}]}"
}

func ownedBy(uid string) string {
	return "metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: job, controller: true, uid: " + uid + "}]}"
}

const pair = "metadata: {annotations: {scheduling.k8s.io/group-name: g, scheduling.volcano.sh/group-min-member: '2'}}"

func cluster(objects ...metav1.Object) *Cluster {
	c := NewCluster("berth")
	for _, o := range objects {
		c.Set(o, false)
	}
	return c
}

func group(family dialect.Family, spec dialect.GroupSpec) *dialect.Group {
	return &dialect.Group{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "g"}, Family: family, Spec: spec}
}

func queue(family dialect.Family, q berth.Quota, namespaces ...string) *dialect.Queue {
	return &dialect.Queue{
		ObjectMeta: metav1.ObjectMeta{Name: q.Name, UID: types.UID(string(family) + q.Name)},
		Family:     family, Spec: dialect.QueueSpec{Quota: q, Namespaces: namespaces},
	}
}

func (c *Cluster) gangOf(t *testing.T, pods ...*corev1.Pod) Gang {
	var members []*Member
	for _, p := range pods {
		members = append(members, &Member{Pod: c.Member(p)})
	}
	g := c.Gang(members[0].Task.Job, members)
	if len(g.Tasks) > 0 {
		require.NoError(t, g.Job.Validate())
	}
	return g
}

func TestRequestCountsInitContainersSidecarsAndOverhead(t *testing.T) {
	require.Equal(t, berth.Resources{"cpu": 5100, "memory": 3 << 30}, Request(pod("p", `
spec:
  overhead: {cpu: 100m}
  initContainers:
    - {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}
    - {name: init, resources: {requests: {cpu: 4}}}
  containers:
    - {name: main, resources: {requests: {cpu: 2, memory: 2Gi, nvidia.com/gpu: 0}}}`)))
}

func TestGraceAndFeatures(t *testing.T) {
	c := cluster(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Status: corev1.NodeStatus{DeclaredFeatures: []string{"New"}}})
	g := c.Member(pod("p", "spec: {terminationGracePeriodSeconds: 3600}", annotated("'field:features': New"))).group
	assert.Equal(t, time.Hour, g.Grace)
	node, _ := c.Node("a")
	assert.Equal(t, map[string][]string{featurePrefix + "New": {node.Labels[featurePrefix+"New"]}}, g.NodeSelector)
	c.gangOf(t, pod("p", "spec: {terminationGracePeriodSeconds: 9000000000000000000}"))
}

func TestObstaclesAreNamed(t *testing.T) {
	c := cluster(&watch.Served{Resource: dialect.BindRequests.GroupResource()})
	for want, piece := range map[string]string{
		`"c" does not exist`:  "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]}",
		`"p-tmp" does not`:    "spec: {volumes: [{name: tmp, ephemeral: {}}]}",
		"request for cpu":     asks("cpu: 1e30"),
		"request for memory":  asks("memory: 4Ei"),
		"vgpu-number: only":   asks("volcano.sh/vgpu-number: 1"),
		"gpu-core: only":      asks("koordinator.sh/gpu-core: 50"),
		`"0" is not a number`: strings.Replace(pair, "'2'", "'0'", 1),
		"several GPUs":        annotated("gpu-fraction: '0.5', gpu-fraction-num-devices: '2'"),
		"has the 2000 MiB":    annotated("gpu-memory: '2000'"),
		"not a JSON list":     annotated("gang.scheduling.koordinator.sh/name: g, gang.scheduling.koordinator.sh/groups: g"),
		"no node can match": `spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
		  {}, {matchExpressions: [{key: size, operator: Gt, values: [large]}]}]}}}}`,
	} {
		assert.Contains(t, c.Member(pod("p", piece)).Obstacle, want)
		running := pod("p", piece, "spec: {nodeName: a}")
		assert.Len(t, c.gangOf(t, running).Tasks, 1, "a running pod is past its obstacles")
	}
}

func TestWhatProtectsAPod(t *testing.T) {
	owner := &watch.Owner{ObjectMeta: metav1.ObjectMeta{UID: "safe", Labels: map[string]string{"kai.scheduler/preemptibility": "non-preemptible"}}}
	c := cluster(owner, group(dialect.KAI, dialect.GroupSpec{Minimum: 1}))
	const high, ofKAI = "spec: {priority: 100}", "metadata: {annotations: {pod-group-name: g}}"
	for _, test := range []struct {
		want   bool
		pieces []string
	}{
		{true, []string{labelled("volcano.sh/preemptable: 'False'")}},
		{true, []string{labelled("volcano.sh/preemptable: 'true'"), annotated("volcano.sh/preemptable: 'false'")}},
		{false, []string{labelled("volcano.sh/preemptable: 'false'"), annotated("volcano.sh/preemptable: 'true'")}},
		{true, []string{labelled("volcano.sh/preemptable: 'no'")}},
		{true, []string{annotated("quota.scheduling.koordinator.sh/preemptible: 'false'")}},
		{true, []string{ownedBy("safe")}},
		{false, []string{high}},
		{true, []string{high, ofKAI}},
		{true, []string{high, "spec: {priorityClassName: inference}"}},
		{false, []string{high, ofKAI, labelled("kai.scheduler/preemptibility: preemptible")}},
		{false, []string{"spec: {priority: 99}", ofKAI}},
		{true, []string{"metadata: {namespace: kube-system}"}},
		{true, []string{"spec: {priorityClassName: system-node-critical}"}},
	} {
		m := c.Member(pod("p", test.pieces...)).gang
		assert.Equal(t, test.want, m.protected || m.eviction.Spared, test.pieces)
	}
	assert.Len(t, c.Member(pod("p", labelled("volcano.sh/preemptable: 'no'"))).Warnings, 1)
}

func TestProtectedPodFitsItsMinOnlyWhereItsSchedulerAsksThat(t *testing.T) {
	gpus := berth.Resources{dialect.GPU: 1}
	c := cluster(
		queue(dialect.Volcano, berth.Quota{Name: "volcano", Min: berth.Resources{"memory": 1}}),
		queue(dialect.Koordinator, berth.Quota{Name: "koordinator", Min: gpus}))
	for _, test := range []struct {
		queue, request string
		bounded        bool
	}{
		{"volcano", "memory: 1", false},
		{"koordinator", "nvidia.com/gpu: 1, ephemeral-storage: 1", true},
		{"koordinator", "nvidia.com/gpu: 1, memory: 1", false},
	} {
		m := c.Member(pod("p", asks(test.request), labelled("volcano.sh/preemptable: 'false', kai.scheduler/queue: "+test.queue))).gang
		assert.Equal(t, []bool{test.bounded, !test.bounded}, []bool{m.protected, m.eviction.Spared}, test)
	}
}

func TestWhichQuotaAPodIsIn(t *testing.T) {
	c := cluster(
		queue(dialect.Volcano, berth.Quota{Name: "team"}), queue(dialect.KAI, berth.Quota{Name: "team"}),
		queue(dialect.KAI, berth.Quota{Name: "leaf", Parent: "team"}), queue(dialect.Volcano, berth.Quota{Name: "filed"}),
		queue(dialect.Koordinator, berth.Quota{Name: "listed"}, "theirs"),
		group(dialect.Volcano, dialect.GroupSpec{Minimum: 1, Queue: "default"}),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "marked", Annotations: map[string]string{"scheduling.volcano.sh/queue-name": "team"}}})
	c.SetFileQuotas([]berth.Quota{{Name: "filed", NoLend: true}})
	require.Equal(t, []berth.Quota{
		{Name: "filed", NoLend: true}, {Name: "kai:team"}, {Name: "listed"}, {Name: "team"}, {Name: "leaf", Parent: "kai:team"},
	}, c.Quotas())

	for _, test := range [][]string{
		{"team", labelled("volcano.sh/queue-name: team")},
		{"kai:team", labelled("kai.scheduler/queue: team")},
		{"filed", annotated("quota.scheduling.koordinator.sh/name: filed")},
		{"typo", labelled("kai.scheduler/queue: typo")},
		{"", labelled("volcano.sh/queue-name: default")},
		{"filed", pair, labelled("volcano.sh/queue-name: default, scheduling.volcano.sh/queue-name: filed")},
		{"listed", "metadata: {namespace: theirs}"},
		{"listed", "metadata: {namespace: theirs}", labelled("volcano.sh/queue-name: default")},
		{"team", "metadata: {namespace: marked}"},
	} {
		assert.Equal(t, test[0], c.Member(pod("p", test[1:]...)).gang.quota, test)
	}

	// Volcano's own default queue must not take pods out of their namespace's cap.
	c.Set(queue(dialect.Volcano, berth.Quota{Name: "default"}), false)
	assert.Equal(t, "default", c.Member(pod("p")).gang.quota)
	assert.Equal(t, "listed", c.Member(pod("p", "metadata: {namespace: theirs}", labelled("volcano.sh/queue-name: default"))).gang.quota)
}

func TestPodsOfAGangMakeOneJob(t *testing.T) {
	g := cluster().gangOf(t,
		pod("a", pair, asks("nvidia.com/gpu: 1"), labelled("index: '0'")),
		pod("b", pair, asks("nvidia.com/gpu: 1"), labelled("index: '1', kai.scheduler/queue: first"), "spec: {priority: 5}"),
		pod("c", strings.Replace(pair, "'2'", "'3'", 1), asks("cpu: 1"), labelled("volcano.sh/preemptable: 'false', kai.scheduler/queue: second"),
			"spec: {schedulingGates: [{name: wait}]}"))
	require.Len(t, g.Job.Groups, 1)
	require.Len(t, g.Tasks, 2)
	g.Job.Groups, g.Job.Annotations = nil, nil
	require.Equal(t, berth.Job{Name: "gang/default/g", MinAvailable: 3, Priority: 5, Quota: "first", NonPreemptible: true}, g.Job)
}

func TestSucceededPodCountsOnlyForItsOwnRun(t *testing.T) {
	made := func(minute int) string {
		return fmt.Sprintf("metadata: {creationTimestamp: '2030-01-01T00:%02d:00Z'}", minute)
	}
	const done = "{spec: {nodeName: a}, status: {phase: Succeeded, containerStatuses: [{state: {terminated: {finishedAt: '2030-01-01T00:10:00Z'}}}]}}"
	c := cluster()
	c.SetAbsent("first")
	c.SetAbsent("second")
	old := pod("old", pair, made(0), done, ownedBy("first"))
	for _, test := range []struct {
		tasks  int
		pieces []string
	}{
		{2, []string{made(20), ownedBy("first")}},
		{2, []string{made(5), ownedBy("second")}},
		{1, []string{made(20), ownedBy("second")}},
		{1, []string{made(20), ownedBy("second"), "spec: {nodeName: a}"}},
	} {
		assert.Len(t, c.gangOf(t, old, pod("new", append(test.pieces, pair)...)).Tasks, test.tasks, test)
	}
}

func TestKAIGangIsNotReleasedOnceAPodHasSucceeded(t *testing.T) {
	const bound = "spec: {nodeName: a}"
	member := annotated("pod-group-name: g")
	c := cluster(group(dialect.KAI, dialect.GroupSpec{Minimum: 3, Releasable: true}))
	releasable := map[string]string{}
	rules.Eviction{Releasable: true}.Annotate(releasable)

	runs := pod("runs", member, bound)
	assert.Equal(t, releasable, c.gangOf(t, runs, pod("ends", member, bound, "status: {phase: Failed}")).Job.Annotations)
	done := pod("ends", member, bound, "status: {phase: Succeeded}", "metadata: {creationTimestamp: '2030-01-01T00:01:00Z'}")
	runs.CreationTimestamp = done.CreationTimestamp
	assert.Empty(t, c.gangOf(t, runs, done).Job.Annotations)
}

func TestKubernetesOwnGroup(t *testing.T) {
	const member, bound = "spec: {schedulingGroup: {podGroupName: g}}", "spec: {nodeName: a}"
	assert.Contains(t, cluster().gangOf(t, pod("a", member)).Obstacle, "has no PodGroup")
	assert.Equal(t, "pod/default/a", cluster(group(dialect.Kubernetes, dialect.GroupSpec{Minimum: 1, Loose: true})).Member(pod("a", member)).Task.Job)

	c := cluster(group(dialect.Kubernetes, dialect.GroupSpec{Minimum: 2, Indivisible: true, Topology: dialect.Topology{Required: "rack"}}))
	job := c.gangOf(t, pod("a", member), pod("b", member), pod("c", member)).Job
	assert.Equal(t, 2, job.MinAvailable)
	assert.Equal(t, &berth.Topology{Required: "rack"}, job.Topology)
	assert.Equal(t, 3, c.gangOf(t, pod("a", member, bound), pod("b", member, bound), pod("c", member, bound)).Job.MinAvailable)
}

func TestVolcanoSubgroupsTakeTurns(t *testing.T) {
	c := cluster(group(dialect.Volcano, dialect.GroupSpec{Minimum: 2, Policies: []dialect.Policy{
		{Name: "shard", Keys: []string{"shard"}, Size: 2, MinRoles: 1, Topology: dialect.Topology{Required: "rack"}},
	}}))
	gang := func(first string) Gang {
		return c.gangOf(t,
			pod("a0", pair, labelled("shard: a"), first), pod("a1", pair, labelled("shard: a"), first),
			pod("b0", pair, labelled("shard: b"), asks("cpu: 1")), pod("b1", pair, labelled("shard: b")),
			pod("c0", pair, labelled("shard: c")))
	}
	g := gang("")
	assert.Equal(t, 2, g.Job.MinAvailable)
	assert.Contains(t, g.Held["b0"], "starts after")
	assert.Contains(t, g.Held["c0"], "1 of 2")
	assert.Equal(t, &berth.Topology{Required: "rack"}, g.group(g.Tasks[0].Group).Topology)

	g = gang("spec: {nodeName: a}")
	assert.Equal(t, 4, g.Job.MinAvailable)
	require.Len(t, g.Tasks, 4)
	unlike := g.group(g.Tasks[2].Group)
	assert.Equal(t, 1, unlike.MinAvailable)
	assert.Equal(t, "rack", unlike.Near[0].Key)
}

func TestPodWaitsForWhatSaysWhetherItIsInAGang(t *testing.T) {
	c := cluster()
	assert.True(t, c.Member(pod("p", ownedBy("unseen"))).Dormant)

	c = NewCluster(dialect.KAIName)
	c.Set(&watch.Served{Resource: kaiGroups}, false)
	p := pod("p", "spec: {schedulerName: kai-scheduler}")
	assert.False(t, c.Member(p).Dormant, "the pod-grouper has had its time")
	p.CreationTimestamp = metav1.NewTime(time.Now().Add(time.Hour))
	assert.True(t, c.Member(p).Dormant)
}
