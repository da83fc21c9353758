package scheduler_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// golden was written by the first release. It never changes: a new format gets a file of its own.
const golden = "testdata/stored-v1.json"

func roundTrip(t *testing.T, stored scheduler.Stored) (again scheduler.Stored) {
	t.Helper()
	data, err := json.Marshal(stored)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &again))
	return again
}

func readGolden(t testing.TB) (stored scheduler.Stored, data []byte) {
	t.Helper()
	data, err := os.ReadFile(golden)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &stored))
	return stored, data
}

// keeper has some state, and nominates the job "overdue".
func keeper(state *string) scheduler.Option {
	return with(func(r *scheduler.Registry) {
		r.KeepState(2, func() []byte { return []byte(*state) }, func(_ int, data []byte) error { *state = string(data); return nil })
		r.AddRequeueCandidateNominationFn(func(_ *scheduler.Session, j cache.Job) scheduler.RequeueOpinion {
			return scheduler.RequeueOpinion{Nominate: j.Name() == "overdue", Delay: time.Hour}
		})
	})
}

// describe sets the cluster and the jobs of the golden file, but for the one that was removed.
func (h *host) describe() {
	h.node("n", 9)
	named := berth.Job{Name: "named", Quota: "team", MinAvailable: 4, NonPreemptible: true, Groups: []berth.Group{{Name: "workers", Request: gpus(1)}}}
	h.submit(job("overdue", 1, 1, 2), job("guarded", 1, 1, 1), job("victim", 2, 1, 1), named, job("failing", 0, 1, 0))
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	stored, data := readGolden(t)
	written, err := json.Marshal(stored)
	require.NoError(t, err)
	require.JSONEq(t, string(data), string(written))

	var state string
	h := newHost(t, keeper(&state), scheduler.WithStored(stored))
	require.Equal(t, "three licences", state)
	for name, want := range stored.Statuses {
		got, ok := h.Status(name)
		require.True(t, ok, name)
		// What is left once the additions of version 2 are taken out is what was stored.
		got.Version, got.Checksum, got.Waited, got.WaitEnded = 1, 0, 0, false
		if want.Removed {
			require.EqualValues(t, "remove", got.Tasks[0].Exit.Action)
			got.Tasks[0].Exit.Action, got.Tasks[0].Exit.Confirmed = "", true
		}
		require.Equal(t, want, got)
	}
}

func TestARestartIssuesAgainWhatWasNeverConfirmed(t *testing.T) {
	before := newHost(t)
	before.node("n", 3)
	jobs := []berth.Job{job("confirmed", 5, 1, 1), job("victim", 0, 1, 1), job("unconfirmed", 5, 1, 1), job("high", 9, 1, 1)}
	before.submit(jobs[:2]...)
	for _, b := range before.cycle().Binds {
		before.report(b.Report(scheduler.Bound))
	}
	before.submit(jobs[2])
	binds := before.cycle().Binds
	before.submit(jobs[3])
	evictions := before.cycle().Evictions
	require.Len(t, evictions, 1)

	after := newHost(t, scheduler.WithStored(roundTrip(t, before.stored)))
	after.node("n", 3)
	after.submit(jobs...)
	plan := after.cycle()
	require.Equal(t, binds, plan.Binds)
	require.Equal(t, evictions, plan.Evictions)
	require.Greater(t, plan.Seq, before.stored.Seq)
	require.True(t, after.cycle().Empty())
}

func TestAStoredJobThatIsNotSetAgainHoldsItsRoomUntilItExits(t *testing.T) {
	before := newHost(t)
	before.node("n", 1)
	before.submit(job("deleted", 0, 1, 1))
	bind := before.cycle().Binds[0]

	after := newHost(t, scheduler.WithStored(before.stored))
	after.node("n", 1)
	after.submit(job("next", 0, 1, 1))
	require.Empty(t, after.cycle().Binds)
	after.report(bind.Report(scheduler.Exited))
	plan := after.cycle()
	require.Equal(t, []string{"next-0@n"}, placed(plan))
	require.Equal(t, []string{"deleted"}, plan.Removed)
}

func TestNewerOrDamagedStatusesGiveClearErrors(t *testing.T) {
	const good = `{"version":1,"job":"j","order":1,"tasks":[{"id":"t","phase":"running","node":"n","attempt":2}]}`
	_, err := scheduler.ParseStatus([]byte(good))
	require.NoError(t, err)
	_, err = scheduler.ParseStatus([]byte(`{"job":["changed"],"version":3}`))
	require.ErrorIs(t, err, scheduler.ErrNewerVersion)
	for want, data := range map[string]string{
		"unexpected end": good[:40],
		"no version":     `{"job":"j","order":1}`,
		"unknown phase":  strings.Replace(good, "running", "runn1ng", 1),
		"has an exit":    strings.Replace(good, "running", "leaving", 1),
		"has a node":     strings.Replace(good, `"node"`, `"nod"`, 1),
		"has a request":  strings.Replace(good, `"attempt"`, `"request":{"gpu":-1},"attempt"`, 1),
	} {
		_, err := scheduler.ParseStatus([]byte(data))
		require.ErrorIs(t, err, berth.ErrInvalid, want)
		require.ErrorContains(t, err, want)
	}
}

func TestNewerOrDamagedPluginStateGivesAClearError(t *testing.T) {
	for want, change := range map[error]func(*scheduler.PluginState){
		scheduler.ErrNewerVersion: func(s *scheduler.PluginState) { s.DataVersion++ },
		berth.ErrInvalid:          func(s *scheduler.PluginState) { s.Data[0]++ },
	} {
		stored, _ := readGolden(t)
		state := stored.PluginStates["test"]
		change(&state)
		stored.PluginStates["test"] = state
		_, err := scheduler.New(keeper(new("")), scheduler.WithStored(stored))
		require.ErrorIs(t, err, want)
		require.ErrorContains(t, err, `plugin "test"`)
	}
}

// FuzzParseStatus holds that any bytes give a known error, or a status that a scheduler can go on from.
func FuzzParseStatus(f *testing.F) {
	stored, _ := readGolden(f)
	for _, name := range slices.Sorted(maps.Keys(stored.Statuses)) {
		data, err := json.Marshal(stored.Statuses[name])
		require.NoError(f, err)
		f.Add(data, uint8(len(name)))
	}
	f.Fuzz(func(t *testing.T, data []byte, tasks uint8) {
		status, err := scheduler.ParseStatus(data)
		var s *scheduler.Scheduler
		if err == nil {
			s, err = scheduler.New(scheduler.WithStored(scheduler.Stored{Statuses: map[string]scheduler.Status{status.Job: status}}))
		}
		if err != nil {
			require.True(t, errors.Is(err, berth.ErrInvalid) || errors.Is(err, scheduler.ErrNewerVersion), err)
			return
		}
		h := &host{Scheduler: s, t: t, now: epoch}
		h.node("n", 4)
		// The job may be refused, if it counts its tasks and the status has named ones.
		_ = h.SetJob(job(status.Job, 0, int(tasks%4), 1))
		h.submit(job(status.Job+"'s rival", 1, 1, 4))
		for range 3 {
			for _, written := range h.after(time.Hour).Statuses {
				data, err := json.Marshal(written)
				require.NoError(t, err)
				_, err = scheduler.ParseStatus(data)
				require.NoError(t, err)
			}
			h.Explain(status.Job)
		}
	})
}
