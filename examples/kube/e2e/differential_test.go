package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth/berth/examples/kube/internal/translate"
)

// On random clusters, Berth and the real kube-scheduler agree on whether a pod can
// be placed, and kube-scheduler accepts the node that Berth chose. BERTH_CLUSTERS sets
// how many clusters are tried, and BERTH_SEED which is the first.
func TestAgreesWithKubeScheduler(t *testing.T) {
	const podsEach = 40
	clusters, err := strconv.Atoi(cmp.Or(os.Getenv("BERTH_CLUSTERS"), "3"))
	require.NoError(t, err)
	first, err := strconv.Atoi(cmp.Or(os.Getenv("BERTH_SEED"), "1"))
	require.NoError(t, err)
	placed, refused := 0, 0
	for seed := first; seed < first+clusters; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{cluster: newCluster(t), Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			w.build(podsEach)
			w.startKubeScheduler()
			w.start(nil, "-config", "")
			for i := range podsEach {
				if w.compare(i) {
					placed++
				} else {
					refused++
				}
			}
		})
	}
	t.Logf("%d pods were placed, and %d refused", placed, refused)
	require.GreaterOrEqual(t, min(placed, refused), (placed+refused)/10, "the pods are too easy or too hard")
}

// startKubeScheduler starts it with no limit on its rate of requests. stop returns how it ended.
func (c *cluster) startKubeScheduler() (stop func() *os.ProcessState) {
	c.mount("kubeconfig", string(controlPlane.env.KubeConfig))
	c.mount("kube-scheduler.yaml", fmt.Sprintf(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: -1}
leaderElection: {resourceNamespace: %s}`, filepath.Join(c.dir, "kubeconfig"), system))
	cmd := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-scheduler"), "--config", filepath.Join(c.dir, "kube-scheduler.yaml"), "--secure-port=0")
	require.NoError(c, cmd.Start())
	stop = sync.OnceValue(func() *os.ProcessState {
		require.NoError(c, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		return cmd.ProcessState
	})
	c.Cleanup(func() { stop() })
	return stop
}

type world struct {
	*cluster
	*rand.Rand
	nodes []string
	// fresh are claims that wait for their first consumer, each for one pod.
	fresh []*unstructured.Unstructured
}

func (w *world) one(choices ...string) string { return choices[w.IntN(len(choices))] }

// maybe returns the text in one case of n.
func (w *world) maybe(n int, text string) string {
	if w.IntN(n) == 0 {
		return text
	}
	return ""
}

// some returns a list of one or two items.
func (w *world) some(item func() string) string { return "[" + item() + w.maybe(3, ", "+item()) + "]" }

func (w *world) build(pods int) {
	w.addNamespace("other", map[string]string{"team": "blue"})
	for i := range 4 + w.IntN(4) {
		name := fmt.Sprint("n", i)
		w.nodes = append(w.nodes, name)
		labelled := "size=" + w.one("1", "2", "4", "large") + w.one("", ",zone=a", ",zone=a", ",zone=b", ",zone=b", ",zone=c") + w.maybe(2, ",disk=ssd")
		w.addLabelledNode(name, labelled, "cpu", w.one("2", "4", "8"), "pods", w.one("3", "110", "110"))
		taint := fmt.Sprintf(`{"key": "own", "value": %q, "effect": %q}`, w.one("x", "y"), w.one("NoSchedule", "NoExecute", "PreferNoSchedule"))
		w.patchNode(name, fmt.Sprintf(`{"spec": {"unschedulable": %t, "taints": [%s]}}`, w.IntN(6) == 0, w.maybe(3, taint)))
		if w.IntN(2) == 0 {
			w.limitAttachments(name, w.IntN(3))
		}
	}
	for i := range 4 {
		w.addBoundClaim(fmt.Sprint("bound-", i), w.one("ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"), w.one("", "a", "b"))
	}
	w.addClass("zonal", "disk.example.com", "allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [b, c]}]}]")
	for i := range pods / 4 {
		w.fresh = append(w.fresh, w.addClaim(fmt.Sprint("fresh-", i), "zonal", "ReadWriteOnce"))
	}
	for i := range 4 + w.IntN(5) {
		in := w.one(namespace, namespace, "other")
		options := []podOption{
			spec(w.maybe(4, w.ports()) + w.maybe(4, "affinity: {podAntiAffinity: "+w.podTerms()+"}\n")),
			spec("schedulerName: " + w.one("berth", "other")), on(w.one(w.nodes...)), asks("cpu", w.one("0", "1")), w.labels(),
			func(p *corev1.Pod) { p.Namespace = in },
		}
		if in == namespace && w.IntN(3) == 0 {
			options = append(options, mounts(fmt.Sprint("bound-", w.IntN(4))))
		}
		pod := w.addPod(fmt.Sprint("runs-", i), options...)
		w.Cleanup(func() { w.forget(pod) })
	}
}

func (w *world) labels() podOption {
	app, tier := w.one("web", "db", "cache"), w.one("", "1", "2")
	return func(p *corev1.Pod) {
		p.Labels["app"] = app
		if tier != "" {
			p.Labels["tier"] = tier
		}
	}
}

func (w *world) ports() string {
	return fmt.Sprintf("containers: [{name: main, image: none, ports: [{containerPort: 80, hostPort: 80, protocol: %s, hostIP: %q}]}]\n",
		w.one("TCP", "TCP", "UDP"), w.one("", "", "10.0.0.1", "10.0.0.2"))
}

func (w *world) nodeTerm() string {
	if w.IntN(8) == 0 {
		return fmt.Sprintf("{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}", w.one("In", "NotIn"), w.one(w.nodes...))
	}
	return "{matchExpressions: " + w.some(func() string {
		return w.one(
			"{key: zone, operator: In, values: [a, c]}", "{key: zone, operator: NotIn, values: [a]}", "{key: disk, operator: Exists}",
			"{key: disk, operator: DoesNotExist}", "{key: size, operator: Gt, values: ['1']}", "{key: size, operator: Lt, values: ['4']}")
	}) + "}"
}

func (w *world) selector() string {
	return w.one(
		"{matchLabels: {app: web}}", "{matchLabels: {app: db}}", "{matchLabels: {app: cache, tier: '1'}}", "{}", "null",
		"{matchExpressions: [{key: app, operator: NotIn, values: [web]}]}", "{matchExpressions: [{key: tier, operator: Exists}]}")
}

func (w *world) podTerms() string {
	return "{requiredDuringSchedulingIgnoredDuringExecution: " + w.some(func() string {
		return fmt.Sprintf("{topologyKey: %s, labelSelector: %s%s}", w.one("zone", corev1.LabelHostname), w.selector(), w.one(
			"", "", "", ", namespaces: [other]", ", namespaceSelector: {}", ", namespaces: [default], namespaceSelector: {matchLabels: {team: blue}}"))
	}) + "}"
}

func (w *world) spread(key string) string {
	selector := w.selector()
	if selector == "{matchLabels: {app: web}}" {
		selector += w.maybe(2, ", matchLabelKeys: [tier]")
	}
	return fmt.Sprintf("{topologyKey: %s, maxSkew: %s, labelSelector: %s, %s%s%s}", key, w.one("1", "1", "2"), selector,
		w.one("whenUnsatisfiable: DoNotSchedule", "whenUnsatisfiable: DoNotSchedule, minDomains: 3", "whenUnsatisfiable: DoNotSchedule", "whenUnsatisfiable: ScheduleAnyway"),
		w.maybe(3, ", nodeAffinityPolicy: Ignore"), w.maybe(3, ", nodeTaintsPolicy: Honor"))
}

func (w *world) podSpec() string {
	spread := w.one(w.spread("zone"), w.spread(corev1.LabelHostname), w.spread("zone")+", "+w.spread(corev1.LabelHostname))
	return w.maybe(4, w.ports()) +
		w.maybe(8, "nodeSelector: {disk: ssd}\n") +
		w.maybe(2, "tolerations: ["+w.one(
			"{key: own, operator: Exists}", "{key: own, value: x, effect: NoSchedule}", "{operator: Exists}",
			"{key: node.kubernetes.io/unschedulable, operator: Exists}")+"]\n") +
		w.maybe(2, "topologySpreadConstraints: ["+spread+"]\n") +
		"affinity:\n" +
		w.maybe(3, "  nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+w.some(w.nodeTerm)+"}}\n") +
		w.maybe(4, "  podAffinity: "+w.podTerms()+"\n") +
		w.maybe(4, "  podAntiAffinity: "+w.podTerms()+"\n")
}

// compare gives one pod to each scheduler in turn, and reports whether it could be placed.
func (w *world) compare(i int) bool {
	text := w.podSpec()
	options := []podOption{spec(text), asks("cpu", w.one("0", "1", "1", "3")), w.labels()}
	if w.IntN(4) == 0 {
		options = append(options, mounts(fmt.Sprint("bound-", w.IntN(4))))
	}
	var claims [2]*unstructured.Unstructured
	if w.IntN(8) == 0 && len(w.fresh) >= 2 {
		claims, w.fresh = [2]*unstructured.Unstructured(w.fresh), w.fresh[2:]
	}
	ours, ourReason := w.try(fmt.Sprint("ours-", i), claims[0], "", options)
	theirs, theirReason := w.try(fmt.Sprint("theirs-", i), claims[1], ours, append(options, spec("schedulerName: default-scheduler")))
	pod := newPod("", options...)
	require.Equal(w, theirs, ours, "pod %d, %v, %v, %v:\n%s\nBerth: %s\nkube-scheduler: %s",
		i, pod.Labels, translate.Request(pod), pod.Spec.Volumes, strings.TrimSpace(text), ourReason, theirReason)

	// Some pods stay, so that later ones meet Berth's own.
	if ours != "" && w.IntN(4) == 0 {
		w.addPod(fmt.Sprint("stays-", i), append(options, on(ours))...)
	}
	return ours != ""
}

// try returns where a pod is bound or why it is not, and removes it. kube-scheduler
// takes a nominated node if it passes every filter, and otherwise looks further.
func (w *world) try(name string, claim *unstructured.Unstructured, nominated string, options []podOption) (node, reason string) {
	options = append([]podOption{spec("schedulingGates: [{name: test}]")}, options...)
	if claim != nil {
		options = append(options, mounts(claim.GetName()))
	}
	w.addPod(name, options...)
	if nominated != "" {
		w.patchPod(name, fmt.Sprintf(`{"status": {"nominatedNodeName": %q}}`, nominated), "status")
	}
	w.patchPod(name, `{"spec": {"schedulingGates": null}}`)
	w.await(name+" is judged", func() bool {
		if claim != nil && w.selectedNode(claim) != "" {
			w.bindClaim(claim, w.addVolume(claim.GetName(), "zonal", ""))
			claim = nil
		}
		pod := w.pod(name)
		condition := translate.ScheduledCondition(pod)
		node, reason = pod.Spec.NodeName, condition.Message
		return node != "" || condition.Reason == corev1.PodReasonUnschedulable
	})
	w.removePod(name)
	return node, reason
}
