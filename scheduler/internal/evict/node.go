package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// nodeBudget keeps one hopeless node from using up the steps of all the others.
const nodeBudget = 1024

// An option is the victims that make room for a task on one node. If there are none, its node is nil.
type option struct {
	node    *store.Node
	victims []*store.Task
	// worst is the most important of them.
	worst *store.Task
	cost  cost
}

// optionOn finds the victims for a task on one node, and leaves the trial as it was.
func (s *search) optionOn(n *store.Node, t *store.Task) option {
	s.ask.Meter.Spend(1)
	// A copy, since a filter's what-ifs reorder the node's own list.
	s.candidates = append(s.candidates[:0], n.Tasks...)
	c := clearing{search: s, node: n, task: t}
	// Plugins are asked only about victims that could make room.
	if !c.narrow(s.inReach) || !c.narrow(s.allowed) {
		return option{}
	}
	slices.SortFunc(c.candidates, s.compare)
	start := s.mark()
	defer s.undo(start)
	if !c.run() {
		return option{}
	}
	s.spare(start.victims, func() bool { return s.placer.Suits(s.ask, t, n, store.Later) }, nil)
	victims := stillLeaving(s.ask.Victims[start.victims:])
	if len(victims) == 0 {
		return option{}
	}
	return option{node: n, victims: victims, worst: slices.MaxFunc(victims, s.compare), cost: s.costOf(victims)}
}

// stillLeaving returns a new list of the victims that have not been spared.
func stillLeaving(victims []*store.Task) []*store.Task {
	return slices.DeleteFunc(slices.Clone(victims), func(t *store.Task) bool { return t.Phase != store.Leaving })
}

// A clearing searches the sets of one node's victims. Its first path takes them in order until the task fits.
type clearing struct {
	*search
	node *store.Node
	task *store.Task
	// swayed says that a filter which sees the session has refused, and hopeless that it called that incurable.
	swayed, hopeless bool
}

// narrow keeps some of the candidates, and reports whether they hold enough.
func (c *clearing) narrow(keep func(*store.Task) bool) bool {
	c.candidates = slices.DeleteFunc(c.candidates, func(t *store.Task) bool { return !keep(t) })
	return len(c.candidates) > 0 && c.couldCover(0)
}

func (c *clearing) run() bool {
	limit := c.proof.limit
	defer func() { c.proof.limit = limit }()
	c.proof.limit = min(limit, c.proof.steps+nodeBudget)
	if c.cover(0) {
		return true
	}
	if c.hopeless || !c.proof.mustStop() {
		return false
	}
	// Freeing a resource that the task does not use is what most often makes a filter refuse.
	c.candidates = slices.DeleteFunc(c.candidates, func(t *store.Task) bool {
		return slices.ContainsFunc(t.Shape.Request, func(a store.Amount) bool { return c.task.Shape.Amount(a.ID) == 0 })
	})
	c.proof.limit = min(limit, c.proof.steps+nodeBudget)
	return c.cover(0)
}

// cover takes candidates that free something which is lacking, until nothing is, and then any that cure a filter.
func (c *clearing) cover(from int) bool {
	if c.gauge.Room(c.node, store.Later).Covers(c.task.Shape.Request) {
		return c.cure(0)
	}
	return c.branch(from, true, c.cover)
}

// cure takes more candidates until the filters pass. They need not be monotonic, so every set counts.
func (c *clearing) cure(from int) bool {
	ok, refusal := c.placer.Judge(c.ask, c.task, c.node, store.Later)
	c.hopeless = refusal != nil && refusal.Incurable
	c.swayed = c.swayed || refusal != nil
	if ok || c.hopeless {
		return ok
	}
	c.proof.doubt(filteredGang, c.ask.Need > 1)
	c.proof.doubt(sessionFilter, refusal != nil)
	c.proof.waste(1)
	c.failure.Filtered = true
	return c.branch(from, false, c.cure)
}

// branch takes each candidate in turn, and goes on from the one after it.
func (c *clearing) branch(from int, lacking bool, next func(from int) bool) bool {
	var failed *store.Task
	for i := from; i < len(c.candidates); i++ {
		t := c.candidates[i]
		if t.Phase != store.Running || lacking && !c.helps(t) || c.alike(t, failed) {
			continue
		}
		if c.proof.mustStop() || lacking && failed != nil && !c.couldCover(i) {
			return false
		}
		failed = t
		before := c.mark()
		if !c.takeIfAccepted(t) {
			continue
		}
		if next(i + 1) {
			return true
		}
		c.undo(before)
		if c.hopeless {
			return false
		}
		if lacking {
			c.proof.waste(1)
		}
	}
	return false
}

func (c *clearing) helps(t *store.Task) bool {
	room := c.gauge.Room(c.node, store.Later)
	return slices.ContainsFunc(c.task.Shape.Request, func(a store.Amount) bool {
		return room.At(a.ID) < a.Value && t.Shape.Amount(a.ID) > 0
	})
}

// alike reports whether taking t would repeat what has just failed with another candidate.
func (c *clearing) alike(t, failed *store.Task) bool {
	return failed != nil && t.Shape == failed.Shape && t.Job.Size == 1 && failed.Job.Size == 1 &&
		!c.setRefused && !c.swayed
}

// couldCover reports whether the candidates from that one on hold enough. An earlier one may yet go with its gang.
func (c *clearing) couldCover(from int) bool {
	room := c.gauge.Room(c.node, store.Later)
	for _, want := range c.task.Shape.Request {
		have := room.At(want.ID)
		for i := 0; i < len(c.candidates) && have < want.Value; i++ {
			if t := c.candidates[i]; t.Phase == store.Running && (i >= from || t.Job.Size > 1) {
				have += t.Shape.Amount(want.ID)
			}
		}
		if have < want.Value {
			return false
		}
	}
	return true
}
