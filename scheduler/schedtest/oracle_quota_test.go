package schedtest_test

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler/schedtest"
)

// The oracle is docs/rules.md a second time, slow and plain, on the kit's books.
// It shares no code with the core or the plugins. This file has the quota rules.

// quotas reads the quota tree in some books. Entitlements are kept, so the demand must not change.
type quotas struct {
	*schedtest.Books
	memo *memo
	// perGPU is one GPU in the amounts here, which are thousandths once a task asks for a share.
	perGPU int64
}

// A memo is what follows from the demand in some books.
type memo struct {
	books    *schedtest.Books
	entitled map[string]map[string]int64
	wants    map[string]bool
	vague    bool
}

func quotasOf(b *schedtest.Books) quotas {
	q := quotas{b, &memo{books: b, entitled: map[string]map[string]int64{}, wants: map[string]bool{}}, 1}
	if slices.ContainsFunc(b.Tasks, func(t schedtest.Task) bool { return len(t.Share) > 0 && t.Phase != cache.Finished }) {
		q.perGPU = berth.WholeDevice
	}
	return q
}

// amount returns how much of a resource there is in a list.
func (q quotas) amount(list berth.Resources, r string) int64 {
	if r == "gpu" {
		return list[r] * q.perGPU
	}
	return list[r]
}

func (q quotas) holds(t *schedtest.Task, r string) int64 { return q.amount(t.Request, r) + t.Share[r] }

// free returns the room of a node that is not promised, once the leaving tasks are gone.
func (q quotas) free(n berth.Node, r string) int64 {
	room := q.amount(n.Allocatable, r)
	for i := range q.Tasks {
		if t := &q.Tasks[i]; t.Node == n.Name && t.Phase != cache.Leaving {
			room -= q.holds(t, r)
		}
	}
	return room
}

func isClosed(n *berth.Node) bool { return n.Cordoned || n.Drain != nil }

func (q quotas) spec(name string) *berth.Quota {
	if name == "" {
		return &berth.Quota{}
	}
	return q.Quota(name)
}

// dangling reports whether some quota's parent is missing, of which the rules say nothing.
func (q quotas) dangling() bool {
	return slices.ContainsFunc(q.Quotas, func(each berth.Quota) bool { return q.spec(each.Parent) == nil })
}

// children returns the quotas below the named one, or for "" those at the top, less the default one.
func (q quotas) children(parent string) (children []*berth.Quota) {
	for i := range q.Quotas {
		if q.Quotas[i].Parent == parent {
			children = append(children, &q.Quotas[i])
		}
	}
	return children
}

func (q quotas) leaf(name string) bool {
	return name == "" || q.Quota(name) != nil && len(q.children(name)) == 0
}

// lineage returns the quota and its ancestors, as far as they are set.
func (q quotas) lineage(name string) (all []*berth.Quota) {
	for each := q.Quota(name); each != nil; each = q.Quota(each.Parent) {
		all = append(all, each)
	}
	return all
}

func (q quotas) within(name, ancestor string) bool {
	for name != ancestor {
		each := q.Quota(name)
		if each == nil || each.Parent == "" {
			return false
		}
		name = each.Parent
	}
	return true
}

// total is the capacity: the nodes and devices that are open, and what tasks still hold on the others.
func (q quotas) total(r string) (sum int64) {
	for _, n := range q.Nodes {
		closed := isClosed(&n)
		if !closed {
			sum += q.amount(n.Allocatable, r) - int64(len(n.Unhealthy[r]))*q.perGPU
		}
		for i := 0; i < len(q.Tasks) && (closed || len(n.Unhealthy[r]) > 0); i++ {
			switch t := &q.Tasks[i]; {
			case t.Node != n.Name || !t.Placed():
			case closed:
				sum += q.holds(t, r)
			case slices.ContainsFunc(t.Devices[r], func(d int) bool { return slices.Contains(n.Unhealthy[r], d) }):
				// The generators mark one device at most.
				sum += cmp.Or(t.Share[r], q.perGPU)
			}
		}
	}
	return sum
}

