package cycle

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
)

// A ranking is what orders a job among those of its priority, as of when it joined the queue.
type ranking struct {
	// byPlugins is the sum of the job rank hooks.
	byPlugins int64
	// share is the dominant share of a job whose extras wait.
	share int64
}

func (b *backlog) rankingOf(j *store.Job) (r ranking) {
	for _, h := range b.Hooks.JobRanks {
		b.call(h.Plugin, j, func() { r.byPlugins += h.Call(j) })
	}
	if j.Missing() <= 0 {
		r.share = b.Store.DominantShare(j)
	}
	return r
}

// compare is the order of the queue: priority with points, plugins' ranks and orders, dominant share, and then submission.
func (b *backlog) compare(x, y *store.Job) int {
	if x.Rank != y.Rank || len(b.rankings)+len(b.Hooks.JobOrders) == 0 {
		return store.CompareJobs(x, y)
	}
	return b.compareEquals(x, y)
}

func (b *backlog) compareEquals(x, y *store.Job) int {
	rx, ry := b.rankings[x], b.rankings[y]
	order := cmp.Compare(rx.byPlugins, ry.byPlugins)
	for _, h := range b.Hooks.JobOrders {
		if order == 0 {
			// A failure cannot be pinned on one of the two, so it counts as no opinion.
			b.call(h.Plugin, nil, func() { order = h.Call(cache.Job(store.RefTo(x)), cache.Job(store.RefTo(y))) })
		}
	}
	return cmp.Or(order, cmp.Compare(rx.share, ry.share), store.CompareJobs(x, y))
}

// rankAgain files anew the jobs whose ranking has changed with the nodes.
func (b *backlog) rankAgain() {
	b.resized = false
	var changed []*store.Job
	for j, old := range b.rankings {
		if b.rankingOf(j) != old {
			changed = append(changed, j)
		}
	}
	for _, j := range changed {
		b.file(j)
	}
}

// points keeps the jobs' points up to date.
type points struct {
	*shared
	// waiting and placed are when to ask again, about jobs with nothing placed and about the others.
	waiting, placed timeline.Timeline[*store.Job]
}

// of returns a job's points, and when they may change, if ever.
func (p *points) of(j *store.Job) (sum int, end time.Time) {
	for _, h := range p.Hooks.Points {
		points, until := 0, p.Store.Now.Add(store.BriefBackoff)
		if j.Presence == store.Set {
			p.call(h.Plugin, j, func() { points, until = h.Call(j) })
			sum += min(max(points, 0), maxPoints)
		}
		if j.Presence == store.Set && until.After(p.Store.Now) {
			end = timeline.Earliest(end, until.UTC())
		}
	}
	return sum, end
}

func (p *points) ask(j *store.Job) {
	sum, end := p.of(j)
	p.waiting.Clear(j)
	p.placed.Clear(j)
	if j.Placed() == 0 {
		p.waiting.Set(j, end)
	} else {
		p.placed.Set(j, end)
	}
	if j.Presence == store.Set {
		p.Store.SetPoints(j, sum)
	}
}

const maxPoints = 1 << 30

// askDue asks again about the jobs whose points may have changed with the time.
func (c *Cycle) askDue() {
	for _, due := range [...]*timeline.Timeline[*store.Job]{&c.points.waiting, &c.points.placed} {
		for j := range due.Due(c.Store.Now) {
			c.backlog.unsettle(j)
		}
	}
}

func (c *Cycle) askAllPoints() {
	if len(c.Hooks.Points) > 0 {
		for _, j := range slices.SortedFunc(maps.Values(c.Store.Jobs()), store.CompareJobs) {
			c.backlog.unsettle(j)
		}
	}
}
