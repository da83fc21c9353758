package place

import (
	"cmp"
	"iter"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// Best returns the node for one task, or nil. It keeps to the ask's scope, to the
// domains that the tasks placed so far require, and to a slice that they have begun.
func (p *Placer) Best(a *Ask, t *store.Task, view store.View) *store.Node {
	r := a.rulesOf(t, view)
	if len(r.topologies) == 0 {
		return p.bestIn(a, t, view, a.Scope)
	}
	for _, top := range r.topologies {
		a.noteTopology(top)
	}
	for _, scope := range a.nextScopes(r) {
		if n := p.bestIn(a, t, view, scope); n != nil {
			return n
		}
	}
	return nil
}

// bestIn returns a node of a scope that a plugin prefers and that suits the task, or else
// the one with the highest score that passes every filter, or nil. Topologies have no say.
func (p *Placer) bestIn(a *Ask, t *store.Task, view store.View, scope *store.Domain) *store.Node {
	a.Meter.Spend(1)
	if len(a.Hooks.Preferences) > 0 {
		suits := func(n *store.Node) bool { return scope.Has(n) && p.lateness(a, n) == 0 && p.Takes(a, t, n, view) }
		if n := a.Hooks.Preferred(t, suits); n != nil {
			return n
		}
	}
	q := p.query(a, t, view, scope)
	var best *store.Node
	switch {
	case len(a.Hooks.Scorers) > 0:
		best = p.scan(a, t, q)
	case len(a.Hooks.Filters) > 0 || a.wary:
		best = p.firstToPass(a, t, q)
	default:
		best = p.finder.Best(q)
	}
	if best == nil && q.Bias != nil && !a.Found.Related {
		q.Bias = nil
		a.noteRelated(p.finder.Best(q) != nil)
	}
	return best
}

// noteRelated records whether another task's place kept one of the job's off a node.
func (a *Ask) noteRelated(barred bool) {
	if barred {
		a.Found.Related, a.Found.Personal = true, true
	}
}

func (p *Placer) query(a *Ask, t *store.Task, view store.View, scope *store.Domain) rank.Query {
	q := rank.Query{Rater: p.finder.Rater(t.Shape), View: view, Scope: scope}
	if a.ruled {
		q.Bias = p.biasOf(a.rulesOf(t, view))
	}
	return q
}

// firstToPass returns the best node that passes the filters, of those that come earliest.
func (p *Placer) firstToPass(a *Ask, t *store.Task, q rank.Query) *store.Node {
	// Mostly the very best does, and finding that alone costs no memory.
	best := p.finder.Best(q)
	switch {
	case best == nil:
		return nil
	case p.lateness(a, best) > 0:
		return p.firstBut(a, t, q, nil)
	case p.filter(a, t, best, q.View) != nil:
		return p.firstBut(a, t, q, best)
	}
	return best
}

func (p *Placer) firstBut(a *Ask, t *store.Task, q rank.Query, refused *store.Node) *store.Node {
	for n := range p.passing(a, t, q, refused) {
		return n
	}
	return nil
}

// passing yields the nodes that take a task, best first, and those that come last for its job after the
// others. It leaves out one that has been refused already, which may be nil.
func (p *Placer) passing(a *Ask, t *store.Task, q rank.Query, refused *store.Node) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		var late []*store.Node
		for n := range p.finder.Ranked(q) {
			if p.lateness(a, n) > 0 {
				late = append(late, n)
			} else if n != refused && p.filter(a, t, n, q.View) == nil && !yield(n) {
				return
			}
		}
		slices.SortStableFunc(late, func(x, y *store.Node) int { return p.lateness(a, x) - p.lateness(a, y) })
		for _, n := range late {
			if p.lateness(a, n) <= a.latest && p.filter(a, t, n, q.View) == nil && !yield(n) {
				return
			}
		}
	}
}

// bestFew returns up to so many nodes that suit a task, by their cached scores.
func (p *Placer) bestFew(a *Ask, t *store.Task, count int) (nodes []*store.Node) {
	a.Meter.Spend(1)
	for _, scope := range a.nextScopes(a.rulesOf(t, a.View)) {
		for n := range p.passing(a, t, p.query(a, t, a.View, scope), nil) {
			nodes = append(nodes, n)
			if len(nodes) == count {
				return nodes
			}
		}
	}
	return nodes
}

// scan visits every node, as a scorer that sees the session demands.
func (p *Placer) scan(a *Ask, t *store.Task, q rank.Query) (best *store.Node) {
	nodes := p.store.ByName()
	if q.Scope != nil {
		nodes = q.Scope.Nodes
	}
	var highest int64
	for _, n := range nodes {
		score := q.Score(n)
		if score == rank.None || p.lateness(a, n) > a.latest || p.filter(a, t, n, q.View) != nil {
			continue
		}
		score += a.Hooks.Score(p.candidate(t, n, q.View))
		if best == nil || cmp.Or(p.lateness(a, n)-p.lateness(a, best), cmp.Compare(highest, score), cmp.Compare(n.Name, best.Name)) < 0 {
			best, highest = n, score
		}
	}
	return best
}

// Suits reports whether [Placer.Best] could return the node.
func (p *Placer) Suits(a *Ask, t *store.Task, n *store.Node, view store.View) bool {
	return p.inPlace(a, t, n, view, true) && p.Takes(a, t, n, view)
}

