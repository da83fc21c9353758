package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

// Every other test shows that the shipped RBAC is enough. This one shows that none of it is spare.
func TestEveryPermissionIsUsed(t *testing.T) {
	c := newCluster(t)
	c.install(pluginsQuotaKind)
	c.install(bindRequestKind)
	tap := c.newTap()
	tap.refuseStreamedLists()
	c.addNode("a", gpu, "1")
	c.apply(volcanoQueue + "metadata: {name: team}")
	c.apply(volcanoGroup + "metadata: {name: job}\nspec: {minMember: 1, queue: team}")
	c.addPod("victim", asks("cpu", "8"), annotation(volcanoGang, "job"), on("a"))
	c.addPod("urgent", asks("cpu", "8"), label("volcano.sh/queue-name", "team"), urgent)
	c.addPod("share", annotation("gpu-fraction", "0.5"))
	c.addClass("local", volume.NotSupportedProvisioner, "")
	c.addClass("fast", "disk.example.com", "")
	c.addVolume("free", "local", "")
	c.addClaim("local", "local", "ReadWriteOnce")
	c.addClaim("fast", "fast", "ReadWriteOnce")
	c.addPod("stores", mounts("local"), mounts("fast"))
	for kind, version := range map[string]string{
		"ReplicaSet": "apps/v1", "Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
	} {
		c.addPod(strings.ToLower(kind), ownedBy(parse("{apiVersion: "+version+", kind: "+kind+", metadata: {name: gone, uid: "+kind+"}}")))
	}
	c.addGPUs("a", 1)
	c.addPod("device", asks(draGPU, "1"))
	tap.loseAnswer("POST pods/device/binding")
	tap.loseAnswer("POST events")
	c.start(tap)

	clusterRole, err := c.admin.RbacV1().ClusterRoles().Get(t.Context(), "berth", metav1.GetOptions{})
	require.NoError(t, err)
	role, err := c.admin.RbacV1().Roles(system).Get(t.Context(), "berth", metav1.GetOptions{})
	require.NoError(t, err)
	for _, permission := range permissions(slices.Concat(clusterRole.Rules, role.Rules)) {
		// The server that the tests use is older than these two.
		if !strings.Contains(permission, "scheduling.k8s.io podgroups") && !strings.Contains(permission, "resourceclaims/binding") {
			c.await("the program uses "+permission, func() bool { return tap.used(permission) })
		}
	}
}

func permissions(rules []rbacv1.PolicyRule) (all []string) {
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					all = append(all, verb+" "+group+" "+resource)
				}
			}
		}
	}
	return all
}

// permissionOf returns what a request needs, such as "create  pods/binding" or "get batch jobs".
func permissionOf(r *http.Request) string {
	verbs := map[string]string{"GET": "get", "WATCH": "watch", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
	method, path, _ := strings.Cut(requestName(r), " ")
	verb, parts := verbs[method], strings.Split(path, "/")
	if len(parts) > 1 {
		parts = slices.Delete(parts, 1, 2)
	} else if verb == "get" {
		verb = "list"
	}
	var group string
	if rest, named := strings.CutPrefix(r.URL.Path, "/apis/"); named {
		group, _, _ = strings.Cut(rest, "/")
	}
	return verb + " " + group + " " + strings.Join(parts, "/")
}

func (t *tap) used(permission string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.permissions[permission]
}

// refuseStreamedLists plays a server that must be asked for a plain list.
func (t *tap) refuseStreamedLists() {
	proxy := t.proxy
	t.proxy = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("sendInitialEvents") {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}
