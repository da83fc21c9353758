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
// extra, or one slice of extras. Its Request holds one choice and order of tasks at a time.
type Ask struct {
	hook.Request
	Attempt
	// Need is how many tasks must be placed.
	Need int
	// Parts are the unplaced tasks by kind, the most constrained first. None has more than a choice could use.
	Parts []Part
	// Scope has the nodes that may be used. Nil is all of them.
	Scope *store.Domain
	// Effort grows by one for each task of each arrangement that is tried. Unlike the
	// meter, it is the same without shortcuts, so a budget may go by it (G8).
	Effort int

	// orders are permutations of Parts. There are none for a single part, or a single task.
	orders [][]int
	// spare is how many of the tasks may be of any part.
	spare int
	*jobRules
	// patient says that the job is starting afresh, so that its patience applies.
	patient bool
	// wary says that some nodes come last for the job. Those whose lateness is above latest are left out for now.
	wary   bool
	latest int
	// failures is nil until [Ask.failedOn] needs it.
	failures map[string]int
	// quiet says that a failure of the search in hand would not be why the job waits.
	quiet bool
	// even says that the placement in hand is known to keep to its spreads.
	even bool

	tasks []*store.Task
	total []store.Amount
}

// A Part is tasks that can stand in for each other: those of one shape or, where that matters, of one group.
type Part struct {
	Shape *store.Shape
	Tasks []*store.Task
	// Least is how many of them every choice has, for their group's minimum.
	Least int
	// slack is how many such tasks the empty cluster could hold, for each that there is.
	slack float64
}

// Ask returns what a job that is ready needs placed. It is valid until the next call.
func (p *Placer) Ask(j *store.Job, attempt Attempt) *Ask {
	a, need := &p.ask, j.Need()
	a.Attempt = attempt
	a.Request = hook.Request{Store: p.store, Job: j, Extra: need.Extra, Before: a.Before[:0]}
	a.Need, a.spare, a.Parts, a.orders, a.Scope = need.Tasks, need.Tasks, a.Parts[:0], nil, nil
	for _, own := range need.Groups {
		a.spare -= own.Tasks
	}
	a.jobRules = p.rulesFor(j)
	a.patient = j.In[store.Running] == 0 && len(j.Claims) == 0 && !need.Extra
	a.wary, a.latest, a.quiet, a.failures = p.wary(j), math.MaxInt, false, nil
	a.gather()
	if len(a.Parts) > 1 && !a.Extra && a.Need > 1 {
		p.sortParts(a.Parts)
		a.orders = orders(len(a.Parts))
	}
	return a
}

// gather makes the parts.
func (a *Ask) gather() {
	j := a.Job
	var byShape map[*store.Shape]int
	if len(j.Groups) > 1 && !a.ruled && !j.HasRoles() {
		byShape = make(map[*store.Shape]int, len(j.Groups))
	}
	for _, g := range j.Groups {
		if g.Shape == nil {
			continue
		}
		i, shared := byShape[g.Shape]
		if !shared {
			i = len(a.Parts)
			a.Parts = slices.Grow(a.Parts, 1)[:i+1]
			a.Parts[i] = Part{Shape: g.Shape, Tasks: a.Parts[i].Tasks[:0]}
		}
		part := &a.Parts[i]
		if j.HasRoles() && !a.Extra {
			part.Least = max(j.GroupMissing(g), 0)
		}
		most := part.Least + a.spare
		if a.Extra && a.ruled {
			most = restOfSlice(j, g)
		}
		part.Tasks = g.AppendUnplaced(part.Tasks, most-len(part.Tasks))
		if len(part.Tasks) == 0 {
			a.Parts = a.Parts[:i]
		} else if byShape != nil {
			byShape[g.Shape] = i
		}
	}
}

// sortParts puts first the parts for which the empty cluster has least room to spare.
func (p *Placer) sortParts(parts []Part) {
	for i := range parts {
		var tasks int64
		for k := range p.store.KindsFor(parts[i].Shape) {
			if k.Accepts(parts[i].Shape) {
				tasks = exact.Add(tasks, exact.Mul(k.EmptyRoom().Slots(parts[i].Shape), int64(k.Nodes)))
			}
		}
		parts[i].slack = float64(tasks) / float64(len(parts[i].Tasks))
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.slack, b.slack) })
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

// Unlike reports whether tasks of several parts are placed together, so that their order matters.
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
	a.useCounts(a.orders[i], a.counts(a.orders[i]))
}

// counts returns how many tasks each part gives if the earlier ones of an order
// give all that they can: in whole slices of their groups, unless that falls short.
func (a *Ask) counts(order []int) []int {
	counts, spare := make([]int, len(a.Parts)), a.spare
	for i := range a.Parts {
		counts[i] = a.Parts[i].Least
	}
	for _, whole := range [...]bool{true, false} {
		for _, i := range order {
			more := min(len(a.Parts[i].Tasks)-counts[i], spare)
			if whole && a.ruled {
				g := a.Parts[i].Tasks[0].Group
				more = max(more-(int(g.In[store.Running])+counts[i]+more)%sliceSize(g.Rules()), 0)
			}
			counts[i] += more
			spare -= more
		}
	}
	return counts
}

// useCounts puts in the request so many tasks of each part, in an order.
func (a *Ask) useCounts(order, counts []int) {
	a.tasks = a.tasks[:0]
	for _, i := range order {
		a.tasks = append(a.tasks, a.Parts[i].Tasks[:counts[i]]...)
	}
	a.Use(a.tasks)
}

// Use puts some tasks in the request.
func (a *Ask) Use(tasks []*store.Task) {
	a.Tasks = tasks
	if a.Extra {
		a.Need = max(len(tasks), 1)
	}
	if len(tasks) == 1 {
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
