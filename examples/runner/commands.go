package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth"
)

// answer carries out one command, and returns what to print.
func (s *server) answer(req request) (string, error) {
	switch req.Command {
	case "submit":
		if req.File == nil {
			return "", errors.New("there is no job to submit")
		}
		if req.DryRun {
			return s.preview(req.File)
		}
		return s.submit(*req.File)
	case "list":
		return s.list()
	case "explain":
		return s.explain(req.Job)
	case "cancel":
		return s.withJob(req.Job, s.cancel)
	case "suspend", "resume":
		return s.withJob(req.Job, func(j *job) (string, error) { return s.suspend(*j, req.Command == "suspend") })
	case "drain":
		drain := &berth.Drain{}
		if req.Deadline != nil {
			drain.Deadline = time.Now().Add(*req.Deadline)
		}
		return "the machine is draining\n", s.setDrain(drain)
	case "undrain":
		return "the machine takes jobs again\n", s.setDrain(nil)
	}
	return "", fmt.Errorf("unknown command %.80q", req.Command)
}

func (s *server) oldestFirst() []*job {
	return slices.SortedFunc(maps.Values(s.jobs), func(a, b *job) int { return cmp.Compare(a.Number, b.Number) })
}

// withJob calls fn, under the lock, with the job that has the ID, or is the only one with the name.
func (s *server) withJob(idOrName string, fn func(*job) (string, error)) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []string
	for _, j := range s.oldestFirst() {
		if j.ID == idOrName || j.File.Name == idOrName {
			ids = append(ids, j.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("there is no job %.80q", idOrName)
	case 1:
		return fn(s.jobs[ids[0]])
	}
	return "", fmt.Errorf("%d jobs have that name: give one of %s", len(ids), strings.Join(ids, ", "))
}

func (s *server) submit(file jobFile) (string, error) {
	if _, err := file.job(file.Name); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &job{File: file, Submitted: time.Now()}
	if err := s.db.putJob(j); err != nil {
		return "", err
	}
	if err := s.setJob(j); err != nil {
		return "", errors.Join(err, s.db.deleteJob(j.ID))
	}
	s.jobs[j.ID] = j
	return j.ID + "\n", nil
}

func (s *server) cancel(j *job) (string, error) {
	if err := s.db.deleteJob(j.ID); err != nil {
		return "", err
	}
	s.scheduler.RemoveJob(j.ID)
	delete(s.jobs, j.ID)
	return j.ID + " is cancelled\n", nil
}

// suspend takes a copy, since a bind may be reading the job.
func (s *server) suspend(j job, suspended bool) (string, error) {
	j.Suspended = suspended
	if err := s.db.putJob(&j); err != nil {
		return "", err
	}
	s.jobs[j.ID] = &j
	if suspended {
		return j.ID + " is suspended\n", s.setJob(&j)
	}
	return j.ID + " is resumed\n", s.setJob(&j)
}

func (s *server) setDrain(drain *berth.Drain) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.db.putDrain(drain); err != nil {
		return err
	}
	s.node.Drain = drain
	return s.scheduler.SetNode(s.node)
}
