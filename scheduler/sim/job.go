package sim

import "time"

// A jobState is how one job of the workload stands.
type jobState struct {
	// belowSince is when the job last fell below its minimum, or Never if it is not below.
	belowSince time.Duration
	// firstGroup is where its groups begin in simulation.groups.
	firstGroup int
	// short is how many tasks it lacks of its minimum, and is negative with extras.
	// Those that run or have finished count, and those that are leaving do not.
	short int32
	// groupsShort counts the groups that lack tasks of their own minimum.
	groupsShort int32
	// unfinished counts the tasks that have not finished.
	unfinished int32
	// live says that it has arrived, and has not ended or been removed.
	live, suspended bool
	// touched and failing say that it is in simulation.touched and simulation.failedJobs.
	touched, failing bool
}

// A groupState is how one group of a job stands.
type groupState struct {
	// held is the seconds that its tasks have run, and lost the part that evictions ended.
	held, lost float64
	// short is as for the job, and finished counts the tasks that have.
	short, finished int32
}

func (s *simulation) group(t *task) *groupState {
	return &s.groups[s.jobs[t.Notes.job].firstGroup+int(t.Notes.group)]
}

// admit brings a job into the run.
func (s *simulation) admit(job int32) {
	spec, state := &s.workload.Jobs[job], &s.jobs[job]
	state.live, state.short, state.unfinished = true, int32(spec.Minimum()), int32(spec.Tasks())
	state.suspended = spec.Suspended
	for i := range spec.Groups {
		short := int32(spec.groupMinimum(i))
		s.groups[state.firstGroup+i].short = short
		if short > 0 {
			state.groupsShort++
		}
	}
	s.clockQueue(job)
	s.touch(job)
}

// dismiss takes a job out of the run. Its tasks may still be leaving.
func (s *simulation) dismiss(job int32) {
	s.jobs[job].live = false
	s.clockQueue(job)
	s.liveTasks -= s.workload.Jobs[job].Tasks()
}

// retire dismisses a job, and removes it from the scheduler too.
func (s *simulation) retire(job int32) {
	s.dismiss(job)
	s.done = append(s.done, s.workload.Jobs[job].Name)
}

// count adds a task to those that count toward its job's minimum, or with -1 takes it away.
func (s *simulation) count(t *task, change int32) {
	s.countIn(t.Notes.job, s.group(t), change)
}

func (s *simulation) countIn(index int32, group *groupState, change int32) {
	job := &s.jobs[index]
	if group.short > 0 {
		job.groupsShort--
	}
	job.short -= change
	group.short -= change
	if group.short > 0 {
		job.groupsShort++
	}
	s.clockQueue(index)
}

// noteLoss follows a task's exit that nobody asked for. If its gang restarts together, the tasks that have finished run again.
func (s *simulation) noteLoss(t *task) {
	job := t.Notes.job
	if t.Notes.stopped || !s.workload.Jobs[job].RestartTogether {
		return
	}
	for i := range s.workload.Jobs[job].Groups {
		group := &s.groups[s.jobs[job].firstGroup+i]
		s.jobs[job].unfinished += group.finished
		s.countIn(job, group, -group.finished)
		group.finished = 0
	}
}

// clockQueue starts or stops the clock of a job's time below its minimum.
func (s *simulation) clockQueue(job int32) {
	state := &s.jobs[job]
	switch below := state.live && (state.short > 0 || state.groupsShort > 0); {
	case below && state.belowSince == Never:
		state.belowSince = s.now
	case !below && state.belowSince != Never:
		s.result.Jobs[job].Queued += s.now - state.belowSince
		state.belowSince = Never
	}
}

func (s *simulation) touch(job int32) {
	if !s.jobs[job].touched {
		s.jobs[job].touched = true
		s.touched = append(s.touched, job)
	}
}
