package scheduler_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/scheduler"
)

func ExampleScheduler_Preview() {
	s, _ := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	_ = s.SetNode(berth.Node{Name: "n1", Allocatable: gpus(8)})
	_ = s.SetJob(job("batch", 0, 1, 8))
	s.Schedule(epoch)

	preview, _ := s.Preview(job("urgent", 10, 1, 4))
	fmt.Println("it would evict", preview.Evictions[0].Task, "and start on", preview.Nominations[0].Node)
	preview, _ = s.Preview(job("huge", 10, 1, 16))
	fmt.Println(preview.Waits.Reasons[0].Message)
	// Output:
	// it would evict batch-0 and start on n1
	// it is impossible on this cluster: a task asks for 16 gpu, and the largest node that it may use has 8 gpu
}

func TestAPreviewIsTheNextPlanAndChangesNothing(t *testing.T) {
	elastic := job("new", 0, 5, 1)
	elastic.MinAvailable = 1
	for name, j := range map[string]berth.Job{"extras": elastic, "victims": job("new", 5, 2, 3), "waits": job("new", 0, 2, 3)} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
			h.node("a", 4)
			h.node("b", 4)
			h.submit(job("x", 0, 1, 3), job("y", 0, 1, 2))
			h.start()
			h.cycle()
			metrics := h.Metrics()
			preview, err := h.Preview(j)
			require.NoError(t, err)
			require.Equal(t, metrics, h.Metrics())
			require.NoError(t, h.Verify())
			require.True(t, h.cycle().Empty())

			h.submit(j)
			plan := h.cycle()
			require.Equal(t, placed(plan), placed(scheduler.Plan{Binds: preview.Binds}))
			require.Equal(t, evicted(plan), evicted(scheduler.Plan{Evictions: preview.Evictions}))
			require.Equal(t, plan.Nominations, preview.Nominations)
			if name == "waits" {
				require.Equal(t, h.Explain("new"), preview.Waits)
			} else {
				require.NotZero(t, len(preview.Binds)+len(preview.Evictions))
			}
			_, err = h.Preview(j)
			require.ErrorIs(t, err, berth.ErrInvalid)
		})
	}
}

func TestJobsOfOneClassThatAGateTellsApartHaveTheirOwnExplanations(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddPreEnqueueFn(func(_ *scheduler.Session, j cache.Job) scheduler.Verdict {
			if j.Name() == "barred" {
				return scheduler.Refuse("by-name")
			}
			return scheduler.Allow
		})
	}))
	h.node("n", 1)
	h.submit(job("runs", 0, 1, 1), job("plain", 0, 1, 1), job("barred", 0, 1, 1))
	h.start()
	require.Equal(t, scheduler.CodeInsufficient, h.Explain("plain").Code())
	require.Equal(t, "by-name", h.Explain("barred").Code())
}

func TestAWaitingJobKnowsHowManyAreAhead(t *testing.T) {
	h := newHost(t)
	h.node("n", 1)
	for i := range 400 {
		h.submit(job(fmt.Sprint("j", i), 0, 1, 1))
	}
	h.start()
	require.Equal(t, 298, h.Explain("j299").Ahead)
	h.RemoveJob("j5")
	h.submit(job("first", 0, 1, 1), job("j300", 1, 1, 2))
	h.cycle()
	require.Equal(t, 0, h.Explain("j300").Ahead)
	require.Equal(t, 298, h.Explain("j299").Ahead)
	require.Equal(t, 398, h.Explain("first").Ahead)
}

func TestAnEventHookSeesTheTimeAtWhichTheEventCounts(t *testing.T) {
	var exits []time.Time
	added := 0
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddEventFn(func(s *scheduler.Session, e scheduler.Event) {
			if e.Kind() == scheduler.TaskGone {
				exits = append(exits, s.Now())
			}
		})
		r.AddEventFn(func(_ *scheduler.Session, e scheduler.Event) {
			if e.Kind() == scheduler.JobAdded {
				added++
			}
		})
	}))
	h.node("n", 1)
	h.submit(job("crashes", 0, 1, 1))
	h.report(h.start().Binds[0].Report(scheduler.Exited))
	h.submit(job("other", 0, 1, 1))
	h.Explain("other")
	require.Equal(t, 2, added, "a hook that has no use for the time is up to date for a question")
	require.Empty(t, h.after(time.Hour).Warnings)
	require.Equal(t, []time.Time{epoch.Add(time.Hour)}, exits)
	require.Equal(t, 2, added)
}

