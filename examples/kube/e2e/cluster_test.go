package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth/berth/examples/kube/internal/command"
	"github.com/berth/berth/examples/kube/internal/translate"
)

const (
	// runMain makes the test binary act as the program, so that tests can signal and kill it.
	runMain   = "BERTH_KUBE_RUN_MAIN"
	namespace = "default"
	system    = "berth-system"
	gpu       = "nvidia.com/gpu"
	// patience bounds every wait. No test depends on being fast.
	patience = 3 * time.Minute
)

// controlPlane is one etcd and one API server on loopback, which the tests use in turn.
var controlPlane struct {
	once  sync.Once
	err   error
	env   *envtest.Environment
	admin *kubernetes.Clientset
	// objects takes any kind.
	objects client.Client
	// token is that of the shipped service account.
	token string
}

func TestMain(m *testing.M) {
	if os.Getenv(runMain) != "" {
		command.Main()
		return
	}
	code := m.Run()
	if controlPlane.env != nil {
		if err := controlPlane.env.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func startControlPlane(ctx context.Context) error {
	log.SetLogger(klog.Background())
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("feature-gates", "DRAExtendedResource=true").
		// No controller runs that would take their finalizers and taints off.
		Append("disable-admission-plugins", "StorageObjectInUseProtection", "TaintNodesByCondition")
	config, err := env.Start()
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	controlPlane.env, controlPlane.admin = env, kubernetes.NewForConfigOrDie(config)
	if controlPlane.objects, err = client.New(config, client.Options{}); err != nil {
		return err
	}
	if err := errors.Join(applyManifests(ctx), installKinds(usualKinds...)); err != nil {
		return err
	}
	for name, policy := range map[string]corev1.PreemptionPolicy{"high": corev1.PreemptLowerPriority, "polite": corev1.PreemptNever} {
		class := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: 10, PreemptionPolicy: &policy}
		if _, err := controlPlane.admin.SchedulingV1().PriorityClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	token, err := controlPlane.admin.CoreV1().ServiceAccounts(system).CreateToken(ctx, "berth", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	controlPlane.token = token.Status.Token
	return err
}

func applyManifests(ctx context.Context) error {
	objects, err := manifests()
	for _, object := range objects {
		err = errors.Join(err, controlPlane.objects.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)))
	}
	return err
}

func manifests() ([]*unstructured.Unstructured, error) {
	paths, err := filepath.Glob("../manifests/*.yaml")
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
			object := &unstructured.Unstructured{}
			if err := decoder.Decode(object); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// A cluster is one test's turn at the control plane. It plays the user, the
// controllers and the kubelet.
type cluster struct {
	testing.TB
	admin *kubernetes.Clientset
	// dir holds the files that a Deployment mounts: at first the shipped ones, with every action on.
	dir string
}

func newCluster(t testing.TB) *cluster {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("set KUBEBUILDER_ASSETS to a folder that has kube-apiserver and etcd")
	}
	controlPlane.once.Do(func() { controlPlane.err = startControlPlane(t.Context()) })
	require.NoError(t, controlPlane.err)
	c := &cluster{TB: t, admin: controlPlane.admin, dir: t.TempDir()}
	shipped, err := c.admin.CoreV1().ConfigMaps(system).Get(t.Context(), "berth-config", metav1.GetOptions{})
	require.NoError(t, err)
	for name, text := range shipped.Data {
		c.mount(name, strings.Replace(text, "actions: allocate", "actions: allocate, requeue, reclaim, preempt", 1))
	}
	t.Cleanup(func() {
		ctx, now, all := context.Background(), *metav1.NewDeleteOptions(0), metav1.ListOptions{}
		require.NoError(t, errors.Join(
			c.admin.CoreV1().Pods(namespace).DeleteCollection(ctx, now, all),
			c.admin.CoreV1().Nodes().DeleteCollection(ctx, now, all),
			c.admin.CoreV1().Events(namespace).DeleteCollection(ctx, now, all),
			c.admin.PolicyV1().PodDisruptionBudgets(namespace).DeleteCollection(ctx, now, all),
			c.admin.CoordinationV1().Leases(system).DeleteCollection(ctx, now, all),
			c.admin.CoreV1().ConfigMaps(system).DeleteCollection(ctx, now, metav1.ListOptions{FieldSelector: "metadata.name!=berth-config"}),
		))
	})
	return c
}

// mount replaces a file in one step, as the kubelet does.
func (c *cluster) mount(name, text string) {
	path := filepath.Join(c.dir, name)
	require.NoError(c, os.WriteFile(path+".new", []byte(text), 0o600))
	require.NoError(c, os.Rename(path+".new", path))
}

// amounts takes names and quantities in turn.
func amounts(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for i := 0; i < len(pairs); i += 2 {
		list[corev1.ResourceName(pairs[i])] = resource.MustParse(pairs[i+1])
	}
	return list
}

func (c *cluster) addNode(name string, allocatable ...string) {
	c.addLabelledNode(name, "", allocatable...)
}

// addLabelledNode takes labels such as "zone=a,rack=1".
func (c *cluster) addLabelledNode(name, labelled string, allocatable ...string) {
	set, err := labels.ConvertSelectorToLabelsMap(labelled)
	require.NoError(c, err)
	set[corev1.LabelHostname] = name
	list := amounts(append([]string{"cpu", "8", "memory", "32Gi", "pods", "110"}, allocatable...)...)
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set}, Status: corev1.NodeStatus{Capacity: list, Allocatable: list}}
	_, err = c.admin.CoreV1().Nodes().Create(c.Context(), node, metav1.CreateOptions{})
	require.NoError(c, err)
}

