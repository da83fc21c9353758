package store

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// A Quota is a node of the quota tree. It stays while the host has set it or a
// job or another quota names it.
type Quota struct {
	Name string
	// Declared says that the host has set it. The default quota always is.
	Declared bool
	Spec     berth.Quota
	Parent   *Quota
	// Children are sorted by name.
	Children []*Quota

	// Usage covers the whole subtree.
	Usage
	// Victims are the quota's own running, preemptible tasks as of the last
	// commit, by rising priority. Evictable counts them.
	Victims   []*Tier
	Evictable int
	// Stretched are its own jobs for which [Job.HasExtras] is set, in no order.
	Stretched []*Job

	mins, names []Amount
	jobs        int
	store       *Store

	// demand is what [Quota.Demanded] reads.
	demand                   Vector
	demandVersion            uint64
	olderDemand, newerDemand *Quota
}

// Usage is what tasks hold or are promised.
type Usage struct {
	// Used includes Leaving, which is what is about to be freed.
	Used, Leaving, Claimed Vector
	// Protected is what non-preemptible jobs hold or are promised, and
	// ProtectedLeaving the part of it that is about to be freed.
	Protected, ProtectedLeaving Vector
}

type quotaTable struct {
	// DefaultQuota holds the jobs that name none. Its name is empty.
	DefaultQuota *Quota
	quotas       table[*Quota]
	sortedQuotas []*Quota
	guaranteed   Vector
	treeVersion  uint64
}

// TreeVersion changes whenever a quota comes, goes or changes, and whenever what [Resource.Exact] returns does.
func (t *quotaTable) TreeVersion() uint64 { return t.treeVersion }

// MinNamed reports whether the min of any quota lists the resource.
func (r *Resource) MinNamed() bool { return r.Plain().namedMins > 0 }

// Store returns the store that the quota is in.
func (q *Quota) Store() *Store { return q.store }

// Quota returns the named quota, or nil.
func (t *quotaTable) Quota(name string) *Quota { return t.quotas.byName[name] }

// Quotas returns every quota, declared or not, sorted by name.
func (t *quotaTable) Quotas() []*Quota {
	if t.sortedQuotas == nil {
		t.sortedQuotas = slices.SortedFunc(maps.Values(t.quotas.byName), compareQuotas)
	}
	return t.sortedQuotas
}

func compareQuotas(a, b *Quota) int { return strings.Compare(a.Name, b.Name) }

// Within reports whether q is the named quota or lies below it.
func (q *Quota) Within(name string) bool {
	for ; q != nil; q = q.Parent {
		if q.Name == name {
			return true
		}
	}
	return false
}

func (s *Store) quota(name string) *Quota {
	q := s.Quota(name)
	if q == nil {
		q = &Quota{Name: name, store: s}
		s.quotas.put(name, q)
		s.sortedQuotas = nil
		s.treeVersion++
	}
	return q
}

func (s *Store) forgetQuotaIfUnused(q *Quota) {
	if q != nil && !q.Declared && q.jobs == 0 && len(q.Children) == 0 {
		s.quotas.remove(q.Name)
		s.unlinkDemand(q)
		s.sortedQuotas = nil
		s.treeVersion++
	}
}

// SetQuota adds, changes or moves a valid quota.
func (s *Store) SetQuota(spec berth.Quota) error {
	spec.Min, spec.Max, spec.Weights = maps.Clone(spec.Min), maps.Clone(spec.Max), maps.Clone(spec.Weights)
	if spec.Weight != nil {
		spec.Weight = new(*spec.Weight)
	}
	old := s.Quota(spec.Name)
	if old != nil && old.Declared && reflect.DeepEqual(old.Spec, spec) {
		return nil
	}
	if err := s.CheckQuota(spec); err != nil {
		return err
	}
	names := s.intern(s.sorted(mentioned(spec), true))
	s.declare(s.quota(spec.Name), spec, s.intern(s.sorted(spec.Min, true)), names)
	return nil
}

func mentioned(spec berth.Quota) berth.Resources {
	all := berth.Resources{}
	maps.Copy(all, spec.Min)
	maps.Copy(all, spec.Max)
	maps.Copy(all, spec.Weights)
	return all
}

