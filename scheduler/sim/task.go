package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// A task is one stay of a task on a node, from its bind until it is gone.
type task = host.Run[taskNotes]

type taskNotes struct {
	boundAt time.Duration
	// due is when it finishes or exits, and order breaks ties. Its place in
	// simulation.timers is slot, or -1 if it runs for ever.
	due   time.Duration
	order uint64
	slot  int32
	// job and group are positions in the workload.
	job, group int32
	// stopped says that it was told to exit, and so no longer finishes.
	stopped bool
	// crashes says that it will not finish when it is due.
	crashes bool
}

func (s *simulation) decision(op Op, t *task) Decision {
	return Decision{Op: op, Job: t.Job, Task: t.Task, Node: t.Node, Index: int(t.Notes.job), Group: int(t.Notes.group), Ran: s.now - t.Notes.boundAt}
}

func (s *simulation) report(t *task, outcome scheduler.Outcome) {
	s.reports = append(s.reports, s.host.Undergo(t, outcome))
}

func (s *simulation) bind(binds []scheduler.Bind, tasks []*task) {
	s.result.Binds += len(binds)
	s.reports = slices.Grow(s.reports, len(binds))
	var job, group int
	for i, t := range tasks {
		b := &binds[i]
		if i == 0 || b.Job != binds[i-1].Job || b.Group != binds[i-1].Group {
			job = int(s.index[b.Job])
			group = s.workload.Jobs[job].groupNamed(b.Group)
		}
		t.Notes = taskNotes{boundAt: s.now, slot: -1, job: int32(job), group: int32(group)}
		d := s.decision(Bind, t)
		if len(s.onDecision) > 0 {
			d.Devices = b.Allocation.Devices()
		}
		s.decide(d)
		if s.workload.Jobs[job].FailBinds || s.failing[t.Node] {
			s.failBind(t)
		} else {
			s.start(t)
		}
	}
}

func (s *simulation) start(t *task) {
	spec := &s.workload.Jobs[t.Notes.job]
	s.count(t, 1)
	if outcome := &s.result.Jobs[t.Notes.job]; outcome.Started == Never {
		outcome.Started = s.now
	}
	switch {
	case spec.CrashAfter != nil && (spec.Runtime == Forever || *spec.CrashAfter < spec.Runtime):
		t.Notes.crashes = true
		s.setTimer(t, *spec.CrashAfter)
	case spec.Runtime != Forever:
		s.setTimer(t, spec.Runtime)
	}
	s.report(t, scheduler.Bound)
}

func (s *simulation) evict(evictions []scheduler.Eviction, tasks []*task) {
	counted := map[int32]bool{}
	for i, e := range evictions {
		t := tasks[i]
		if t == nil {
			// It is gone already, and its exit has been reported.
			continue
		}
		d := s.decision(Evict, t)
		d.Action, d.For = string(e.Action), e.For
		if e.Action == scheduler.Remove {
			// The job is out of the run, and so this is no loss to it.
			s.stop(t)
			s.report(t, scheduler.Leaving)
			continue
		}
		if job := t.Notes.job; !counted[job] {
			counted[job] = true
			s.churn.setBack(job)
		}
		loss := s.result.Losses[d.Action]
		s.result.Losses[d.Action] = Loss{loss.Tasks + 1, loss.Seconds + d.Ran.Seconds()}
		s.result.Evictions++
		s.result.Jobs[d.Index].Evictions++
		s.group(t).lost += d.Ran.Seconds()
		s.stop(t)
		s.report(t, scheduler.Leaving)
		s.decide(d)
	}
}

// stop tells a task to exit. It no longer finishes, even within its grace.
func (s *simulation) stop(t *task) {
	if t.Notes.stopped {
		return
	}
	t.Notes.stopped = true
	s.group(t).held += (s.now - t.Notes.boundAt).Seconds()
	s.count(t, -1)
	s.touch(t.Notes.job)
	spec := &s.workload.Jobs[t.Notes.job]
	// Past the end of any run, and short of an overflow.
	s.setTimer(t, min(cmp.Or(spec.Groups[t.Notes.group].Grace, spec.grace())+spec.Overstay, MaxTime+1))
}

func (s *simulation) endDueTasks() error {
	for len(s.timers) > 0 && s.timers[0].Notes.due <= s.now {
		switch t := s.timers[0]; {
		case t.Notes.stopped:
			s.exit(t)
		case t.Notes.crashes:
			s.crash(t)
		default:
			s.finish(t)
		}
	}
	return s.flush()
}

// exit takes a task off its node at once, whether or not it was told to go.
func (s *simulation) exit(t *task) {
	s.leave(t)
	s.report(t, scheduler.Exited)
	s.decide(s.decision(Exit, t))
}

func (s *simulation) leave(t *task) {
	s.noteLoss(t)
	s.stop(t)
	s.clearTimer(t)
	s.touch(t.Notes.job)
}

func (s *simulation) finish(t *task) {
	d := s.decision(Finish, t)
	s.clearTimer(t)
	s.group(t).held += d.Ran.Seconds()
	job := t.Notes.job
	s.group(t).finished++
	s.jobs[job].unfinished--
	if s.jobs[job].unfinished == 0 {
		s.result.Jobs[job].Finished = s.now
		s.retire(job)
	}
	s.progress()
	s.report(t, scheduler.Finished)
	s.decide(d)
}
