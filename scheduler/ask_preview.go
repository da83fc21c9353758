package scheduler

import (
	"fmt"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/solve"
)

// A Preview is what the next plan would do for a job that has not been submitted. Its binds and evictions have no tokens.
type Preview struct {
	// Binds are where it would start at once, extras included.
	Binds []Bind
	// Nominations are where room would be held for it, until the Evictions and other leaving tasks have exited.
	Nominations []Nomination
	Evictions   []Eviction
	// Outranked names the jobs whose claims it would take.
	Outranked []string
	// Waits says why it would wait, if it would be neither bound nor nominated.
	Waits Explanation
}

// Preview says what would happen if a job were submitted, by the very attempt that a
// cycle would run. It changes no later plan, counter or plugin state.
//
// It speaks of the time of the last cycle, and of the job's own turn. So it equals the
// next plan at that time if the last plan left nothing to do, no call has come since, and
// the job's mere demand lets no other job act first. No plugin hears an event of the job.
// It is an error if the job is invalid, its name is taken, or a parse hook fails.
func (s *Scheduler) Preview(job berth.Job) (p Preview, err error) {
	if err := job.Validate(); err != nil {
		return p, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	parsed, _, failure := s.parser.parse(s.hooks, &job)
	if failure != nil {
		return p, fmt.Errorf("plugin %q: %w", failure.Plugin.Name, failure.Err)
	}
	s.cycle.TellEarly()
	err = s.store.WithJob(&job, parsed, func(j *store.Job) {
		s.cycle.Dry(func() { s.cycle.Rehearse(j, func(proposal *solve.Proposal) { p.add(j, proposal) }) })
		if len(p.Binds)+len(p.Nominations) == 0 {
			p.Waits = s.explain(j)
		}
	})
	return p, err
}

// add takes in a proposal. If that binds, its tasks are placed in the trial.
func (p *Preview) add(j *store.Job, proposal *solve.Proposal) {
	for _, rival := range proposal.Outranked {
		p.Outranked = append(p.Outranked, rival.Name)
	}
	for _, v := range proposal.Victims {
		t := v.Task
		p.Evictions = append(p.Evictions, Eviction{
			Job: t.Job.Name, Task: t.ID, Node: t.Node.Name, Action: Action(v.Action), For: j.Name, Bind: Attempt(t.Token), Grace: t.Grace(),
		})
	}
	for _, at := range proposal.Placed {
		if proposal.View == store.Now {
			p.Binds = append(p.Binds, bindOf(at.Task))
		} else {
			p.Nominations = append(p.Nominations, Nomination{Job: j.Name, Task: at.Task.ID, Node: at.Node.Name})
		}
	}
}
