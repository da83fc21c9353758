package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/component-helpers/storage/volume"
)

func mounts(claim string) podOption {
	return func(p *corev1.Pod) {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{
			Name: claim, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}},
		})
	}
}

// addClass makes a class whose claims wait for their first consumer.
func (c *cluster) addClass(name, provisioner, more string) {
	c.apply(fmt.Sprintf("apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: %s}\nprovisioner: %s\nvolumeBindingMode: WaitForFirstConsumer\n%s",
		name, provisioner, more))
}

func (c *cluster) addClaim(name, class, mode string) *unstructured.Unstructured {
	return c.apply(fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec: {storageClassName: %q, accessModes: [%s], resources: {requests: {storage: 1Gi}}}`, name, class, mode))
}

// addVolume makes a volume of the driver disk.example.com, in one zone unless that is "".
func (c *cluster) addVolume(name, class, zone string) *unstructured.Unstructured {
	affinity := "null"
	if zone != "" {
		affinity = fmt.Sprintf("{required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [%q]}]}]}}", zone)
	}
	return c.apply(fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %s}
spec: {storageClassName: %q, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: disk.example.com, volumeHandle: %[1]s}, nodeAffinity: %[3]s}
status: {phase: Available}`, name, class, affinity))
}

// bindClaim plays the volume controller.
func (c *cluster) bindClaim(claim, pv *unstructured.Unstructured) {
	c.patch(pv, fmt.Sprintf("spec: {claimRef: {namespace: default, name: %s, uid: %q}}", claim.GetName(), claim.GetUID()))
	c.patch(pv, "status: {phase: Bound}")
	c.patch(claim, fmt.Sprintf("metadata: {annotations: {%s: 'yes'}}\nspec: {volumeName: %s}", volume.AnnBindCompleted, pv.GetName()))
}

func (c *cluster) addBoundClaim(name, mode, zone string) {
	c.bindClaim(c.addClaim(name, "", mode), c.addVolume(name, "", zone))
}

func (c *cluster) limitAttachments(node string, count int) {
	c.apply(fmt.Sprintf(`
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: %s}
spec: {drivers: [{name: disk.example.com, nodeID: %[1]s, allocatable: {count: %d}}]}`, node, count))
}

func (c *cluster) selectedNode(claim *unstructured.Unstructured) string {
	return c.field(claim, "metadata", "annotations", volume.AnnSelectedNode)
}

func TestBoundVolumes(t *testing.T) {
	c := newCluster(t)
	c.addLabelledNode("a", "zone=1")
	c.addLabelledNode("b", "zone=2")
	c.limitAttachments("b", 1)
	c.addBoundClaim("other", "ReadWriteOnce", "2")
	c.start(nil)

	c.addPod("first", mounts("data"))
	c.waits("first", `"data" does not exist`)
	claim := c.addClaim("data", "", "ReadWriteOnce")
	c.waits("first", "is not bound yet")
	c.bindClaim(claim, c.addVolume("data", "", "2"))
	require.Equal(t, "b", c.runs("first"))

	// A disk that is attached already takes no more of the limit.
	c.addPod("same", mounts("data"))
	require.Equal(t, "b", c.runs("same"))
	c.removePod("same")
	c.addPod("another", mounts("other"))
	c.waits("another", "limit of attached volumes")
	c.addPod("urgent", mounts("other"), urgent)
	c.awaitEviction("first")
	c.removePod("first")
	require.Equal(t, "b", c.runs("urgent"))
	require.Equal(t, "b", c.runs("another"))
}

func TestGangTakesOneFreeVolumeForEachPod(t *testing.T) {
	c := newCluster(t)
	c.addLabelledNode("a", "zone=1")
	c.addLabelledNode("b", "zone=2")
	c.addClass("local", volume.NotSupportedProvisioner, "")
	volumes := map[string]*unstructured.Unstructured{"a": c.addVolume("on-a", "local", "1")}
	claims := map[string]*unstructured.Unstructured{}
	for _, name := range []string{"left", "right"} {
		claims[name] = c.addClaim(name, "local", "ReadWriteOnce")
		c.addPod(name, mounts(name), inGang("pair", 2), asks("cpu", "1"))
	}
	c.start(nil)
	c.waits("left", "no persistent volume is free")
	require.Empty(t, c.field(volumes["a"], "spec", "claimRef"))

	volumes["b"] = c.addVolume("on-b", "local", "2")
	for node, pv := range volumes {
		c.awaitField(pv, "", "spec", "claimRef", "name")
		name := c.field(pv, "spec", "claimRef", "name")
		require.Empty(t, c.pod(name).Spec.NodeName, "bound before its claim")
		c.bindClaim(claims[name], pv)
		require.Equal(t, node, c.runs(name))
	}
}

func TestProvisioningOutlivesARefusalAndARestart(t *testing.T) {
	c := newCluster(t)
	c.addLabelledNode("a", "zone=1")
	c.addLabelledNode("b", "zone=2")
	c.addClass("fast", "disk.example.com", "allowedTopologies: [{matchLabelExpressions: [{key: zone, values: ['2']}]}]")
	claim := c.addClaim("data", "fast", "ReadWriteOnce")
	p := c.start(nil)
	c.addPod("pod", mounts("data"))
	c.await("a node is selected", func() bool { return c.selectedNode(claim) == "b" })

	c.patch(claim, "metadata: {annotations: null}")
	c.awaitEvent("pod", "FailedBinding", "provisioner gave up")
	c.await("a node is selected again", func() bool { return c.selectedNode(claim) == "b" })
	c.restart(p, nil)
	require.Empty(t, c.pod("pod").Spec.NodeName)
	c.bindClaim(claim, c.addVolume("made", "fast", "2"))
	require.Equal(t, "b", c.runs("pod"))
}

func TestGangSharesOneNewClaimAcrossNodes(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addNode("b")
	c.addClass("shared", "disk.example.com", "")
	claim := c.addClaim("data", "shared", "ReadWriteMany")
	for _, name := range []string{"left", "right"} {
		c.addPod(name, mounts("data"), inGang("pair", 2), asks("cpu", "8"))
	}
	c.start(nil)
	c.await("a node is selected", func() bool { return c.selectedNode(claim) != "" })
	c.bindClaim(claim, c.addVolume("made", "shared", ""))
	require.ElementsMatch(t, []string{"a", "b"}, []string{c.runs("left"), c.runs("right")})
}

func TestProvisioningNeedsCapacity(t *testing.T) {
	c := newCluster(t)
	c.addLabelledNode("a", "zone=1")
	c.addLabelledNode("b", "zone=2")
	c.addClass("fast", "disk.example.com", "")
	c.apply("{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {storageCapacity: true}}")
	claim := c.addClaim("data", "fast", "ReadWriteOnce")
	c.addPod("pod", mounts("data"))
	c.start(nil)
	c.waits("pod", "can be provisioned")
	c.apply(`{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room},
  storageClassName: fast, capacity: 2Gi, nodeTopology: {matchLabels: {zone: "2"}}}`)
	c.await("a node is selected", func() bool { return c.selectedNode(claim) == "b" })
}