// Check is Suits, and also returns the refusal if a rule or a filter that sees the
// session is why not. The culprits of a rule's are running tasks anywhere in the node's domain.
func (p *Placer) Check(a *Ask, t *store.Task, n *store.Node, view store.View) (bool, *hook.Refusal) {
	if !p.inPlace(a, t, n, view, true) {
		return false, &outOfPlace
	}
	if !p.hasRoom(t, n, view) {
		return false, nil
	}
	if a.barredBy(t, n, view) != nil {
		refusal := a.relationRefusal(t, n, view)
		a.Found.Culprits = a.Found.Culprits || len(refusal.Culprits) > 0
		return false, refusal
	}
	refusal := p.filter(a, t, n, view)
	return refusal == nil, refusal
}

var outOfPlace = hook.Refusal{Incurable: true}

// inPlace reports whether a node is in the ask's scope and the task's domains and, if asked, completes a broken slice.
func (p *Placer) inPlace(a *Ask, t *store.Task, n *store.Node, view store.View, bySlice bool) bool {
	if p.lateness(a, n) > a.latest {
		return false
	}
	if !a.ruled {
		return a.Scope.Has(n)
	}
	r := a.rulesOf(t, view)
	return a.Scope.Has(n) && a.inDomain(r, n) && (!bySlice || r.completesSlice(n))
}

// Takes reports whether the task has room on the node, and passes every hard term and filter there.
func (p *Placer) Takes(a *Ask, t *store.Task, n *store.Node, view store.View) bool {
	return p.hasRoom(t, n, view) && a.barredBy(t, n, view) == nil && p.filter(a, t, n, view) == nil
}

// hasRoom reports whether the core's rules for one node, and the cached filters, let the task go there.
func (p *Placer) hasRoom(t *store.Task, n *store.Node, view store.View) bool {
	rater := p.finder.Rater(t.Shape)
	if t.Nominated == n {
		return rater.TakesClaimed(n, view)
	}
	return rater.Score(n, view) != rank.None
}

// barredBy returns the first hard term that keeps a task off a node, or nil.
func (a *Ask) barredBy(t *store.Task, n *store.Node, view store.View) *term {
	terms := a.rulesOf(t, view).terms
	for i := range terms {
		if terms[i].soft || a.even && terms[i].relation == Spread || t.Nominated == n && terms[i].metByClaim(n) {
			continue
		}
		if terms[i].penalty(n) == rank.Barred {
			a.noteRelated(true)
			return &terms[i]
		}
	}
	return nil
}

// relationRefusal names the tasks whose leaving could lift every hard term's bar on a node.
func (a *Ask) relationRefusal(t *store.Task, n *store.Node, view store.View) *hook.Refusal {
	var culprits []*store.Task
	for _, term := range a.rulesOf(t, view).terms {
		if term.soft || term.penalty(n) != rank.Barred {
			continue
		}
		curable := false
		culprits, curable = term.appendCulprits(culprits, a.Job, n)
		if !curable {
			return &outOfPlace
		}
	}
	slices.SortFunc(culprits, func(x, y *store.Task) int {
		return cmp.Or(cmp.Compare(x.Job.Name, y.Job.Name), cmp.Compare(x.ID, y.ID))
	})
	return &hook.Refusal{Culprits: slices.Compact(culprits)}
}

// SoftScore returns what soft rules and node preferences add to a node's score for a
// task, once the leaving tasks are gone. The node need not have room. Higher is better.
func (p *Placer) SoftScore(a *Ask, t *store.Task, n *store.Node) int64 {
	score := rank.Preference(t.Shape, n)
	terms := a.rulesOf(t, store.Later).terms
	for i := range terms {
		if terms[i].soft {
			score -= terms[i].penalty(n)
		}
	}
	return score
}

func (p *Placer) filter(a *Ask, t *store.Task, n *store.Node, view store.View) *hook.Refusal {
	if len(a.Hooks.Filters) == 0 {
		return nil
	}
	refusal := a.Hooks.Filter(p.candidate(t, n, view))
	if refusal == nil {
		return nil
	}
	a.Found.Culprits = a.Found.Culprits || len(refusal.Culprits) > 0
	a.Found.RefusedOn = append(a.Found.RefusedOn, n)
	a.Found.RefusedInGang = a.Found.RefusedInGang || a.Need > 1 && (t != a.Tasks[0] || a.ruled)
	return refusal
}

func (p *Placer) candidate(t *store.Task, n *store.Node, view store.View) hook.Candidate {
	// A copy, since the hook's own what-ifs change the node.
	p.room = p.reader.Read(n, view).Copy(p.room)
	return hook.Candidate{Task: t, Node: n, State: store.StateIn(n, view, &p.room, 0), View: view}
}

// Spot returns the devices for a task that fits on a node. A share takes the device
// of its claim, or else the one with the highest score. A tie goes to the fullest.
func (p *Placer) Spot(t *store.Task, n *store.Node, view store.View) store.Spot {
	spot := p.store.SpotFor(t, n, view)
	if !t.Shape.Shared || len(p.hooks.DeviceScorers) == 0 || t.Nominated == n && slices.Equal(spot.Devices, t.ClaimedSpot().Devices) {
		return spot
	}
	share := t.Shape.Request[slices.IndexFunc(t.Shape.Request, func(a store.Amount) bool { return a.Resource.Whole != nil })]
	resource := share.Resource.Whole
	room := p.reader.Read(n, view)
	state := store.StateOf(n, view, room.Vector, 0)
	highest, least := int64(rank.None), int64(0)
	for devices := range room.Options(t.Shape) {
		d := devices.Of(resource)[0]
		score := p.hooks.RateDevice(hook.Device{Shape: t.Shape, State: state, Resource: resource, Index: d.Number})
		if score > highest || score == highest && room.FreeOn(d) < least {
			spot.Devices, highest, least = devices, score, room.FreeOn(d)
		}
	}
	return spot
}
