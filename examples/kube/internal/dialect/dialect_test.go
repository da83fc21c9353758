package dialect

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/berth/berth"
)

func object(t *testing.T, version, text string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte("apiVersion: "+version+"\nkind: Any\n"+text), &u.Object))
	return u
}

func TestKAIQueueHasItsOwnUnits(t *testing.T) {
	q := readKAIQueue(object(t, "v2", `
metadata: {name: team}
spec:
  parentQueue: org
  reclaimMinRuntime: 5m
  resources:
    gpu: {quota: 2.5, limit: -1, overQuotaWeight: 0.5}
    cpu: {quota: -1, limit: 1500, overQuotaWeight: 1}
    memory: {quota: 2}`)).(*Queue)
	assert.Equal(t, berth.Quota{
		Name: "team", Parent: "org",
		Min:     berth.Resources{GPU: 2, "memory": 0},
		Max:     berth.Resources{"cpu": 1500, "memory": 0},
		Weights: berth.Resources{GPU: 500, "cpu": 1000, "memory": 0},
	}, q.Spec.Quota)
	assert.Equal(t, 100, q.Spec.Priority)
	assert.Equal(t, new(5*time.Minute), q.Spec.ReclaimAfter)
	assert.Len(t, q.Spec.Warnings, 2, "the part of a GPU, and the quota above an absent limit")
}

func TestVolcanoQueueKeepsOnlyAGuaranteeIdle(t *testing.T) {
	for spec, want := range map[string]berth.Quota{
		"{guarantee: {resource: {cpu: 1}}, parent: root}":       {Min: berth.Resources{"cpu": 1000}, NoLend: true},
		"{deserved: {cpu: 2}, parent: org}":                     {Min: berth.Resources{"cpu": 2000}, Parent: "org"},
		"{guarantee: {resource: {cpu: 1}}, deserved: {cpu: 2}}": {Min: berth.Resources{"cpu": 2000}},
	} {
		want.Name, want.Max, want.Weight = "q", berth.Resources{}, new(int64(1))
		assert.Equal(t, want, readVolcanoQueue(object(t, "v1beta1", "metadata: {name: q}\nspec: "+spec)).(*Queue).Spec.Quota, spec)
	}
}

func TestVolcanoRolesCountOnlyWithinTheMinimum(t *testing.T) {
	roles := func(spec string) []Role {
		return readVolcanoGroup(object(t, "v1beta1", "spec: "+spec)).(*Group).Spec.Roles.Children
	}
	assert.Len(t, roles("{minMember: 3, minTaskMember: {a: 1, b: 2}}"), 2)
	assert.Empty(t, roles("{minMember: 2, minTaskMember: {a: 1, b: 2}}"))
}

func TestKubernetesGroupInEachVersion(t *testing.T) {
	for version, c := range map[string]struct{ mode, condition string }{
		"v1alpha2": {"PodGroup", "PodGroupScheduled"},
		"v1beta1":  {"{all: {}}", "PodGroupInitiallyScheduled"},
	} {
		u := object(t, "scheduling.k8s.io/"+version, `
spec:
  schedulingPolicy: {gang: {minCount: 4}}
  schedulingConstraints: {topology: [{key: rack}]}
  disruptionMode: `+c.mode)
		g := readKubernetesGroup(u).(*Group)
		assert.Equal(t, GroupSpec{Minimum: 4, Indivisible: true, Topology: Topology{Required: "rack"}}, g.Spec)

		for _, progress := range []Progress{{Waits: "no room"}, {Placed: 4}} {
			patch, needed := g.StatusPatch(progress, time.Now())
			require.True(t, needed)
			assert.Contains(t, string(patch.Body), `"`+c.condition+`"`)
			require.NoError(t, json.Unmarshal(patch.Body, &u.Object))
			g = readKubernetesGroup(u).(*Group)
			assert.Equal(t, GroupStatus{Scheduled: progress.Placed == 4, Message: progress.Waits}, g.Status)
			_, needed = g.StatusPatch(progress, time.Now())
			assert.False(t, needed)
		}
	}
	assert.True(t, readKubernetesGroup(object(t, "v1beta1", "spec: {schedulingPolicy: {basic: {}}, disruptionMode: {single: {}}}")).(*Group).Spec.Loose)
}

func TestWhatCannotBeReadHoldsPodsBack(t *testing.T) {
	for text, want := range map[string]string{
		"spec: {minMember: many}": "cannot be read",
		"spec: {subGroups: [{name: a, parent: b}, {name: b, parent: a}]}": "not a tree",
	} {
		assert.Contains(t, readKAIGroup(object(t, "v2alpha2", text)).(*Group).Spec.Fault, want)
	}
	assert.Contains(t, readVolcanoQueue(object(t, "v1beta1", "spec: {capability: {cpu: lots}}")).(*Queue).Spec.Closed, "cannot be read")
}

func TestShare(t *testing.T) {
	for text, want := range map[string]int64{"0.07": 70, "0.5": 500, "1": 1000, "0.3333": 334, "1e-12": 1, "0": 0, "1.5": 0, "NaN": 0, "half": 0} {
		share, _, err := Keys{Annotations: map[string]string{kaiFractionKey: text}}.Share()
		assert.Equal(t, want, share.Thousandths, text)
		assert.Equal(t, want == 0, err != nil, text)
	}
}
