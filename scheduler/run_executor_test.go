package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A callLog is an executor that notes each call, and then does as its functions say.
type callLog struct {
	mu          sync.Mutex
	calls       []string
	bind, evict func(ctx context.Context, task string) error
}

func (c *callLog) do(ctx context.Context, what, task string, fn func(context.Context, string) error) error {
	c.mu.Lock()
	c.calls = append(c.calls, what+" "+task)
	c.mu.Unlock()
	if fn == nil {
		return nil
	}
	return fn(ctx, task)
}

// since returns the calls since it was last asked, once nothing more can happen at this time.
func (c *callLog) since() []string {
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := c.calls
	c.calls = nil
	return calls
}

func (c *callLog) run(h *host, exec scheduler.Executor) {
	exec.Bind = func(ctx context.Context, b scheduler.Bind) error { return c.do(ctx, "bind", b.Task, c.bind) }
	exec.Evict = func(ctx context.Context, e scheduler.Eviction) error { return c.do(ctx, "evict", e.Task, c.evict) }
	go func() { _ = h.Run(h.t.Context(), exec) }()
}

func hangIfSlow(ctx context.Context, task string) error {
	if strings.HasPrefix(task, "slow") {
		<-ctx.Done()
	}
	return ctx.Err()
}

func TestABacklogGoesByPriorityOnceHungCallsPassTheirDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		// This call ignores its deadline.
		c := &callLog{bind: func(_ context.Context, task string) error { return hangIfSlow(t.Context(), task) }}
		h.node("n", 10)
		h.submit(job("slow", 0, 1, 1))
		c.run(h, scheduler.Executor{Concurrency: 1})
		require.Equal(t, []string{"bind slow-0"}, c.since())
		for priority, name := range []string{"low", "middle", "high"} {
			h.submit(job(name, priority, 1, 1))
			require.Empty(t, c.since())
		}
		time.Sleep(scheduler.DefaultCallTimeout)
		require.Equal(t, []string{"bind high-0", "bind middle-0", "bind low-0"}, c.since())
		time.Sleep(time.Hour)
		require.Empty(t, c.since(), "the task is not started a second time while its call goes on")
	})
}

func TestACallThatGivesUpAtItsDeadlineHasFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: hangIfSlow}
		h.node("n", 1)
		h.submit(job("slow", 0, 1, 1))
		c.run(h, scheduler.Executor{Timeout: 5 * time.Second})
		time.Sleep(7 * time.Second)
		require.Equal(t, []string{"bind slow-0", "bind slow-0"}, c.since())
	})
}

func TestEvictionsNeverWaitBehindBinds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: hangIfSlow}
		h.node("n", 3)
		h.submit(job("running", 0, 1, 1), job("slow", 0, 1, 1), job("queued", 0, 1, 1))
		c.run(h, scheduler.Executor{Concurrency: 1})
		require.Equal(t, []string{"bind running-0", "bind slow-0"}, c.since())
		h.submit(job("urgent", 1, 1, 3))
		require.ElementsMatch(t, []string{"evict running-0", "evict slow-0", "evict queued-0"}, c.since())
	})
}

func TestABindThatAnEvictionOvertookIsMadeIfTheEvictionFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: hangIfSlow, evict: func(context.Context, string) error { return errors.New("no") }}
		h.node("n", 1)
		h.submit(job("slow", 0, 1, 1))
		c.run(h, scheduler.Executor{})
		c.since()
		h.submit(job("urgent", 1, 1, 1))
		require.Equal(t, []string{"evict slow-0", "bind slow-0"}, c.since())
	})
}

func TestACancelledBindCountsTowardConcurrencyUntilItReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slowToStop := func(ctx context.Context, task string) error {
			err := hangIfSlow(ctx, task)
			if err != nil {
				time.Sleep(time.Second)
			}
			return err
		}
		h, c := newHost(t), &callLog{bind: slowToStop}
		h.node("n", 2)
		h.submit(job("slow", 1, 1, 1))
		h.submit(job("next", 0, 1, 1))
		c.run(h, scheduler.Executor{Concurrency: 1})
		require.Equal(t, []string{"bind slow-0"}, c.since())
		h.RemoveJob("slow")
		require.Empty(t, c.since())
		time.Sleep(time.Second)
		require.ElementsMatch(t, []string{"evict slow-0", "bind next-0"}, c.since())
	})
}

