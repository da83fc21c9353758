package place

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// Best returns the node for one task: a preferred one that suits it, or else the
// one with the highest score that passes every filter, or nil.
func (p *Placer) Best(a *Ask, t *store.Task, view store.View) *store.Node {
	a.Meter.Spend(1)
	if n := a.Hooks.Preferred(t, func(n *store.Node) bool { return p.Suits(a, t, n, view) }); n != nil {
		return n
	}
	judge := p.ranks.Judge(t.Shape)
	switch {
	case len(a.Hooks.Scorers) > 0:
		return p.scan(a, judge, t, view)
	case len(a.Hooks.Filters) == 0:
		return judge.Best(view)
	}
	return p.firstToPass(a, judge, t, view)
}

func (p *Placer) firstToPass(a *Ask, judge *rank.Judge, t *store.Task, view store.View) *store.Node {
	for n := range judge.Ranked(view) {
		if p.filter(a, t, n, view) == nil {
			return n
		}
	}
	return nil
}

// scan visits every node, as a scorer that sees the session demands.
func (p *Placer) scan(a *Ask, judge *rank.Judge, t *store.Task, view store.View) (best *store.Node) {
	highest := int64(rank.None)
	for _, n := range p.store.ByName() {
		score := judge.Score(n, view)
		if score == rank.None || p.filter(a, t, n, view) != nil {
			continue
		}
		if score += a.Hooks.Score(p.candidate(t, n, view)); score > highest {
			best, highest = n, score
		}
	}
	return best
}

// Suits reports whether the task has room on the node and passes every filter there.
func (p *Placer) Suits(a *Ask, t *store.Task, n *store.Node, view store.View) bool {
	ok, _ := p.Judge(a, t, n, view)
	return ok
}

// Judge is Suits, and also returns the refusal of a filter that sees the session, if that is why not.
func (p *Placer) Judge(a *Ask, t *store.Task, n *store.Node, view store.View) (bool, *hook.Refusal) {
	judge := p.ranks.Judge(t.Shape)
	if t.Nominated == n && !judge.Takes(n, view) || t.Nominated != n && judge.Score(n, view) == rank.None {
		return false, nil
	}
	refusal := p.filter(a, t, n, view)
	return refusal == nil, refusal
}

func (p *Placer) filter(a *Ask, t *store.Task, n *store.Node, view store.View) *hook.Refusal {
	if len(a.Hooks.Filters) == 0 {
		return nil
	}
	refusal := a.Hooks.Filter(p.candidate(t, n, view))
	if refusal == nil {
		return nil
	}
	a.Found.RefusedOn = append(a.Found.RefusedOn, n)
	a.Found.RefusedInGang = a.Found.RefusedInGang || a.Need > 1
	return refusal
}

func (p *Placer) candidate(t *store.Task, n *store.Node, view store.View) hook.Candidate {
	// A copy, since the hook's own what-ifs change the node.
	p.room = append(p.room[:0], p.gauge.Room(n, view)...)
	return hook.Candidate{Task: t, Node: n, State: store.StateOf(n, view, p.room, 0), View: view}
}
