package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

// flaky is a slow cluster that fails a fifth of all calls. Its tasks run for a minute.
type flaky struct {
	*host
	mu                sync.Mutex
	random            *rand.Rand
	running           map[string]scheduler.Attempt
	finished          map[string]bool
	storedTo          atomic.Uint64
	binding, evicting atomic.Int32
	timers            sync.WaitGroup
}

const concurrency = 4

func (f *flaky) call(ctx context.Context) error {
	f.mu.Lock()
	delay, fails := time.Duration(f.random.IntN(2000))*time.Millisecond, f.random.IntN(5) == 0
	f.mu.Unlock()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
	}
	if fails {
		return errors.New("flaky")
	}
	return nil
}

func (f *flaky) act(ctx context.Context, inFlight *atomic.Int32, attempt scheduler.Attempt) error {
	defer inFlight.Add(-1)
	assert.LessOrEqual(f.t, int(inFlight.Add(1)), concurrency)
	assert.LessOrEqual(f.t, uint64(attempt), f.storedTo.Load(), "acted before the plan was stored")
	return f.call(ctx)
}

// stop ends a task after a delay, unless its attempt is over by then.
func (f *flaky) stop(after time.Duration, r scheduler.Report) {
	f.timers.Go(func() {
		time.Sleep(after)
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.running[r.Task] <= r.Attempt && (r.Outcome == scheduler.Exited || f.running[r.Task] != 0) {
			delete(f.running, r.Task)
			f.finished[r.Task] = f.finished[r.Task] || r.Outcome == scheduler.Finished
			assert.NoError(f.t, f.Report(r))
		}
	})
}

func (f *flaky) executor() scheduler.Executor {
	return scheduler.Executor{
		Concurrency: concurrency,
		Store: func(ctx context.Context, plan scheduler.Plan) error {
			err := f.call(ctx)
			if err == nil {
				assert.GreaterOrEqual(f.t, plan.Seq, f.storedTo.Swap(plan.Seq))
			}
			return err
		},
		Bind: func(ctx context.Context, b scheduler.Bind) error {
			if err := f.act(ctx, &f.binding, b.Attempt); err != nil {
				return err
			}
			f.mu.Lock()
			defer f.mu.Unlock()
			assert.NotContains(f.t, f.running, b.Task, "bound twice")
			f.running[b.Task] = b.Attempt
			f.stop(time.Minute, b.Report(scheduler.Finished))
			return nil
		},
		Evict: func(ctx context.Context, e scheduler.Eviction) error {
			err := f.act(ctx, &f.evicting, e.Attempt)
			if err == nil {
				f.stop(5*time.Second, e.Report(scheduler.Exited))
			}
			return err
		},
	}
}

// The bubble's clock is fake, and the test fails if any goroutine outlives it.
func TestRunWithManyCallersAndAFlakyExecutor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers, each = 8, 15
		f := &flaky{
			host: newHost(t, scheduler.WithPlugins(plugins.Default()...)), random: rand.New(rand.NewPCG(1, 1)),
			running: map[string]scheduler.Attempt{}, finished: map[string]bool{},
		}
		var wg sync.WaitGroup
		for c := range callers {
			wg.Go(func() {
				for i := range each {
					name := fmt.Sprintf("j%d.%d", c, i)
					assert.NoError(t, f.SetNode(berth.Node{Name: fmt.Sprint("n", c), Allocatable: gpus(2)}))
					assert.NoError(t, f.SetJob(job(name, i%4, 1, int64(1+i%2))))
					assert.NotEqual(t, scheduler.Unknown, f.Explain(name).State)
					assert.NotEmpty(t, f.Metrics())
					time.Sleep(10 * time.Second)
				}
			})
		}
		// Run is stopped again and again in the middle of its work, and must lose nothing.
		for range 200 {
			ctx, cancel := context.WithTimeout(t.Context(), 37*time.Second)
			require.ErrorIs(t, f.Run(ctx, f.executor()), context.DeadlineExceeded)
			require.Zero(t, f.binding.Load()+f.evicting.Load())
			cancel()
		}
		wg.Wait()
		f.timers.Wait()
		require.Positive(t, f.metric("evictions_total"))
		require.Len(t, f.finished, callers*each)
		for task, finished := range f.finished {
			require.True(t, finished, task)
		}
	})
}

func TestRunSleepsWhileNothingHappensAndRunsOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		var cycles atomic.Int32
		exec := scheduler.Executor{
			Schedule: func(now time.Time) scheduler.Plan { cycles.Add(1); return h.Schedule(now) },
			Bind:     func(context.Context, scheduler.Bind) error { return nil },
			Evict:    func(context.Context, scheduler.Eviction) error { return nil },
		}
		require.ErrorIs(t, h.Run(t.Context(), scheduler.Executor{}), berth.ErrInvalid)
		go func() { _ = h.Run(t.Context(), exec) }()
		synctest.Wait()
		require.ErrorIs(t, h.Run(t.Context(), exec), scheduler.ErrRunning)
		before := cycles.Load()
		time.Sleep(24 * time.Hour)
		require.Equal(t, before, cycles.Load())
		h.node("n", 1)
		synctest.Wait()
		require.Equal(t, before+1, cycles.Load())
	})
}