func (c *cluster) patchNode(name, patch string) {
	_, err := c.admin.CoreV1().Nodes().Patch(c.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	require.NoError(c, err)
}

type podOption func(*corev1.Pod)

func newPod(name string, options ...podOption) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: map[string]string{}, Annotations: map[string]string{}},
		Spec:       corev1.PodSpec{SchedulerName: "berth", Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}
	for _, option := range options {
		option(pod)
	}
	return pod
}

func asks(pairs ...string) podOption {
	return func(p *corev1.Pod) {
		p.Spec.Containers[0].Resources = corev1.ResourceRequirements{Requests: amounts(pairs...), Limits: amounts(pairs...)}
	}
}

func label(key, value string) podOption { return func(p *corev1.Pod) { p.Labels[key] = value } }

func annotation(key, value string) podOption {
	return func(p *corev1.Pod) { p.Annotations[key] = value }
}

func inGang(name string, minimum int) podOption {
	return func(p *corev1.Pod) {
		p.Annotations["scheduling.k8s.io/group-name"] = name
		p.Annotations["scheduling.volcano.sh/group-min-member"] = fmt.Sprint(minimum)
	}
}

func urgent(p *corev1.Pod) { p.Spec.PriorityClassName = "high" }

// on is a pod that has a node from the start.
func on(node string) podOption { return func(p *corev1.Pod) { p.Spec.NodeName = node } }

func ownedBy(owner *unstructured.Unstructured) podOption {
	return func(p *corev1.Pod) {
		p.OwnerReferences = append(p.OwnerReferences, *metav1.NewControllerRef(owner, owner.GroupVersionKind()))
	}
}

// foreignOnA is a pod that another scheduler has put on the node "a".
func foreignOnA(p *corev1.Pod) { p.Spec.SchedulerName, p.Spec.NodeName = "other", "a" }

// shuns gives the pod required anti-affinity to the pods of an app.
func shuns(app string) podOption {
	return spec(`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
  {topologyKey: zone, labelSelector: {matchLabels: {app: ` + app + `}}}]}}`)
}

// spec sets fields of the pod's spec from YAML.
func spec(text string) podOption {
	return func(p *corev1.Pod) {
		if err := yaml.UnmarshalStrict([]byte(text), &p.Spec); err != nil {
			panic(err)
		}
	}
}

