package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

func (s *Scheduler) restore(stored Stored) (err error) {
	if stored.Seq > maxToken {
		err = &berth.Fault{Place: "stored sequence number", Cause: "damaged: it is out of range"}
	}
	s.store.Seq = stored.Seq
	statuses, strays, damage := stored.join()
	s.strayParts = strays
	err = multierr.Append(err, damage)
	for i := range statuses {
		status := &statuses[i]
		if status.Version == 1 {
			status.upgrade()
		}
		j, fault := s.restoreJob(status)
		if fault != nil {
			err = multierr.Append(err, fmt.Errorf("%s: %w", status.place(), fault))
			continue
		}
		s.cycle.Restored(j)
	}
	return multierr.Combine(err, s.loadNodeFailures(stored.PluginStates), s.loadStates(stored.PluginStates))
}

// upgrade gives a status of version 1 the meaning that it has now.
func (s *Status) upgrade() {
	// Version 1 kept no account of waits. A job that has not run has waited since it was queued.
	s.WaitEnded = !s.StartedAt.IsZero()
	if s.WaitEnded {
		s.Waited = max(s.StartedAt.Sub(s.QueuedAt), 0)
	}
	s.Tasks = slices.Clone(s.Tasks)
	for i := range s.Tasks {
		// It left surplus tasks to the host, with no eviction in any plan.
		if t := &s.Tasks[i]; t.Surplus && t.Exit.Action == "" {
			t.Exit = &Exit{Attempt: t.Exit.Attempt, Since: t.Exit.Since, Action: store.ActionRemove}
		}
	}
}

func (s *Scheduler) restoreJob(status *Status) (*store.Job, error) {
	j := s.store.RestoreJob(store.StoredJob{
		Name: status.Job, Quota: status.Quota, Preemptible: !status.NonPreemptible, TookFrom: status.TookFrom,
		JobRecord: store.JobRecord{
			QueuedAt: status.QueuedAt.UTC(), Seq: status.Order, Requeued: status.Requeued,
			Started: status.StartedAt.UTC(), NotBefore: status.RequeueNotBefore.UTC(), ShortSince: status.ShortSince.UTC(),
			Backoff: status.Backoff.restored(), Departed: status.Departed, DepartedByGroup: maps.Clone(status.DepartedByGroup),
			WaitingSince: status.WaitingSince.UTC(), WaitedBefore: status.Waited, WaitEnded: status.WaitEnded, Ousted: status.Ousted,
			Failures: status.Failures.restored(), Evicting: status.Evicting.restored(), EvictAt: timeOrNil(status.EvictAt),
		},
	})
	for _, g := range status.Former {
		j.RestoreGroup(store.FormerGroup(g))
	}
	for i := range status.Tasks {
		if err := s.store.RestoreTask(j, status.Tasks[i].restored()); err != nil {
			return nil, err
		}
	}
	for i := range status.Ahead {
		if err := s.store.RestoreStandIn(j, status.Ahead[i].restored()); err != nil {
			return nil, err
		}
	}
	s.store.FinishRestore(j, status.Parts, status.Removed)
	return j, nil
}

func (t *TaskStatus) restored() store.StoredTask {
	record := store.Record{
		Phase: t.phase(), Token: uint64(t.Attempt), Since: t.Since.UTC(), Backoff: t.Backoff.restored(), EvictAt: timeOrNil(t.EvictAt),
		Confirmed: t.Confirmed, Named: t.Named, Surplus: t.Surplus, Guessed: t.Guessed, Provisional: t.Provisional, Void: t.Void,
	}
	if e := t.Exit; e != nil {
		record.Exit = &store.Exit{
			Token: uint64(e.Attempt), Since: e.Since.UTC(), Action: string(e.Action), For: e.For, Confirmed: e.Confirmed,
			Grace: e.Grace, Timeouts: e.Timeouts, Retry: e.Retry.restored(), Unissued: e.Unissued, Unfinished: e.Unfinished,
		}
	}
	return store.StoredTask{Group: t.Group, ID: t.ID, Node: t.Node, Request: t.Request, Share: t.Share, Devices: t.Devices, Record: record}
}

func (b *Backoff) restored() *store.Backoff {
	if b == nil {
		return nil
	}
	return &store.Backoff{Failures: b.Failures, Until: b.Until.UTC(), Brief: b.Brief}
}

func (f *Failures) restored() *store.Failures {
	if f == nil {
		return nil
	}
	kept := store.Failures(*f)
	kept.RanSince, kept.Nodes = f.RanSince.UTC(), slices.Clone(f.Nodes)
	return &kept
}

func (e *Evicting) restored() *store.Evicting {
	if e == nil {
		return nil
	}
	kept := store.Evicting(*e)
	kept.NotBefore, kept.CountsUntil = e.NotBefore.UTC(), e.CountsUntil.UTC()
	return &kept
}

func timeOrNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
