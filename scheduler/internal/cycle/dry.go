package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/solve"
)

// Dry runs fn, in which hooks may be asked but nothing is counted or kept. It
// speaks of the next plan, which does not protect what the last one did.
func (c *Cycle) Dry(fn func()) {
	c.TellEarly()
	defer func(plan solve.PlanInHand, meter int) {
		c.Store.Rollback(0)
		c.plan = plan
		c.meter.Spend(meter - c.meter.Steps())
		c.dry, c.tally.Paused = false, false
	}(c.plan, c.meter.Steps())
	c.dry, c.tally.Paused = true, true
	c.plan = solve.PlanInHand{Start: c.Store.Seq}
	c.CheckCaches()
	fn()
}

// IsDry reports whether [Cycle.Dry] is running.
func (c *Cycle) IsDry() bool { return c.dry }

// A Diagnosis is the outcome of an attempt that was not committed.
type Diagnosis struct {
	// Ready says that the job could act.
	Ready bool
	// Broke is the failure of a hook, if one failed.
	Broke *hook.Failure
	solve.Failure
}

// censuses keeps a count of the nodes for each class. Invariant: all are of one revision and time.
type censuses struct {
	byClass  map[classKey]*place.Census
	revision uint64
	at       time.Time
}

// Diagnose runs the attempt that a cycle would, for a job that is ready. Call it inside [Cycle.Dry].
// Any hook may tell two jobs of a class apart, so they share only the count of the nodes.
func (c *Cycle) Diagnose(j *store.Job) *Diagnosis {
	if kept := &c.censuses; kept.byClass == nil || kept.revision != c.Store.Revision || !kept.at.Equal(c.Store.Now) {
		*kept = censuses{map[classKey]*place.Census{}, c.Store.Revision, c.Store.Now}
	}
	key := c.classOf(j)
	if key == (classKey{}) || c.hooksJudgeNodes(j) || c.claims.anyRules {
		return c.diagnose(j, &place.Census{})
	}
	d := c.diagnose(j, &place.Census{Like: c.censuses.byClass[key]})
	if d.Nodes.Census.Plain {
		c.censuses.byClass[key] = d.Nodes.Census
	}
	return d
}

// Rehearse gives a job of [store.Store.WithJob] its turns without committing them, and shows
// each proposal with its binds placed in the trial. Call it inside [Cycle.Dry].
func (c *Cycle) Rehearse(j *store.Job, show func(*solve.Proposal)) {
	points, _ := c.points.of(j)
	c.Store.SetPoints(j, points)
	c.guard(func() {
		for j.Ready() {
			proposal, failure := c.solver.Attempt(j, nil)
			if failure != nil {
				return
			}
			if proposal.View == store.Later {
				show(&proposal)
				return
			}
			for _, rival := range proposal.Outranked {
				for _, t := range rival.Claims {
					c.Store.Try(t, store.Pending, nil)
				}
			}
			for _, at := range proposal.Placed {
				c.Store.TryPlaceAt(at.Task, at.Spot())
			}
			show(&proposal)
		}
	})
}

func (c *Cycle) diagnose(j *store.Job, census *place.Census) *Diagnosis {
	d := &Diagnosis{}
	d.Broke = c.guard(func() {
		_, failure := c.solver.Attempt(j, census)
		d.Ready = failure == nil
		if failure != nil {
			d.Failure = *failure
		}
	})
	// The solver will use its lists again.
	d.Vetoes, d.Searches = slices.Clone(d.Vetoes), slices.Clone(d.Searches)
	d.Parts, d.Nodes.RefusedOn = nil, nil
	d.Nodes.Census, census.Like = census, nil
	return d
}
