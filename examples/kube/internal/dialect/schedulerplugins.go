package dialect

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func readPluginsGroup(u *unstructured.Unstructured) metav1.Object {
	return readPlainGroup(u, SchedulerPlugins)
}

func readPlainGroup(u *unstructured.Unstructured, family Family) *Group {
	var o struct{ Spec struct{ MinMember int } }
	fault := decode(u, &o)
	return newGroup(u, family, fault, o.Spec.MinMember)
}

// readPluginsQuota reads a quota that covers its namespace. No pod names it, and
// other namespaces may use the same name.
func readPluginsQuota(u *unstructured.Unstructured) metav1.Object {
	q := readElasticQuota(u, SchedulerPlugins)
	q.Spec.Quota.Name = q.Namespace + "/" + q.Name
	q.Spec.Namespaces = []string{q.Namespace}
	return q
}

func readElasticQuota(u *unstructured.Unstructured, family Family) *Queue {
	var o struct {
		Spec struct{ Min, Max corev1.ResourceList }
	}
	q := newQueue(u, family, "elasticquotas", decode(u, &o))
	q.Spec.setBounds(Amounts(o.Spec.Min), Amounts(o.Spec.Max))
	return q
}
