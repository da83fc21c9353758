package scheduler

import (
	"encoding/json"
	"errors"
	"fmt"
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
	// Statuses are by [Status.Job], and PluginStates by plugin name.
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

// maxParts is more than the largest job needs.
const maxParts = berth.MaxTasks

func (s *Status) place() string { return fmt.Sprintf("stored status of job %q", s.Job) }

func (s *Status) validate() (err error) {
	if s.Version > FormatVersion {
		return fmt.Errorf("%s: version %d was %w, and this one reads up to %d", s.place(), s.Version, ErrNewerVersion, FormatVersion)
	}
	require := func(ok bool, cause string) {
		if !ok {
			err = multierr.Append(err, &berth.Fault{Place: s.place(), Cause: "damaged: " + cause})
		}
	}
	require(s.Version > 0, "it has no version")
	require(s.Version < 2 && s.Checksum == 0 || s.Checksum == s.checksum(), "the checksum does not match")
	require(s.Job != "", "it names no job")
	require((s.Order > 0 || s.PartOf != "") && s.Order <= maxToken, "its order is out of range")
	require(s.Parts >= 0 && s.Parts <= maxParts, "its count of parts is out of range")
	require(s.Departed >= 0 && s.Departed <= 1<<30, "its count of departed tasks is out of range")
	require(s.Backoff.valid(), "its backoff has no failures")
	require(s.Evicting == nil || s.Evicting.Timeouts >= 0, "its count of timeouts is negative")
	seen := make(map[string]bool, len(s.Tasks))
	for _, t := range s.Tasks {
		cause := t.damage()
		if seen[t.ID] {
			cause = "is listed twice"
		}
		seen[t.ID] = true
		if cause != "" {
			require(false, fmt.Sprintf("task %q %s", t.ID, cause))
		}
	}
	for _, g := range s.Former {
		for i := range g.Avoid {
			job := berth.Job{Name: "any", Groups: []berth.Group{{Avoid: g.Avoid[i : i+1]}}}
			require(job.Validate() == nil, "a former group has an invalid avoid")
		}
	}
	for _, t := range s.Ahead {
		require(t.Phase == PhaseClaimed && t.damage() == "", "a claim ahead is not a claim")
	}
	return err
}

func (b *Backoff) valid() bool { return b == nil || b.Failures > 0 }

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
	case !t.Backoff.valid() || leaving && !t.Exit.Retry.valid():
		return "has a backoff without failures"
	case leaving && t.Exit.Timeouts < 0:
		return "has a negative count of timeouts"
	case (t.Provisional || t.Void) && phase != store.Finished:
		return "is marked as finished, and is not"
	}
	for _, amount := range t.Request {
		if amount < 0 || amount > berth.MaxAmount {
			return "has a request out of range"
		}
	}
	if len(t.Share)+len(t.Devices) > 0 && (berth.Task{ID: t.ID, Node: "any", Share: t.Share, Devices: t.Devices}).Validate() != nil {
		return "has a share or a device out of range"
	}
	return ""
}
