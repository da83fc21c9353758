package reservation

import (
	"iter"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// maxHolds bounds the reservations at one time, since each costs what-ifs after every change.
const maxHolds = 32

// patience is how many jobs a walk passes before it asks whether any shape could still get a reservation.
const patience = 4

// A shortlist saves walking all waiting jobs after each bind. It has those that the last
// walk had to try, as they could use no node that was already reserved.
//
// Invariant: since that walk only binds have happened, which add no waiting job and change no
// order. So if trying these again reserves for the same jobs, a walk would give just that.
type shortlist struct {
	valid           bool
	tried, reserved []cache.Job
}

// choose returns the reservations, in the order of their jobs. It runs on the committed state.
func (p *Plugin) choose(s *scheduler.Session) []*hold {
	p.pools.refresh(s.Cluster())
	endings := p.endings(s)
	if short := p.shortlist; short.valid {
		c := p.chooseAmong(s, slices.Values(short.tried), endings)
		if slices.Equal(c.jobs(), short.reserved) {
			return c.holds
		}
	}
	c := p.chooseAmong(s, s.Waiting(), endings)
	p.shortlist = shortlist{valid: true, tried: c.tried, reserved: c.jobs()}
	return c.holds
}

// A choice is one walk through waiting jobs.
type choice struct {
	session *scheduler.Session
	pools   *pools
	endings []ending

	tried []cache.Job
	holds []*hold
	// shapes are those of the holds, and passed counts the jobs since the last one that overlap them.
	shapes []cache.Shape
	passed int
	// emptied says that the walk's trial has ended every task, and unplanned are the holds that were chosen after that.
	emptied   bool
	unplanned []*hold
}

func (c *choice) jobs() []cache.Job {
	jobs := make([]cache.Job, len(c.holds))
	for i, h := range c.holds {
		jobs[i] = h.job
	}
	return jobs
}

// chooseAmong reserves for each job that could ever fit, unless it could use a node that an earlier reserved job could.
func (p *Plugin) chooseAmong(s *scheduler.Session, jobs iter.Seq[cache.Job], endings []ending) *choice {
	c := &choice{session: s, pools: &p.pools, endings: endings}
	s.WhatIf(func(t *scheduler.Trial) {
		var shapes []cache.Shape
		for job := range jobs {
			// Nothing is missing from a job whose claims have run their course in the trial.
			if job.Count(cache.Claimed) > 0 || job.Missing() == 0 {
				continue
			}
			shapes = appendPendingShapes(shapes[:0], job)
			if c.pools.overlap(c.shapes, shapes) {
				c.passed++
			} else if !job.Impossible() {
				c.try(t, job)
			}
			if len(c.holds) == maxHolds || c.passed == patience && c.pools.exhausted(c.shapes) {
				return
			}
		}
	})
	for _, h := range c.unplanned {
		h.findStart(s, endings)
	}
	for _, h := range c.holds {
		if h.start.IsZero() {
			h.within = cappedBy(h)
		}
		h.stated = h.terms()
	}
	return c
}

// try reserves for a job if it has a start, or would fit the empty cluster.
func (c *choice) try(t *scheduler.Trial, job cache.Job) {
	s, h := c.session, &hold{job: job, need: needOf(job)}
	c.tried = append(c.tried, job)
	if c.emptied || !h.findStart(s, c.endings) && !h.fitsFewEmptyNodes(s, c.pools.largest(h.need.shapes)) {
		c.empty(t)
		if _, fits := h.fits(s, t); !fits {
			return
		}
		c.unplanned = append(c.unplanned, h)
	}
	c.holds = append(c.holds, h)
	c.shapes = append(c.shapes, h.need.shapes...)
	c.passed = 0
}

// empty ends the tasks of all jobs, once for all the jobs that the walk still has to try.
func (c *choice) empty(t *scheduler.Trial) {
	if c.emptied {
		return
	}
	c.emptied = true
	for node := range c.session.Cluster().Nodes() {
		emptyNode(t, node)
	}
}

// fitsFewEmptyNodes empties the job's nodes in turn. It tries the job each time
// that their count has doubled, since a few are usually enough.
func (h *hold) fitsFewEmptyNodes(s *scheduler.Session, pool []cache.Node) (fits bool) {
	s.WhatIf(func(t *scheduler.Trial) {
		for i := 0; i < len(pool) && !fits; i++ {
			emptyNode(t, pool[i])
			if i&(i+1) == 0 {
				_, fits = h.fits(s, t)
			}
		}
	})
	return fits
}

func emptyNode(t *scheduler.Trial, node cache.Node) {
	for task := range node.Claims() {
		end(t, task)
	}
	for task := range node.Tasks() {
		if !task.Foreign() {
			t.End(task)
		}
	}
}
