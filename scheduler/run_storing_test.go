package scheduler_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/scheduler"
)

func TestAFailingStoreIsCountedAndExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c, mended := newHost(t), &callLog{}, time.Now().Add(time.Minute)
		h.node("n", 1)
		h.submit(job("a", 0, 1, 1))
		c.run(h, scheduler.Executor{Store: func(context.Context, scheduler.Plan) error {
			if time.Now().Before(mended) {
				return errors.New("the disk is full")
			}
			return nil
		}})
		require.Empty(t, c.since())
		why := h.Explain("a")
		assert.Equal(t, scheduler.Waiting, why.State)
		assert.Equal(t, scheduler.CodeStoreFailing, why.Code())
		assert.Contains(t, why.String(), "the disk is full")
		assert.EqualValues(t, 1, h.metric("store_failures_total"))
		assert.EqualValues(t, 1, h.metric("store_failing"))

		time.Sleep(2 * time.Minute)
		require.Equal(t, []string{"bind a-0"}, c.since())
		assert.Equal(t, scheduler.Explanation{Job: "a", State: scheduler.Running}, h.Explain("a"))
		assert.Zero(t, h.metric("store_failing"))
	})
}
