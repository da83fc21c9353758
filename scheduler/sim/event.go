package sim

import (
	"fmt"

	"github.com/berth/berth"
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
		delete(s.nodes, e.RemoveNode)
		return s.call(host.Call{RemoveNode: e.RemoveNode})
	case e.RemoveJob != "":
		s.removeJob(e.RemoveJob)
		return nil
	case e.SetNode != nil:
		s.failing[e.SetNode.Name] = e.FailBinds
		return s.setNode(e.SetNode)
	case e.DrainNode != "":
		return s.drainNode(e.DrainNode, e.Drain)
	case e.EvictJob != "":
		return s.evictJob(e.EvictJob)
	case e.SuspendJob != "":
		return s.suspendJob(e.SuspendJob, "suspension", true)
	case e.ResumeJob != "":
		return s.suspendJob(e.ResumeJob, "resumption", false)
	case e.CrashTask != "":
		s.crashTask(e.CrashTask)
		return nil
	default:
		return s.call(host.Call{SetQuota: e.SetQuota, RemoveQuota: e.RemoveQuota})
	}
}

func (s *simulation) setNode(n *berth.Node) error {
	if s.nodes != nil {
		s.nodes[n.Name] = n
	}
	return s.call(host.Call{SetNode: n})
}

func (s *simulation) drainNode(name string, drain berth.Drain) error {
	if s.nodes[name] == nil {
		s.warn(fmt.Sprintf("the drain of node %q at %v does nothing: the node is not there", name, s.now))
		return nil
	}
	n := *s.nodes[name]
	n.Drain = &drain
	return s.setNode(&n)
}

func (s *simulation) evictJob(name string) error {
	if _, live := s.liveJob(name, "eviction"); !live {
		return nil
	}
	return s.call(host.Call{Evict: &host.Request{Job: name}})
}

func (s *simulation) suspendJob(name, event string, suspended bool) error {
	job, live := s.liveJob(name, event)
	if !live {
		return nil
	}
	s.jobs[job].suspended = suspended
	s.touch(job)
	return s.call(s.setJob(job))
}

func (s *simulation) crashTask(id string) {
	for name := range host.TaskNames(id) {
		t := s.host.Find(name.Job, id)
		switch {
		case t == nil:
			continue
		case t.Notes.stopped:
			s.exit(t)
		default:
			s.crash(t)
		}
		return
	}
	s.warn(fmt.Sprintf("the crash of task %q at %v does nothing: the task is on no node", id, s.now))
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
