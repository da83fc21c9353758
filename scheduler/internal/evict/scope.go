package evict

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// ampleEffort is how many tasks are priced, over all scopes, before estimates are trusted to rule any out.
const ampleEffort = 512

// A scope is a set of nodes that could hold all of the ask: a required domain, or a plugin's set. Nil is every node.
type scope struct {
	nodes *store.Domain
	// estimate is about what its victims cost. Its importance is one that they cannot beat.
	estimate cost
	doubts   doubt
}

// cheapestScope returns the cheapest plan of the greedy passes in any one scope, so that victims
// are never scattered over several. It also returns the scopes in which their failure proved nothing.
func (s *search) cheapestScope(domains []*store.Domain) (best draft, doubtful []scope) {
	for i, sc := range s.ranked(domains) {
		if best.found() && !s.worthPricing(&sc, &best, i) {
			break
		}
		s.ask.Scope = sc.nodes
		d := s.quick()
		if !d.found() && !s.proof.greedyIsComplete() {
			sc.doubts, s.failure.Doubted = s.proof.doubts, true
			doubtful = append(doubtful, sc)
		}
		best = cheaperDraft(best, d)
	}
	return best, doubtful
}

// tightened returns a plan within one of the job's preferred domains if that is as cheap
// in all but running time, and otherwise the given one. Nobody more is evicted for a tighter fit.
func (s *search) tightened(wide draft, required []*store.Domain) draft {
	rules := s.ask.Job.Rules()
	if s.ask.Need < 2 || s.lead.rule != nil || rules == nil || rules.Topology == nil || rules.Topology.Preferred == "" {
		return wide
	}
	keys := rules.Topology.Levels[:slices.Index(rules.Topology.Levels, rules.Topology.Preferred)+1]
	var preferred []*store.Domain
	for _, outer := range required {
		preferred = append(preferred, cmp.Or(outer, s.store.Cluster()).Split(keys...).At(len(keys))...)
	}
	tight, _ := s.cheapestScope(preferred)
	if tight.found() && tight.cost.compareCoarsely(wide.cost) <= 0 && s.needsAll(tight) {
		return tight
	}
	return wide
}

// needsAll reports whether none of a draft's victims could stay, even if the ask may go anywhere (G4).
func (s *search) needsAll(d draft) bool {
	s.ask.Scope = nil
	spared := s.draft(func() ([]hook.Assignment, bool) {
		for _, v := range d.victims {
			s.leaveAs(v)
		}
		return slices.Clone(d.placed), true
	})
	return len(spared.victims) == len(d.victims)
}

// worthPricing reports whether a scope, which has so many before it, may be cheaper than the best so far.
func (s *search) worthPricing(sc *scope, best *draft, before int) bool {
	switch {
	case sc.estimate.importance != best.cost.importance:
		return sc.estimate.importance < best.cost.importance
	case before*s.ask.Need < ampleEffort:
		return true
	}
	return before < 2 && sc.estimate.compare(best.cost) < 0
}

// ranked returns the domains that could have room, the most promising first.
func (s *search) ranked(domains []*store.Domain) (list []scope) {
	for _, nodes := range domains {
		list = append(list, scope{nodes: nodes})
	}
	if len(list) < 2 {
		return list
	}
	kept := list[:0]
	for _, sc := range list {
		if estimate, ok := s.estimate(sc.nodes.Nodes); ok {
			kept = append(kept, scope{nodes: sc.nodes, estimate: estimate})
		}
	}
	slices.SortStableFunc(kept, func(a, b scope) int { return a.estimate.compare(b.estimate) })
	return kept
}

// A supply is the slots that victims could add on one node, with the bound of the first.
type supply struct {
	cost  cost
	slots int64
}

// estimate adds up the bounds of the cheapest nodes that would give the ask's main part its room. It is false if all would not.
func (s *search) estimate(nodes []*store.Node) (cost, bool) {
	part, total := s.mainPart(), cost{importance: math.MinInt64}
	lacking := int64(len(part.Tasks))
	if s.ask.Varies() {
		// Other parts may stand in for it.
		return total, true
	}
	var supplies []supply
	for _, n := range nodes {
		if !couldHold(n, part.Shape) {
			continue
		}
		free := s.reader.Read(n, store.Later).Slots(part.Shape)
		lacking -= free
		if c, ok := s.boundOn(n, part.Shape); ok {
			supplies = append(supplies, supply{c, s.slotsWithoutPool(n, part.Shape) - free})
		}
	}
	slices.SortFunc(supplies, func(a, b supply) int { return cmp.Or(a.cost.compare(b.cost), cmp.Compare(b.slots, a.slots)) })
	for _, sup := range supplies {
		if slots := min(sup.slots, lacking); slots > 0 {
			total = cost{importance: sup.cost.importance, count: total.count + sup.cost.count, lost: total.lost + sup.cost.lost}
			lacking -= slots
		}
	}
	return total, lacking <= 0
}

// slotsWithoutPool returns how many tasks of a shape a node could take at most, with all of the pool's gone.
func (s *search) slotsWithoutPool(n *store.Node, shape *store.Shape) int64 {
	s.scratch = s.reader.Read(n, store.Later).Copy(s.scratch)
	for _, t := range n.Tasks {
		if s.inReach(t) {
			s.scratch.Free(t)
		}
	}
	return s.scratch.Slots(shape)
}

// mainPart returns the ask's part with most tasks.
func (s *search) mainPart() place.Part {
	return slices.MaxFunc(s.ask.Parts, func(a, b place.Part) int { return cmp.Compare(len(a.Tasks), len(b.Tasks)) })
}

func (s *search) scopeNodes() []*store.Node {
	if s.ask.Scope == nil {
		return s.store.Slots
	}
	return s.ask.Scope.Nodes
}

// inScope yields the pool's running tasks on the nodes of the ask's scope.
func (s *search) inScope(yield func(*store.Task) bool) {
	if s.ask.Scope == nil {
		s.stock.all(yield)
		return
	}
	var tasks []*store.Task
	for _, n := range s.ask.Scope.Nodes {
		for _, t := range n.Tasks {
			if s.inReach(t) {
				tasks = append(tasks, t)
			}
		}
	}
	slices.SortFunc(tasks, func(a, b *store.Task) int { return store.CompareBinds(b, a) })
	slices.Values(tasks)(yield)
}
