package dialect

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Koordinator's two kinds began as those of scheduler-plugins, and have the same specs.

const (
	koordinatorQuotaPrefix = "quota.scheduling.koordinator.sh/"
	koordinatorRoot        = "koordinator-root-quota"
	koordinatorDefault     = "koordinator-default-quota"
	koordinatorSystem      = "koordinator-system-quota"
)

func readKoordinatorGroup(u *unstructured.Unstructured) metav1.Object {
	return readPlainGroup(u, Koordinator)
}

func readKoordinatorQuota(u *unstructured.Unstructured) metav1.Object {
	q := readElasticQuota(u, Koordinator)
	s := &q.Spec
	labels := u.GetLabels()
	annotations := u.GetAnnotations()
	s.Root = q.Name == koordinatorRoot
	if parent := labels[koordinatorQuotaPrefix+"parent"]; parent != koordinatorRoot {
		s.Quota.Parent = parent
	}
	s.Quota.NoLend = labels[koordinatorQuotaPrefix+"allow-lent-resource"] == "false"

	if text := annotations[koordinatorQuotaPrefix+"shared-weight"]; text != "" {
		var weights corev1.ResourceList
		if err := json.Unmarshal([]byte(text), &weights); err != nil {
			s.warn("shared-weight is ignored: %v", err)
		} else {
			s.Quota.Weights = Amounts(weights)
		}
	}
	if text := annotations[koordinatorQuotaPrefix+"namespaces"]; text != "" {
		if err := json.Unmarshal([]byte(text), &s.Namespaces); err != nil {
			s.warn("namespaces is ignored: %v", err)
		}
	}
	if q.Name == q.Namespace {
		s.Namespaces = append(s.Namespaces, q.Namespace)
	}
	return q
}
