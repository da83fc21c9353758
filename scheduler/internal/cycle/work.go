package cycle

// A budget cuts a cycle short once its work has reached the limit.
type budget struct {
	// limit is the host's, and fallback holds where it has set none. Zero is no limit.
	limit, fallback int
	// stalls counts the cycles that were cut before they got to anything new, since one last ran to its end.
	// Each doubles the limit, so that jobs which keep being woken cannot starve those behind them.
	stalls int
	// progress says that this cycle has got to something new.
	progress bool
}

func (b *budget) steps() int {
	limit := b.limit
	if limit == 0 {
		limit = b.fallback
	}
	return min(limit, 1<<30) << min(b.stalls, 30)
}

// end closes a cycle's account.
func (b *budget) end(cut bool) {
	if !cut {
		b.stalls = 0
	} else if !b.progress {
		b.stalls++
	}
	b.progress = false
}

// spent reports whether the cycle must stop.
func (s *shared) spent() bool {
	limit := s.budget.steps()
	return limit > 0 && s.meter.Steps() >= limit
}

// DefaultWorkLimit sets the work limit for as long as the host has set none. Zero takes it away.
func (c *Cycle) DefaultWorkLimit(steps int) { c.budget.fallback = steps }
