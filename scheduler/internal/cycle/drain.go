package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/hook"
)

// drains keeps the nodes that are to be emptied.
type drains struct {
	nodes map[*store.Node]bool
	// retryAt is when time alone may let more go, and changed says that something has since the last try.
	retryAt time.Time
	changed bool
}

func (d *drains) track(e *store.Event) {
	d.changed = true
	switch {
	case e.Kind != store.NodeSet && e.Kind != store.NodeRemoved:
	case e.Node.Kind.Drain == nil:
		delete(d.nodes, e.Node)
	case d.nodes == nil:
		d.nodes = map[*store.Node]bool{e.Node: true}
	default:
		d.nodes[e.Node] = true
	}
}

// pastDeadline reports whether a node's tasks go, protected or not.
func (s *shared) pastDeadline(n *store.Node) bool {
	end := n.Kind.Drain.Deadline
	return !end.IsZero() && !s.Store.Now.Before(end)
}

// drainAll evicts what may go from the draining nodes, if anything could have changed.
func (c *Cycle) drainAll() {
	d := &c.drains
	due := !d.retryAt.IsZero() && !d.retryAt.After(c.Store.Now)
	if !due && !d.changed && !c.config.Exhaustive {
		return
	}
	d.retryAt, d.changed = time.Time{}, false
	var tasks []*store.Task
	for n := range d.nodes {
		for _, t := range n.Tasks {
			if t.Job != nil && t.Phase == store.Running {
				tasks = append(tasks, t)
			}
		}
	}
	for _, own := range byJob(tasks) {
		c.meter.Spend(len(own))
		c.drainJob(own)
	}
	for _, t := range tasks {
		if t.Phase == store.Running && !c.pastDeadline(t.Node) {
			d.retryAt = timeline.Earliest(d.retryAt, t.Node.Kind.Drain.Deadline.UTC())
		}
	}
}

// drainJob evicts those of one job's tasks on draining nodes that may go, and claims room for them elsewhere.
func (c *Cycle) drainJob(tasks []*store.Task) {
	leaving, overdue := c.unitOf(tasks), slices.DeleteFunc(slices.Clone(tasks), func(t *store.Task) bool { return !c.pastDeadline(t.Node) })
	switch {
	case c.mayDrain(leaving, len(overdue) == len(tasks)):
	case len(overdue) > 0 && c.mayDrain(c.unitOf(overdue), true):
		leaving = c.unitOf(overdue)
	default:
		leaving = c.extrasThatMayDrain(tasks)
	}
	if len(leaving) == 0 {
		return
	}
	j := leaving[0].Job
	c.evictAll(victimsOf(leaving, Drain), nil)
	if j.Running() == 0 {
		// Those were for what a gang lacked, and it now needs all of its minimum.
		c.Store.DropClaims(j, store.CauseUnmet)
	}
	c.settle()
	c.rehome(leaving)
}

// rehomeAgain looks for other room for a job's drained tasks, whose claims have just been dropped.
func (c *Cycle) rehomeAgain(j *store.Job) {
	if j.In[store.Leaving] == 0 || j.Backoff.Holds(c.Store.Now) {
		return
	}
	var leaving []*store.Task
	for t := range j.Tasks() {
		if t.Phase == store.Leaving && t.Exit.Action == Drain && !t.Surplus {
			leaving = append(leaving, t)
		}
	}
	if len(leaving) > 0 {
		c.rehome(leaving)
	}
}

// rehome claims room for the next runs of one job's drained tasks, where there is any.
func (c *Cycle) rehome(leaving []*store.Task) {
	j := leaving[0].Job
	var homes []hook.Assignment
	if failure := c.guard(func() { homes, _ = c.solver.Rehome(leaving) }); failure != nil {
		c.backOff(j, failure)
	}
	c.claim(homes, Drain)
	c.settle()
}

func (c *Cycle) extrasThatMayDrain(tasks []*store.Task) (extras []*store.Task) {
	for _, t := range tasks {
		if !t.Job.MayGoAlone(t) {
			continue
		}
		extras = append(extras, t)
		if len(c.unitOf(extras)) != len(extras) || !c.mayDrain(extras, false) {
			extras = extras[:len(extras)-1]
		}
	}
	return extras
}

// mayDrain reports whether a unit may go. If not, it notes when to try again.
func (c *Cycle) mayDrain(unit []*store.Task, forced bool) bool {
	consent := c.consentToDrain(unit, forced)
	c.drains.retryAt = timeline.Earliest(c.drains.retryAt, consent.retryAt)
	return consent.given
}

func (s *shared) consentToDrain(unit []*store.Task, forced bool) consent {
	switch {
	case forced:
		return s.coreConsent(unit)
	case !unit[0].Job.Preemptible:
		return consent{}
	}
	return s.consentTo(unit, Drain)
}

// DrainVetoes returns the victim filters' refusals to drain a running task of a preemptible job. Call it inside [Cycle.Dry].
func (c *Cycle) DrainVetoes(t *store.Task) []hook.Veto {
	return c.consentToDrain(c.unitOf([]*store.Task{t}), c.pastDeadline(t.Node)).vetoes
}
