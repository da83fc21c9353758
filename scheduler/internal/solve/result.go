package solve

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// Allocate is the action that evicts nobody.
const Allocate = "allocate"

// A Proposal is what a job can do. Nothing of it has been committed.
type Proposal struct {
	// Plan is where the tasks go, and who must leave first.
	evict.Plan
	// View says whether the tasks are bound now, or claim room for later.
	View   store.View
	Action string
	// Outranked are the jobs whose claims it takes.
	Outranked []*store.Job
	// Extra says that the job has its minimum already.
	Extra bool
}

// A Failure is the facts of an attempt that found no way to start a job. Package
// wake derives from them what could change that, and Explain what to tell people.
type Failure struct {
	// Log has the plugins' refusals, and Hooks are those that applied to the job.
	hook.Log
	Hooks *hook.JobHooks
	// Parts are the tasks that were to be placed, by shape.
	Parts []place.Part
	// Need is how many of them had to be, and Claimant says that the job has claims for them.
	Need     int
	Claimant bool
	// Nodes is what the search for nodes met.
	Nodes place.Findings
	// Evicts says that the job got as far as the rungs that count on leaving tasks and victims.
	Evicts bool
	// Searches are those rungs' searches for victims.
	Searches []evict.Failure
	// Open are the actions whose victims it could take, if there were any that made room.
	Open Actions
	// FreshClaims says that the plan in hand protects a claim that the job would outrank.
	FreshClaims bool
	// Circle says that the circle rule protects one.
	Circle bool
	// MayEvictAt, unless zero, is when the job may evict again.
	MayEvictAt time.Time
}

func (f *Failure) reset(census *place.Census) {
	f.Reset()
	f.Nodes.Reset()
	f.Nodes.Census = census
	f.Parts, f.Searches = nil, store.Reuse(f.Searches)
	f.Circle, f.MayEvictAt = false, time.Time{}
	f.Evicts, f.FreshClaims, f.Claimant, f.Open = false, false, false, 0
}

// PlanInHand is the plan that a cycle is making. It does not evict what it binds, or take what it claims.
type PlanInHand struct {
	// Start is the last token before the plan.
	Start uint64
	// PreemptibleBinds counts the preemptible tasks that it binds.
	PreemptibleBinds int
	// Reissues says that it repeats the binds that were not confirmed before a restart.
	Reissues bool
}

// Protects reports whether the plan binds the task, or makes its job's claims.
func (p *PlanInHand) Protects(t *store.Task) bool {
	return t.Token > p.Start || p.Claims(t.Job) || p.Reissues && !t.Confirmed
}

// Claims reports whether the plan makes the job's claims.
func (p *PlanInHand) Claims(j *store.Job) bool {
	return len(j.Claims) > 0 && j.Claims[0].Token > p.Start
}
