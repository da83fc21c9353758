package elasticquota

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A history knows how much of each resource each quota has used lately.
//
// Invariant: a record changes only when its quota's use does. The ticks since then are
// worked out when it is read, so they need no wake-up, and no answer depends on when cycles ran.
type history struct {
	decay decay
	// records are sorted by quota and resource, and byName has the same ones.
	records []*record
	byName  map[subject]*record
	// capacities are those that the records' present use is a fraction of. It is nil until the first survey.
	capacities map[cache.Resource]int64
	// surveyedAt is the revision of the last survey.
	surveyedAt uint64
	// encoded is nil if a record has changed since it was made.
	encoded []byte
	// awaited says that a job is parked for its aged entitlement, with no tick to wake it.
	awaited bool
}

type subject struct{ quota, resource string }

func (s subject) compare(other subject) int {
	return cmp.Or(strings.Compare(s.quota, other.quota), strings.Compare(s.resource, other.resource))
}

// A record is a quota's usage of a resource at a tick, and its use ever since.
type record struct {
	subject
	tick           int64
	usage, present fraction
}

func newHistory(halfLife time.Duration) *history {
	return &history{decay: decayOf(halfLife), byName: map[subject]*record{}}
}

// at returns the usage at a later tick. Each tick makes it (1 - a) x usage + a x present,
// and so leaves 1 - a of the distance between the two.
func (r *record) at(tick int64, d decay) fraction {
	left := d.over(tick - r.tick)
	if r.usage >= r.present {
		return r.present + fraction(left.of(uint64(r.usage-r.present)))
	}
	return r.present - fraction(left.of(uint64(r.present-r.usage)))
}

// usage returns a quota's decayed use of a resource, as a fraction of capacity.
func (h *history) usage(quota, resource string, tick int64) fraction {
	if r := h.byName[subject{quota, resource}]; r != nil {
		return r.at(tick, h.decay)
	}
	return 0
}

// settled reports whether no later tick will change any quota's usage of a resource.
func (h *history) settled(resource string, tick int64) bool {
	return !slices.ContainsFunc(h.records, func(r *record) bool {
		return r.resource == resource && r.at(tick, h.decay) != r.present
	})
}

// observe takes in a change of use, at the time at which it counts.
func (h *history) observe(s *scheduler.Session, e scheduler.Event) {
	q, inQuota := e.Quota()
	shape, ofTask := e.Shape()
	switch kind := e.Kind(); {
	case h.capacities == nil, kind == scheduler.QuotaChanged, h.resized(s.Cluster()):
		h.survey(s)
	case !inQuota:
	case kind == scheduler.JobChanged:
		for r := range s.Cluster().Resources() {
			h.sampleUpward(s, q, r)
		}
	case ofTask && (kind == scheduler.TaskPlaced || kind == scheduler.TaskGone):
		for r := range shape.Requests() {
			h.sampleUpward(s, q, r)
		}
	}
}

func (h *history) resized(cluster cache.Cluster) bool {
	for r, capacity := range h.capacities {
		if cluster.Capacity(r) != capacity {
			return true
		}
	}
	return false
}

// survey samples everything, once for a run of changes.
func (h *history) survey(s *scheduler.Session) {
	if h.capacities != nil && h.surveyedAt == s.Revision() {
		return
	}
	h.capacities, h.surveyedAt = map[cache.Resource]int64{}, s.Revision()
	cluster := s.Cluster()
	for _, r := range slices.Clone(h.records) {
		_, hasQuota := cluster.Quota(r.quota)
		_, hasResource := cluster.Resource(r.resource)
		if !hasQuota || !hasResource {
			h.note(s, r.subject, 0)
		}
	}
	for q := range cluster.Quotas() {
		for r := range cluster.Resources() {
			h.sample(s, q, r)
		}
	}
}

func (h *history) sampleUpward(s *scheduler.Session, leaf cache.Quota, r cache.Resource) {
	for q, ok := leaf, true; ok; q, ok = q.Parent() {
		h.sample(s, q, r)
	}
}

func (h *history) sample(s *scheduler.Session, q cache.Quota, r cache.Resource) {
	r = r.Exact()
	used, capacity := q.Used(r), s.Cluster().Capacity(r)
	if used > 0 {
		h.capacities[r] = capacity
	}
	h.note(s, subject{q.Name(), r.Name()}, fractionOf(used, capacity))
}

// note says what a quota uses from now on.
func (h *history) note(s *scheduler.Session, of subject, present fraction) {
	r, tick := h.byName[of], tickAt(s.Now())
	switch {
	case r == nil && present == 0, r != nil && r.present == present:
		return
	case r == nil:
		h.forget(tick)
		h.add(&record{subject: of, tick: tick, present: present})
	default:
		r.usage, r.tick, r.present = r.at(tick, h.decay), max(tick, r.tick), present
	}
	h.encoded = nil
	if h.awaited {
		h.awaited = false
		s.Wake(CodeBorrow)
	}
}

func (h *history) add(r *record) {
	at, _ := slices.BinarySearchFunc(h.records, r.subject, func(r *record, s subject) int { return r.compare(s) })
	h.records = slices.Insert(h.records, at, r)
	h.byName[r.subject] = r
}

// forget drops the records that have decayed to nothing, each time that their number is a power of two.
func (h *history) forget(tick int64) {
	if n := len(h.records); n&(n-1) != 0 {
		return
	}
	h.records = slices.DeleteFunc(h.records, func(r *record) bool {
		gone := r.present == 0 && r.at(tick, h.decay) == 0
		if gone {
			delete(h.byName, r.subject)
		}
		return gone
	})
}
