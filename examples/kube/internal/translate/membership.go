package translate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/examples/kube/internal/watch"
)

const (
	// maxOwners is as deep as the followed kinds nest: a Deployment's ReplicaSet, or a CronJob's Job.
	maxOwners = 2
	// grouperPatience is how long a pod waits for KAI's pod-grouper, which may have been removed.
	grouperPatience = 30 * time.Second
)

var kaiGroups = schema.GroupResource{Group: "scheduling.run.ai", Resource: "podgroups"}

// A membership is what a pod says about its whole job.
type membership struct {
	// name is the gang's, as namespace/name. peers, unless nil, are all the gangs that make up the job.
	name  string
	peers []string
	// object stands for the gang's PodGroup, which need not exist.
	object Topic
	// role is the leaf of the gang's roles that the pod belongs to, and policy counts from 1 the policy that made it.
	role   string
	policy int

	// A minimum of zero says nothing.
	minimum, priority int
	topology          dialect.Topology
	// quota is "" for the default one. named says that it is no mere fallback.
	quota string
	named bool
	// protected is for Job.NonPreemptible.
	protected   bool
	eviction    rules.Eviction
	annotations map[string]string
}

// NamedGang returns the gang that a pod itself names, in its namespace.
func NamedGang(pod *corev1.Pod) dialect.Ref {
	if g := pod.Spec.SchedulingGroup; g != nil && g.PodGroupName != nil {
		return dialect.Ref{Family: dialect.Kubernetes, Name: *g.PodGroupName}
	}
	return dialect.KeysOf(pod).Gang()
}

// sources are the objects besides the pod that may have a say about it.
type sources struct {
	// owners has the pod's controller first.
	owners []*watch.Owner
	gang   dialect.Ref
	// group is the zero value if there is no PodGroup.
	group dialect.GroupSpec
}

// keys returns the keys of all of them, the most specific first.
func (s *sources) keys(pod dialect.Keys) []dialect.Keys {
	all := []dialect.Keys{pod, s.group.Keys}
	for _, owner := range s.owners {
		all = append(all, dialect.KeysOf(owner))
	}
	return all
}

func (r *reading) readMembership() {
	s := &sources{owners: r.readOwners()}
	r.readGang(s)
	m := &r.out.gang
	m.priority = int(schedulinghelpers.PodPriority(r.pod))
	m.topology = s.group.Topology
	class := s.group.PriorityClass
	for _, keys := range s.keys(r.keys) {
		m.topology = cmp.Or(m.topology, keys.Topology())
		class = cmp.Or(class, keys.PriorityClass())
	}
	if found := r.priorities[class]; found != nil {
		m.priority = int(found.Value)
	}
	for _, picked := range []map[string]string{s.group.Keys.ForTask(), s.group.Keys.ForJob(), r.keys.ForJob()} {
		for key, value := range picked {
			r.annotateJob(key, value)
		}
	}
	policy := r.pod.Spec.PreemptionPolicy
	m.eviction.NeverPreempts = s.group.NeverPreempts || policy != nil && *policy == corev1.PreemptNever
	m.eviction.Delay = s.group.PreemptionDelay
	m.eviction.Releasable = s.group.Releasable

	r.readRole(&s.group)
	queue := r.readQueue(s)
	r.readProtection(s, queue, cmp.Or(class, r.pod.Spec.PriorityClassName))
}

func (r *reading) annotateJob(key, value string) {
	m := &r.out.gang
	if m.annotations == nil {
		m.annotations = map[string]string{}
	}
	m.annotations[key] = value
}

func (r *reading) readOwners() (owners []*watch.Owner) {
	for ref := metav1.GetControllerOfNoCopy(r.pod); ref != nil && len(owners) < maxOwners; {
		if _, followed := watch.OwnerResource(ref); !followed {
			break
		}
		topic := OwnerTopic(ref.UID)
		r.dependOn(topic)
		owner := r.owners[topic]
		if owner == nil {
			if !r.absent[topic] {
				r.out.UnseenOwner = ref
			}
			break
		}
		owners = append(owners, owner)
		ref = metav1.GetControllerOfNoCopy(owner)
	}
	return owners
}

