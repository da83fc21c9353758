package place

import (
	"iter"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// maxBoundedParts is for how many parts of a gang the room in each domain is counted.
const maxBoundedParts = 8

// tighterTries is how many domains of each level below the preferred one are tried for a gang of unlike groups.
const tighterTries = 8

// Scopes yields the sets of nodes within which a search for victims must look, one
// at a time: the plugins' sets, and in those the required domains that would hold
// the ask if they were empty. For most jobs that is just nil. It yields none if a
// plugin refuses, or if the job waits only for a tighter fit, for which it never evicts.
func (p *Placer) Scopes(a *Ask) iter.Seq[*store.Domain] {
	return func(yield func(*store.Domain) bool) {
		if !a.ruled && len(a.Hooks.NodeSets) == 0 {
			yield(nil)
			return
		}
		if p.waitsForTighter(a) {
			return
		}
		for _, set := range p.offered(a) {
			for _, scope := range p.requiredIn(a, set) {
				if !yield(scope) {
					return
				}
			}
		}
	}
}

// waitsForTighter reports whether only its patience keeps the job from starting without victims.
func (p *Placer) waitsForTighter(a *Ask) bool {
	waits := func(t *topology) bool { return !a.patientUntil(t).IsZero() }
	if !a.anyRules(func(r *groupRules) bool { return slices.ContainsFunc(r.topologies, waits) }) {
		return false
	}
	defer a.quieten()()
	defer func(view store.View) { a.patient, a.View = true, view }(a.View)
	a.patient = false
	_, fits := p.Fit(a, store.Later)
	a.Found.Unsteady = a.Found.Unsteady || fits
	return fits
}

// requiredIn returns the domains of a set of nodes, one of which must hold all of the ask.
func (p *Placer) requiredIn(a *Ask, set *store.Domain) []*store.Domain {
	scopes := []*store.Domain{set}
	split := func(keys []string, depth int, within *store.Domain) {
		var next []*store.Domain
		for _, scope := range scopes {
			domains, _ := p.roomy(a, rank.RoomQuery{Empty: true, Layout: scope.Within(within).Split(keys...)}, depth)
			next = append(next, domains...)
		}
		scopes = next
	}
	shared := a.rulesOf(a.Parts[0].Tasks[0], store.Later).topologies
	for _, t := range shared {
		if t.who.Group == nil || len(a.Parts) == 1 {
			a.noteTopology(t)
			split(t.levels()[:a.required(t)], a.required(t), t.home(a.required(t)))
		}
	}
	if keys := a.nearKeys(); len(keys) > 0 {
		split(keys, len(keys), p.store.Cluster().Having(keys...))
	}
	return scopes
}

// offered returns the sets of nodes to try in turn: where several plugins offer some, what one of each have in common.
func (p *Placer) offered(a *Ask) []*store.Domain {
	scopes := []*store.Domain{a.Scope}
	if len(a.Hooks.NodeSets) == 0 || a.Scope != nil {
		return scopes
	}
	offers, ok := a.Hooks.OfferedSets(&a.Request)
	if !ok {
		return nil
	}
	for _, sets := range offers {
		a.Found.Offered = true
		var next []*store.Domain
		for _, scope := range scopes {
			for _, set := range sets {
				if d := scope.Within(p.domainOf(set)); len(d.Nodes) > 0 {
					next = append(next, d)
				}
			}
		}
		scopes = next
	}
	return scopes
}

// An offeredSet is the domain that was made of a plugin's set.
type offeredSet struct {
	nodes  []*store.Node
	domain *store.Domain
}

// domainOf returns the same domain for a set as last time if it can, so that its rankings are found again.
func (p *Placer) domainOf(set hook.NodeSet) *store.Domain {
	p.forgetOldDomains()
	known, _ := p.sets.Get(set.Name)
	if known.domain == nil || !slices.Equal(known.nodes, set.Nodes) {
		*known = offeredSet{slices.Clone(set.Nodes), store.NewDomain(set.Nodes)}
	}
	return known.domain
}

// nearKeys returns the labels of which every task will have one value, because
// each is to be near the others and none has its place yet. The first to be placed decides.
func (a *Ask) nearKeys() (keys []string) {
	if !a.ruled || a.Need == 1 {
		return nil
	}
	binds := func(t term) bool {
		t.tally.Refresh()
		return t.relation == Near && !t.soft && t.self && t.tally.Total() == 0
	}
	for _, first := range a.rulesOf(a.Parts[0].Tasks[0], a.View).terms {
		same := func(t term) bool { return t.tally == first.tally && binds(t) }
		if !a.anyRules(func(r *groupRules) bool { return !slices.ContainsFunc(r.terms, same) }) {
			keys = append(keys, first.key)
		}
	}
	return keys
}

// roomy returns the domains of a depth in which the ask could fit if each part had
// all the room to itself, the tightest first. It also says how close the closest comes.
func (p *Placer) roomy(a *Ask, q rank.RoomQuery, depth int) (list []*store.Domain, closest Closest) {
	domains := q.Layout.At(depth)
	// fits counts the tasks that each domain has room for, and short says that it has too little for a part that must start.
	fits, rooms, short := make([]int, len(domains)), make([]int, len(domains)), make([]bool, len(domains))
	need := a.Need
	if !a.Unlike() && len(a.Parts) > 1 {
		need = 1
	}
	for i, part := range a.Parts {
		if i >= maxBoundedParts {
			need -= len(part.Tasks)
			continue
		}
		q.Shape = part.Shape
		tree := p.finder.Rooms(q)
		for k, d := range domains {
			room := tree.Room(d.ID)
			fits[k] += min(room, len(part.Tasks))
			rooms[k] += room
			short[k] = short[k] || room < part.Least
		}
	}
	a.Meter.Spend(1)
	closest.Tasks = a.Need
	for k, d := range domains {
		if fits[k] >= need && !short[k] && len(d.Nodes) > 0 {
			list = append(list, d)
		}
		if room := min(fits[k]+a.Need-max(need, 1), a.Need-1); closest.Domain == nil || room > closest.Room {
			closest.Domain, closest.Room = d, room
		}
	}
	slices.SortStableFunc(list, func(x, y *store.Domain) int { return rooms[x.ID-domains[0].ID] - rooms[y.ID-domains[0].ID] })
	return list, closest
}

// fitInScope is [Placer.Fit] within the ask's scope.
func (p *Placer) fitInScope(a *Ask) bool {
	if !a.ruled {
		return p.arrange(a)
	}
	ownTopology := a.anyRules(func(r *groupRules) bool { return len(r.topologies) > 1 })
	if t := a.jobTopology(); t != nil && (a.Unlike() || ownTopology) {
		return p.fitInJobDomain(a, t)
	}
	return p.fitNear(a)
}

// fitInJobDomain tries each domain of the job's topology for all of its groups together, the narrowest first.
func (p *Placer) fitInJobDomain(a *Ask, t *topology) bool {
	a.noteTopology(t)
	required := a.required(t)
	q := rank.RoomQuery{View: a.View, Layout: a.Scope.Within(t.home(required)).Split(t.levels()...)}
	if p.fitBelow(a, t, q, required) {
		return true
	}
	domains, closest := p.roomy(a, q, required)
	p.placed = p.placed[:0]
	if len(domains) == 0 && p.takeCensus(a, a.Parts[0].Tasks[0]) {
		closest.Until, closest.Joins = a.patientUntil(t), t.placed() != nil
		a.Found.Census.Closest = &closest
	}
	return p.fitInAny(a, domains, p.fitNear)
}

// fitBelow tries the levels that are narrower than the required one.
func (p *Placer) fitBelow(a *Ask, t *topology, q rank.RoomQuery, required int) bool {
	defer a.quieten()()
	for depth := len(t.levels()); depth > required; depth-- {
		domains, _ := p.roomy(a, q, depth)
		domains = slices.DeleteFunc(domains, func(d *store.Domain) bool { return !t.allIn(d) })
		if depth > t.preferred {
			domains = domains[:min(len(domains), tighterTries)]
		}
		if p.fitInAny(a, domains, p.fitNear) {
			return true
		}
	}
	return false
}

// fitNear is arrange, and then again in each domain for tasks that are to be near each other.
func (p *Placer) fitNear(a *Ask) bool {
	if p.arrange(a) {
		return true
	}
	keys := a.nearKeys()
	if len(keys) == 0 {
		return false
	}
	layout := a.Scope.Within(p.store.Cluster().Having(keys...)).Split(keys...)
	domains, _ := p.roomy(a, rank.RoomQuery{View: a.View, Layout: layout}, len(keys))
	return p.fitInAny(a, domains, p.arrange)
}

// fitInAny fits the ask in the first of some scopes that it can.
func (p *Placer) fitInAny(a *Ask, scopes []*store.Domain, fit func(*Ask) bool) bool {
	defer a.narrow(a.Scope)()
	for _, scope := range scopes {
		a.Scope = scope
		if fit(a) {
			return true
		}
	}
	return false
}
