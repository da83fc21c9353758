package scheduler

import (
	"iter"

	"github.com/berth/berth/cache"
)

// Groups yields the value for each of the job's groups.
func (p Parsed[T]) Groups(j cache.Job) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, g := range jobOf(j).Groups {
			if !yield(p.in(g.Parsed.Values)) {
				return
			}
		}
	}
}
