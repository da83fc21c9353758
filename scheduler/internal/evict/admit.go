package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// admissible is the gate: it reports whether any choice of the ask would be
// admitted with enough of the pool gone. It looks at no node.
func (s *search) admissible() bool {
	s.gated = true
	for i := range s.ask.Choices() {
		start := s.mark()
		s.ask.Choose(i)
		ok := s.couldRelieve()
		s.undo(start)
		if ok {
			return true
		}
		if !s.ask.Varies() {
			break
		}
	}
	// A mix of groups that no order gives may still be admitted.
	return s.ask.Varies() && s.ask.Unlike()
}

// couldRelieve lets candidates leave until the request is admitted, and reports whether it is.
// More victims never turn a yes into a no, so it asks only each time that they have doubled.
func (s *search) couldRelieve() bool {
	for refusal := s.hooks.Admit(&s.ask.Request); refusal != nil; {
		first, bears, taken := refusal, s.bearingOn(refusal), 0
		for t := range s.stock.all {
			if !bears(t) || !s.allowed(t) {
				continue
			}
			s.leave(t)
			taken++
			if taken&(taken-1) != 0 {
				continue
			}
			refusal = s.hooks.Admit(&s.ask.Request)
			if !sameCause(first, refusal) {
				break
			}
		}
		if taken&(taken-1) != 0 {
			refusal = s.hooks.Admit(&s.ask.Request)
		}
		if sameCause(first, refusal) {
			s.outside = s.outside || refusal.Quota == "" || refusal.Quota != s.ask.Job.Quota.Name
			return false
		}
	}
	return true
}

func sameCause(a, b *hook.Refusal) bool {
	return b != nil && a.Code == b.Code && a.Quota == b.Quota && a.Resource == b.Resource
}

// relieve takes candidates until the request is admitted, and reports whether it is.
func (s *search) relieve() bool {
	refusal := s.hooks.Admit(&s.ask.Request)
	for changed := true; refusal != nil && changed; {
		changed = false
		bears := s.bearingOn(refusal)
		for t := range s.inOrder {
			if !bears(t) || !s.allowed(t) || !s.takeIfAccepted(t) {
				continue
			}
			before := refusal
			refusal = s.hooks.Admit(&s.ask.Request)
			if !sameCause(before, refusal) {
				changed = true
				break
			}
		}
	}
	return refusal == nil
}

// bearingOn returns a test of whether evicting a task could help with a refusal, by what the refusal promises.
func (s *search) bearingOn(r *hook.Refusal) func(*store.Task) bool {
	i := slices.IndexFunc(s.ask.Total, func(a store.Amount) bool { return a.Resource.Name == r.Resource })
	return func(t *store.Task) bool {
		if !t.Node.Kind.Present && !r.InQuota && t.Job.Quota != s.ask.Job.Quota {
			// It frees no room, and no part of the job's quota.
			return false
		}
		return (!r.InQuota || t.Job.Quota.Within(r.Quota)) && (i < 0 || s.ask.Total[i].Resource.Plain().Among(t.Shape.Request) > 0)
	}
}
