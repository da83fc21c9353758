package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Dry runs fn, in which hooks may be asked but nothing is counted or kept.
func (c *Cycle) Dry(fn func()) {
	c.dry, c.tally.Paused = true, true
	defer func() {
		c.Store.Rollback(0)
		c.dry, c.tally.Paused, c.Hooks.Inside = false, false, 0
	}()
	fn()
}

// A Diagnosis is the outcome of an attempt that was not committed.
type Diagnosis struct {
	// Ready says that the job could act.
	Ready   bool
	Failure *hook.Failure
	hook.Trace

	job *store.Job
}

// diagnoses keeps the latest diagnosis of each class. Invariant: all are of one revision and time.
type diagnoses struct {
	diagnosed   map[classKey]*Diagnosis
	revision    uint64
	diagnosedAt time.Time
}

// Diagnose runs the attempt that a cycle would, for a job that is ready. Call it inside [Cycle.Dry].
func (c *Cycle) Diagnose(j *store.Job) *Diagnosis {
	if c.diagnosed == nil || c.revision != c.Store.Revision || !c.diagnosedAt.Equal(c.Store.Now) {
		c.diagnoses = diagnoses{map[classKey]*Diagnosis{}, c.Store.Revision, c.Store.Now}
	}
	// A filter that sees the session may tell any two jobs apart, and other hooks those whose metadata differs.
	key := c.classOf(j)
	if len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks) > 0 {
		key = classKey{}
	}
	census := &hook.Census{}
	if like := c.diagnosed[key]; like != nil {
		if !like.Personal && !like.Ready && like.Failure == nil && like.job.SameMetadataAs(j) {
			return like
		}
		census.Like = like.Census
	}
	d := &Diagnosis{job: j}
	// It speaks of the next plan, which does not protect what this one did.
	defer func(start uint64) { c.planStart = start }(c.planStart)
	c.planStart = c.Store.Seq
	d.Failure = c.guard(func() {
		c.trace.Census = census
		d.Ready = c.attempt(j).placed != nil
	})
	d.Trace, census.Like = c.trace, nil
	d.Vetoes, d.Searches = slices.Clone(d.Vetoes), slices.Clone(d.Searches)
	if key != (classKey{}) {
		c.diagnosed[key] = d
	}
	return d
}

// Fits returns where the tasks missing from a job's minimum would go in a view,
// on top of the trial in progress. The plugin that asks has no say.
func (c *Cycle) Fits(j *store.Job, view store.View) ([]hook.Assignment, bool) {
	if missing := j.Missing(); missing <= 0 || !j.Ready() {
		return nil, missing <= 0
	}
	hooks := c.Hooks
	outer, asker := hooks.Trace, hooks.Inside
	if asker != 0 {
		p := hooks.Plugins[asker-1]
		defer func(busy bool) { p.Busy = busy }(p.Busy)
		p.Busy = true
	}
	inner := hook.Trace{Now: c.Store.Now}
	hooks.Trace = &inner
	c.whatIfs++
	mark := c.Store.Mark()
	defer func() {
		c.Store.Rollback(mark)
		hooks.Trace = outer
		c.whatIfs--
	}()
	var placed []hook.Assignment
	// A hook that fails is a matter for this job's own turn, and not for the job on whose behalf the plugin asks.
	hooks.Guard(func() {
		if hooks.PreEnqueue(j) == nil {
			ask := c.placer().Ask(j)
			c.lift(j)
			placed, _ = c.placer().Fit(ask, view)
		}
	})
	c.WakeAt(inner.Until)
	return placed, placed != nil
}
