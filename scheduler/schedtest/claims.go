package schedtest

import (
	"slices"

	"github.com/berth/berth/cache"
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
		if t := &b.Tasks[i]; t.Phase == cache.Claimed && (b.unmet(t) || b.misplaced(t) != "" || b.unknownDevices(t.Node)) {
			b.Job(t.Job).shaken = true
		}
	}
}

// dropClaims takes out the claims that the job's status no longer shows, each of which needs an excuse.
func (a *audit) dropClaims() *Failure {
	for i := range a.After.Tasks {
		t := &a.After.Tasks[i]
		if t.Phase != cache.Claimed {
			continue
		}
		if s := a.status(t.Job, t.ID); s.Phase == phaseName(cache.Claimed) && s.Attempt == t.token {
			continue
		}
		if !a.did(t.Job, cache.Running) && !a.mayLose(t) {
			return broke(G6, "%s loses its claim on %s, which could be met and which nobody outranks", t.name(), t.Node)
		}
		a.Dropped = append(a.Dropped, *t)
		a.After.unplace(t, cache.Pending)
	}
	return nil
}

func (a *audit) mayLose(claim *Task) bool {
	j := a.Before.Job(claim.Job)
	if j.shaken || a.Now.Sub(claim.Since) >= a.ClaimTimeout || a.refused(j.Name) {
		return true
	}
	return slices.ContainsFunc(a.acts, func(x act) bool {
		other := a.Before.Job(x.Job)
		if x.to == cache.Leaving {
			return x.Job == j.Name
		}
		return other != nil && other.Priority > j.Priority && (a.Before.Missing(x.Job) > 0 || a.did(x.Job, cache.Leaving))
	})
}

// checkClaims holds that no claim outlives its use.
func (a *audit) checkClaims() *Failure {
	b := a.After
	for i := range b.Tasks {
		switch t := &b.Tasks[i]; {
		case t.Phase != cache.Claimed:
		case a.Now.Sub(t.Since) >= a.ClaimTimeout:
			return broke(G6, "the claim of %s on %s outlives its timeout", t.name(), t.Node)
		case a.Quiet && b.unmet(t):
			return broke(G6, "%s keeps a claim on %s that cannot be met", t.name(), t.Node)
		case a.Quiet && b.Missing(t.Job) <= 0:
			return broke(G6, "%s keeps a claim on %s, and its job has its minimum", t.name(), t.Node)
		}
	}
	return nil
}
