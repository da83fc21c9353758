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

// A Diagnosis is the outcome of an attempt that was not committed.
type Diagnosis struct {
	// Ready says that the job could act.
	Ready bool
	// Broke is the failure of a hook, if one failed.
	Broke *hook.Failure
	solve.Failure

	job *store.Job
}

// diagnoses keeps the latest diagnosis of each class. Invariant: all are of one revision and time.
type diagnoses struct {
	byClass  map[classKey]*Diagnosis
	revision uint64
	at       time.Time
}

// Diagnose runs the attempt that a cycle would, for a job that is ready. Call it inside [Cycle.Dry].
func (c *Cycle) Diagnose(j *store.Job) *Diagnosis {
	if kept := &c.diagnoses; kept.byClass == nil || kept.revision != c.Store.Revision || !kept.at.Equal(c.Store.Now) {
		*kept = diagnoses{map[classKey]*Diagnosis{}, c.Store.Revision, c.Store.Now}
	}
	// A filter that sees the session may tell any two jobs apart, and other hooks those whose metadata differs.
	key := c.classOf(j)
	if len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks)+len(c.Hooks.NodeSets) > 0 {
		key = classKey{}
	}
	census := &place.Census{}
	if like := c.diagnoses.byClass[key]; like != nil {
		if !like.Personal && !like.Ready && like.Broke == nil && like.job.SameMetadataAs(j) {
			return like
		}
		census.Like = like.Nodes.Census
	}
	d := c.diagnose(j, census)
	if key != (classKey{}) {
		c.diagnoses.byClass[key] = d
	}
	return d
}

func (c *Cycle) diagnose(j *store.Job, census *place.Census) *Diagnosis {
	d := &Diagnosis{job: j}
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
