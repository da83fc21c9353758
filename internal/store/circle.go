package store

import "slices"

// The circle rule (G7): until demand changes, a job never takes from one that has
// taken from it, directly or through others. This file keeps who has taken from whom.

type takings struct {
	// takers are the jobs whose tookFrom is not empty.
	takers []*Job
	// restarting says that the host is setting again what it had, which is no change of demand.
	restarting bool
	// previewing says that demand has changed in a what-if alone.
	previewing bool
}

// NoteTaking records that a job has evicted another's task, or outranked its claim.
func (s *Store) NoteTaking(taker, from *Job) {
	if taker == from {
		return
	}
	if taker.hasTaken() && taker.more.tookFrom[len(taker.more.tookFrom)-1] == from.Name {
		return
	}
	s.RestoreTakings(taker, []string{from.Name})
	s.emitJob(Noted, taker)
}

// RestoreTakings adds to the names of those that a job has taken from.
func (s *Store) RestoreTakings(taker *Job, from []string) {
	if len(from) == 0 {
		return
	}
	if !taker.hasTaken() {
		s.takers = append(s.takers, taker)
	}
	more := taker.rare()
	more.tookFrom = append(more.tookFrom, from...)
}

func (j *Job) hasTaken() bool { return j.more != nil && j.more.tookFrom != nil }

// TookFrom returns the names of the jobs that this one has taken from since demand last changed, in order.
func (j *Job) TookFrom() []string {
	t := j.more
	if t == nil {
		return nil
	}
	if t.sorted < len(t.tookFrom) {
		slices.Sort(t.tookFrom)
		t.tookFrom = slices.Compact(t.tookFrom)
		t.sorted = len(t.tookFrom)
	}
	return t.tookFrom
}

// HasTaken reports whether a has taken from b, directly or through others. It costs nothing if a has taken from none.
func (s *Store) HasTaken(a, b *Job) bool {
	if !a.hasTaken() || s.previewing {
		return false
	}
	seen := map[*Job]bool{a: true}
	for next := []*Job{a}; len(next) > 0; next = next[1:] {
		names := next[0].TookFrom()
		if _, found := slices.BinarySearch(names, b.Name); found {
			return true
		}
		for _, name := range names {
			if j := s.Job(name); j != nil && j.hasTaken() && !seen[j] {
				seen[j], next = true, append(next, j)
			}
		}
	}
	return false
}

// forgetTakings is called whenever demand changes.
func (s *Store) forgetTakings() {
	if len(s.takers) == 0 || s.previewing {
		return
	}
	for _, j := range s.takers {
		j.more.tookFrom, j.more.sorted = nil, 0
		j.forgetTimeouts()
		if j.Presence != Gone {
			s.emitJob(Noted, j)
		}
	}
	s.takers = Reuse(s.takers)
	s.emit(Event{Kind: TakingsCleared})
}

// forgetTakingsIfNew is forgetTakings for a change that may only be the host setting something again after a restart.
func (s *Store) forgetTakingsIfNew() {
	if !s.restarting {
		s.forgetTakings()
	}
}
