package place

import (
	"math"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Judge is the former name of [Placer.Check].
func (p *Placer) Judge(a *Ask, t *store.Task, n *store.Node, view store.View) (bool, *hook.Refusal) {
	return p.Check(a, t, n, view)
}

// Slots counts the tasks of a shape that fit in some room. [store.Room.Slots] replaces it.
func Slots(room store.Vector, shape *store.Shape) int64 {
	slots := int64(math.MaxInt32)
	for _, a := range shape.Request {
		slots = min(slots, max(room.At(a.ID), 0)/a.Value)
	}
	return slots
}
