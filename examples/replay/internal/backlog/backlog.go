// Package backlog explains the end of a run: which jobs still wait, and why the
// room that is idle does not serve them.
package backlog

import (
	"cmp"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

// maxMeasured bounds the groups that are held against every node. The largest are.
const maxMeasured = 200

// A Backlog is the jobs that wait at the end of a run.
type Backlog struct {
	// Groups has the largest first.
	Groups []*Group
	// Idle has an entry for each scarce resource that is both idle and asked for.
	Idle []Idle
}

// A Group is waiting jobs that ask for the same, and wait for the same reason.
type Group struct {
	Request string
	words.Why
	// Jobs are positions in the workload.
	Jobs []int

	explanation scheduler.Explanation
}

// New returns the backlog of a run of w.
func New(w *sim.Workload, r *sim.Result) *Backlog {
	b := &Backlog{Groups: group(w, r)}
	if len(b.Groups) == 0 {
		return b
	}
	r.Scheduler.View(func(s *scheduler.Session) {
		var all []need
		for _, g := range b.Groups[:min(len(b.Groups), maxMeasured)] {
			needs := needsOf(s.Cluster(), &w.Jobs[g.Jobs[0]])
			if all = append(all, needs...); len(needs) == 1 {
				g.sharpen(s.Cluster(), needs[0])
			}
		}
		b.Idle = idleRoom(s.Cluster(), all)
	})
	return b
}

// Reasons returns why each job waits, by its position in the workload.
func (b *Backlog) Reasons() map[int]*words.Why {
	reasons := map[int]*words.Why{}
	for _, g := range b.Groups {
		for _, job := range g.Jobs {
			reasons[job] = &g.Why
		}
	}
	return reasons
}

func group(w *sim.Workload, r *sim.Result) (groups []*Group) {
	type key struct{ request, code, resource, quota string }
	byKey, job := map[key]*Group{}, 0
	for _, e := range r.Explanations {
		for w.Jobs[job].Name != e.Job { // both lists have the same order
			job++
		}
		k := key{request: words.Request(&w.Jobs[job])}
		if len(e.Reasons) > 0 {
			k.code, k.resource = e.Reasons[0].Code, e.Reasons[0].Resource
		}
		if slices.ContainsFunc(e.Reasons, func(r scheduler.Reason) bool { return r.Quota != "" }) {
			k.quota = w.Jobs[job].Quota
		}
		if byKey[k] == nil {
			byKey[k] = &Group{Request: k.request, Why: words.Explain(e, ""), explanation: e}
			groups = append(groups, byKey[k])
		}
		byKey[k].Jobs = append(byKey[k].Jobs, job)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(len(b.Jobs), len(a.Jobs)) })
	return groups
}

// sharpen rewords the lack of room where the scarce resource is there, and something
// else is not. Counts of all nodes would suggest that the scarce one had run out.
func (g *Group) sharpen(c cache.Cluster, n need) {
	if g.explanation.Code() != scheduler.CodeInsufficient {
		return
	}
	if cause, sentence, ok := n.stranded(c); ok {
		g.Why = words.Explain(g.explanation, sentence)
		g.Cause = cause
	}
}
