package scheduler

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// ErrNewerVersion matches the error for a status or plugin state that a later release wrote.
var ErrNewerVersion = errors.New("written by a later release")

// Stored is all that plans have told a host to store. The zero value is empty. A
// host may keep it as one JSON document, or keep each part where it likes.
type Stored struct {
	// Seq is that of the last plan. Without it, a token of a job that has gone could be used again.
	Seq uint64 `json:"seq"`
	// Statuses are by job name, and PluginStates by plugin name.
	Statuses     map[string]Status      `json:"statuses,omitempty"`
	PluginStates map[string]PluginState `json:"pluginStates,omitempty"`
}

// Apply takes in what a plan says to store. Applying a plan twice does no harm.
func (s *Stored) Apply(plan Plan) {
	s.Seq = max(s.Seq, plan.Seq)
	if s.Statuses == nil {
		s.Statuses = map[string]Status{}
	}
	if s.PluginStates == nil {
		s.PluginStates = map[string]PluginState{}
	}
	for _, job := range plan.Removed {
		delete(s.Statuses, job)
	}
	for _, status := range plan.Statuses {
		s.Statuses[status.Job] = status
	}
	for _, state := range plan.PluginStates {
		s.PluginStates[state.Plugin] = state
	}
}

// ParseStatus reads a status that this or an earlier release wrote as JSON. The
// error for damaged bytes matches [berth.ErrInvalid], and that for a later
// release's format [ErrNewerVersion].
func ParseStatus(data []byte) (Status, error) {
	var status Status
	// Decoding goes on past a field of the wrong type, so a later format still shows its version.
	if err := json.Unmarshal(data, &status); err != nil && status.Version <= FormatVersion {
		return Status{}, &berth.Fault{Place: "stored status", Cause: "damaged: " + err.Error()}
	}
	if err := status.validate(); err != nil {
		return Status{}, err
	}
	return status, nil
}

// maxToken leaves a restored scheduler more tokens than it can ever use.
const maxToken = 1 << 62

func (s Status) validate() (err error) {
	place := fmt.Sprintf("stored status of job %q", s.Job)
	if s.Version > FormatVersion {
		return fmt.Errorf("%s: version %d was %w, and this one reads up to %d", place, s.Version, ErrNewerVersion, FormatVersion)
	}
	require := func(ok bool, cause string) {
		if !ok {
			err = multierr.Append(err, &berth.Fault{Place: place, Cause: "damaged: " + cause})
		}
	}
	require(s.Version > 0, "it has no version")
	require(s.Job != "", "it names no job")
	require(s.Order > 0 && s.Order <= maxToken, "its order is out of range")
	require(s.Departed >= 0 && s.Departed <= 1<<30, "its count of departed tasks is out of range")
	require(s.Backoff == nil || s.Backoff.Failures > 0, "its backoff has no failures")
	seen := make(map[string]bool, len(s.Tasks))
	for _, t := range s.Tasks {
		cause := t.damage()
		if seen[t.ID] {
			cause = "is listed twice"
		}
		if seen[t.ID] = true; cause != "" {
			require(false, fmt.Sprintf("task %q %s", t.ID, cause))
		}
	}
	return err
}

func (t TaskStatus) phase() store.Phase {
	names := phaseNames()
	return store.Phase(max(slices.Index(names[:], t.Phase), 0))
}

// damage says what is wrong with a stored task, or returns "".
func (t TaskStatus) damage() string {
	phase := t.phase()
	leaving := phase == store.Leaving || phase == store.Stuck
	switch {
	case t.ID == "":
		return "has no ID"
	case phase == store.Pending:
		return fmt.Sprintf("has the unknown phase %q", t.Phase)
	case (phase == store.Finished) != (t.Node == ""):
		return "has a node that does not suit its phase"
	case phase != store.Finished && t.Attempt == 0 || t.Attempt > maxToken:
		return "has a token out of range"
	case leaving != (t.Exit != nil) || t.Surplus && !leaving:
		return "has an exit that does not suit its phase"
	case leaving && (t.Exit.Attempt <= t.Attempt || t.Exit.Attempt > maxToken):
		return "has an exit token out of range"
	case t.Backoff != nil && t.Backoff.Failures <= 0:
		return "has a backoff without failures"
	}
	for _, amount := range t.Request {
		if amount < 0 || amount > berth.MaxAmount {
			return "has a request out of range"
		}
	}
	if (berth.Task{ID: t.ID, Node: "any", Share: t.Share, Devices: t.Devices}).Validate() != nil {
		return "has a share or a device out of range"
	}
	return ""
}

func (s *Scheduler) restore(stored Stored) (err error) {
	if stored.Seq > maxToken {
		err = &berth.Fault{Place: "stored sequence number", Cause: "damaged: it is out of range"}
	}
	s.store.Seq = stored.Seq
	for _, name := range slices.Sorted(maps.Keys(stored.Statuses)) {
		status := stored.Statuses[name]
		fault := status.validate()
		if fault == nil && status.Job != name {
			fault = &berth.Fault{Place: fmt.Sprintf("stored status of job %q", status.Job), Cause: fmt.Sprintf("it is kept under the name %q", name)}
		}
		if fault == nil {
			fault = s.restoreJob(&status)
		}
		err = multierr.Append(err, fault)
	}
	return multierr.Append(err, s.loadStates(stored.PluginStates))
}

func (s *Scheduler) restoreJob(status *Status) error {
	j := s.store.RestoreJob(status.Job, status.Quota, !status.NonPreemptible, store.Standing{
		QueuedAt: status.QueuedAt.UTC(), Seq: status.Order, Requeued: status.Requeued,
		Started: status.StartedAt.UTC(), NotBefore: status.RequeueNotBefore.UTC(), ShortSince: status.ShortSince.UTC(),
		Backoff: status.Backoff.restored(), Departed: status.Departed, DepartedByGroup: maps.Clone(status.DepartedByGroup),
	})
	for _, t := range status.Tasks {
		record := store.Record{
			Phase: t.phase(), Token: uint64(t.Attempt), Since: t.Since.UTC(), Shield: t.Backoff.restored(),
			Confirmed: t.Confirmed, Named: t.Named, Retired: t.Surplus, Guessed: t.Guessed,
		}
		if e := t.Exit; e != nil {
			record.Exit = &store.Exit{Token: uint64(e.Attempt), Since: e.Since.UTC(), Action: string(e.Action), For: e.For, Confirmed: e.Confirmed}
		}
		if err := s.store.RestoreTask(j, t.Group, t.ID, t.Node, t.Request, t.Share, t.Devices, record); err != nil {
			return fmt.Errorf("stored status of job %q: %w", status.Job, err)
		}
	}
	s.store.FinishRestore(j, status.Removed)
	s.cycle.Restored(j)
	return nil
}

func (b *Backoff) restored() *store.Backoff {
	if b == nil {
		return nil
	}
	return &store.Backoff{Failures: b.Failures, Until: b.Until.UTC()}
}
