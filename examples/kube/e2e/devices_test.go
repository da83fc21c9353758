package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// draGPU is an extended resource that no device plugin offers.
const draGPU = "example.com/gpu"

// addGPUs publishes a node's devices as a DRA driver does. Device i has 10 x (i+1) of memory.
func (c *cluster) addGPUs(node string, count int) {
	if _, err := c.admin.ResourceV1().DeviceClasses().Get(c.Context(), "gpu", metav1.GetOptions{}); err != nil {
		c.apply(`{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu},
  spec: {extendedResourceName: ` + draGPU + `, selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]}}`)
		c.Cleanup(func() {
			for _, claim := range c.resourceClaims() {
				c.free(claim.Name)
			}
		})
	}
	var devices []string
	for i := range count {
		devices = append(devices, fmt.Sprintf("{name: gpu-%d, attributes: {memory: {int: %d}}}", i, 10*(i+1)))
	}
	c.apply(fmt.Sprintf(`{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: %s},
  spec: {driver: gpu.example.com, nodeName: %[1]s, pool: {name: %[1]s, generation: 1, resourceSliceCount: 1}, devices: [%s]}}`, node, strings.Join(devices, ", ")))
}

func (c *cluster) resourceClaims() []resourcev1.ResourceClaim {
	list, err := c.admin.ResourceV1().ResourceClaims(namespace).List(context.Background(), metav1.ListOptions{})
	require.NoError(c, err)
	return list.Items
}

// free plays the controller of a claim whose pod has gone.
func (c *cluster) free(claim string) {
	ctx, claims := context.Background(), c.admin.ResourceV1().ResourceClaims(namespace)
	require.NoError(c, claims.Delete(ctx, claim, metav1.DeleteOptions{}))
	_, _ = claims.Patch(ctx, claim, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{}) // it may have had none
}

// devicesOf returns the devices that are reserved for a pod, as node/name.
func (c *cluster) devicesOf(pod string) (devices []string) {
	for _, claim := range c.resourceClaims() {
		for _, user := range claim.Status.ReservedFor {
			if user.Name == pod {
				require.Contains(c, claim.Finalizers, resourcev1.Finalizer)
				for _, result := range claim.Status.Allocation.Devices.Results {
					devices = append(devices, result.Pool+"/"+result.Device)
				}
			}
		}
	}
	return devices
}

func (c *cluster) addResourceClaim(name string, memory int) podOption {
	c.apply(fmt.Sprintf(`{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: %s}, spec: {devices: {requests: [
  {name: gpu, exactly: {deviceClassName: gpu, selectors: [{cel: {expression: 'device.attributes["gpu.example.com"].memory >= %d'}}]}}]}}}`, name, memory))
	return spec("resourceClaims: [{name: gpu, resourceClaimName: " + name + "}]")
}

func TestExtendedResourceComesFromDevices(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addGPUs("a", 3)
	c.start(nil)
	c.addPod("pair-0", asks(draGPU, "1"), inGang("pair", 2))
	c.addPod("pair-1", asks(draGPU, "2"), inGang("pair", 2), spec(
		"initContainers: [{name: init, image: none, resources: {limits: {"+draGPU+": 1}}}]"))
	c.runs("pair-0")
	c.runs("pair-1")
	require.ElementsMatch(t, []string{"a/gpu-0", "a/gpu-1", "a/gpu-2"}, append(c.devicesOf("pair-0"), c.devicesOf("pair-1")...))
	require.Len(t, c.pod("pair-1").Status.ExtendedResourceClaimStatus.RequestMappings, 2)

	c.addPod("urgent", asks(draGPU, "3"), urgent)
	var claims []string
	for _, name := range []string{"pair-0", "pair-1"} {
		c.awaitEviction(name)
		claims = append(claims, c.pod(name).Status.ExtendedResourceClaimStatus.ResourceClaimName)
		c.removePod(name)
	}
	// The devices are not handed out again before their controller has freed them.
	c.awaitEvent("urgent", "Binding", "Waiting")
	require.Empty(t, c.devicesOf("urgent"))
	for _, claim := range claims {
		c.free(claim)
	}
	c.runs("urgent")
	require.Len(t, c.devicesOf("urgent"), 3)
}

func TestResourceClaims(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a")
	c.addNode("b")
	c.addGPUs("a", 1)
	c.addGPUs("b", 2)
	c.start(tap)
	c.addPod("early", spec("resourceClaims: [{name: gpu, resourceClaimName: none}]"))
	c.waits("early", `"none" does not exist`)

	large := c.addResourceClaim("large", 20)
	tap.refuse("POST pods/first/binding", http.StatusInternalServerError)
	for _, name := range []string{"first", "sharer"} {
		c.addPod(name, large)
		require.Equal(t, "b", c.runs(name))
		require.Equal(t, []string{"b/gpu-1"}, c.devicesOf(name))
	}
	c.addPod("second", c.addResourceClaim("another", 20))
	c.waits("second", "no free devices")

	// What is left is one device on each node.
	c.addPod("plain", asks(draGPU, "2"))
	c.waits("plain", draGPU)
	for _, name := range []string{"left", "right"} {
		c.addPod(name, c.addResourceClaim(name, 0), inGang("pair", 2))
	}
	require.ElementsMatch(t, []string{"a", "b"}, []string{c.runs("left"), c.runs("right")})
}
