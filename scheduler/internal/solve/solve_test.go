package solve

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A bench is one node of 4 GPUs.
type bench struct {
	*Solver
	t    *testing.T
	node *store.Node
}

func newBench(t *testing.T) bench {
	s := store.New()
	s.Now, s.ClaimTimeout = time.Unix(1, 0), time.Minute
	require.NoError(t, s.SetNode(&berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 4}}))
	return bench{New(Cluster{
		Rules: Rules{Evicting: []string{evict.Preempt}, Budget: 100}, Store: s, Hooks: &hook.Set{}, Meter: &tally.Meter{},
		Plan: &PlanInHand{Start: 1 << 32}, Overdue: func() map[*store.Job]time.Time { return nil },
	}), t, s.Node("n")}
}

func (b bench) submit(name string, priority int, gpus int64) *store.Task {
	spec := berth.Job{Name: name, Priority: priority, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": gpus}}}}
	require.NoError(b.t, b.Store.SetJob(nil, &spec, []*store.Parsed{{}}))
	b.Store.Settle(b.Store.Job(name))
	return b.Store.Job(name).Groups[0].Tasks[0]
}

func (b bench) running(name string, priority int, gpus int64) *store.Task {
	t := b.submit(name, priority, gpus)
	b.Store.BindAt(t, store.Spot{Node: b.node})
	b.Store.Settle(t.Job)
	return t
}

func (b bench) claiming(name string, priority int, gpus int64) *store.Job {
	t := b.submit(name, priority, gpus)
	b.Store.ClaimAt(t, store.Spot{Node: b.node}, Allocate)
	b.Store.Settle(t.Job)
	b.NoteClaimant(t.Job)
	return t.Job
}

// The job in hand has priority 5, and asks for 2 GPUs.
func TestAttemptTakesTheGentlestRung(t *testing.T) {
	type outcome struct {
		View               store.View
		Victims, Outranked []string
	}
	for name, tc := range map[string]struct {
		arrange func(bench)
		want    *outcome
	}{
		"idle room": {func(b bench) { b.running("low", 0, 2) }, &outcome{View: store.Now}},
		"a lower claim before a victim": {
			func(b bench) { b.running("low", 0, 2); b.claiming("rival", 1, 2) }, &outcome{View: store.Now, Outranked: []string{"rival"}},
		},
		"only the claim that it needs": {
			func(b bench) { b.claiming("kept", 2, 2); b.claiming("lost", 1, 2) }, &outcome{View: store.Now, Outranked: []string{"lost"}},
		},
		"releasing room before a victim": {
			func(b bench) { b.running("low", 0, 2); b.Store.Evict(b.running("going", 9, 2), evict.Release, "") }, &outcome{View: store.Later},
		},
		"a victim": {
			func(b bench) { b.running("low", 0, 2); b.claiming("equal", 5, 2) }, &outcome{View: store.Later, Victims: []string{"low"}},
		},
		"nothing": {func(b bench) { b.running("high", 9, 2); b.claiming("equal", 5, 2) }, nil},
		"no claim that points defend": {
			func(b bench) { b.Store.SetPoints(b.claiming("aged", 1, 4), 4) }, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			tc.arrange(b)
			p, failure := b.Attempt(b.submit("job", 5, 2).Job, nil)
			require.Zero(t, b.Store.Mark(), "no trial is left open")
			if tc.want == nil {
				require.True(t, failure.Nodes.Admitted && failure.Evicts)
				return
			}
			require.Nil(t, failure)
			got := outcome{View: p.View}
			for _, v := range p.Victims {
				got.Victims = append(got.Victims, v.Task.Job.Name)
			}
			for _, j := range p.Outranked {
				got.Outranked = append(got.Outranked, j.Name)
			}
			require.Equal(t, *tc.want, got)
		})
	}
}

func TestAttemptLeavesProtectedClaimsAlone(t *testing.T) {
	b := newBench(t)
	rival, j := b.claiming("rival", 0, 4), b.submit("job", 5, 2).Job
	b.Plan.Start = 0
	_, failure := b.Attempt(j, nil)
	require.True(t, failure.FreshClaims)

	b.Plan.Start = b.Store.Seq
	b.Store.NoteTaking(rival, j)
	_, failure = b.Attempt(j, nil)
	require.True(t, failure.Circle)
	require.False(t, failure.FreshClaims)
}

func TestCanMeet(t *testing.T) {
	for size, want := range map[int64]bool{4: true, 3: false} {
		b := newBench(t)
		b.Store.Evict(b.running("going", 0, 4), evict.Release, "")
		j := b.claiming("job", 0, 4)
		require.NoError(t, b.Store.SetNode(&berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": size}}))
		require.Equal(t, want, b.CanMeet(j), size)
	}
}

func TestRehomeFindsRoomForATaskThatIsStillLeaving(t *testing.T) {
	for size, want := range map[int64]bool{4: true, 3: false} {
		b := newBench(t)
		task := b.running("job", 0, 4)
		require.NoError(t, b.Store.SetNode(&berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 4}, Cordoned: true}))
		require.NoError(t, b.Store.SetNode(&berth.Node{Name: "other", Allocatable: berth.Resources{"gpu": size}}))
		b.Store.Evict(task, evict.Release, "")
		placed, all := b.Rehome([]*store.Task{task})
		require.Equal(t, want, all)
		require.Equal(t, want, len(placed) == 1 && placed[0].Node.Name == "other")
		require.Equal(t, store.Leaving, task.Phase)
	}
}
