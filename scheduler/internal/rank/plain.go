package rank

import (
	"iter"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/topo"
)

// plain is the rule itself: it keeps nothing from one call to the next.
type plain struct{ raters }

func newPlain(s *store.Store, hooks *hook.Set) *plain {
	p := &plain{}
	p.raters = raters{store: s, hooks: hooks, finder: p}
	return p
}

func (p *plain) Rater(shape *store.Shape) *Rater {
	r := p.newRater(shape)
	return &r
}

func (p *plain) Best(q Query) *store.Node { return bestOf(q, p.nodesOf(q.Scope)) }

func (p *plain) Ranked(q Query) iter.Seq[*store.Node] { return sorted(q, p.nodesOf(q.Scope)) }

func (p *plain) Rooms(q RoomQuery) *topo.Tree {
	r := newRooms(q)
	r.refresh(p.store, q)
	return r.tree
}

func (p *plain) Tidy() {}

func (r *raters) nodesOf(scope *store.Domain) []*store.Node {
	if scope == nil {
		return r.store.Slots
	}
	return scope.Nodes
}

type scored struct {
	node  *store.Node
	score int64
}

func (a scored) beats(b scored) bool {
	return a.score > b.score || a.score == b.score && a.score != None && a.node.Name < b.node.Name
}

// bestOf scores each of some nodes, and returns the best or nil.
func bestOf(q Query, nodes []*store.Node) *store.Node {
	best := scored{score: None}
	for _, n := range nodes {
		if next := (scored{n, q.Score(n)}); next.beats(best) {
			best = next
		}
	}
	return best.node
}

// sorted scores each of some nodes, and yields them best first.
func sorted(q Query, nodes []*store.Node) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		order := heap.Order[scored]{Less: scored.beats}
		var rest []scored
		for _, n := range nodes {
			if score := q.Score(n); score != None {
				order.Push(&rest, scored{n, score})
			}
		}
		for len(rest) > 0 {
			if !yield(order.Remove(&rest, 0).node) {
				return
			}
		}
	}
}
