package place

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// Best returns the node for one task: a preferred one that suits it, or else the
// one with the highest score that passes every filter, or nil.
func (p *Placer) Best(t *store.Task, view store.View) *store.Node {
	for _, h := range p.hooks.Preferences {
		if h.Plugin.Busy {
			continue
		}
		p.hooks.Inside = h.Plugin.ID
		n := h.Call(t)
		if p.hooks.Inside = 0; n != nil && p.Suits(t, n, view) {
			return n
		}
	}
	judge := p.ranks.Judge(t.Shape)
	switch {
	case len(p.hooks.Scorers) > 0:
		return p.scan(judge, t, view)
	case len(p.hooks.Filters) == 0:
		return judge.Best(view)
	}
	return p.firstToPass(judge, t, view)
}

func (p *Placer) firstToPass(judge *rank.Judge, t *store.Task, view store.View) *store.Node {
	for n := range judge.Ranked(view) {
		if p.filter(t, n, view) == nil {
			return n
		}
	}
	return nil
}

// scan visits every node, as a scorer that sees the session demands.
func (p *Placer) scan(judge *rank.Judge, t *store.Task, view store.View) (best *store.Node) {
	highest := int64(rank.None)
	for _, n := range p.store.ByName() {
		score := judge.Score(n, view)
		if score == rank.None || p.filter(t, n, view) != nil {
			continue
		}
		if score += p.hooks.Score(p.candidate(t, n, view)); score > highest {
			best, highest = n, score
		}
	}
	return best
}

// Suits reports whether the task has room on the node and passes every filter there.
func (p *Placer) Suits(t *store.Task, n *store.Node, view store.View) bool {
	ok, _ := p.Judge(t, n, view)
	return ok
}

// Judge is Suits, and also returns the refusal of a filter that sees the session, if that is why not.
func (p *Placer) Judge(t *store.Task, n *store.Node, view store.View) (bool, *hook.Refusal) {
	judge := p.ranks.Judge(t.Shape)
	if t.Nominated == n && !judge.Takes(n, view) || t.Nominated != n && judge.Score(n, view) == rank.None {
		return false, nil
	}
	refusal := p.filter(t, n, view)
	return refusal == nil, refusal
}

func (p *Placer) filter(t *store.Task, n *store.Node, view store.View) *hook.Refusal {
	if len(p.hooks.Filters) == 0 {
		return nil
	}
	refusal := p.hooks.Filter(p.candidate(t, n, view))
	if refusal == nil {
		return nil
	}
	if p.hooks.Trace.Watch(n); p.ask.Need > 1 {
		// Which earlier tasks the filter sees follows the room on every node.
		p.hooks.Trace.Needs |= hook.AnyNode
	}
	return refusal
}

func (p *Placer) candidate(t *store.Task, n *store.Node, view store.View) hook.Candidate {
	// A copy, since the hook's own what-ifs change the node.
	p.room = append(p.room[:0], p.gauge.Room(n, view)...)
	return hook.Candidate{Task: t, Node: n, State: store.StateOf(n, view, p.room, 0), View: view}
}
