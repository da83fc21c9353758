// Package reservation is EASY backfilling: small jobs use the gaps, and cannot
// starve a large one.
//
// The first waiting job that would fit once running jobs end gets a reserved
// start: the earliest time at which it fits, by their expected runtimes
// ([expectedruntime.RuntimeKey]). A later job may start only if it is expected to
// end by then, or leaves the reserved job enough room. A task with no expected
// runtime is taken never to end, and an overdue one to end now.
//
// Each pool of nodes has its own reservation: a waiting job gets one unless it could
// use a node that an earlier reserved job could use. There are at most 32 at a time.
//
// If only tasks that never end could make room, there is no start to work
// toward. Later jobs that need any of the same resources then keep off every node
// that the reserved job could use. While a quota's max holds that job back too,
// only the jobs under that quota do.
//
// A job of another quota that is within its guarantee is not held back, unless the reserved job is
// within its own too. A job that is already nominated holds its room, and is neither reserved for nor held back.
package reservation

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "reservation"

// CodeReserved is the code of the note in the reserved job's explanation. The
// note's Until is the reserved start, or zero if none can be computed.
const CodeReserved = "reserved"

// Plugin holds later jobs back for the reserved ones.
type Plugin struct {
	shortestFirst bool
	runtimes      scheduler.Parsed[time.Duration]
	// timed names the jobs that have an expected runtime, and running or claimed tasks.
	timed     map[string]struct{}
	pools     pools
	shortlist shortlist
	memo      memo
	// relied is what the jobs that sleep on a steady refusal rely on.
	relied reliance
	// busy is set during the plugin's own trials, in which another plugin's trial might ask it again.
	busy bool
}

// A memo is what has been worked out about one committed state at one time. It is
// a function of those alone, so it does not matter who asked first, or when.
type memo struct {
	valid    bool
	revision uint64
	now      time.Time
	// first is the first waiting job, or zero. No job up to it can be held back,
	// so the usual case needs no hold to be computed.
	first   cache.Job
	planned bool
	holds   []*hold
	// judged is the job whose standings the holds have: one is asked about many times in a row.
	judged cache.Job
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// ShortestFirst tries jobs of equal priority by expected runtime. The reservation
// still goes to the first job by submit time, which also starts first if it fits.
func ShortestFirst() Option { return func(p *Plugin) { p.shortestFirst = true } }

// New returns the plugin.
func New(opts ...Option) *Plugin {
	p := &Plugin{}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	*p = Plugin{shortestFirst: p.shortestFirst, timed: map[string]struct{}{}}
	p.runtimes = scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (time.Duration, string) {
		return expectedruntime.Runtime(m), ""
	})
	r.AddChangeFn(p.track)
	r.AddNodeFilterFn(p.filter)
	r.AddPlacementCheckFn(p.check)
	r.AddVictimPoolFn(p.spareVictims)
	r.AddRecheckFn(p.recheck)
	r.AddNoteFn(p.note)
	if p.shortestFirst {
		r.AddJobOrderFn(func(a, b cache.Job) int {
			// Zero, for a job that never ends, wraps around to the largest value.
			return cmp.Compare(uint64(p.runtimes.Job(a)-1), uint64(p.runtimes.Job(b)-1))
		})
	}
	return nil
}

func (p *Plugin) track(s *scheduler.Session, e scheduler.Event) {
	p.memo = memo{revision: s.Revision(), now: p.memo.now}
	if !isBind(e) {
		p.shortlist = shortlist{}
		p.relied.broken = p.relied.broken || p.relied.fragile && e.Kind() != scheduler.JobAdded
	}
	changed, ok := e.Job()
	if !ok || len(p.timed) == 0 && p.runtimes.Job(changed) == 0 {
		return
	}
	// The name may belong to a new job by now.
	name := changed.Name()
	if job, ok := s.Cluster().Job(name); ok && p.runtimes.Job(job) > 0 && job.Count(cache.Running)+job.Count(cache.Claimed) > 0 {
		p.timed[name] = struct{}{}
	} else {
		delete(p.timed, name)
	}
}

func isBind(e scheduler.Event) bool { return e.Kind() == scheduler.TaskPlaced && e.Cause() == "bound" }

// filter steers a long job to nodes that the reserved jobs can do without.
func (p *Plugin) filter(s *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
	for _, h := range p.holdsOn(s, c.Task.Job()) {
		if v := p.filterFor(s, h, c); !v.Allowed() {
			return v
		}
	}
	return scheduler.Allow
}

func (p *Plugin) filterFor(s *scheduler.Session, h *hold, c scheduler.Candidate) scheduler.Verdict {
	switch h.standing {
	case free:
		return scheduler.Allow
	case behind, rival:
		if h.need.competes(c.Task.Shape(), c.Node) {
			return p.steadyRefusal(s, h)
		}
		return scheduler.Allow
	case tooLarge:
		if !c.Later {
			return p.steadyRefusal(s, h)
		}
	case long:
	}
	if _, needed := h.witness[c.Node]; !needed {
		return scheduler.Allow
	}
	// Counting the seats visits every node, so it waits until a what-if has failed. From then on it saves most of them.
	unseats := func() bool { return !c.Later && h.unseats(s, &p.pools, c.Task.Shape(), c.Node) }
	switch {
	case h.seating != nil && unseats():
		return p.refuseSeat(s, h)
	case p.stillFits(s, h, func(t *scheduler.Trial) { t.Place(c.Task, c.Node) }):
		return scheduler.Allow
	case unseats():
		return p.refuseSeat(s, h)
	}
	return h.refusal()
}