// readGang finds the pod's job, its PodGroup and its minimum.
func (r *reading) readGang(s *sources) {
	m := &r.out.gang
	namespace := r.pod.Namespace
	var ownerMinimum int
	var err error
	s.gang = NamedGang(r.pod)
	if len(s.owners) > 0 {
		ownerMinimum, err = dialect.KeysOf(s.owners[0]).Minimum()
		together := slices.ContainsFunc(s.keys(r.keys), func(k dialect.Keys) bool { return k.Topology() != dialect.Topology{} })
		if s.gang.Name == "" && (ownerMinimum > 0 || err != nil || together) {
			// Volcano's controller will give the gang this name, if it runs.
			s.gang = dialect.Ref{Family: dialect.Volcano, Name: "podgroup-" + string(s.owners[0].UID)}
			ownerMinimum = max(ownerMinimum, 1)
		}
	}
	if err != nil {
		r.obstruct("the pod's owner: %v", err)
	}
	if end := r.pod.CreationTimestamp.Add(grouperPatience); r.scheduler == dialect.KAIName && r.served[kaiGroups] != nil &&
		NamedGang(r.pod).Name == "" && time.Now().Before(end) {
		r.out.Expires = end
	}

	if s.gang.Name != "" {
		m.name = namespace + "/" + s.gang.Name
		m.object = GroupTopic(s.gang.Family, namespace, s.gang.Name)
		r.dependOn(m.object)
		if g := r.groups[m.object]; g != nil {
			s.group = g.Spec
		}
	}
	if s.group.Fault != "" {
		r.obstruct("%s", s.group.Fault)
	}
	podMinimum, err := r.keys.Minimum()
	if s.gang.Name == "" || s.group.Loose {
		r.out.Task.Job = "pod/" + namespace + "/" + r.pod.Name
		m.minimum = 1
		if podMinimum > 1 {
			r.out.Warnings = append(r.out.Warnings, "the pod states a minimum but names no gang, so it is scheduled alone")
		}
		return
	}
	if err != nil {
		r.obstruct("%v", err)
	}
	r.out.Task.Job = "gang/" + m.name
	m.minimum = max(s.group.Minimum, podMinimum, ownerMinimum)
	r.readPeers(s)
}

// readPeers makes one job of the gangs that Koordinator binds together.
func (r *reading) readPeers(s *sources) {
	m := &r.out.gang
	for _, keys := range []dialect.Keys{r.keys, s.group.Keys} {
		peers, err := keys.Peers()
		if err != nil {
			r.obstruct("%v", err)
		}
		m.peers = append(m.peers, peers...)
	}
	m.peers = slices.DeleteFunc(m.peers, func(peer string) bool { return peer == m.name })
	if len(m.peers) == 0 {
		m.peers = nil
		return
	}
	m.peers = slices.Compact(slices.Sorted(slices.Values(append(m.peers, m.name))))
	r.out.Task.Job = "gangs/" + strings.Join(m.peers, "+")
	m.role = m.name
}

func (r *reading) readRole(g *dialect.GroupSpec) {
	m := &r.out.gang
	if m.peers != nil {
		return
	}
	for i, policy := range g.Policies {
		if role, ok := roleByPolicy(policy, r.pod); ok {
			m.role = role
			m.policy = i + 1
			return
		}
	}
	if len(g.Roles.Children) > 0 {
		m.role = r.keys.Get(g.RoleKey)
	}
}

func roleByPolicy(policy dialect.Policy, pod *corev1.Pod) (string, bool) {
	if policy.Selector != nil {
		if selector, err := metav1.LabelSelectorAsSelector(policy.Selector); err != nil || !selector.Matches(labels.Set(pod.Labels)) {
			return "", false
		}
	}
	role := policy.Name + "/"
	for _, key := range policy.Keys {
		value, ok := pod.Labels[key]
		if !ok {
			return "", false
		}
		role += value + "/"
	}
	return strings.TrimSuffix(role, "/"), policy.Selector != nil || len(policy.Keys) > 0
}