func TestADrainWaitsForFiltersUntilItsDeadline(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	h.node("n", 4)
	cool, protected := job("cool", 0, 1, 1), job("protected", 0, 1, 1)
	cool.Annotations, protected.NonPreemptible = map[string]string{cooldown.Key: "5m"}, true
	h.submit(cool, protected, job("plain", 0, 1, 1))
	require.NoError(t, h.SetTask(berth.Task{ID: "daemon", Node: "n", Request: gpus(1)}))
	h.start()
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: gpus(4), Drain: &berth.Drain{Deadline: epoch.Add(8 * time.Minute)}}))

	plan := h.cycle()
	require.Equal(t, []string{"plain-0"}, evicted(plan))
	require.Equal(t, scheduler.Drain, plan.Evictions[0].Action)
	var why []string
	for _, o := range h.Occupants("n") {
		why = append(why, o.Task+" "+o.Reason.Code)
	}
	require.Equal(t, []string{"daemon protected", "cool-0 cooldown", "plain-0 leaving", "protected-0 protected"}, why)

	require.Equal(t, epoch.Add(5*time.Minute), plan.NextWake)
	plan = h.after(5 * time.Minute)
	require.Equal(t, []string{"cool-0"}, evicted(plan))
	require.Equal(t, epoch.Add(8*time.Minute), plan.NextWake)
	require.Equal(t, []string{"protected-0"}, evicted(h.after(3*time.Minute)))
}

func TestADrainMovesAnExtraAloneAndHoldsItsNewRoom(t *testing.T) {
	h := newHost(t)
	for _, name := range []string{"a", "b", "c"} {
		h.node(name, 1)
	}
	elastic := job("elastic", 0, 2, 1)
	elastic.MinAvailable = 1
	h.submit(elastic)
	h.start()
	require.NoError(t, h.SetNode(berth.Node{Name: "b", Allocatable: gpus(1), Drain: &berth.Drain{}}))
	h.submit(job("later", 0, 1, 1))
	plan := h.cycle()
	require.Equal(t, []string{"elastic-1"}, evicted(plan))
	require.Empty(t, plan.Binds)
	h.report(plan.Evictions[0].Report(scheduler.Exited))
	require.Equal(t, []string{"elastic-1@c"}, placed(h.cycle()))
}

func TestARequestTakesExtrasAloneAndAMinimumWhole(t *testing.T) {
	for tasks, want := range map[int][]string{1: {"gang-0"}, 2: {"gang-0", "gang-1", "gang-2"}} {
		h := newHost(t)
		h.node("n", 3)
		gang := job("gang", 0, 3, 1)
		gang.MinAvailable, gang.NonPreemptible = 2, true
		h.submit(gang)
		h.start()
		require.NoError(t, h.Evict("gang", []string{"gang-0", "gang-1"}[:tasks]...))
		plan := h.cycle()
		require.Equal(t, want, evicted(plan))
		require.Equal(t, scheduler.Requested, plan.Evictions[0].Action)
	}
}

func TestAPluginAsksForAnEvictionAtALaterTime(t *testing.T) {
	window := epoch.Add(time.Hour)
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddEventFn(func(s *scheduler.Session, e scheduler.Event) {
			if j, _ := e.Job(); e.Kind() == scheduler.TaskPlaced {
				s.Evict(j, window)
			}
		})
	}))
	h.node("n", 1)
	h.submit(job("j", 0, 1, 1))
	require.Equal(t, window, h.start().NextWake)
	require.Equal(t, []string{"j-0"}, evicted(h.after(time.Hour)))
}

func TestFreedRoomWakesOnlyTheJobsThatGetIt(t *testing.T) {
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.For(func(j cache.Job) bool { return j.Priority() > 0 }).AddNodeFilterFn(
			func(*scheduler.Session, scheduler.Candidate) scheduler.Verdict {
				return scheduler.Refuse("picky").WakeOn()
			})
	}))
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 1, "memory": 1 << 20}}))
	for i := range 200 {
		j := job(fmt.Sprint("j", i), i%2, 1, 1)
		j.Groups[0].Request["memory"] = int64(1 + i)
		h.submit(j)
	}
	plan := h.start()
	before := h.metric("attempts_total")
	h.report(plan.Binds[0].Report(scheduler.Finished))
	require.Equal(t, []string{"j2-0@n"}, placed(h.cycle()))
	require.Equal(t, before+1, h.metric("attempts_total"))
}

func TestAFloodIsQueuedAndStoredOverSeveralCyclesInOrder(t *testing.T) {
	h := newHost(t, scheduler.WithWorkLimit(500))
	h.node("n", 1)
	for i := range 5000 {
		h.submit(job(fmt.Sprint("j", i), i/4999, 1, 1))
	}
	var binds []string
	for plan := h.cycle(); ; plan = h.cycle() {
		require.LessOrEqual(t, len(plan.Statuses), 501)
		if binds = append(binds, placed(plan)...); plan.NextWake.IsZero() {
			break
		}
	}
	require.Equal(t, []string{"j4999-0@n"}, binds)
	require.Len(t, h.stored.Statuses, 5000)
}
