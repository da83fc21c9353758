package main

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Every other test shows that the shipped RBAC is enough. This one shows that none of it is spare.
func TestEveryPermissionIsUsed(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	c.addNode("a", gpu, "1")
	c.budget(0)
	// A server that cannot stream a list is asked for a plain one.
	tap.refuse("WATCH nodes", http.StatusUnprocessableEntity)
	tap.refuse("WATCH pods", http.StatusUnprocessableEntity)
	c.start(tap)
	c.addPod("guarded", asks(gpu, "1"), label("app", "guarded"))
	c.runs("guarded")
	c.addPod("urgent", asks(gpu, "1"), urgent)

	clusterRole, err := c.admin.RbacV1().ClusterRoles().Get(t.Context(), "berth", metav1.GetOptions{})
	require.NoError(t, err)
	role, err := c.admin.RbacV1().Roles(system).Get(t.Context(), "berth", metav1.GetOptions{})
	require.NoError(t, err)
	for _, permission := range permissions(slices.Concat(clusterRole.Rules, role.Rules)) {
		c.await("the program uses "+permission, func() bool { return tap.used(permission) })
	}
}

func permissions(rules []rbacv1.PolicyRule) (all []string) {
	for _, rule := range rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				all = append(all, verb+" "+resource)
			}
		}
	}
	return all
}

// used reports whether a request has needed a permission, such as "create pods/binding".
func (t *tap) used(permission string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	verbs := map[string]string{"GET": "get", "WATCH": "watch", "POST": "create", "PUT": "update", "PATCH": "patch"}
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.answers)), func(request string) bool {
		method, path, _ := strings.Cut(request, " ")
		verb, parts := verbs[method], strings.Split(path, "/")
		if len(parts) > 1 {
			parts = slices.Delete(parts, 1, 2)
		} else if verb == "get" {
			verb = "list"
		}
		return permission == verb+" "+strings.Join(parts, "/")
	})
}