// readQueue finds the pod's quota, and takes on what that asks of its pods.
func (r *reading) readQueue(s *sources) *quota {
	m := &r.out.gang
	tree := r.tree()
	var ref dialect.Ref
	if r.pod.Spec.SchedulerName == r.scheduler {
		ref = r.namedQueue(s)
	}
	m.named = ref.Name != "" && !dialect.IsDefault(ref.Name)
	if m.named {
		m.quota = tree.resolve(ref)
	} else {
		m.quota = cmp.Or(tree.ofNamespace[r.pod.Namespace], tree.resolve(ref), tree.fallback)
	}

	q := tree.byName[m.quota]
	var preemptAfter, reclaimAfter *time.Duration
	for above := range tree.upFrom(q) {
		if above.spec.Closed != "" {
			r.obstruct("%s", above.spec.Closed)
		}
		preemptAfter = cmp.Or(preemptAfter, above.spec.PreemptAfter)
		reclaimAfter = cmp.Or(reclaimAfter, above.spec.ReclaimAfter)
	}
	m.eviction.PreemptAfter = *cmp.Or(preemptAfter, new(time.Duration))
	m.eviction.ReclaimAfter = *cmp.Or(reclaimAfter, new(time.Duration))
	if q != nil {
		m.eviction.Unreclaimable = q.spec.Unreclaimable
		r.requireOfNodes(requirements("", q.spec.Required)...)
		for _, preferred := range requirements("", q.spec.Preferred) {
			g := &r.out.group
			g.NodePreferences = append(g.NodePreferences, berth.NodePreference{Weight: berth.MaxWeight, Requirements: []berth.Requirement{preferred}})
		}
	}
	return q
}

// namedQueue returns the first queue that anything names. A built-in default, which
// webhooks and CRDs fill in unasked, gives way to any other.
func (r *reading) namedQueue(s *sources) (named dialect.Ref) {
	refs := []dialect.Ref{{Family: s.gang.Family, Name: s.group.Queue}}
	for _, owner := range slices.Backward(s.owners) {
		if ref := dialect.KeysOf(owner).Queue(); ref.Family == dialect.KAI {
			refs = append(refs, ref)
		}
	}
	for _, keys := range s.keys(r.keys) {
		refs = append(refs, keys.Queue())
	}
	r.dependOn(namespaceTopic(r.pod.Namespace))
	if namespace := r.namespaces[r.pod.Namespace]; namespace != nil {
		refs = append(refs, dialect.KeysOf(namespace).Queue())
	}
	for _, ref := range refs {
		if ref.Name != "" && !dialect.IsDefault(ref.Name) {
			return ref
		}
		if named.Name == "" {
			named = ref
		}
	}
	return named
}

func (r *reading) readProtection(s *sources, q *quota, class string) {
	m := &r.out.gang
	var p dialect.Protection
	p.AddKAI(s.group.Preemptibility)
	ofKAI := r.scheduler == dialect.KAIName || s.gang.Family == dialect.KAI || class == "build" || class == "inference"
	for _, keys := range s.keys(r.keys) {
		p.Add(keys)
		ofKAI = ofKAI || keys.Queue().Family == dialect.KAI
	}
	r.out.Warnings = append(r.out.Warnings, p.Warnings...)

	critical := r.pod.Namespace == metav1.NamespaceSystem || strings.HasPrefix(r.pod.Spec.PriorityClassName, "system-")
	forbidden := p.Forbids || ofKAI && !p.KAIDecided && m.priority >= dialect.KAIProtectedPriority
	m.protected = forbidden && !critical && r.tree().boundsProtected(q, r.out.group)
	m.eviction.Spared = (forbidden || critical) && !m.protected
}
