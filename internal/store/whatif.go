package store

import "github.com/berth/berth"

// WithJob calls fn while a valid new job exists, settled. It leaves no event, and all is
// as it was afterwards, but for counts of changes. No trial may be open.
func (s *Store) WithJob(spec *berth.Job, parsed []*Parsed, fn func(*Job)) error {
	if s.Job(spec.Name) != nil {
		return fault("job", spec.Name, "name", "a job of that name exists")
	}
	seq, events := s.Seq, len(s.Events)
	dropEvents := func() {
		clear(s.Events[events:])
		s.Events = s.Events[:events]
	}
	s.previewing = true
	defer func() {
		s.Rollback(0)
		s.RemoveJob(spec.Name)
		dropEvents()
		s.Seq, s.previewing = seq, false
	}()
	if err := s.SetJob(nil, spec, parsed); err != nil {
		return err
	}
	dropEvents()
	j := s.Job(spec.Name)
	s.settleJob(j)
	fn(j)
	return nil
}