func (c *cluster) addPod(name string, options ...podOption) *corev1.Pod {
	pod := newPod(name, options...)
	pod, err := c.admin.CoreV1().Pods(pod.Namespace).Create(c.Context(), pod, metav1.CreateOptions{})
	require.NoError(c, err)
	return pod
}

func (c *cluster) pod(name string) *corev1.Pod {
	pod, err := c.admin.CoreV1().Pods(namespace).Get(c.Context(), name, metav1.GetOptions{})
	require.NoError(c, err)
	return pod
}

func (c *cluster) patchPod(name, patch string, subresource ...string) {
	_, err := c.admin.CoreV1().Pods(namespace).Patch(c.Context(), name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	require.NoError(c, err)
}

// removePod is the kubelet's last word on a pod.
func (c *cluster) removePod(name string) {
	require.NoError(c, c.admin.CoreV1().Pods(namespace).Delete(c.Context(), name, *metav1.NewDeleteOptions(0)))
}

func (c *cluster) await(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(c, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// runs waits for the pod's bind, starts it as the kubelet would, and returns its node.
func (c *cluster) runs(name string) string {
	c.Helper()
	defer func() {
		if c.Failed() {
			c.Logf("%s says: %s", name, translate.ScheduledCondition(c.pod(name)).Message)
		}
	}()
	c.await(name+" is bound", func() bool { return c.pod(name).Spec.NodeName != "" })
	c.patchPod(name, `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`, "status")
	return c.pod(name).Spec.NodeName
}

// waits waits until the scheduler has seen the pod and gives this reason for not binding it.
func (c *cluster) waits(name, reason string) {
	c.Helper()
	var last string
	defer func() {
		if c.Failed() {
			c.Logf("%s last waited for: %s", name, last)
		}
	}()
	c.await(name+" waits for "+reason, func() bool {
		pod := c.pod(name)
		require.Empty(c, pod.Spec.NodeName, "%s is bound", name)
		condition := translate.ScheduledCondition(pod)
		last = condition.Message
		return condition.Status == corev1.ConditionFalse && strings.Contains(condition.Message, reason)
	})
}

func (c *cluster) terminating(name string) bool { return c.pod(name).DeletionTimestamp != nil }

func (c *cluster) awaitEviction(name string) {
	c.Helper()
	c.await(name+" is evicted", func() bool { return c.terminating(name) })
}

// settle returns once the scheduler has judged every pod event so far, since it
// has explained a pod that came after them.
func (c *cluster) settle() {
	c.Helper()
	c.addPod("probe", asks("example.com/nowhere", "1"))
	c.waits("probe", "")
	c.removePod("probe")
}

// events returns the messages of a pod's events that have this reason.
func (c *cluster) events(name, reason string) []string {
	list, err := c.admin.CoreV1().Events(namespace).List(c.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=" + name + ",reason=" + reason})
	require.NoError(c, err)
	var messages []string
	for _, event := range list.Items {
		messages = append(messages, event.Message)
	}
	return messages
}

func (c *cluster) awaitEvent(name, reason, text string) {
	c.Helper()
	c.await(fmt.Sprintf("%s has a %s event with %q", name, reason, text), func() bool {
		return strings.Contains(strings.Join(c.events(name, reason), "\n"), text)
	})
}

// bindPod binds a pod as another program would.
func (c *cluster) bindPod(name, node string) {
	require.NoError(c, c.admin.CoreV1().Pods(namespace).Bind(c.Context(), &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Target: corev1.ObjectReference{Name: node},
	}, metav1.CreateOptions{}))
}

// forget removes a pod of any namespace, even after the test has ended.
func (c *cluster) forget(pod *corev1.Pod) {
	require.NoError(c, c.admin.CoreV1().Pods(pod.Namespace).Delete(context.Background(), pod.Name, *metav1.NewDeleteOptions(0)))
}

// addNamespace makes a namespace for good: no controller runs that could finish deleting one.
func (c *cluster) addNamespace(name string, labels map[string]string) {
	_, err := c.admin.CoreV1().Namespaces().Create(c.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}, metav1.CreateOptions{})
	require.NoError(c, client.IgnoreAlreadyExists(err))
}
