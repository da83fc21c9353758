package reservation

import (
	"slices"

	"github.com/berth/berth/cache"
)

// A need is what a job's next request takes: the rest of its minimum, or one extra. Its amounts are exact.
type need struct {
	// shapes are those of its pending tasks.
	shapes []cache.Shape
	// least is no more than the request's total, whichever of those tasks are chosen.
	least []amount
}

type amount struct {
	resource cache.Resource
	value    int64
}

func needOf(job cache.Job) need {
	n := need{shapes: appendPendingShapes(nil, job)}
	if len(n.shapes) == 0 {
		return n
	}
	tasks := min(max(job.Missing(), 1), job.Count(cache.Pending))
	for plain := range n.shapes[0].Requests() {
		r := plain.Exact()
		each := n.shapes[0].Request(r)
		for _, other := range n.shapes[1:] {
			each = min(each, other.Request(r))
		}
		// A job's total request is known not to overflow.
		n.least = append(n.least, amount{r, each * int64(tasks)})
	}
	return n
}

func appendPendingShapes(shapes []cache.Shape, job cache.Job) []cache.Shape {
	for t := range job.Tasks() {
		if t.Phase() == cache.Pending && (len(shapes) == 0 || shapes[len(shapes)-1] != t.Shape()) {
			shapes = append(shapes, t.Shape())
		}
	}
	return shapes
}

// exceeds reports whether the need is above any of the limits.
func (n need) exceeds(limit func(cache.Resource) (int64, bool)) bool {
	return slices.ContainsFunc(n.least, func(a amount) bool {
		most, ok := limit(a.resource)
		return ok && a.value > most
	})
}

// competes reports whether a task would take something that the need could use on the node.
func (n need) competes(shape cache.Shape, node cache.Node) bool {
	return slices.ContainsFunc(n.shapes, func(wanted cache.Shape) bool {
		return shareResource(wanted, shape) && couldUse(wanted, node)
	})
}

func shareResource(a, b cache.Shape) bool {
	for r := range a.Requests() {
		if b.Request(r) > 0 {
			return true
		}
	}
	return false
}
