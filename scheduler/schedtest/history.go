package schedtest

import (
	"slices"
	"strconv"
	"time"

	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// Histories generates histories in which anything may change or go wrong. Some end with a [script.Drain].
func (g Generators) Histories() *rapid.Generator[script.Script] {
	return rapid.Custom(func(t *rapid.T) script.Script {
		w := g.world(t)
		h := w.newHistory(w.fewNodes(), 3)
		h.faulty = h.oneIn(2)
		for range len(h.nodes) + 1 + h.below(2) {
			h.submit()
		}
		h.cycle()
		if h.lowest = 1; h.oneIn(2) {
			h.pass()
		}
		moves := h.moves()
		for range 5 + h.below(10) {
			if pick(h.dice, moves...)(); !h.oneIn(4) {
				h.cycle()
			}
		}
		if h.oneIn(4) {
			h.drain()
		} else {
			h.add(script.Step{Cycle: &script.Cycle{}})
		}
		return script.Script{Steps: h.steps}
	})
}

// FixedDemand generates histories in which jobs arrive, and then nothing changes
// until the cluster is quiet, however slowly victims exit.
func (g Generators) FixedDemand() *rapid.Generator[script.Script] {
	return rapid.Custom(func(t *rapid.T) script.Script {
		w := g.world(t)
		h := w.newHistory(w.fewNodes(), 8)
		h.named = false
		for range 3 + h.below(6) {
			if h.submit(); h.oneIn(2) {
				h.lowest = h.below(2)
				h.add(script.Step{Cycle: &script.Cycle{}}, script.Step{Advance: time.Second})
			}
		}
		h.drain()
		return script.Script{Steps: h.steps}
	})
}

// Large generates histories of 20 to 100 nodes that fill up with some hundred tasks.
// The scheduler builds its indexes only at such sizes. Each costs as much as dozens of small ones.
func (g Generators) Large() *rapid.Generator[script.Script] {
	return rapid.Custom(func(t *rapid.T) script.Script {
		w := g.world(t)
		w.largest = min(w.largest, 2)
		h := w.newHistory(20+w.below(81), 2)
		h.named, h.faulty = false, h.oneIn(3)
		for tasks := 0; tasks < 4*len(h.nodes); {
			tasks += h.submitMany()
		}
		h.cycle()
		h.lowest = 2
		moves := append(h.moves(), slices.Repeat([]func(){func() { h.submitMany() }}, 6)...)
		for range 12 {
			pick(h.dice, moves...)()
			pick(h.dice, h.submit, h.exit)()
			h.cycle()
		}
		return script.Script{Steps: h.steps}
	})
}

// submitMany submits a job with more tasks than usual, most often an elastic one, and returns their number.
func (h *history) submitMany() int {
	j := h.job("j"+strconv.Itoa(len(h.jobs)), false)
	j.Groups = j.Groups[:1]
	j.Groups[0].Count, j.Groups[0].MinAvailable = 2+2*h.below(len(h.nodes)/4), 0
	j.MinAvailable = pick(h.dice, 1, 1, 2, min(j.Groups[0].Count, 6))
	h.jobs = append(h.jobs, j)
	h.add(script.Step{SetJob: &j})
	return j.Groups[0].Count
}

// A history is a script being drawn. It knows what was set, but not what the scheduler will do.
type history struct {
	*world
	steps         []script.Step
	named, faulty bool
}

func (w *world) fewNodes() int {
	if w.has(Topologies | Relations) {
		return 2 + w.below(4)
	}
	return pick(w.dice, 1, 1, 2, 2, 2, 3, 3, 4)
}

// newHistory sets nodes, and quotas in all but one of every so many histories.
func (w *world) newHistory(nodes, every int) *history {
	h := &history{world: w}
	h.named = h.oneIn(4)
	for range nodes {
		h.addNode()
	}
	if h.units = len(h.nodes) * (3*h.largest + 2) / 2; !h.oneIn(every) {
		h.plantQuotas()
	}
	for _, q := range h.quotas {
		h.add(script.Step{SetQuota: &q})
	}
	if h.Steps != nil {
		h.custom()
	}
	return h
}

func (h *history) add(steps ...script.Step) { h.steps = append(h.steps, steps...) }

// moves returns what may happen in this history, each as often as it is likely.
func (h *history) moves() []func() {
	var moves []func()
	allow := func(on bool, weight int, move func()) {
		if on {
			moves = append(moves, slices.Repeat([]func(){move}, weight)...)
		}
	}
	allow(true, 6, h.submit)
	allow(true, 3, h.exit)
	allow(true, 3, h.pass)
	allow(!h.oneIn(3), 2, h.finish)
	allow(h.oneIn(2), 2, h.changeJob)
	allow(h.oneIn(2), 2, h.changeNode)
	allow(h.oneIn(2) && len(h.quotas) > 0, 2, h.changeQuota)
	allow(h.oneIn(4), 2, h.foreign)
	allow(h.named, 3, h.changeTask)
	allow(h.faulty, 5, h.mishap)
	allow(h.oneIn(3), 2, h.crash)
	allow(h.oneIn(4), 1, func() { h.add(script.Step{Advance: -h.duration()}) })
	allow(h.has(Failures), 4, h.fail)
	allow(h.has(Stops), 4, h.stop)
	allow(h.Steps != nil, 3, h.custom)
	return moves
}

func (h *history) custom() { h.add(h.Steps.Draw(h.t, "step")) }

func (h *history) cycle() {
	h.add(script.Step{Cycle: &script.Cycle{Silent: h.faulty && h.oneIn(2), Once: h.oneIn(8)}})
}

func (h *history) drain() {
	d := script.Drain{Slow: h.oneIn(2), Pick: h.below(3) - 1, Grace: pick(h.dice, 0, 30*time.Second, 30*time.Second, 700*time.Second)}
	h.add(script.Step{Drain: bounded(d, h.steps)})
}

func (h *history) crash() {
	if h.oneIn(2) {
		h.add(script.Step{Restart: true})
		return
	}
	pick(h.dice, h.submit, h.exit)()
	h.add(script.Step{Cycle: &script.Cycle{CrashAfter: new(h.below(4))}})
}

func (h *history) duration() time.Duration {
	return time.Second * pick[time.Duration](h.dice, 1, 2, 10, 29, 30, 60, 61, 120, 300, 599, 600, 900)
}

// pass lets time pass: up to the next wake-up, to just before it, or by any amount.
func (h *history) pass() {
	switch h.below(4) {
	case 0:
		h.add(script.Step{Wake: true})
	case 1:
		h.add(script.Step{Wake: true}, script.Step{Advance: -time.Millisecond}, script.Step{Cycle: &script.Cycle{}}, script.Step{Wake: true})
	default:
		h.add(script.Step{Advance: h.duration()})
	}
}

func (h *history) report(r script.Report) {
	r.Pick, r.Late = h.below(6), h.faulty && h.oneIn(5)
	h.add(script.Step{Report: &r})
}

func (h *history) exit() {
	h.report(script.Report{Outcome: scheduler.Exited, Stopping: true, All: h.oneIn(2)})
}

func (h *history) finish() {
	r := script.Report{Outcome: scheduler.Finished}
	if h.oneIn(2) {
		r.Job, r.All = pick(h.dice, h.jobs...).Name, true
	}
	h.report(r)
}

func (h *history) mishap() {
	switch h.below(8) {
	case 0, 1:
		h.add(script.Step{Resend: 1 + h.below(6)})
	case 2:
		pick(h.dice, h.submit, h.exit)()
		h.add(script.Step{Cycle: &script.Cycle{Silent: true}})
		h.report(script.Report{Outcome: scheduler.BindFailed, All: h.oneIn(3)})
	case 3:
		h.submit()
		h.add(script.Step{Cycle: &script.Cycle{Silent: true}})
		h.report(script.Report{Outcome: scheduler.EvictionFailed, All: h.oneIn(3)})
	default:
		h.report(script.Report{Outcome: scheduler.Bound + scheduler.Outcome(h.below(5))})
	}
}

func (h *history) submit() {
	name, named := "j"+strconv.Itoa(len(h.jobs)), h.named && h.oneIn(2)
	var j berth.Job
	if len(h.jobs) > 0 && h.oneIn(5) {
		// Jobs that are alike share a class, unless a plugin tells them apart.
		j = pick(h.dice, h.jobs...)
		if j.Name = name; h.oneIn(2) {
			j.Annotations = h.annotations(2)
		}
	} else {
		j = h.job(name, named)
	}
	h.jobs = append(h.jobs, j)
	h.add(script.Step{SetJob: &j})
	if j.Groups[0].Count == 0 {
		for i := range 1 + h.below(3) {
			h.add(script.Step{SetTask: new(namedTask(j, i))})
		}
	}
}

func namedTask(j berth.Job, i int) berth.Task {
	return berth.Task{ID: "t" + strconv.Itoa(i), Job: j.Name, Group: j.GroupName(i % len(j.Groups))}
}

func (h *history) changeJob() {
	i := h.below(len(h.jobs))
	j := h.jobs[i]
	j.Groups = slices.Clone(j.Groups)
	g := &j.Groups[h.below(len(j.Groups))]
	switch h.below(10) {
	case 0, 1, 2:
		h.add(script.Step{RemoveJob: j.Name})
		return
	case 3:
		j.Priority = h.below(5)
	case 4:
		j.Quota = h.quotaName()
	case 5:
		g.Count = min(g.Count, 1) * (1 + h.below(4))
	case 6:
		j.MinAvailable = h.below(4)
	case 7:
		g.Request = h.amounts(1, h.largest, 4)
	case 8:
		j.Annotations, j.NonPreemptible = h.annotations(2), h.oneIn(4)
	default:
		j = h.job(j.Name, g.Count == 0)
	}
	h.jobs[i] = j
	h.add(script.Step{SetJob: &j})
}

func (h *history) changeTask() {
	j := pick(h.dice, h.jobs...)
	if j.Groups[0].Count > 0 {
		h.submit()
		return
	}
	task := namedTask(j, h.below(4))
	switch h.below(8) {
	case 0, 1:
		h.add(script.Step{RemoveTask: &script.TaskName{Job: task.Job, ID: task.ID}})
		return
	case 2:
		task.Node, task.Leaving = h.nodeName(), h.oneIn(3)
	case 3:
		task.Node, task.Started = h.nodeName(), script.Start().Add(-h.duration())
	case 4:
		task.Finished = true
	case 5:
		task.Group = j.GroupName(0)
	}
	h.add(script.Step{SetTask: &task})
}

func (h *history) foreign() {
	id := "f" + strconv.Itoa(h.below(2))
	if h.oneIn(4) {
		h.add(script.Step{RemoveTask: &script.TaskName{ID: id}})
		return
	}
	t := berth.Task{ID: id, Node: h.nodeName(), Leaving: h.oneIn(3), Request: h.amounts(1, h.largest, 4)}
	h.furnishForeign(&t)
	h.add(script.Step{SetTask: &t})
}

// nodeName sometimes names the node that will be added next.
func (h *history) nodeName() string {
	if h.oneIn(8) {
		return "n" + strconv.Itoa(len(h.nodes))
	}
	return pick(h.dice, h.nodes...).Name
}

func (h *history) addNode() {
	n := h.node("n" + strconv.Itoa(len(h.nodes)))
	h.nodes = append(h.nodes, n)
	h.add(script.Step{SetNode: &n})
}

func (h *history) changeNode() {
	n := pick(h.dice, h.nodes...)
	switch h.below(5) {
	case 0:
		h.addNode()
		return
	case 1:
		h.add(script.Step{RemoveNode: n.Name})
		return
	case 2:
		n.Cordoned = h.oneIn(2)
	default:
		n = h.node(n.Name)
	}
	h.add(script.Step{SetNode: &n})
}

func (h *history) changeQuota() {
	q := pick(h.dice, h.quotas...)
	switch h.below(6) {
	case 0:
		h.add(script.Step{RemoveQuota: q.Name})
		return
	case 1:
		// This may make a leaf a parent, or a cycle, which is refused.
		q.Parent = pick(h.dice, h.quotas...).Name
	case 2:
		q.NoLend = !q.NoLend
	default:
		parent := q.Parent
		q = h.quota(q.Name, nil)
		q.Parent = parent
	}
	h.add(script.Step{SetQuota: &q})
}
