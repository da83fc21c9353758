package evict

import (
	"iter"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// admissible is the gate: it reports whether any choice of the ask would be
// admitted with enough of the pool gone. It looks at no node.
func (s *search) admissible() bool {
	for i := range s.ask.Choices() {
		start := s.mark()
		s.ask.Choose(i)
		ok := s.relieve(s.stock.all, s.leave)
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

// relieve takes candidates until the request is admitted, and reports whether it is.
func (s *search) relieve(candidates iter.Seq[*store.Task], take func(*store.Task) bool) bool {
	refusal := s.hooks.Admit(&s.ask.Request)
	for changed := true; refusal != nil && changed; {
		changed = false
		bears := s.bearingOn(refusal)
		for t := range candidates {
			if !bears(t) || !s.allowed(t) || !take(t) {
				continue
			}
			before := refusal
			refusal = s.hooks.Admit(&s.ask.Request)
			if refusal == nil || refusal.Code != before.Code || refusal.Quota != before.Quota || refusal.Resource != before.Resource {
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
