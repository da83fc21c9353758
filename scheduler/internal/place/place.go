// Package place finds nodes for a gang, one task at a time, each seeing the earlier ones.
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
	ranks      *rank.Ranks
	exhaustive bool

	ask    Ask
	placed []hook.Assignment
	gauge  store.Gauge
	room   store.Vector
}

// New returns a placer. If exhaustive, it takes no shortcuts.
func New(s *store.Store, hooks *hook.Set, ranks *rank.Ranks, exhaustive bool) *Placer {
	return &Placer{store: s, hooks: hooks, ranks: ranks, exhaustive: exhaustive}
}

// Fit returns the first of the ask's choices that is admitted and fits in a view.
func (p *Placer) Fit(a *Ask, view store.View) ([]hook.Assignment, bool) {
	a.View = view
	for i := range a.Choices() {
		if a.Choose(i); p.try(a) {
			return p.placed, true
		}
	}
	if !a.flexible() {
		return nil, false
	}
	for _, order := range a.orders {
		if p.fill(a, order) && p.try(a) {
			return p.placed, true
		}
	}
	return nil, false
}

// FitClaims is Fit for a job whose own claims have been lifted. It tries the
// claimed tasks first, and as a last resort exactly where they were claimed.
func (p *Placer) FitClaims(a *Ask, view store.View) ([]hook.Assignment, bool) {
	a.View = view
	if a.Use(a.Job.Claims); len(a.Tasks) == a.Need && p.try(a) {
		return p.placed, true
	}
	if len(a.Parts) > 1 || len(a.Job.Claims) != a.Need {
		if placed, ok := p.Fit(a, view); ok {
			return placed, true
		}
	}
	ok := p.HoldsClaims(a, view)
	return p.placed, ok
}

// HoldsClaims reports whether the job's lifted claims are still a good placement of what it is missing.
func (p *Placer) HoldsClaims(a *Ask, view store.View) bool {
	p.placed = p.placed[:0]
	for _, t := range a.Job.Claims {
		p.placed = append(p.placed, hook.Assignment{Task: t, Node: t.Nominated})
	}
	return !a.Extra && len(p.placed) == a.Need && p.Holds(a, view, p.placed)
}

// Holds reports whether a given placement is admitted and fits in a view.
func (p *Placer) Holds(a *Ask, view store.View, placed []hook.Assignment) bool {
	a.View = view
	if a.UseAssigned(placed); a.Hooks.Admit(&a.Request) != nil {
		return false
	}
	defer p.store.Rollback(p.store.Mark())
	for i, at := range placed {
		if !p.Suits(a, at.Task, at.Node, view) {
			return false
		}
		p.show(a, at, i == len(placed)-1)
	}
	return a.Hooks.CheckPlacement(&a.Request, placed) == nil
}

// show places a task in the trial, unless nobody is left to see it.
func (p *Placer) show(a *Ask, at hook.Assignment, last bool) {
	if !last || len(a.Hooks.PlacementChecks) > 0 {
		p.store.TryPlace(at.Task, at.Node)
	}
}

// try asks for admission of the request's tasks, and places them in order.
func (p *Placer) try(a *Ask) bool {
	if a.Hooks.Admit(&a.Request) != nil {
		return false
	}
	p.Note(a)
	if len(a.Tasks) > 1 && !p.exhaustive && a.Found.Census == nil && !p.totalRoom(a) {
		return false
	}
	defer p.store.Rollback(p.store.Mark())
	p.placed = p.placed[:0]
	for i, t := range a.Tasks {
		at := hook.Assignment{Task: t, Node: p.Best(a, t, a.View)}
		if at.Node == nil {
			p.takeCensus(t, a, i)
			return false
		}
		p.placed = append(p.placed, at)
		p.show(a, at, i == len(a.Tasks)-1)
	}
	if a.Hooks.CheckPlacement(&a.Request, p.placed) != nil {
		a.Found.PlacementRefused = true
		return false
	}
	return true
}

// Note records that the request was admitted, so that room is what it waits for.
func (p *Placer) Note(a *Ask) {
	a.Found.Admitted = true
	a.Found.Unlike = a.Unlike()
	a.Found.Filtered = len(p.hooks.CachedFilters) > 0 && p.Filtered(a)
}

// Filtered reports whether a cached filter has a say on any of the ask's tasks.
func (p *Placer) Filtered(a *Ask) bool {
	return slices.ContainsFunc(a.Parts, func(part Part) bool { return p.ranks.Judge(part.Shape).Filtered() })
}

// totalRoom reports whether the whole cluster has as much room as the request.
func (p *Placer) totalRoom(a *Ask) bool {
	for _, want := range a.Total {
		room := p.store.Spare.At(want.ID)
		if a.View == store.Later {
			room += p.store.Releasing.At(want.ID)
		}
		if room < want.Value {
			return false
		}
	}
	return true
}

// fill puts in the request as many tasks of each part in turn as fit, and reports whether those are enough.
func (p *Placer) fill(a *Ask, order []int) bool {
	p.Note(a)
	defer p.store.Rollback(p.store.Mark())
	a.tasks = a.tasks[:0]
	for _, part := range order {
		for _, t := range a.Parts[part].Tasks {
			n := p.Best(a, t, a.View)
			if n == nil {
				break
			}
			if a.tasks = append(a.tasks, t); len(a.tasks) == a.Need {
				a.Use(a.tasks)
				return true
			}
			p.store.TryPlace(t, n)
		}
	}
	return false
}
