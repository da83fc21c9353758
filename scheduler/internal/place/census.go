package place

import (
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// A Census says why no node took a task.
type Census struct {
	Taken bool
	// Plain says that it is of idle room, with no claims lifted.
	Plain bool
	// Own says that it went by the job's own rules, labels or sets of nodes, and so holds for no other job.
	Own bool
	// Like, unless nil, is that of another job of the class, which may be copied.
	Like *Census
	// Fitted tasks of Needed had found a node before it.
	Fitted, Needed int

	// Barred, Lacking, Refused and Kept count nodes by what keeps the task off them.
	Barred  map[store.Bar]int
	Lacking []Shortage
	Refused []Refused
	Kept    []Kept
	// Unlabelled counts, for each level of a topology, the nodes that lack its label.
	Unlabelled map[string]int
	// Held counts the nodes on which only other jobs' claims do.
	Held int

	// Closest, unless nil, says how close a topology came to being met.
	Closest *Closest
	// InSets says that the task had to be in one of the sets of nodes that plugins offer.
	InSets bool
}

// A Shortage is one of a task's amounts that some nodes lack.
type Shortage struct {
	store.Amount
	Nodes int
	// Most is the most that one of them has free, in the amount's own unit.
	Most int64
	// Thousandths is all that they have free on devices, and Devices counts those that have the resource as such.
	Thousandths int64
	Devices     int
}

// Refused is a cached filter's refusal with the number of nodes that it holds for.
type Refused struct {
	hook.Veto
	Nodes int
}

// Kept counts the nodes with room that a relation keeps a task off.
type Kept struct {
	Relation Relation
	Key      string
	// Unlabelled says that they lack the key.
	Unlabelled bool
	Nodes      int
}

// Closest is the domain with most room for tasks that must share one.
type Closest struct {
	// Domain is nil if no node has the labels.
	Domain      *store.Domain
	Room, Tasks int
	// Group is empty unless the topology is a named group's own.
	Group  string
	Slices []berth.Slice
	// Joins says that the tasks must go where the job's others are. Broken, unless nil, has a slice that they must complete.
	Joins  bool
	Broken *store.Domain
	// Until, unless zero, is when the job's patience ends.
	Until time.Time
}

func (a *Ask) wantsCensus() bool { return a.Found.Census != nil && !a.Found.Census.Taken && !a.quiet }

// quieten keeps failures out of the census, and returns what ends that.
func (a *Ask) quieten() (restore func()) {
	old := a.quiet
	a.quiet = true
	return func() { a.quiet = old }
}

// takeCensus counts the nodes by what keeps a task off them, and reports whether the findings wanted that.
func (p *Placer) takeCensus(a *Ask, t *store.Task) bool {
	if !a.wantsCensus() {
		return false
	}
	c, plain := a.Found.Census, a.View == store.Now && !a.Displaces
	own := a.ruled || a.wary || a.Found.Offered || a.Job.HasRoles()
	if plain && !own && c.Like != nil && c.Like.Plain && !c.Like.Own {
		*c = *c.Like
		return true
	}
	*c = Census{
		Taken: true, Plain: plain, Own: own, Fitted: len(p.placed), Needed: a.Need, InSets: a.Found.Offered,
		Barred: map[store.Bar]int{}, Unlabelled: map[string]int{},
	}
	for _, amount := range t.Shape.Request {
		c.Lacking = append(c.Lacking, Shortage{Amount: amount})
	}
	rater := p.finder.Rater(t.Shape)
	for _, n := range p.store.ByName() {
		room := p.reader.Read(n, a.View)
		switch {
		case !n.Kind.Accepts(t.Shape):
			c.Barred[n.Kind.Bar(t.Shape)]++
		case room.Fits(t.Shape):
			if veto := rater.Veto(store.StateOf(n, a.View, room.Vector, 0)); veto.Refusal != nil {
				c.countRefusal(veto)
			} else if rater.Score(n, a.View) == rank.None {
				c.Held++
			} else {
				c.countRules(a, t, n)
			}
		case n.IdleRoom().Fits(t.Shape):
			c.Held++
		default:
			c.countShortages(n, room)
		}
	}
	c.Lacking = slices.DeleteFunc(c.Lacking, func(s Shortage) bool { return s.Nodes == 0 })
	if d := a.Scope; d != nil && d.Depth > 0 {
		c.Closest = &Closest{Domain: d, Room: c.Fitted, Tasks: a.Need}
	}
	return true
}

func (c *Census) countShortages(n *store.Node, room store.Room) {
	for i := range c.Lacking {
		s := &c.Lacking[i]
		free := room.At(s.ID)
		if free >= s.Value {
			continue
		}
		s.Nodes++
		s.Most = max(s.Most, free)
		if resource := s.Resource.Plain(); len(n.Kind.Devices(resource)) > 0 {
			s.Devices++
			s.Thousandths += max(room.Thousandths(resource), 0)
		}
	}
}

func (c *Census) countRefusal(v hook.Veto) {
	i := slices.IndexFunc(c.Refused, func(r Refused) bool { return r.Plugin == v.Plugin && r.Code == v.Code })
	if i < 0 {
		i, c.Refused = len(c.Refused), append(c.Refused, Refused{Veto: v})
	}
	c.Refused[i].Nodes++
}

// countRules counts a node that has room, if it lacks a topology's label or a term keeps the task off it.
func (c *Census) countRules(a *Ask, t *store.Task, n *store.Node) {
	for _, top := range a.rulesOf(t, a.View).topologies {
		for _, level := range top.levels() {
			if _, ok := n.Kind.Labels[level]; !ok {
				c.Unlabelled[level]++
				return
			}
		}
	}
	term := a.barredBy(t, n, a.View)
	if term == nil {
		return
	}
	_, labelled := term.domainOf(n)
	i := slices.IndexFunc(c.Kept, func(k Kept) bool { return k.Relation == term.relation && k.Key == term.key && k.Unlabelled != labelled })
	if i < 0 {
		i, c.Kept = len(c.Kept), append(c.Kept, Kept{Relation: term.relation, Key: term.key, Unlabelled: !labelled})
	}
	c.Kept[i].Nodes++
}
