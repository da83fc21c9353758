package main

import (
	"context"
	"errors"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errDeposed = errors.New("no longer the leader")

// asLeader waits for the lease and calls lead, whose context ends when ctx does
// or the lease is lost. It gives the lease up only after lead has returned.
func asLeader(ctx context.Context, client kubernetes.Interface, o options, watchdog *leaderelection.HealthzAdaptor, lead func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: o.namespace, Name: o.name},
			Client:     client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: o.identity},
		},
		LeaseDuration:   o.lease,
		RenewDeadline:   o.lease * 2 / 3,
		RetryPeriod:     min(o.lease/8, 2*time.Second),
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { elected <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	watchdog.SetLeaderElection(elector)

	var running sync.WaitGroup
	defer running.Wait()
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	defer resign()
	running.Go(func() { elector.Run(election) })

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
			return errDeposed
		}
		return err
	}
}
