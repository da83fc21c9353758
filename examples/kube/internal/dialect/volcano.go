package dialect

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth/berth"
)

const (
	volcanoDefault = "default"
	volcanoRoot    = "root"
	nodeGroupLabel = "volcano.sh/nodegroup-name"
)

type volcanoTopology struct {
	Mode               string
	HighestTierAllowed *int
	HighestTierName    string
}

func (t *volcanoTopology) read() Topology {
	if t == nil {
		return Topology{}
	}
	topology := Topology{Tiered: true, TierName: t.HighestTierName, MaxTier: 1, Soft: t.Mode == "soft"}
	if t.HighestTierAllowed != nil {
		topology.MaxTier = *t.HighestTierAllowed
	} else if t.HighestTierName == "" {
		topology.Soft = true // there is no tier to insist on
	}
	return topology
}

type volcanoCondition struct {
	Type               string      `json:"type"`
	Status             string      `json:"status"`
	Reason             string      `json:"reason,omitempty"`
	Message            string      `json:"message,omitempty"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

type volcanoStatus struct {
	Phase      string             `json:"phase"`
	Running    int                `json:"running"`
	Succeeded  int                `json:"succeeded"`
	Failed     int                `json:"failed"`
	Conditions []volcanoCondition `json:"conditions"`
}

func readVolcanoGroup(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			MinMember                int
			MinTaskMember            map[string]int
			MinResources             corev1.ResourceList
			Queue, PriorityClassName string
			NetworkTopology          *volcanoTopology
			SubGroupPolicy           []struct {
				Name                       string
				SubGroupSize, MinSubGroups int
				LabelSelector              *metav1.LabelSelector
				MatchLabelKeys             []string
				NetworkTopology            *volcanoTopology
			}
		}
		Status volcanoStatus
	}
	fault := decode(u, &o)
	g := newGroup(u, Volcano, fault, o.Spec.MinMember)
	s := &g.Spec
	s.Queue = o.Spec.Queue
	s.PriorityClass = o.Spec.PriorityClassName
	s.MinResources = Amounts(o.Spec.MinResources)
	s.Topology = o.Spec.NetworkTopology.read()

	sum := 0
	for _, name := range slices.Sorted(maps.Keys(o.Spec.MinTaskMember)) {
		role := Role{Name: name, Minimum: max(o.Spec.MinTaskMember[name], 0)}
		s.Roles.Children = append(s.Roles.Children, role)
		sum += role.Minimum
	}
	s.RoleKey = volcanoRoleKey
	// A Volcano Job lists every task's replicas here, even if it can start with fewer.
	if sum > o.Spec.MinMember {
		s.Roles = Role{}
	}
	for _, p := range o.Spec.SubGroupPolicy {
		s.Policies = append(s.Policies, Policy{
			Name: p.Name, Selector: p.LabelSelector, Keys: p.MatchLabelKeys,
			Size: max(p.SubGroupSize, 1), MinRoles: p.MinSubGroups, Topology: p.NetworkTopology.read(),
		})
	}

	g.Status = GroupStatus{Phase: o.Status.Phase, Running: o.Status.Running, Succeeded: o.Status.Succeeded, Failed: o.Status.Failed}
	for _, c := range o.Status.Conditions {
		switch {
		case c.Status != string(metav1.ConditionTrue):
		case c.Type == "Scheduled":
			g.Status.Scheduled = true
		case c.Type == "Unschedulable":
			g.Status.Message = c.Message
		}
	}
	return g
}

// Admitted reports whether a Volcano PodGroup has left the phase in which controllers make no pods for it.
func (g *Group) Admitted() bool { return g.Status.Phase != "" && g.Status.Phase != "Pending" }

func volcanoGroupPatch(g *Group, p Progress, now time.Time) (Patch, bool) {
	want := GroupStatus{Running: p.Running, Succeeded: p.Succeeded, Failed: p.Failed, Scheduled: p.Placed >= g.Spec.Minimum}
	switch {
	case want.Scheduled && p.Placed == p.Succeeded+p.Failed:
		want.Phase = "Completed"
	case want.Scheduled:
		want.Phase = "Running"
	case p.Running > 0 && p.Waits != "":
		want.Phase = "Unknown"
		want.Message = p.Waits
	case p.Refusal != "" && !g.Admitted():
		want.Phase = "Pending"
		want.Message = p.Refusal
	default:
		want.Phase = "Inqueue"
		want.Message = p.Waits
	}
	if want == g.Status {
		return Patch{}, false
	}
	status := volcanoStatus{Phase: want.Phase, Running: want.Running, Succeeded: want.Succeeded, Failed: want.Failed}
	condition := volcanoCondition{Status: string(metav1.ConditionTrue), Message: want.Message, LastTransitionTime: metav1.NewTime(now)}
	if want.Scheduled {
		condition.Type = "Scheduled"
	} else if want.Message != "" {
		condition.Type = "Unschedulable"
		condition.Reason = "NotEnoughResources"
	}
	if condition.Type != "" {
		status.Conditions = []volcanoCondition{condition}
	}
	// This kind has no status subresource.
	return Patch{Body: statusPatch(g.ResourceVersion, status)}, true
}

// statusPatch sets the status, unless the object has changed since it was seen.
func statusPatch[T any](version string, status T) []byte {
	type metadata struct {
		ResourceVersion string `json:"resourceVersion"`
	}
	body, _ := json.Marshal(struct { // none of the statuses can fail to marshal
		Metadata metadata `json:"metadata"`
		Status   T        `json:"status"`
	}{metadata{version}, status})
	return body
}

type nodeGroups struct {
	Required  []string `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	Preferred []string `json:"preferredDuringSchedulingIgnoredDuringExecution"`
}

