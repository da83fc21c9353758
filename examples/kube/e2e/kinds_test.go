package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// The heads of the objects that tests write.
const (
	volcanoGroup     = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\n"
	volcanoQueue     = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\n"
	hyperNode        = "apiVersion: topology.volcano.sh/v1alpha1\nkind: HyperNode\n"
	pluginsGroup     = "apiVersion: scheduling.x-k8s.io/v1alpha1\nkind: PodGroup\n"
	pluginsQuota     = "apiVersion: scheduling.x-k8s.io/v1alpha1\nkind: ElasticQuota\n"
	koordinatorGroup = "apiVersion: scheduling.sigs.k8s.io/v1alpha1\nkind: PodGroup\n"
	koordinatorQuota = "apiVersion: scheduling.sigs.k8s.io/v1alpha1\nkind: ElasticQuota\n"
	kaiGroup         = "apiVersion: scheduling.run.ai/v2alpha2\nkind: PodGroup\n"
	kaiQueue         = "apiVersion: scheduling.run.ai/v2\nkind: Queue\n"
	kaiTopology      = "apiVersion: kai.scheduler/v1alpha1\nkind: Topology\n"
	bindRequest      = "apiVersion: scheduling.run.ai/v1alpha2\nkind: BindRequest\n"
)

type kind struct {
	head, plural       string
	namespaced, status bool
}

var (
	// usualKinds are there for every test.
	usualKinds = []kind{
		{volcanoGroup, "podgroups", true, false},
		{volcanoQueue, "queues", false, true},
		{hyperNode, "hypernodes", false, true},
		{pluginsGroup, "podgroups", true, true},
		{koordinatorGroup, "podgroups", true, false},
		{koordinatorQuota, "elasticquotas", true, false},
		{kaiGroup, "podgroups", true, true},
		{kaiQueue, "queues", false, true},
		{kaiTopology, "topologies", false, false},
	}
	pluginsQuotaKind = kind{pluginsQuota, "elasticquotas", true, true}
	bindRequestKind  = kind{bindRequest, "bindrequests", true, true}
)

func parse(text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		panic(err)
	}
	return object
}

// definition returns the project's own CRD if BERTH_DATA has it, and otherwise one that takes any fields.
func (k kind) definition() (*apiextensionsv1.CustomResourceDefinition, error) {
	gvk, scope, subresources := parse(k.head).GroupVersionKind(), "Cluster", "{}"
	if k.namespaced {
		scope = "Namespaced"
	}
	if k.status {
		subresources = "{status: {}}"
	}
	text := fmt.Appendf(nil, `
metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: %[2]s
  names: {plural: %[1]s, kind: %[3]s}
  scope: %[4]s
  versions:
    - {name: %[5]s, served: true, storage: true, subresources: %[6]s,
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`,
		k.plural, gvk.Group, gvk.Kind, scope, gvk.Version, subresources)
	if data := os.Getenv("BERTH_DATA"); data != "" {
		paths, err := filepath.Glob(filepath.Join(data, "crds", "*", gvk.Group+"_"+k.plural+".yaml"))
		if len(paths) > 0 {
			text, err = os.ReadFile(paths[0])
		}
		if err != nil {
			return nil, err
		}
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return crd, yaml.Unmarshal(text, crd)
}

func installKinds(kinds ...kind) error {
	options := envtest.CRDInstallOptions{MaxTime: 2 * patience}
	for _, k := range kinds {
		crd, err := k.definition()
		if err != nil {
			return err
		}
		options.CRDs = append(options.CRDs, crd)
	}
	_, err := envtest.InstallCRDs(controlPlane.env.Config, options)
	return err
}

// install adds a kind for the length of the test.
func (c *cluster) install(k kind) {
	require.NoError(c, installKinds(k))
	c.Cleanup(func() {
		ctx := context.Background()
		crd := parse("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}")
		crd.SetName(k.plural + "." + parse(k.head).GroupVersionKind().Group)
		require.NoError(c, controlPlane.objects.Delete(ctx, crd))
		c.await(crd.GetName()+" is gone", func() bool {
			return apierrors.IsNotFound(controlPlane.objects.Get(ctx, client.ObjectKeyFromObject(crd), crd))
		})
	})
}

// apply makes an object of any kind for the length of the test, with its status if it has one.
func (c *cluster) apply(text string) *unstructured.Unstructured {
	c.Helper()
	object := parse(text)
	if object.GetNamespace() == "" {
		object.SetNamespace(namespace) // the client drops it where the kind has none
	}
	status := object.Object["status"]
	require.NoError(c, controlPlane.objects.Create(c.Context(), object, client.FieldValidation("Strict")))
	c.Cleanup(func() {
		require.NoError(c, client.IgnoreNotFound(controlPlane.objects.Delete(context.Background(), object, client.PropagationPolicy("Background"))))
	})
	if status != nil {
		object.Object["status"] = status
		require.NoError(c, controlPlane.objects.Status().Update(c.Context(), object))
	}
	return object
}

// patch merges YAML into an object, or into its status.
func (c *cluster) patch(object *unstructured.Unstructured, text string) {
	c.Helper()
	data, err := yaml.ToJSON([]byte(text))
	require.NoError(c, err)
	patch := client.RawPatch(types.MergePatchType, data)
	if strings.HasPrefix(text, "status:") {
		require.NoError(c, controlPlane.objects.Status().Patch(c.Context(), object, patch))
	} else {
		require.NoError(c, controlPlane.objects.Patch(c.Context(), object, patch))
	}
}

// field reads an object again, and prints what it has at a path.
func (c *cluster) field(object *unstructured.Unstructured, path ...string) string {
	err := controlPlane.objects.Get(c.Context(), client.ObjectKeyFromObject(object), object)
	if apierrors.IsNotFound(err) {
		return ""
	}
	require.NoError(c, err)
	if value, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...); found {
		return fmt.Sprint(value)
	}
	return ""
}

// awaitField waits until the object has this text at a path.
func (c *cluster) awaitField(object *unstructured.Unstructured, text string, path ...string) {
	c.Helper()
	c.await(fmt.Sprintf("%s has %q at %q", object.GetName(), text, path), func() bool {
		value := c.field(object, path...)
		return value != "" && strings.Contains(value, text)
	})
}

// addJob makes a Job with this metadata. No controller runs, so it has no pods.
func (c *cluster) addJob(metadata string) *unstructured.Unstructured {
	return c.apply("apiVersion: batch/v1\nkind: Job\nmetadata: " + metadata +
		"\nspec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: none}]}}}")
}
