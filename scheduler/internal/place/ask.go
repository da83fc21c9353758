package place

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth/internal/exact"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/tally"
)

// maxOrders bounds the orders in which a gang of unlike groups is tried. It covers every order of four.
const maxOrders = 24

// An Attempt is what all the searches for one job's turn share.
type Attempt struct {
	Hooks hook.Asker
	Found *Findings
	Meter *tally.Meter
}

// An Ask is what a job needs placed next: what its minimum is missing, or one
// extra. Its Request holds one choice and order of tasks at a time.
type Ask struct {
	hook.Request
	Attempt
	// Need is how many tasks must be placed.
	Need int
	// Parts are the unplaced tasks by shape, the most constrained first. None has more than Need.
	Parts []Part
	// orders are permutations of Parts. There are none for a single part, or a single task.
	orders [][]int

	tasks []*store.Task
	total []store.Amount
}

// A Part is the tasks of one shape.
type Part struct {
	Shape *store.Shape
	Tasks []*store.Task
	// slack is how many such tasks the empty cluster could hold, for each that there is.
	slack float64
}

// Ask returns what a job that is ready needs placed. It is valid until the next call.
func (p *Placer) Ask(j *store.Job, attempt Attempt) *Ask {
	a := &p.ask
	a.Attempt = attempt
	missing := j.Missing()
	a.Request = hook.Request{Store: p.store, Job: j, Extra: missing <= 0, Before: a.Before[:0]}
	a.Need, a.Parts, a.orders = max(missing, 1), a.Parts[:0], nil
	for _, g := range j.Groups {
		if g.Shape != nil {
			a.gather(g)
		}
	}
	if len(a.Parts) > 1 && a.Need > 1 {
		for i := range a.Parts {
			a.Parts[i].slack = float64(p.capacity(a.Parts[i].Shape)) / float64(len(a.Parts[i].Tasks))
		}
		slices.SortStableFunc(a.Parts, func(a, b Part) int { return cmp.Compare(a.slack, b.slack) })
		a.orders = orders(len(a.Parts))
	}
	return a
}

func (a *Ask) gather(g *store.Group) {
	i := slices.IndexFunc(a.Parts, func(p Part) bool { return p.Shape == g.Shape })
	if i < 0 {
		i = len(a.Parts)
		a.Parts = slices.Grow(a.Parts, 1)[:i+1]
		a.Parts[i] = Part{Shape: g.Shape, Tasks: a.Parts[i].Tasks[:0]}
	}
	part := &a.Parts[i]
	if part.Tasks = g.AppendUnplaced(part.Tasks, a.Need-len(part.Tasks)); len(part.Tasks) == 0 {
		a.Parts = a.Parts[:i]
	}
}

// capacity counts the tasks of a shape that the nodes could hold if they were empty.
func (p *Placer) capacity(shape *store.Shape) (tasks int64) {
	for _, k := range p.store.Kinds() {
		if k.Accepts(shape) {
			tasks = exact.Add(tasks, exact.Mul(Slots(k.Allocatable, shape), int64(k.Nodes)))
		}
	}
	return tasks
}

// Slots counts the tasks of a shape that fit in some room.
func Slots(room store.Vector, shape *store.Shape) int64 {
	slots := int64(math.MaxInt32)
	for _, a := range shape.Request {
		slots = min(slots, max(room.At(a.ID), 0)/a.Value)
	}
	return slots
}

// orders returns permutations of n things: the plain order, then each other thing first, then the rest.
func orders(n int) (list [][]int) {
	plain := make([]int, n)
	for i := range plain {
		plain[i] = i
	}
	for i := range min(n, maxOrders) {
		list = append(list, slices.Concat(plain[i:i+1], plain[:i], plain[i+1:]))
	}
	var permute func(order []int, fixed int)
	permute = func(order []int, fixed int) {
		if fixed == n && !slices.ContainsFunc(list, func(o []int) bool { return slices.Equal(o, order) }) {
			list = append(list, slices.Clone(order))
		}
		for i := fixed; i < n && len(list) < maxOrders; i++ {
			order[fixed], order[i] = order[i], order[fixed]
			permute(order, fixed+1)
			order[fixed], order[i] = order[i], order[fixed]
		}
	}
	permute(plain, 0)
	return list
}

// Unlike reports whether the tasks differ in shape and are placed together, so that their order matters.
func (a *Ask) Unlike() bool { return a.orders != nil }

// Choices returns how many choices and orders of tasks there are to try.
func (a *Ask) Choices() int {
	if a.Unlike() {
		return len(a.orders)
	}
	return len(a.Parts)
}

// Choose puts one of the choices in the request.
func (a *Ask) Choose(i int) {
	if !a.Unlike() {
		a.Use(a.Parts[i].Tasks)
		return
	}
	a.tasks = a.tasks[:0]
	for _, part := range a.orders[i] {
		tasks := a.Parts[part].Tasks
		a.tasks = append(a.tasks, tasks[:min(len(tasks), a.Need-len(a.tasks))]...)
	}
	a.Use(a.tasks)
}

// Use puts some tasks in the request.
func (a *Ask) Use(tasks []*store.Task) {
	if a.Tasks = tasks; len(tasks) == 1 {
		a.Total = tasks[0].Shape.Request
		return
	}
	a.total = a.total[:0]
	for len(tasks) > 0 {
		shape, run := tasks[0].Shape, 1
		for run < len(tasks) && tasks[run].Shape == shape {
			run++
		}
		for _, amount := range shape.Request {
			i, found := slices.BinarySearchFunc(a.total, amount, func(a, b store.Amount) int {
				return strings.Compare(a.Resource.Name, b.Resource.Name)
			})
			if !found {
				a.total = slices.Insert(a.total, i, store.Amount{ID: amount.ID, Resource: amount.Resource})
			}
			a.total[i].Value += amount.Value * int64(run)
		}
		tasks = tasks[run:]
	}
	a.Total = a.total
}

// UseAssigned puts the tasks of a placement in the request.
func (a *Ask) UseAssigned(placed []hook.Assignment) {
	a.tasks = a.tasks[:0]
	for _, p := range placed {
		a.tasks = append(a.tasks, p.Task)
	}
	a.Use(a.tasks)
}

// Varies reports whether the choices differ in their tasks, and not only in order.
func (a *Ask) Varies() bool { return a.flexible() || !a.Unlike() && len(a.Parts) > 1 }

// flexible reports whether a minimum of several tasks can be made up in different ways.
func (a *Ask) flexible() bool {
	tasks := 0
	for _, part := range a.Parts {
		tasks += len(part.Tasks)
	}
	return a.Unlike() && tasks > a.Need
}

// Remember notes what the job's quota has committed, against which [hook.Request.Before] measures what is freed.
func (a *Ask) Remember() {
	q := a.Job.Quota
	a.Before = a.Before[:0]
	for id := range max(len(q.Used), len(q.Claimed)) {
		a.Before = append(a.Before, q.Committed(id))
	}
}
