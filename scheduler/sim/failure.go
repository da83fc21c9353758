package sim

import "github.com/berth/berth/scheduler"

func (s *simulation) failBind(t *task) {
	s.fail(t, scheduler.BindFailed, "the simulated bind failed")
	s.decide(s.decision(Fail, t))
}

func (s *simulation) crash(t *task) {
	s.leave(t)
	s.fail(t, scheduler.Exited, "the simulated task crashed")
	d := s.decision(Exit, t)
	d.Crashed = true
	s.decide(d)
}

func (s *simulation) fail(t *task, outcome scheduler.Outcome, message string) {
	job := t.Notes.job
	report := s.host.Undergo(t, outcome)
	report.Message = message
	s.reports = append(s.reports, report)
	s.result.Jobs[job].Failures++
	s.touch(job)
	if !s.jobs[job].failing {
		s.jobs[job].failing = true
		s.failedJobs = append(s.failedJobs, job)
		s.churn.setBack(job)
	}
}

// noteGivingUp runs once failures have been reported. It takes the jobs that they
// made give up out of the run. The scheduler keeps those, and stops their other tasks.
func (s *simulation) noteGivingUp() {
	for _, job := range s.failedJobs {
		s.jobs[job].failing = false
		spec := &s.workload.Jobs[job]
		if spec.MaxRetries != nil && s.jobs[job].live && s.gaveUp(spec.Name) {
			s.result.Jobs[job].Failed = true
			s.dismiss(job)
			s.progress()
		}
	}
	s.failedJobs = s.failedJobs[:0]
}

func (s *simulation) gaveUp(job string) bool {
	status, _ := s.scheduler.Status(job)
	return status.Failed
}
