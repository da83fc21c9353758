// Package leader elects one replica to schedule, by a Lease.
package leader

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// ErrDeposed says that the lease could not be renewed in time.
var ErrDeposed = errors.New("no longer the leader")

// An Election is one replica's part in choosing a leader.
type Election struct {
	lock     *resourcelock.LeaseLock
	lease    time.Duration
	watchdog *leaderelection.HealthzAdaptor
}

// New prepares an election. The lease is how long a standby waits for a silent leader.
func New(cluster *rest.Config, namespace, name, identity string, lease time.Duration) (*Election, error) {
	e := &Election{lease: lease, watchdog: leaderelection.NewLeaderHealthzAdaptor(lease)}
	own := rest.CopyConfig(cluster)
	// One hung request leaves time for another.
	own.Timeout = e.renewDeadline() / 2
	// client-go shares a connection between clients, unless one has a proxy function.
	// A renewal must not queue on the connection that carries the binds.
	if own.Proxy == nil {
		own.Proxy = http.ProxyFromEnvironment
	}
	client, err := coordinationv1.NewForConfig(own)
	e.lock = &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: name},
		Client:     client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}
	return e, err
}

func (e *Election) renewDeadline() time.Duration { return e.lease * 2 / 3 }

// Check fails if this replica thinks that it leads long after its lease has run out.
func (e *Election) Check(r *http.Request) error { return e.watchdog.Check(r) }

// Run waits for the lease and calls lead, whose context ends when ctx does or a
// renewal fails. It gives the lease up only after lead has returned.
func (e *Election) Run(ctx context.Context, lead func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	// With ReleaseOnCancel, client-go would first try to release a lease that it cannot
	// renew, and let the term go on meanwhile, into that of the next leader.
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          e.lock,
		LeaseDuration: e.lease,
		RenewDeadline: e.renewDeadline(),
		RetryPeriod:   min(e.lease/8, 2*time.Second),
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { elected <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	e.watchdog.SetLeaderElection(elector)

	var running sync.WaitGroup
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	running.Go(func() { elector.Run(election) })
	defer func() {
		resign()
		running.Wait()
		e.release(context.WithoutCancel(ctx))
	}()

	select {
	case <-ctx.Done():
		return nil
	case term := <-elected:
		leading, stop := context.WithCancel(term)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		err := lead(leading)
		switch {
		case ctx.Err() != nil:
			return nil
		case term.Err() != nil:
			return ErrDeposed
		}
		return err
	}
}

// release lets a standby take over at once. If it fails, the lease runs out instead.
func (e *Election) release(ctx context.Context) {
	if record, _, err := e.lock.Get(ctx); err == nil && record.HolderIdentity == e.lock.Identity() {
		record.HolderIdentity = ""
		record.LeaseDurationSeconds = 1
		_ = e.lock.Update(ctx, *record)
	}
}
