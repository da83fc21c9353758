package translate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
)

// A quotaTree joins the quota file and the queues of all families. A quota of the file
// replaces any object of its name. Where objects share a name, the first keeps it, and
// the others get their family's as a prefix.
type quotaTree struct {
	byName map[string]*quota
	// names has the name of each object's quota, by the name that its family uses.
	names       map[dialect.Ref]string
	ofNamespace map[string]string
	// fallback takes the pods that nothing else does.
	fallback string
	// guaranteed are the resources for which some quota names a min.
	guaranteed map[string]bool
}

type quota struct {
	berth.Quota
	// family and spec are zero for a quota of the file.
	family dialect.Family
	spec   dialect.QueueSpec
}

var familyOrder = []dialect.Family{dialect.Volcano, dialect.KAI, dialect.Koordinator, dialect.SchedulerPlugins}

// Queues returns the Queues and ElasticQuotas, in a fixed order.
func (c *Cluster) Queues() []*dialect.Queue {
	return slices.SortedFunc(maps.Values(c.queues), func(a, b *dialect.Queue) int {
		return cmp.Or(
			cmp.Compare(slices.Index(familyOrder, a.Family), slices.Index(familyOrder, b.Family)),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (c *Cluster) tree() *quotaTree {
	if c.builtTree == nil {
		c.builtTree = newQuotaTree(c.fileQuotas, c.Queues())
	}
	return c.builtTree
}

func newQuotaTree(file []berth.Quota, queues []*dialect.Queue) *quotaTree {
	t := &quotaTree{byName: map[string]*quota{}, names: map[dialect.Ref]string{}, ofNamespace: map[string]string{}, guaranteed: map[string]bool{}}
	for _, q := range file {
		t.byName[q.Name] = &quota{Quota: q}
	}
	for _, queue := range queues {
		t.add(queue)
	}
	for _, q := range t.byName {
		if q.family != "" && q.Parent != "" {
			q.Parent = cmp.Or(t.names[dialect.Ref{Family: q.family, Name: q.Parent}], q.Parent)
		}
		for resource := range q.Min {
			t.guaranteed[resource] = true
		}
	}
	return t
}

func (t *quotaTree) add(queue *dialect.Queue) {
	ref := dialect.Ref{Family: queue.Family, Name: queue.Spec.Quota.Name}
	if _, twice := t.names[ref]; twice || queue.Spec.Root {
		return
	}
	name := ref.Name
	if taken := t.byName[name]; taken != nil && taken.family != "" {
		name = string(ref.Family) + ":" + name
	}
	t.names[ref] = name
	if t.byName[name] == nil {
		q := &quota{queue.Spec.Quota, queue.Family, queue.Spec}
		q.Name = name
		q.Priority = queue.Spec.Priority
		t.byName[name] = q
	}
	for _, namespace := range queue.Spec.Namespaces {
		if t.ofNamespace[namespace] == "" || namespace == ref.Name {
			t.ofNamespace[namespace] = name
		}
	}
	if t.fallback == "" && ref.Name == ref.Family.DefaultQueue() {
		t.fallback = name
	}
}

// resolve returns the quota that a name stands for. An unknown name stays as it is,
// so that its pods wait: a slip of the pen must not get them past a cap.
func (t *quotaTree) resolve(ref dialect.Ref) string {
	if name, ok := t.names[ref]; ok {
		return name
	}
	if t.byName[ref.Name] == nil && dialect.IsDefault(ref.Name) {
		return ""
	}
	return ref.Name
}

// upFrom yields a quota, which may be nil, and its ancestors. It ends even on a cycle.
func (t *quotaTree) upFrom(q *quota) iter.Seq[*quota] {
	return func(yield func(*quota) bool) {
		for depth, q := 0, q; q != nil && depth <= berth.MaxQuotaDepth && yield(q); depth++ {
			q = t.byName[q.Parent]
		}
	}
}

// boundsProtected reports whether a protected pod must fit in its quota's min. Volcano and
// scheduler-plugins have no such rule. KAI and Koordinator have it only for the resources that
// the quota lists, whereas Berth would also take a zero for those that some other quota lists.
func (t *quotaTree) boundsProtected(q *quota, g berth.Group) bool {
	if q == nil || q.family == "" {
		return true
	}
	for _, asked := range []berth.Resources{g.Request, g.Share} {
		for resource := range asked {
			if _, listed := q.Min[resource]; t.guaranteed[resource] && !listed {
				return false
			}
		}
	}
	return q.family == dialect.KAI || q.family == dialect.Koordinator
}

// Quotas returns all quotas, with every parent before its children. In that order they
// can replace any other tree one at a time, without forming a cycle on the way.
func (c *Cluster) Quotas() []berth.Quota {
	t := c.tree()
	var quotas []berth.Quota
	depth := map[string]int{}
	for name, q := range t.byName {
		quotas = append(quotas, q.Quota)
		for range t.upFrom(q) {
			depth[name]++
		}
	}
	slices.SortFunc(quotas, func(a, b berth.Quota) int {
		return cmp.Or(cmp.Compare(depth[a.Name], depth[b.Name]), cmp.Compare(a.Name, b.Name))
	})
	return quotas
}

// QuotaName returns the name of a queue's quota, or "" if it has none.
func (c *Cluster) QuotaName(q *dialect.Queue) string {
	return c.tree().names[dialect.Ref{Family: q.Family, Name: q.Spec.Quota.Name}]
}

// Refusal says why a PodGroup's queue could never start it, or is "". Any other
// group is admitted at once, since only its pods can take a place in the order.
func (c *Cluster) Refusal(g *dialect.Group) string {
	t := c.tree()
	name := t.resolve(dialect.Ref{Family: g.Family, Name: g.Spec.Queue})
	if name != "" && t.byName[name] == nil {
		return fmt.Sprintf("the queue %q does not exist", name)
	}
	for q := range t.upFrom(t.byName[name]) {
		if q.spec.Closed != "" {
			return q.spec.Closed
		}
		for _, resource := range slices.Sorted(maps.Keys(q.Max)) {
			if g.Spec.MinResources[resource] > q.Max[resource] {
				return fmt.Sprintf("minResources has more %s than the queue %q may ever use", resource, q.Name)
			}
		}
	}
	return ""
}
