package schedtest

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// unheld returns the idle room of a node that no claim needs.
func (b *Books) unheld(node, resource string) int64 {
	return b.Idle(node, resource) - b.held(node, func(t *Task) int64 { return t.Request[resource] })
}

// held returns the idle room that a node's claims need. A claim counts only on the tasks that were leaving when it was made.
func (b *Books) held(node string, takes measure) (held int64) {
	for i := range b.Tasks {
		claim := &b.Tasks[i]
		if claim.Phase != cache.Claimed || claim.Node != node {
			continue
		}
		var owed int64
		for k := range b.Tasks {
			switch t := &b.Tasks[k]; {
			case t.Node != node || t.promise > claim.promise:
			case t.Phase == cache.Claimed:
				owed += takes(t)
			case t.Phase == cache.Leaving:
				owed -= takes(t)
			}
		}
		held = max(held, owed)
	}
	return held
}

// unmet reports whether a claim's node will not have room for it, or no longer takes it.
func (b *Books) unmet(t *Task) bool {
	return !b.Accepts(t.Node, t) || lacking(t, func(r string) int64 { return b.Future(t.Node, r) }) != "" || b.wrongDevices(t) != ""
}

// shakeUnmet excuses the dropping of claims that cannot be met at this moment.
func (b *Books) shakeUnmet() {
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if t.Phase != cache.Claimed {
			continue
		}
		t.moving = t.moving || b.Missing(t.Job) <= 0
		if j := b.Job(t.Job); !j.shaken {
			j.shaken = b.unmet(t) || b.misplaced(t) != "" || b.scattered(t) || b.unknownDevices(t.Node) || b.outOfSlice(t)
		}
	}
}

// storedClaim returns the claim with that token as the job's status shows it, and whether it is held ahead there.
func (a *audit) storedClaim(job string, token scheduler.Attempt) (claim *scheduler.TaskStatus, ahead bool) {
	status := a.statuses[job]
	is := func(s *scheduler.TaskStatus) bool { return s.Phase == scheduler.PhaseClaimed && s.Attempt == token }
	if claim := find(status.Tasks, is); claim != nil {
		return claim, false
	}
	return find(status.Ahead, is), true
}

// dropClaims takes out the claims that the job's status no longer shows, each of which needs an
// excuse. A claim that was held ahead passes to the task that the status names.
func (a *audit) dropClaims() *Failure {
	b := a.After
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if t.Phase != cache.Claimed {
			continue
		}
		switch s, ahead := a.storedClaim(t.Job, t.token); {
		case s == nil && !a.did(t.Job, cache.Running) && !a.mayLose(t):
			return broke(G6, "%s loses its claim on %s, which could be met and which nobody outranks", t.name(), t.Node)
		case s == nil:
			a.Dropped = append(a.Dropped, *t)
			t.Surplus = t.Ahead
			b.unplace(t, cache.Pending)
		case t.Ahead && !ahead:
			if f := b.handOver(t, s.ID); f != nil {
				return f
			}
		}
	}
	b.sweep()
	return nil
}

func (b *Books) handOver(claim *Task, id string) *Failure {
	t := b.Task(claim.Job, id)
	if t == nil || t.Placed() || t.Group != claim.Group {
		return broke(G6, "the claim that was held for %s passes to %s, which does not wait in that group", claim.name(), id)
	}
	t.Phase, t.Node, t.Devices, t.Since, t.token, t.promise, t.moving = cache.Claimed, claim.Node, claim.Devices, claim.Since, claim.token, claim.promise, true
	claim.Phase, claim.Node, claim.Surplus = cache.Pending, "", true
	return nil
}

// claimAhead adds a claim for the next run of a task, on no node yet.
func (b *Books) claimAhead(job, group, id string) *Task {
	t := Task{Job: job, Group: group, ID: id, Ahead: true, moving: true}
	if g := b.Group(&t); g != nil {
		t.Request, t.Share = g.Request, g.Share
	}
	b.Tasks = append(b.Tasks, t)
	return &b.Tasks[len(b.Tasks)-1]
}

