// Package place is the one judge of whether a gang fits, and where.
//
// [Placer.Fit] works from the outside in. It tries each set of nodes that plugins
// offer (scopes.go), in that each domain of the job's topology, and in that each
// arrangement of the job's groups (arrange.go, search.go). A group with a topology
// is then split over domains (domains.go), and each task takes its best node,
// seeing those before it (node.go, terms.go).
package place

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// A Placer works on one job at a time, and leaves the store as it found it. A
// placement that it returns is valid until its next call.
type Placer struct {
	store      *store.Store
	hooks      *hook.Set
	finder     rank.Finder
	exhaustive bool

	ask Ask
	// placed are the tasks that have found a node so far, and watchers says that something looks at the whole placement.
	placed   []hook.Assignment
	watchers bool
	rules    ruleCache
	// biases, by their first tally, and sets, by name, are of the domains of one cluster.
	cluster *store.Domain
	biases  rank.LRU[*store.Tally, bias]
	sets    rank.LRU[string, offeredSet]
	reader  store.RoomReader
	room    store.Room
}

// New returns a placer. If exhaustive, it takes no shortcuts.
func New(s *store.Store, hooks *hook.Set, finder rank.Finder, exhaustive bool) *Placer {
	return &Placer{store: s, hooks: hooks, finder: finder, exhaustive: exhaustive}
}

// forgetOldDomains lets go of what was kept for domains that nobody will ask about again.
func (p *Placer) forgetOldDomains() {
	if p.cluster != p.store.Cluster() {
		p.cluster, p.biases, p.sets = p.store.Cluster(), rank.LRU[*store.Tally, bias]{}, rank.LRU[string, offeredSet]{}
	}
}

// Fit returns a placement of one of the ask's choices that is admitted, and fits in a view and in the ask's scope.
func (p *Placer) Fit(a *Ask, view store.View) ([]hook.Assignment, bool) {
	a.View = view
	fits := false
	if !a.ruled && len(a.Hooks.NodeSets) == 0 {
		fits = p.arrange(a)
	} else {
		p.placed = p.placed[:0]
		fits = p.admitsAny(a) && p.fitInSets(a)
	}
	if !fits {
		return nil, false
	}
	return p.placed, true
}

// admitsAny reports whether some choice may be admitted, so that it is worth looking at domains.
func (p *Placer) admitsAny(a *Ask) bool {
	for i := range a.Choices() {
		a.Choose(i)
		if p.admit(a) {
			return true
		}
	}
	return a.flexible()
}

// fitInSets tries each set of nodes. Domains and sets are chosen before nodes are, so
// the ask then does without the nodes that come last, or else without as many of them as it can.
func (p *Placer) fitInSets(a *Ask) bool {
	sets := p.offered(a)
	if !p.fitInAny(a, sets, p.fitInScope) {
		return false
	}
	if !a.wary || len(sets) == 1 && !a.hasTopology() {
		return true
	}
	defer a.quieten()()
	defer func(old int) { a.latest = old }(a.latest)
	found, latest := slices.Clone(p.placed), 0
	for _, at := range found {
		latest = max(latest, p.lateness(a, at.Node))
	}
	for a.latest = 0; a.latest < latest; a.latest++ {
		if p.fitInAny(a, sets, p.fitInScope) {
			return true
		}
	}
	p.placed = found
	a.UseAssigned(found)
	return true
}

// FitClaims is Fit for a job whose own claims have been lifted. It tries the claimed
// tasks first, and as a last resort exactly where they were claimed. A job that
// chose a domain or a set tries that first, since its victims were evicted there, unless a bind failed there.
func (p *Placer) FitClaims(a *Ask, view store.View) ([]hook.Assignment, bool) {
	a.View = view
	chose := a.ruled || len(a.Hooks.NodeSets) > 0
	stays := chose && !p.claimsLate(a)
	if stays && p.HoldsClaims(a, view) {
		return p.placed, true
	}
	claimed := a.claimed()
	if !chose && claimed != nil {
		a.Use(claimed)
		if p.try(a, p.putInOrder) {
			return p.placed, true
		}
	}
	// An extra that has claims is being moved, and no other task may take its place.
	if !a.Extra && (chose || len(a.Parts) > 1 || claimed == nil) {
		if placed, ok := p.Fit(a, view); ok {
			return placed, true
		}
	}
	ok := !stays && p.HoldsClaims(a, view)
	return p.placed, ok
}