// fitsEmpty says whether a job's minimum would fit the empty cluster, and whether the oracle can tell.
func (q quotas) fitsEmpty(j *schedtest.Job) (fits, sure bool) {
	empty := q.Clone()
	empty.Tasks = slices.DeleteFunc(empty.Tasks, func(t schedtest.Task) bool { return t.Job != j.Name || t.Surplus || t.Ahead })
	for i := range empty.Tasks {
		if t := &empty.Tasks[i]; t.Phase != cache.Finished {
			t.Phase, t.Node, t.Devices, t.Request, t.Share = cache.Pending, "", nil, empty.Group(t).Request, empty.Group(t).Share
		}
	}
	for i := range empty.Nodes {
		empty.Nodes[i].Cordoned, empty.Nodes[i].Drain = false, nil
	}
	t := (&rules{}).trial(quotasOf(empty), time.Time{}, j.Name)
	t.allowed = func() bool { return true }
	tasks := min(t.Missing(j.Name), t.Count(j.Name, cache.Pending))
	fits = tasks <= 0 || t.placeInDomain(tasks)
	return fits, fits || len(j.Groups) == 1 && j.Topology == nil && j.Groups[0].Topology == nil && !q.Related()
}

// wants reports whether a job adds to its quota's demand.
func (q quotas) wants(j *schedtest.Job) bool {
	wants, known := q.memo.wants[j.Name]
	if !known {
		wants = !j.Halted() && !j.Removed
		if wants && q.memo.books.Count(j.Name, cache.Running) == 0 {
			var sure bool
			wants, sure = quotasOf(q.memo.books).fitsEmpty(j)
			q.memo.vague = q.memo.vague || !sure
		}
		q.memo.wants[j.Name] = wants
	}
	return wants
}

// vague reports whether the oracle cannot tell the entitlements, since it cannot tell whether some job is impossible.
func (q quotas) vague() bool {
	for i := range q.Jobs {
		q.wants(&q.Jobs[i])
	}
	return q.memo.vague
}

// committed returns what the chosen jobs hold or are promised, once their leaving tasks are gone.
func (q quotas) committed(r string, chosen func(*schedtest.Job) bool) (sum int64) {
	for i := range q.Tasks {
		if t := &q.Tasks[i]; t.Job != "" && t.Node != "" && t.Phase != cache.Leaving && chosen(q.Job(t.Job)) {
			sum += q.holds(t, r)
		}
	}
	return sum
}

func (q quotas) usage(name, r string) int64 {
	return q.committed(r, func(j *schedtest.Job) bool { return q.within(j.Quota, name) })
}

func (q quotas) limit(spec *berth.Quota, r string) int64 {
	if _, ok := spec.Max[r]; ok {
		return q.amount(spec.Max, r)
	}
	return math.MaxInt64
}

func (q quotas) demand(spec *berth.Quota, r string) (sum int64) {
	if q.leaf(spec.Name) {
		for i := range q.Tasks {
			if t := &q.Tasks[i]; t.Job != "" && !t.Surplus && !t.Ahead && q.wants(q.Job(t.Job)) && t.Phase != cache.Finished && q.Job(t.Job).Quota == spec.Name {
				sum += q.holds(t, r)
			}
		}
	} else {
		for _, child := range q.children(spec.Name) {
			sum += q.demand(child, r)
		}
	}
	if spec.NoLend {
		least, _ := q.promised(spec, r)
		sum = max(sum, least)
	}
	return min(sum, q.limit(spec, r))
}

func (q quotas) entitlement(name, r string) int64 {
	if q.memo.entitled[r] == nil {
		q.memo.entitled[r] = map[string]int64{}
		q.share(append(q.children(""), q.spec("")), q.total(r), r)
	}
	return q.memo.entitled[r][name]
}

// ownEntitlement is that of the tasks that name the quota, which is none unless it is a leaf.
func (q quotas) ownEntitlement(name, r string) int64 {
	if !q.leaf(name) {
		return 0
	}
	return q.entitlement(name, r)
}

func (q quotas) ownUsage(name, r string) int64 {
	return q.committed(r, func(j *schedtest.Job) bool { return j.Quota == name })
}

func (q quotas) weight(spec *berth.Quota, r string) int64 {
	if w, ok := spec.Weights[r]; ok {
		return w * q.amount(berth.Resources{r: 1}, r)
	}
	if spec.Weight != nil {
		return *spec.Weight * q.amount(berth.Resources{r: 1}, r)
	}
	if _, ok := spec.Max[r]; ok {
		return q.amount(spec.Max, r)
	}
	return q.total(r)
}

type sibling struct {
	name                            string
	demand, weight, gets, remainder int64
	priority                        int
}

