// Package elasticquota shares a cluster among a tree of quotas. Each has a
// guarantee and a cap, borrows what others leave idle, and gets its own share back.
//
// A quota's entitlement is its fair share of the cluster, given what everyone
// asks for. It is no cap. It decides which quota goes first, who may evict, and
// whose tasks the reclaim action may take.
package elasticquota

import (
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "elasticquota"

// The codes of the plugin's refusals.
const (
	// CodeUnknown is a job whose quota, or an ancestor of it, has not been set.
	CodeUnknown = "unknown-quota"
	// CodeNotLeaf is a job whose quota has quotas below it.
	CodeNotLeaf = "not-a-leaf"
	// CodeMax is a job that would take its quota or an ancestor over max.
	CodeMax = "quota-max"
	// CodeNonPreemptible is a non-preemptible job that would not fit in its quota's min with the others.
	CodeNonPreemptible = "quota-non-preemptible"
	// CodeUnlent is a job that would use the unused min of a quota that does not lend.
	CodeUnlent = "quota-unlent"
	// CodeBorrow is a job that may not displace others, as its quota would end above its entitlement.
	CodeBorrow = "quota-borrow"
	// CodeNoSurplus is a job whose victims' quotas have too little above their entitlement.
	CodeNoSurplus = "quota-no-surplus"
	// CodeLongRun is a job beyond its quota's guarantee, which waits before it ends another's long run.
	CodeLongRun = "quota-long-run"
)

// Plugin enforces quotas.
type Plugin struct {
	// history is nil unless halfLife is above zero.
	halfLife time.Duration
	history  *history
	// books is nil until it is needed, and after any change of the tree.
	books *ledger
	// shares and surplus keep the jobs that were refused with CodeBorrow and CodeNoSurplus.
	shares  shareWaits
	surplus surplusWatch
	// checkedTree is the version of the tree at the last recheck.
	checkedTree uint64
}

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

// Register adds the plugin's hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	*p = Plugin{halfLife: p.halfLife}
	r.AddPreEnqueueFn(inLeaf)
	r.AddAdmissionFn(p.admit)
	r.AddLaneOrderFn(p.rank)
	r.AddVictimPoolFn(p.pools)
	r.AddVictimFilterFn(p.sparesLongRuns)
	r.AddVictimSetFilterWhenFn(outsideTiers, p.leavesEntitlement)
	r.AddChangeFn(p.observe)
	r.AddQueueingHintFn(hint)
	r.AddClaimHintFn(p.threatensClaims)
	r.AddRecheckFn(p.recheck)
	return p.registerHistory(r)
}

// committed is what a quota holds once its leaving tasks are gone and its claims are met.
func committed(q cache.Quota, r cache.Resource) int64 { return q.Used(r) - q.Leaving(r) + q.Claimed(r) }