func TestARemovedJobIsStoppedThroughEvict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: hangIfSlow}
		h.node("n", 3)
		h.submit(job("running", 0, 1, 1), job("slow", 0, 1, 1), job("queued", 0, 1, 1))
		c.run(h, scheduler.Executor{Concurrency: 1})
		c.since()
		h.RemoveJob("running")
		h.RemoveJob("queued")
		time.Sleep(scheduler.DefaultCallTimeout)
		require.ElementsMatch(t, []string{"evict running-0", "evict queued-0"}, c.since())
	})
}

func TestAPanicIsTheCallsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: func(context.Context, string) error { panic("no image") }}
		h.node("n", 1)
		h.submit(job("a", 0, 1, 1))
		c.run(h, scheduler.Executor{})
		c.since()
		require.Equal(t, scheduler.CodeBackoff, h.Explain("a").Code())
		require.Contains(t, h.Explain("a").String(), "panic: no image")
	})
}

func TestAPendingBindIsTheHostsToReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := newHost(t), &callLog{bind: func(context.Context, string) error { return fmt.Errorf("a volume: %w", scheduler.ErrPending) }}
		h.node("n", 1)
		h.submit(job("a", 0, 1, 1))
		c.run(h, scheduler.Executor{})
		time.Sleep(time.Hour)
		require.Equal(t, []string{"bind a-0"}, c.since())
		status, _ := h.Status("a")
		require.False(t, status.Tasks[0].Confirmed)
	})
}

func TestRecordsHoldWhatChangedAndReadBackWhole(t *testing.T) {
	h, disk := newHost(t), map[string][]byte{}
	write := func(plan scheduler.Plan) (keys []string) {
		records, err := plan.Records()
		require.NoError(t, err)
		for _, r := range records {
			keys, disk[r.Key] = append(keys, r.Key), r.Value
		}
		maps.DeleteFunc(disk, func(_ string, value []byte) bool { return value == nil })
		return keys
	}
	h.node("n", 1)
	h.submit(job("a", 0, 1, 1), job("b/c", 0, 1, 1), job("d", 0, 1, 1))
	write(h.cycle())
	h.RemoveJob("d")
	assert.Equal(t, []string{"status/d", "seq"}, write(h.cycle()))

	stored, err := scheduler.ParseRecords(maps.All(disk))
	require.NoError(t, err)
	assert.Equal(t, h.stored, stored)
	for key, value := range map[string]string{"seq": "x", "status/a": "{", "plugin/p": "[]", "other": "1"} {
		_, err := scheduler.ParseRecords(maps.All(map[string][]byte{key: []byte(value)}))
		require.ErrorIs(t, err, berth.ErrInvalid)
		require.ErrorContains(t, err, key)
	}
}

func TestAdoptSquaresTheBooksWithWhatIsFound(t *testing.T) {
	var jobs []berth.Job
	for _, name := range []string{"alive", "finished", "vanished", "started-unreported", "never-started"} {
		jobs = append(jobs, job(name, 0, 1, 1))
	}
	old := newHost(t)
	old.node("n", 5)
	old.submit(jobs...)
	binds := old.cycle().Binds
	for _, b := range binds[:3] {
		old.report(b.Report(scheduler.Bound))
	}
	old.cycle()

	h := newHost(t, scheduler.WithStored(old.stored))
	h.node("n", 5)
	h.submit(jobs...)
	stray := scheduler.Report{Job: "vanished", Task: "vanished-0", Attempt: 1000, Outcome: scheduler.Bound}
	strays, err := h.Adopt(
		scheduler.Report{Job: "alive", Task: "alive-0", Outcome: scheduler.Bound}, binds[1].Report(scheduler.Finished), binds[3].Report(scheduler.Bound),
		stray, scheduler.Report{Job: "long-gone", Task: "long-gone-0", Attempt: 1, Outcome: scheduler.Exited})
	require.NoError(t, err)
	assert.Equal(t, []scheduler.Report{stray}, strays)
	plan := h.cycle()
	assert.ElementsMatch(t, []string{"never-started-0@n", "vanished-0@n"}, placed(plan))
	assert.True(t, slices.Contains(plan.Binds, binds[4]), "a bind that was never made keeps its token")
	assert.Equal(t, scheduler.Done, h.Explain("finished").State)
}
