package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// nodeBudget keeps one hopeless node from using up the steps of all the others.
const nodeBudget = 1024

// An option is the victims that make room for a task on one node. If there are none, its node is nil.
type option struct {
	node    *store.Node
	victims []victim
	// worst is the most important of them.
	worst *store.Task
	cost  cost
	// swayed says that a filter which sees the session refused on the way, so that what happens elsewhere may change the option.
	swayed bool
}

// optionOn finds the victims for a task on an entry's node, and leaves the trial as it was.
func (s *search) optionOn(e entry, t *store.Task) option {
	s.ask.Meter.Spend(1)
	c := clearing{search: s, node: e.node, task: t, earlier: len(s.ask.Victims)}
	if crowded(s.store, e.node) {
		if o := c.firstAlone(); o.node != nil {
			o.cost.dislike, o.swayed = e.cost.dislike, c.swayed
			return o
		}
	}
	// A copy, since a filter's what-ifs reorder the node's own list.
	s.candidates = append(s.candidates[:0], e.node.Tasks...)
	// Plugins are asked only about victims that could make room.
	if !c.narrow(s.inPlay) || !c.narrow(s.allowed) {
		return option{}
	}
	slices.SortFunc(c.candidates, s.compare)
	best := c.option(slices.Clone(c.candidates))
	bound := e.cost
	bound.dislike = 0
	switch {
	case best.node == nil || best.cost == bound:
	case s.store.Sharing() && e.node.Kind.HasDevices():
		best = c.improve(best, c.byDevice())
	case len(s.hooks.VictimOrders) == 0:
		best = c.improve(best, c.bySize(best.cost.importance))
	}
	best.cost.dislike, best.swayed = e.cost.dislike, best.swayed || c.swayed
	return best
}

// option returns the victims that a search of some candidates finds, in that order.
func (c *clearing) option(order []*store.Task) option {
	all, start := c.candidates, c.mark()
	defer func() {
		c.candidates = all
		c.undo(start)
	}()
	c.candidates, c.settled = order, start.victims
	if !c.run() {
		return option{}
	}
	c.spare(start.victims, c.stillSuits, nil)
	victims := c.leaving(start.victims)
	if len(victims) == 0 {
		return option{swayed: true}
	}
	return c.optionOf(c.node, victims)
}

// improve returns the victims of another order if they cost less. Whatever it meets is no doubt, as the node has an option.
func (c *clearing) improve(best option, order []*store.Task) option {
	if order == nil {
		return best
	}
	proof := c.proof
	c.proof.limit = min(proof.limit, proof.steps+len(order))
	other := c.option(order)
	c.proof = proof
	return c.cheaper(best, other)
}

func (s *search) optionOf(n *store.Node, victims []victim) option {
	worst := slices.MaxFunc(victims, func(a, b victim) int { return s.compare(a.task, b.task) })
	return option{node: n, victims: victims, worst: worst.task, cost: s.costOf(victims)}
}

// A clearing searches the sets of one node's victims. Its first path takes them in order until the task fits.
type clearing struct {
	*search
	node *store.Node
	task *store.Task
	// swayed says that a filter which sees the session has refused, and hopeless that it called that incurable.
	swayed, hopeless bool
	// earlier counts the victims from before the clearing.
	earlier int
}

// narrow keeps some of the candidates, and reports whether they hold enough.
func (c *clearing) narrow(keep func(*store.Task) bool) bool {
	c.candidates = slices.DeleteFunc(c.candidates, func(t *store.Task) bool { return !keep(t) })
	return c.couldCover(0)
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
		return slices.ContainsFunc(t.Shape.Request, func(a store.Amount) bool { return a.Resource.Plain().Among(c.task.Shape.Request) == 0 })
	})
	c.proof.limit = min(limit, c.proof.steps+nodeBudget)
	return c.cover(0)
}

// cover takes candidates that free something which is lacking, until nothing is, and then any that cure a filter.
func (c *clearing) cover(from int) bool {
	if c.room().Fits(c.task.Shape) {
		return c.cure(0)
	}
	return c.branch(from, true, c.cover)
}

// cure takes more candidates until the filters pass. They need not be monotonic, so every set counts.
func (c *clearing) cure(from int) bool {
	ok, refusal := c.placer.Check(c.ask, c.task, c.node, store.Later)
	incurable := refusal != nil && refusal.Incurable
	c.hopeless = incurable && !c.tookAnchor()
	c.swayed = c.swayed || refusal != nil
	switch {
	case ok:
		return c.victimsMove()
	case incurable:
		return false
	case refusal != nil && len(refusal.Culprits) > 0:
		return c.evictCulprit(refusal.Culprits, from)
	}
	c.proof.doubt(filteredGang, c.ask.Need > 1)
	c.proof.doubt(sessionFilter, refusal != nil)
	c.proof.waste(1)
	c.failure.Filtered = true
	return c.branch(from, false, c.cure)
}

// victimsMove reports whether the victims so far have somewhere to go, if they need it, with the task on the node.
func (c *clearing) victimsMove() bool {
	if !c.rule.moves() {
		return true
	}
	_, ok := c.moves([]hook.Assignment{{Task: c.task, Node: c.node}})
	return ok
}

func (c *clearing) stillSuits() bool {
	return c.placer.Suits(c.ask, c.task, c.node, store.Later) && c.victimsMove()
}

// branch takes each candidate in turn, and goes on from the one after it.
func (c *clearing) branch(from int, lacking bool, next func(from int) bool) bool {
	var failed *store.Task
	for i := from; i < len(c.candidates); i++ {
		t := c.candidates[i]
		if t.Phase != store.Running || lacking && !c.room().Helps(c.task.Shape, t) || c.alike(t, failed) {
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

func (c *clearing) room() store.Room { return c.reader.Read(c.node, store.Later) }

// alike reports whether taking t would repeat what has just failed with another candidate.
func (c *clearing) alike(t, failed *store.Task) bool {
	return failed != nil && t.Shape == failed.Shape && !t.Shape.Shared && t.Job.Size == 1 && failed.Job.Size == 1 &&
		t.Job.Quota == failed.Job.Quota && !c.setRefused && !c.swayed
}

// couldCover reports whether the candidates from that one on hold enough. An earlier one may yet go with its gang.
func (c *clearing) couldCover(from int) bool {
	c.scratch = c.room().Copy(c.scratch)
	for i, t := range c.candidates {
		if c.scratch.Fits(c.task.Shape) {
			return true
		}
		if t.Phase == store.Running && (i >= from || t.Job.Size > 1) {
			c.scratch.Free(t)
		}
	}
	return c.scratch.Fits(c.task.Shape)
}