func (q quotas) share(specs []*berth.Quota, total int64, r string) {
	var mins int64
	for _, spec := range specs {
		least, _ := q.promised(spec, r)
		mins += least
	}
	var siblings []*sibling
	left := total
	for _, spec := range specs {
		least, _ := q.promised(spec, r)
		if total < mins {
			least, _ = scale(total, least, mins)
		}
		s := &sibling{name: spec.Name, demand: q.demand(spec, r), weight: q.weight(spec, r), priority: spec.Priority}
		s.gets = min(s.demand, least)
		siblings, left = append(siblings, s), left-s.gets
	}
	for left > 0 {
		left = deal(siblings, left)
	}
	for _, s := range siblings {
		if q.memo.entitled[r][s.name] = s.gets; !q.leaf(s.name) {
			q.share(q.children(s.name), s.gets, r)
		}
	}
}

// deal hands an amount out once, and returns the excess that goes round again.
func deal(siblings []*sibling, amount int64) (excess int64) {
	short := slices.DeleteFunc(slices.Clone(siblings), func(s *sibling) bool { return s.gets >= s.demand || s.weight == 0 })
	if len(short) > 0 {
		first := slices.MaxFunc(short, func(a, b *sibling) int { return cmp.Compare(a.priority, b.priority) }).priority
		short = slices.DeleteFunc(short, func(s *sibling) bool { return s.priority < first })
	}
	var weights int64
	for _, s := range short {
		weights += s.weight
	}
	leftover := amount
	for _, s := range short {
		var part int64
		part, s.remainder = scale(amount, s.weight, weights)
		s.gets, leftover = s.gets+part, leftover-part
	}
	slices.SortFunc(short, func(a, b *sibling) int {
		return cmp.Or(cmp.Compare(b.remainder, a.remainder), cmp.Compare(a.name, b.name))
	})
	for i, s := range short {
		if int64(i) < leftover {
			s.gets++
		}
		excess, s.gets = excess+max(s.gets-s.demand, 0), min(s.gets, s.demand)
	}
	return excess
}

// scale returns the quotient and remainder of a x b / c.
func scale(a, b, c int64) (quotient, remainder int64) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	quo, rem := bits.Div64(hi, lo, uint64(c))
	return int64(quo), int64(rem)
}

// overLimit says which hard limit a job's quota is over in a resource, or returns "".
func (q quotas) overLimit(j *schedtest.Job, r string) string {
	for _, spec := range q.lineage(j.Quota) {
		if q.usage(spec.Name, r) > q.limit(spec, r) {
			return "the max of " + spec.Name
		}
	}
	protected := func(other *schedtest.Job) bool { return other.NonPreemptible && other.Quota == j.Quota }
	named := slices.ContainsFunc(q.Quotas, func(spec berth.Quota) bool {
		_, ok := spec.Min[r]
		return ok
	})
	if j.NonPreemptible && j.Quota != "" && named && q.committed(r, protected) > q.amount(q.Quota(j.Quota).Min, r) {
		return "the min of " + j.Quota + ", for jobs that are not preemptible"
	}
	return ""
}

// unlent returns the unused min of the quotas that do not lend, other than this one and its ancestors.
// Nested ones count twice, so it errs on the high side.
func (q quotas) unlent(name, r string) (sum int64) {
	for _, spec := range q.Quotas {
		if spec.NoLend && !q.within(name, spec.Name) {
			least, _ := q.promised(&spec, r)
			sum += max(least-q.usage(spec.Name, r), 0)
		}
	}
	return sum
}

// surelyAdmits reports whether admission allows the job's usage, under the strictest reading of unlent mins.
func (q quotas) surelyAdmits(j *schedtest.Job, r string) bool {
	if q.overLimit(j, r) != "" {
		return false
	}
	unlent := q.unlent(j.Quota, r)
	if unlent == 0 {
		return true
	}
	var free int64
	for _, n := range q.Nodes {
		if !isClosed(&n) {
			free += q.free(n, r) - int64(len(n.Unhealthy[r]))*q.perGPU
			continue
		}
		// Admission comes before placement, so it cannot count on a job's taking a cordoned node.
		for t := range q.TasksOf(j.Name, cache.Running, cache.Claimed) {
			if t.Node == n.Name {
				free -= q.holds(t, r)
			}
		}
	}
	return free >= unlent && q.total(r)-q.committed(r, func(*schedtest.Job) bool { return true }) >= unlent &&
		!slices.ContainsFunc(q.lineage(j.Quota), func(spec *berth.Quota) bool { return q.usage(spec.Name, r) > q.limit(spec, r)-unlent })
}
