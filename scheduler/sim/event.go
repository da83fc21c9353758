package sim

import (
	"fmt"

	"github.com/berth/berth/scheduler/sim/internal/host"
)

func (s *simulation) applyEvents() error {
	for ; len(s.events) > 0 && s.events[0].At <= s.now; s.events = s.events[1:] {
		s.progress()
		if err := s.apply(s.events[0]); err != nil {
			return err
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulation) call(c host.Call) error {
	return s.timed(func() error { return s.host.Call(c) })
}

func (s *simulation) apply(e Event) error {
	switch {
	case e.Restart:
		return s.timed(s.host.Restart)
	case e.RemoveNode != "":
		for _, t := range s.host.OnNode(e.RemoveNode) {
			s.exit(t)
		}
		return s.call(host.Call{RemoveNode: e.RemoveNode})
	case e.RemoveJob != "":
		s.removeJob(e.RemoveJob)
		return nil
	default:
		return s.call(host.Call{SetNode: e.SetNode, SetQuota: e.SetQuota, RemoveQuota: e.RemoveQuota})
	}
}

// liveJob returns the job that an event is about, and whether that is in the run.
func (s *simulation) liveJob(name, event string) (int32, bool) {
	job, known := s.index[name]
	if !known || s.workload.Jobs[job].At >= s.now {
		s.warn(fmt.Sprintf("the %s of job %q at %v does nothing: the job has not arrived", event, name, s.now))
		return 0, false
	}
	return job, s.jobs[job].live
}

func (s *simulation) removeJob(name string) {
	job, live := s.liveJob(name, "removal")
	if !live {
		return
	}
	s.result.Jobs[job].Removed = true
	s.retire(job)
	for _, t := range s.host.OfJob(name) {
		s.stop(t)
	}
}
