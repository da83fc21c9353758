package cooldown

import (
	"math"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A start is the time that a waiting job keeps: the earliest at which it would fit, as cooldowns end.
type start struct {
	job cache.Job
	// cheapest is its plan if no task had a cooldown.
	cheapest plan
	// at is zero until the start is settled.
	at time.Time
	// outranked are the claims that it would take.
	outranked []cache.Task
	// tasks and victims are those of one plan that works then, by node.
	tasks, victims map[cache.Node][]cache.Task
}

// A plan is the answer to one what-if. It is zero if the job does not fit.
type plan struct {
	placed  []scheduler.Assignment
	victims []scheduler.Victim
	// at is when the last of the victims' cooldowns ends, or now.
	at time.Time
}

func (p plan) fits() bool { return p.placed != nil }

// suppose plans for the job, on top of the trial in progress and a change, as if it were a later time.
func (p *Plugin) suppose(s *scheduler.Session, st *start, at time.Time, change func(*scheduler.Trial)) (found plan) {
	p.supposed = at
	defer func() { p.supposed = time.Time{} }()
	s.WhatIf(func(t *scheduler.Trial) {
		for _, claim := range st.outranked {
			if node, ok := claim.NominatedNode(); ok && claim.Phase() == cache.Claimed {
				t.Place(claim, node)
				t.End(claim)
			}
		}
		if change != nil {
			change(t)
		}
		found.placed, found.victims, _ = t.FitsByEvicting(st.job)
	})
	found.at = s.Now()
	for _, v := range found.victims {
		if end := p.end(v); end.After(found.at) {
			found.at = end
		}
	}
	return found
}

// findStart returns a start if the job's cheapest plan takes a task that is in its cooldown. It runs on the committed state.
func (p *Plugin) findStart(s *scheduler.Session, job cache.Job) *start {
	st := &start{job: job, outranked: p.claimsBelow(s, job)}
	st.cheapest = p.suppose(s, st, s.Now().Add(math.MaxInt64), nil)
	if !st.cheapest.at.After(s.Now()) {
		return nil
	}
	return st
}

// settle finds the earliest plan, once, and reports whether the job must wait for it. It runs on the committed state.
func (p *Plugin) settle(s *scheduler.Session, st *start) bool {
	if st.at.IsZero() {
		st.record(p.earliest(s, st))
	}
	return st.at.After(s.Now())
}

func (p *Plugin) earliest(s *scheduler.Session, st *start) plan {
	if now := p.suppose(s, st, s.Now(), nil); now.fits() {
		return now
	}
	best := st.cheapest
	// The job fits at best.at and not at tooSoon. Each round ends the search, or halves the time between them.
	for tooSoon := s.Now(); ; {
		sooner := p.suppose(s, st, best.at.Add(-1), nil)
		if !sooner.fits() || !sooner.at.After(tooSoon) {
			break
		}
		best = sooner
		middle := tooSoon.Add(best.at.Sub(tooSoon) / 2)
		if halfway := p.suppose(s, st, middle, nil); halfway.at.After(tooSoon) {
			best = halfway
		} else {
			tooSoon = middle
		}
	}
	return best
}

func (st *start) record(best plan) {
	st.at, st.tasks, st.victims = best.at, map[cache.Node][]cache.Task{}, map[cache.Node][]cache.Task{}
	for _, a := range best.placed {
		st.tasks[a.Node] = append(st.tasks[a.Node], a.Task)
	}
	for _, v := range best.victims {
		node, _ := v.Task.Node()
		st.victims[node] = append(st.victims[node], v.Task)
	}
}

// leaves reports whether the recorded plan leaves room for a task on a node, by the node's sums.
func (st *start) leaves(shape cache.Shape, node cache.Node) bool {
	if len(st.tasks[node]) == 0 {
		return true
	}
	for plain := range shape.Requests() {
		r := plain.Exact()
		room := node.Idle(r) + node.Leaving(r) - node.Claimed(r)
		for _, victim := range st.victims[node] {
			if victim.Phase() == cache.Running {
				room += victim.Shape().Request(r)
			}
		}
		for _, task := range st.tasks[node] {
			room -= task.Shape().Request(r)
		}
		if room < shape.Request(r) {
			return false
		}
	}
	return true
}
