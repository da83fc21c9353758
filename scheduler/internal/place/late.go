package place

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
)

// wary reports whether some nodes come last for a job: those on which its binds have failed, and suspect ones.
func (p *Placer) wary(j *store.Job) bool { return len(j.FailedNodes()) > 0 || p.store.AnySuspect() }

// lateness is zero for most nodes. A suspect one comes after those, and then the ones on
// which the job has failed, the longest ago first. So a job that fails everywhere tries each node in turn.
func (p *Placer) lateness(a *Ask, n *store.Node) int {
	if !a.wary {
		return 0
	}
	if failed := a.failedOn(n); failed > 0 {
		return 1 + failed
	}
	if p.store.Suspect(n) {
		return 1
	}
	return 0
}

// fewFailures is up to how many nodes a list is quicker than a map.
const fewFailures = 16

// failedOn is [store.Job.FailedOn] for the ask's job.
func (a *Ask) failedOn(n *store.Node) int {
	names := a.Job.FailedNodes()
	if len(names) <= fewFailures {
		return a.Job.FailedOn(n)
	}
	if a.failures == nil {
		a.failures = make(map[string]int, len(names))
		for i, name := range names {
			a.failures[name] = i + 1
		}
	}
	return a.failures[n.Name]
}

// Shun leaves out, or takes in again, the nodes on which the job's binds have failed. Failures meanwhile are not why it waits.
func (a *Ask) Shun(shuns bool) {
	a.latest, a.quiet = math.MaxInt, shuns
	if shuns {
		a.latest = 1
	}
}

// Escapes reports whether the job's binds have failed, and it has claims only on other nodes.
func Escapes(j *store.Job) bool {
	failed := func(t *store.Task) bool { return j.FailedOn(t.Nominated) > 0 }
	return len(j.FailedNodes()) > 0 && len(j.Claims) > 0 && !slices.ContainsFunc(j.Claims, failed)
}

// lastResorts returns the nodes whose lateness for a job is not zero.
func (p *Placer) lastResorts(j *store.Job) []*store.Node {
	nodes := p.store.Suspects()
	for _, name := range j.FailedNodes() {
		if n := p.store.Node(name); n != nil && !p.store.Suspect(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// claimsLate reports whether the job has a claim on a node that comes last, as a failed bind leaves.
func (p *Placer) claimsLate(a *Ask) bool {
	return a.wary && slices.ContainsFunc(a.Job.Claims, func(t *store.Task) bool { return p.lateness(a, t.Nominated) > 0 })
}