func (n nodeGroups) addTo(s *QueueSpec, operator corev1.NodeSelectorOperator) {
	if len(n.Required) > 0 {
		s.Required = append(s.Required, corev1.NodeSelectorRequirement{Key: nodeGroupLabel, Operator: operator, Values: n.Required})
	}
	if len(n.Preferred) > 0 {
		s.Preferred = append(s.Preferred, corev1.NodeSelectorRequirement{Key: nodeGroupLabel, Operator: operator, Values: n.Preferred})
	}
}

func readVolcanoQueue(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			Weight                  int64
			Priority                int
			Parent, DequeueStrategy string
			Capability, Deserved    corev1.ResourceList
			Guarantee               struct{ Resource corev1.ResourceList }
			Reclaimable             *bool
			Affinity                struct{ NodeGroupAffinity, NodeGroupAntiAffinity nodeGroups }
		}
		Status struct {
			State     string
			Allocated corev1.ResourceList
		}
	}
	q := newQueue(u, Volcano, "queues", decode(u, &o))
	q.Allocated = Amounts(o.Status.Allocated)
	s := &q.Spec
	s.Root = q.Name == volcanoRoot
	s.Priority = o.Spec.Priority
	s.Quota.Weight = new(max(o.Spec.Weight, 1))
	if o.Spec.Parent != volcanoRoot {
		s.Quota.Parent = o.Spec.Parent
	}
	// Volcano keeps a guarantee idle, and lends what is deserved beyond it. A quota does one or the other.
	guarantee := Amounts(o.Spec.Guarantee.Resource)
	reserves := slices.ContainsFunc(slices.Collect(maps.Values(guarantee)), func(n int64) bool { return n > 0 })
	lends := false
	for name, deserved := range Amounts(o.Spec.Deserved) {
		if deserved > guarantee[name] {
			guarantee[name] = deserved
			lends = true
		}
	}
	s.Quota.NoLend = reserves && !lends
	if reserves && lends {
		s.warn("the guarantee is lent like the rest of what is deserved")
	}
	s.setBounds(guarantee, Amounts(o.Spec.Capability))

	s.Unreclaimable = o.Spec.Reclaimable != nil && !*o.Spec.Reclaimable
	o.Spec.Affinity.NodeGroupAffinity.addTo(s, corev1.NodeSelectorOpIn)
	o.Spec.Affinity.NodeGroupAntiAffinity.addTo(s, corev1.NodeSelectorOpNotIn)
	if state := o.Status.State; state == "Closed" || state == "Closing" {
		s.Closed = fmt.Sprintf("the queue %q is %s", q.Name, state)
	}
	if o.Spec.DequeueStrategy == "fifo" {
		s.warn("dequeueStrategy fifo is not kept: a job that cannot start holds nobody up, unless the plugin reservation is on")
	}
	return q
}

// AllocatedPatch returns what makes a Volcano Queue show this usage. It is false if nothing is to be written.
func (q *Queue) AllocatedPatch(used berth.Resources) (Patch, bool) {
	// A merge patch leaves alone what it does not name.
	want := berth.Resources{}
	for name := range q.Allocated {
		want[name] = 0
	}
	maps.Copy(want, used)
	if q.Family != Volcano || maps.Equal(want, q.Allocated) {
		return Patch{}, false
	}
	status := map[string]corev1.ResourceList{"allocated": Quantities(want)}
	return Patch{Body: statusPatch(q.ResourceVersion, status), Subresource: []string{"status"}}, true
}

// A HyperNode is one domain of Volcano's network topology.
type HyperNode struct {
	metav1.ObjectMeta
	Tier     int
	TierName string
	// Children name the HyperNodes directly below.
	Children []string

	names     []string
	patterns  []*regexp.Regexp
	selectors []labels.Selector
}

// Has reports whether the node is a direct member.
func (h *HyperNode) Has(node *corev1.Node) bool {
	return slices.Contains(h.names, node.Name) ||
		slices.ContainsFunc(h.patterns, func(p *regexp.Regexp) bool { return p.MatchString(node.Name) }) ||
		slices.ContainsFunc(h.selectors, func(s labels.Selector) bool { return s.Matches(labels.Set(node.Labels)) })
}

// readHyperNode leaves out a member that cannot be read, which can only keep a gang off nodes.
func readHyperNode(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			Tier     int
			TierName string
			Members  []struct {
				Type     string
				Selector struct {
					ExactMatch struct{ Name string }
					RegexMatch struct{ Pattern string }
					LabelMatch *metav1.LabelSelector
				}
			}
		}
	}
	decode(u, &o)
	h := &HyperNode{ObjectMeta: identity(u), Tier: o.Spec.Tier, TierName: o.Spec.TierName}
	for _, member := range o.Spec.Members {
		switch s := member.Selector; {
		case member.Type == "HyperNode":
			h.Children = append(h.Children, s.ExactMatch.Name)
		case s.LabelMatch != nil:
			if selector, err := metav1.LabelSelectorAsSelector(s.LabelMatch); err == nil {
				h.selectors = append(h.selectors, selector)
			}
		case s.RegexMatch.Pattern != "":
			if pattern, err := regexp.Compile(s.RegexMatch.Pattern); err == nil {
				h.patterns = append(h.patterns, pattern)
			}
		default:
			h.names = append(h.names, s.ExactMatch.Name)
		}
	}
	return h
}