// check has the last word, since a job can also delay another by using its quota.
func (p *Plugin) check(s *scheduler.Session, r scheduler.Request, _ []scheduler.Assignment) scheduler.Verdict {
	for _, h := range p.holdsOn(s, r.Job()) {
		if (h.standing == long || h.standing == tooLarge) && !p.stillFits(s, h, func(*scheduler.Trial) {}) {
			return h.refusal()
		}
	}
	return scheduler.Allow
}

// spareVictims saves the search for victims of a job that must keep off every node that it could use.
func (p *Plugin) spareVictims(s *scheduler.Session, r scheduler.Request, _ scheduler.Action) ([]scheduler.Pool, scheduler.Verdict) {
	for _, h := range p.holdsOn(s, r.Job()) {
		if h.standing != rival && h.standing != behind {
			continue
		}
		free := func(shape cache.Shape) bool { return !p.pools.shutsOut(h.need.shapes, shape) }
		if !slices.ContainsFunc(appendPendingShapes(nil, r.Job()), free) {
			return nil, p.steadyRefusal(s, h).WakeOn(scheduler.QuotaChanged, scheduler.JobChanged, scheduler.NodeSet)
		}
	}
	return nil, scheduler.Allow
}

// stillFits reports whether the reserved job fits at its start, after the trial in progress and a change.
func (p *Plugin) stillFits(s *scheduler.Session, h *hold, change func(*scheduler.Trial)) (fits bool) {
	defer p.occupy()()
	s.WhatIf(func(t *scheduler.Trial) {
		change(t)
		for _, e := range h.endings {
			e.happen(t)
		}
		_, fits = t.FitsLater(h.job)
	})
	return fits
}

func (p *Plugin) occupy() (release func()) {
	p.busy = true
	return func() { p.busy = false }
}

func (p *Plugin) note(s *scheduler.Session, job cache.Job) (scheduler.Reason, bool) {
	p.refresh(s)
	h := holdOf(p.holds(s), job)
	if h == nil {
		return scheduler.Reason{}, false
	}
	message := "it has a reserved start, and expects to wait"
	if h.start.IsZero() {
		message = "its nodes are reserved, with no start in sight: tasks without an expected runtime hold the room"
	}
	return scheduler.Reason{Code: CodeReserved, Plugin: Name, Message: message, Until: h.start}, true
}

func holdOf(holds []*hold, job cache.Job) *hold {
	for _, h := range holds {
		if h.job == job {
			return h
		}
	}
	return nil
}

func (p *Plugin) refresh(s *scheduler.Session) {
	if p.memo.revision != s.Revision() || !p.memo.now.Equal(s.Now()) {
		// No event has told what changed.
		p.shortlist = shortlist{}
	} else if p.memo.valid {
		return
	}
	p.memo = memo{valid: true, revision: s.Revision(), now: s.Now()}
	for job := range s.Waiting() {
		p.memo.first = job
		break
	}
}

// holds returns the reservations.
func (p *Plugin) holds(s *scheduler.Session) []*hold {
	if !p.memo.planned {
		defer p.occupy()()
		s.Committed(func() { p.memo.holds = p.choose(s) })
		p.memo.planned = true
	}
	return p.memo.holds
}

// holdsOn returns the reservations that could hold a job back, each with the job's standing.
func (p *Plugin) holdsOn(s *scheduler.Session, job cache.Job) []*hold {
	if p.busy {
		return nil
	}
	p.refresh(s)
	if p.memo.judged != job {
		if p.memo.first == (cache.Job{}) || job.Compare(p.memo.first) <= 0 {
			return nil
		}
		holds := p.holds(s)
		s.Committed(func() {
			for _, h := range holds {
				h.judgement = p.judge(s, h, job)
			}
		})
		p.memo.judged = job
	}
	if !s.DryRun() {
		p.relied.wasted = 0
	}
	return p.memo.holds
}

func (p *Plugin) judge(s *scheduler.Session, h *hold, job cache.Job) judgement {
	if job.Compare(h.job) <= 0 || job.Count(cache.Claimed) > 0 || !h.covers(job) {
		return judgement{standing: free}
	}
	owed := elasticquota.Owed(s, job, h.job.Quota())
	if owed && !elasticquota.Owed(s, h.job, job.Quota()) {
		return judgement{standing: free}
	}
	return judgement{standing: p.standing(h, job, s.Now()), bothOwed: owed, unowed: !owed && mayBeOwed(job, h.job.Quota())}
}

// mayBeOwed reports whether a job is of another quota, and requests a resource in which some quota has a guarantee.
func mayBeOwed(job cache.Job, against cache.Quota) bool {
	if job.Quota() == against {
		return false
	}
	for task := range job.Tasks() {
		for r := range task.Shape().Requests() {
			if r.MinNamed() {
				return true
			}
		}
	}
	return false
}

func (p *Plugin) standing(h *hold, job cache.Job, now time.Time) standing {
	runtime := p.runtimes.Job(job)
	switch {
	case h.start.IsZero():
		return rival
	case h.ready && p.shortestFirst:
		return behind
	case runtime > 0 && !now.Add(runtime).After(h.start):
		return free
	case needOf(job).exceeds(h.spareOf):
		return tooLarge
	}
	return long
}
