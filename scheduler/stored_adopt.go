package scheduler

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
)

// Adopt squares a restored scheduler with what the host finds after a restart. Call it
// after all jobs are set again, and before the first cycle.
//
// found has a report for each run of which the host finds a trace, with its bind's token:
// [Bound] or [Leaving] if it is alive, and [Exited] or [Finished] if it has ended. A token of
// zero stands for the task's present one. Adopt applies those reports. Of the other placed tasks,
// one whose bind was never confirmed is left for the first plan to bind again, and any other has exited.
//
// It returns the live runs that belong to no placed task. Their room is not counted, so the host must stop them.
func (s *Scheduler) Adopt(found ...Report) (strays []Report, err error) {
	reports, strays := s.adoption(found)
	return strays, s.Report(reports...)
}

func (s *Scheduler) adoption(found []Report) (reports, strays []Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	traced := map[*store.Task]bool{}
	for _, r := range found {
		var t *store.Task
		if j := s.store.Job(r.Job); j != nil {
			t = j.Task(r.Task)
		}
		switch {
		case t != nil && t.Phase.Holds() && (r.Attempt == 0 || uint64(r.Attempt) == t.Token):
			traced[t] = true
			r.Attempt = Attempt(t.Token)
			reports = append(reports, r)
		case r.Outcome == Bound || r.Outcome == Leaving:
			strays = append(strays, r)
		}
	}
	for _, j := range s.store.Jobs() {
		for t := range j.Tasks() {
			if t.Phase.Holds() && !traced[t] && (t.Confirmed || t.Phase != store.Running) {
				reports = append(reports, Report{
					Job: j.Name, Task: t.ID, Attempt: Attempt(t.Token), Outcome: Exited, Message: "it was gone after a restart of the host",
				})
			}
		}
	}
	slices.SortStableFunc(reports, func(a, b Report) int { return cmp.Compare(a.Attempt, b.Attempt) })
	return reports, strays
}
