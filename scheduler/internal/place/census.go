package place

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// takeCensus counts the nodes by what keeps a task off them, if the findings ask for that and have no count yet.
func (p *Placer) takeCensus(t *store.Task, a *Ask, fitted int) {
	c := a.Found.Census
	if c == nil || c.Taken {
		return
	}
	plain := a.View == store.Now && !a.Displaces
	if plain && c.Like != nil && c.Like.Plain {
		*c = *c.Like
		return
	}
	*c = Census{Taken: true, Plain: plain, Fitted: fitted, Needed: a.Need, Barred: map[store.Bar]int{}, Lacking: map[string]int{}}
	judge, lacking := p.ranks.Judge(t.Shape), make([]int, len(t.Shape.Request))
	for _, n := range p.store.ByName() {
		room := p.gauge.Room(n, a.View)
		switch {
		case !n.Kind.Accepts(t.Shape):
			c.Barred[n.Kind.Bar(t.Shape)]++
		case room.Covers(t.Shape.Request):
			if veto := judge.Veto(store.StateOf(n, a.View, room, 0)); veto.Refusal != nil {
				countRefusal(c, veto)
			} else if judge.Score(n, a.View) == rank.None {
				c.Held++
			}
		case n.Idle.Covers(t.Shape.Request):
			c.Held++
		default:
			for i, want := range t.Shape.Request {
				if room.At(want.ID) < want.Value {
					lacking[i]++
				}
			}
		}
	}
	for i, nodes := range lacking {
		if nodes > 0 {
			c.Lacking[t.Shape.Request[i].Resource.Name] = nodes
		}
	}
}

func countRefusal(c *Census, v hook.Veto) {
	i := slices.IndexFunc(c.Refused, func(r Refused) bool { return r.Plugin == v.Plugin && r.Code == v.Code })
	if i < 0 {
		i, c.Refused = len(c.Refused), append(c.Refused, Refused{Veto: v})
	}
	c.Refused[i].Nodes++
}