// CheckQuota returns the faults that a quota has in the light of the others.
func (s *Store) CheckQuota(spec berth.Quota) (err error) {
	var oldMin berth.Resources
	levels := 1
	if old := s.Quota(spec.Name); old != nil {
		oldMin, levels = old.Spec.Min, old.height()
	}
	if spec.Parent != "" && spec.Parent != spec.Name {
		parent := s.Quota(spec.Parent)
		for levels++; parent != nil && parent.Parent != nil; parent = parent.Parent {
			levels++
		}
		if s.Quota(spec.Parent).Within(spec.Name) {
			err = fault("quota", spec.Name, "parent",
				fmt.Sprintf("%q lies below it, so the quota would be its own ancestor (a cycle)", spec.Parent))
		} else if levels > berth.MaxQuotaDepth {
			err = fault("quota", spec.Name, "parent", fmt.Sprintf("the tree would have more than %d levels", berth.MaxQuotaDepth))
		}
	}
	for _, e := range s.sorted(spec.Min, false) {
		if r := s.Resource(e.name); r != nil && e.value > 0 && e.value <= berth.MaxAmount &&
			s.guaranteed.At(r.ID)-oldMin[e.name] > berth.MaxAmount-e.value {
			err = multierr.Append(err, overflow("quota", spec.Name, "min", r))
		}
	}
	if !s.hasRoomFor(s.sorted(mentioned(spec), true)) {
		err = multierr.Append(err, tooManyNames("quota", spec.Name, "limits"))
	}
	return err
}

func (q *Quota) height() int {
	below := 0
	for _, c := range q.Children {
		below = max(below, c.height())
	}
	return below + 1
}

// RemoveQuota removes a quota. Its jobs and children stay, under a name that is now unknown.
func (s *Store) RemoveQuota(name string) {
	if q := s.Quota(name); name != "" && q != nil && q.Declared {
		s.declare(q, berth.Quota{}, nil, nil)
		s.forgetQuotaIfUnused(q)
	}
}

func (s *Store) declare(q *Quota, spec berth.Quota, mins, names []Amount) {
	s.guaranteed.Add(q.mins, -1)
	s.guaranteed.Add(mins, 1)
	for _, a := range q.mins {
		a.Resource.namedMins--
	}
	for _, a := range mins {
		a.Resource.namedMins++
	}
	s.forgetTakingsIfNew()
	s.treeVersion++
	s.release(q.mins)
	s.release(q.names)
	q.Spec, q.Declared, q.mins, q.names = spec, spec.Name != "", mins, names

	var parent *Quota
	if spec.Parent != "" {
		parent = s.quota(spec.Parent)
	}
	if old := q.Parent; old != parent {
		q.link(-1)
		q.Parent = parent
		q.link(1)
		if old != nil {
			s.emit(Event{Kind: QuotaChanged, Quota: old})
			s.forgetQuotaIfUnused(old)
		}
	}
	s.emit(Event{Kind: QuotaChanged, Quota: q})
}

// link adds the quota and its usage to its ancestors, or takes them out.
func (q *Quota) link(sign int64) {
	if q.Parent == nil {
		return
	}
	i, _ := slices.BinarySearchFunc(q.Parent.Children, q, compareQuotas)
	if sign > 0 {
		q.Parent.Children = slices.Insert(q.Parent.Children, i, q)
	} else {
		q.Parent.Children = slices.Delete(q.Parent.Children, i, i+1)
	}
	for p := q.Parent; p != nil; p = p.Parent {
		p.Used.AddVector(q.Used, sign)
		p.Leaving.AddVector(q.Leaving, sign)
		p.Claimed.AddVector(q.Claimed, sign)
		p.Protected.AddVector(q.Protected, sign)
		p.ProtectedLeaving.AddVector(q.ProtectedLeaving, sign)
	}
}

// Committed returns what the subtree will hold once leaving tasks are gone and claims are met.
func (u *Usage) Committed(id int) int64 { return u.Used.At(id) - u.Leaving.At(id) + u.Claimed.At(id) }
