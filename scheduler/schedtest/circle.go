package schedtest

import (
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/script"
)

// A taking is one job evicting another.
type taking struct{ by, from string }

// tookFrom reports whether one job has evicted another, directly or through others, since demand last changed.
func (b *Books) tookFrom(by, from string) bool {
	reached := []string{by}
	for i := 0; i < len(reached); i++ {
		for _, t := range b.takings {
			if t.by == reached[i] && !slices.Contains(reached, t.from) {
				reached = append(reached, t.from)
			}
		}
	}
	return slices.Contains(reached[1:], from)
}

// repeats reports whether a call only says again what these books have.
func (b *Books) repeats(step script.Step) bool {
	switch {
	case step.SetNode != nil:
		return same(b.Node(step.SetNode.Name), step.SetNode)
	case step.SetQuota != nil:
		return same(b.Quota(step.SetQuota.Name), step.SetQuota)
	case step.Evict != nil, step.Notify != nil:
		return true
	case step.SetJob != nil:
		j := b.Job(step.SetJob.Name)
		return j != nil && !j.Removed && same[*berth.Job](&j.Job, step.SetJob)
	}
	return false
}
