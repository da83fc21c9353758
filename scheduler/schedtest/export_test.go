package schedtest

import (
	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// The oracles use these parts of the books.

func (b *Books) UnknownDevices(node string) bool { return b.unknownDevices(node) }

func (b *Books) Related() bool { return b.related }

func (b *Books) Domain(node string, topology *berth.Topology, level string) (string, bool) {
	return b.domain(node, topology, level)
}

// SurelyInPlace reports whether a task keeps to all relations, whether or not stuck tasks count.
func (b *Books) SurelyInPlace(t *Task) bool {
	return !b.related || b.unrelated(t, cache.Running, cache.Claimed) == "" && b.unrelated(t, cache.Running, cache.Claimed, cache.Stuck) == ""
}
