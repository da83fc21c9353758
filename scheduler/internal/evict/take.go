package evict

import "github.com/berth/berth/internal/store"

// takeIfAccepted makes an allowed task leave, with what must go with it. It
// reports false, and does nothing, if those may not go or a set filter refuses the victims so far.
func (s *search) takeIfAccepted(t *store.Task) bool {
	before := s.mark()
	if !s.take(t) {
		return false
	}
	if s.filtersAccept() {
		return true
	}
	s.undo(before)
	s.setRefused = true
	s.proof.waste(1)
	s.proof.doubt(sharedLimit, s.ask.Need > 1)
	return false
}

// take makes an allowed task leave, with all of its gang if that would fall below
// its minimum (G2). It reports false, and does nothing, if one of those may not go.
func (s *search) take(t *store.Task) bool {
	j := t.Job
	if j.In[store.Running] == 1 || s.rule.terms(j)&singly != 0 && j.Missing() < 0 {
		return s.leave(t)
	}
	if !s.allAllowed(j) {
		s.proof.doubt(spentExtras, j.In[store.Leaving] > 0)
		return false
	}
	for member := range j.Tasks() {
		if member.Phase == store.Running {
			s.leave(member)
		}
	}
	return true
}

// leave makes one task a victim, whatever the rules.
func (s *search) leave(t *store.Task) bool {
	s.store.Try(t, store.Leaving, t.Node)
	s.ask.Victims = append(s.ask.Victims, t)
	return true
}

// allAllowed reports whether each of a job's running tasks may be a victim.
func (s *search) allAllowed(j *store.Job) bool {
	ok, asked := s.mayGoWhole[j]
	if asked {
		return ok
	}
	ok = true
	for t := range j.Tasks() {
		if t.Phase == store.Running && !s.allowed(t) {
			ok = false
			break
		}
	}
	s.mayGoWhole[j] = ok
	return ok
}