// learnHeldRoom takes from the statuses the claims that hold the room of a gang that restarts, which no plan lists.
func (a *audit) learnHeldRoom() *Failure {
	b := a.After
	for i := range b.Jobs {
		j := &b.Jobs[i]
		if !j.restarting {
			continue
		}
		j.restarting = false
		status := a.statuses[j.Name]
		claims := slices.Concat(status.Tasks, status.Ahead)
		slices.SortFunc(claims, func(x, y scheduler.TaskStatus) int { return cmp.Compare(x.Attempt, y.Attempt) })
		for _, s := range claims {
			listed := slices.ContainsFunc(a.acts, func(x act) bool { return x.Attempt == s.Attempt })
			if s.Phase == scheduler.PhaseClaimed && uint64(s.Attempt) > a.seq && !listed {
				t := b.claimAhead(j.Name, s.Group, s.ID)
				t.Phase, t.Node, t.Devices, t.Since, t.token = cache.Claimed, s.Node, s.Devices, s.Since, s.Attempt
				b.promise(t)
			}
		}
	}
	return nil
}

// timedOut reports whether a job's claims, which go together, are as old as the timeout and count on no task that is leaving.
func (b *Books) timedOut(job string, now time.Time, timeout time.Duration) bool {
	claims := b.Claims(job)
	counts := func(claim *Task) bool {
		return slices.ContainsFunc(b.Tasks, func(t Task) bool {
			return t.Phase == cache.Leaving && t.Job != "" && t.Node == claim.Node && t.promise < claim.promise && !claim.Since.Before(t.leftAt)
		})
	}
	return slices.ContainsFunc(claims, func(t *Task) bool { return now.Sub(t.Since) >= timeout }) && !slices.ContainsFunc(claims, counts)
}

func (a *audit) mayLose(claim *Task) bool {
	j := a.Before.Job(claim.Job)
	if j.shaken || a.Before.timedOut(j.Name, a.Now, a.ClaimTimeout) || a.refused(j.Name) {
		return true
	}
	// A victim, or another claim that has gone, may be what one of the job's was near or what kept its spread even.
	leans := slices.ContainsFunc(a.Before.Claims(j.Name), func(t *Task) bool {
		own := a.Before.relations(t)
		return len(own.near)+len(own.spread) > 0
	})
	if leans && a.dropsClaimBesides(j.Name) {
		return true
	}
	return slices.ContainsFunc(a.acts, func(x act) bool {
		other := a.Before.Job(x.Job)
		if x.to == cache.Leaving {
			return x.Job == j.Name || leans
		}
		return other != nil && other.Priority > j.Priority && (a.Before.Missing(x.Job) > 0 || a.did(x.Job, cache.Leaving))
	})
}

// dropsClaimBesides reports whether the cycle has dropped a claim of any other job.
func (a *audit) dropsClaimBesides(job string) bool {
	return slices.ContainsFunc(a.Before.Tasks, func(t Task) bool {
		if t.Phase != cache.Claimed || t.Job == job {
			return false
		}
		stored, _ := a.storedClaim(t.Job, t.token)
		return stored == nil
	})
}

// awaitsReports reports whether a job has so many claims that they are not reviewed while more of its binds may fail.
func (a *audit) awaitsReports(job string) bool {
	const manyClaims = 64
	b := a.After
	unconfirmed := func(t Task) bool { return t.Job == job && t.Phase == cache.Running && t.unconfirmed }
	return len(b.Claims(job)) > manyClaims && until(a.statuses[job].Backoff).After(a.Now) && slices.ContainsFunc(b.Tasks, unconfirmed)
}

// checkClaims holds that no claim outlives its use.
func (a *audit) checkClaims() *Failure {
	b := a.After
	// A job's claims go together, and those of failed binds may be of several ages.
	young := func(claim *Task) bool { return a.Now.Sub(claim.Since) < a.ClaimTimeout }
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if t.Phase != cache.Claimed {
			continue
		}
		evicting := a.statuses[t.Job].Evicting
		switch {
		case a.Quiet && !slices.ContainsFunc(b.Claims(t.Job), young) && (evicting == nil || !a.Now.Before(evicting.CountsUntil)):
			return broke(G6, "the claim of %s on %s outlives its timeout", t.name(), t.Node)
		case a.Quiet && b.unmet(t) && !b.unknownDevices(t.Node) && !a.awaitsReports(t.Job):
			return broke(G6, "%s keeps a claim on %s that cannot be met", t.name(), t.Node)
		case a.Quiet && b.Missing(t.Job) <= 0 && !t.moving:
			return broke(G6, "%s keeps a claim on %s, and its job has its minimum", t.name(), t.Node)
		case b.Job(t.Job).Halted():
			return broke(G6, "%s keeps a claim on %s, and its job is suspended or has failed", t.name(), t.Node)
		}
	}
	return nil
}