// claimed returns the job's claimed tasks if they are extras or are what it needs, and otherwise nil.
func (a *Ask) claimed() []*store.Task {
	if claims := a.Job.Claims; len(claims) > 0 && (a.Extra || a.Job.Need().MetBy(claims)) {
		return claims
	}
	return nil
}

// HoldsClaims reports whether the job's lifted claims are still a good placement of what it is missing, or of extras.
func (p *Placer) HoldsClaims(a *Ask, view store.View) bool {
	p.placed = p.placed[:0]
	for _, t := range a.claimed() {
		spot := t.ClaimedSpot()
		p.placed = append(p.placed, hook.Assignment{Task: t, Node: spot.Node, Devices: spot.Devices})
	}
	if len(p.placed) == 0 {
		return false
	}
	if p.Holds(a, view, p.placed) {
		return true
	}
	// Tasks that have come since were placed beside all the claims, which may now be even only together.
	a.even = len(p.placed) > 1 && a.Related() && p.evenTogether(a, view)
	defer func() { a.even = false }()
	return a.even && p.Holds(a, view, p.placed)
}

// evenTogether reports whether each placed task keeps to its hard spreads with all the others in place.
func (p *Placer) evenTogether(a *Ask, view store.View) bool {
	defer p.store.Rollback(p.store.Mark())
	for _, at := range p.placed {
		p.store.TryPlaceAt(at.Task, at.Spot())
	}
	return !slices.ContainsFunc(p.placed, func(at hook.Assignment) bool {
		defer p.store.Rollback(p.store.Mark())
		p.store.Try(at.Task, store.Pending, nil)
		skewed := func(t term) bool { return t.relation == Spread && !t.soft && t.penalty(at.Node) == rank.Barred }
		return slices.ContainsFunc(a.rulesOf(at.Task, view).terms, skewed)
	})
}

// Holds reports whether a given placement is admitted and fits in a view, under
// all that Fit keeps to. It chooses devices for the assignments that name none.
func (p *Placer) Holds(a *Ask, view store.View, placed []hook.Assignment) bool {
	a.View = view
	a.UseAssigned(placed)
	if !p.admit(a) || !p.inOneSet(a, placed) {
		return false
	}
	defer p.store.Rollback(p.store.Mark())
	checks := a.sliceChecks()
	for i := range placed {
		at := &placed[i]
		if !p.inPlace(a, at.Task, at.Node, view, false) || !p.Takes(a, at.Task, at.Node, view) {
			return false
		}
		if at.Devices == nil {
			at.Devices = p.Spot(at.Task, at.Node, view).Devices
		} else if !p.reader.Read(at.Node, view).FitsOn(at.Task.Shape, at.Devices) {
			return false
		}
		if i < len(placed)-1 || len(checks)+len(a.Hooks.PlacementChecks) > 0 {
			p.store.TryPlaceAt(at.Task, at.Spot())
		}
	}
	return slicesHold(checks) && a.Hooks.CheckPlacement(&a.Request, placed) == nil
}

// inOneSet reports whether one of the sets that plugins offer has all of a placement.
func (p *Placer) inOneSet(a *Ask, placed []hook.Assignment) bool {
	return len(a.Hooks.NodeSets) == 0 || slices.ContainsFunc(p.offered(a), func(set *store.Domain) bool {
		return !slices.ContainsFunc(placed, func(at hook.Assignment) bool { return !set.Has(at.Node) })
	})
}

// admit asks for admission of the request's tasks.
func (p *Placer) admit(a *Ask) bool {
	if a.Hooks.Admit(&a.Request) != nil {
		return false
	}
	p.Note(a)
	return true
}

// Note records that the request was admitted, so that room is what it waits for.
func (p *Placer) Note(a *Ask) {
	a.Found.Admitted = true
	a.Found.Unlike = a.Unlike()
	a.Found.Counted = len(a.Parts) == 1 && !a.ruled && !a.wary && len(a.Hooks.NodeSets) == 0
	a.Found.Filtered = len(p.hooks.CachedFilters) > 0 && p.Filtered(a)
}

// Filtered reports whether a cached filter has a say on any of the ask's tasks.
func (p *Placer) Filtered(a *Ask) bool {
	return slices.ContainsFunc(a.Parts, func(part Part) bool { return p.finder.Rater(part.Shape).Filtered() })
}
