package schedtest

import (
	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// The oracles use these parts of the books.

func (b *Books) UnknownDevices(node string) bool { return b.unknownDevices(node) }

func (b *Books) Related() bool { return b.related }

func (b *Books) Domain(node string, topology *berth.Topology, level string) (string, bool) {
	return b.domain(node, topology, level)
}

func (b *Books) InPlace(t *Task) bool { return b.unrelated(t) == "" }

// Scheduler returns the one under test.
func (c *Cycle) Scheduler() *scheduler.Scheduler { return c.subject }
