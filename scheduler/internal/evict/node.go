package evict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
)

// nodeBudget keeps one hopeless node from using up the steps of all the others.
const nodeBudget = 1024

// An option is the victims that make room for a task on one node.
type option struct {
	node    *store.Node
	victims []*store.Task
	// worst is the most important of them.
	worst *store.Task
	cost  cost
}

// cheapestNode takes the victims on the node where they cost least, and returns that node, or nil.
func (s *search) cheapestNode(t *store.Task) *store.Node {
	var best option
	// Without shortcuts the search goes on past the point where it could stop, free of charge.
	var stopped *search
	for n, bound := range s.nodesByBound(t.Shape) {
		if best.node != nil && stopped == nil && !s.mayBeat(n, bound, &best) {
			if !s.Exhaustive {
				break
			}
			stopped = new(*s)
		}
		if o, ok := s.optionOn(n, t); ok && (best.node == nil || s.beats(&o, &best)) {
			best = o
		}
		if s.spent() {
			break
		}
	}
	if stopped != nil {
		s.steps, s.ranOut, s.doubt, s.refusedSet = stopped.steps, stopped.ranOut, stopped.doubt, stopped.refusedSet
	}
	for _, v := range best.victims {
		s.takeAlone(v)
	}
	return best.node
}

func (s *search) beats(a, b *option) bool {
	if c := a.cost.compareCoarsely(b.cost); c != 0 {
		return c < 0
	}
	return cmp.Or(s.hooks.OrderVictims(a.worst, b.worst), a.cost.compare(b.cost), strings.Compare(a.node.Name, b.node.Name)) < 0
}

// mayBeat reports whether a node with that bound, or a later one, could be better than the best so far.
func (s *search) mayBeat(n *store.Node, bound cost, best *option) bool {
	if len(s.hooks.VictimOrders) > 0 {
		return bound.compareCoarsely(best.cost) <= 0
	}
	return cmp.Or(bound.compare(best.cost), strings.Compare(n.Name, best.node.Name)) < 0
}

// optionOn finds the victims for a task on one node, and leaves the trial as it was.
func (s *search) optionOn(n *store.Node, t *store.Task) (o option, ok bool) {
	s.ask.Meter.Spend(1)
	// A copy, since a filter's what-ifs reorder the node's own list.
	s.candidates = append(s.candidates[:0], n.Tasks...)
	d := descent{search: s, node: n, task: t}
	// Plugins are asked only about victims that could make room.
	if !d.narrow(func(c *store.Task) bool { return s.covers(c) && s.inQuotas(c.Job.Quota) }) || !d.narrow(s.allowed) {
		return o, false
	}
	slices.SortFunc(d.candidates, s.compare)
	start := s.mark()
	defer s.undo(start)
	if !d.run() {
		return o, false
	}
	s.spare(start.victims, func() bool { return s.placer.Suits(s.ask, t, n, store.Later) }, nil)
	o.node = n
	for _, v := range s.ask.Victims[start.victims:] {
		if v.Phase == store.Leaving {
			o.victims = append(o.victims, v)
			o.cost.started += v.Since.UnixMilli()
		}
	}
	if len(o.victims) == 0 {
		return o, false
	}
	o.worst = slices.MaxFunc(o.victims, s.compare)
	o.cost.importance, o.cost.victims = s.importance(o.worst.Job), int32(len(o.victims))
	return o, true
}

// A descent searches the sets of one node's victims. Its first path takes them in order until the task fits.
type descent struct {
	*search
	node *store.Node
	task *store.Task
	// swayed says that a filter which sees the session has refused, and hopeless that it called that incurable.
	swayed, hopeless bool
}

// narrow keeps some of the candidates, and reports whether they hold enough.
func (d *descent) narrow(keep func(*store.Task) bool) bool {
	d.candidates = slices.DeleteFunc(d.candidates, func(c *store.Task) bool { return !keep(c) })
	return len(d.candidates) > 0 && d.couldCover(0)
}

func (d *descent) run() bool {
	limit := d.limit
	defer func() { d.limit = limit }()
	if d.limit = min(limit, d.steps+nodeBudget); d.cover(0) {
		return true
	}
	if d.hopeless || !d.spent() {
		return false
	}
	// Freeing a resource that the task does not use is what most often makes a filter refuse.
	d.candidates = slices.DeleteFunc(d.candidates, func(c *store.Task) bool {
		return slices.ContainsFunc(c.Shape.Request, func(a store.Amount) bool { return d.task.Shape.Amount(a.ID) == 0 })
	})
	d.limit = min(limit, d.steps+nodeBudget)
	return d.cover(0)
}

// cover takes candidates that free something which is lacking, until nothing is, and then any that cure a filter.
func (d *descent) cover(from int) bool {
	if d.gauge.Room(d.node, store.Later).Covers(d.task.Shape.Request) {
		return d.cure(0)
	}
	return d.branch(from, true, d.cover)
}

// cure takes more candidates until the filters pass. They need not be monotonic, so every set counts.
func (d *descent) cure(from int) bool {
	ok, refusal := d.placer.Judge(d.ask, d.task, d.node, store.Later)
	if d.hopeless = refusal != nil && refusal.Incurable; ok || d.hopeless {
		return ok
	}
	// A filter that sees the session may be swayed by victims on other nodes.
	d.doubt = d.doubt || d.ask.Need > 1 || refusal != nil
	d.swayed = d.swayed || refusal != nil
	d.failure.Filtered = true
	d.steps++
	return d.branch(from, false, d.cure)
}

// branch takes each candidate in turn, and goes on from the one after it.
func (d *descent) branch(from int, lacking bool, next func(from int) bool) bool {
	var failed *store.Task
	for i := from; i < len(d.candidates); i++ {
		c := d.candidates[i]
		if c.Phase != store.Running || lacking && !d.helps(c) || d.alike(c, failed) {
			continue
		}
		if d.spent() || lacking && failed != nil && !d.couldCover(i) {
			break
		}
		before := d.mark()
		if d.takeIfAccepted(c) {
			if next(i + 1) {
				return true
			}
			if d.undo(before); d.hopeless {
				break
			}
			if lacking {
				d.steps++
			}
		}
		failed = c
	}
	return false
}

func (d *descent) helps(c *store.Task) bool {
	room := d.gauge.Room(d.node, store.Later)
	return slices.ContainsFunc(d.task.Shape.Request, func(a store.Amount) bool {
		return room.At(a.ID) < a.Value && c.Shape.Amount(a.ID) > 0
	})
}

// alike reports whether taking c would repeat what has just failed with another candidate.
func (d *descent) alike(c, failed *store.Task) bool {
	return failed != nil && c.Shape == failed.Shape && c.Job.Size == 1 && failed.Job.Size == 1 &&
		!d.refusedSet && !d.swayed
}

// couldCover reports whether the candidates from that one on hold enough. An earlier one may yet go with its gang.
func (d *descent) couldCover(from int) bool {
	room := d.gauge.Room(d.node, store.Later)
	for _, want := range d.task.Shape.Request {
		have := room.At(want.ID)
		for i := 0; i < len(d.candidates) && have < want.Value; i++ {
			if c := d.candidates[i]; c.Phase == store.Running && (i >= from || c.Job.Size > 1) {
				have += c.Shape.Amount(want.ID)
			}
		}
		if have < want.Value {
			return false
		}
	}
	return true
}
