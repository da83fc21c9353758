package host

import (
	"context"
	"time"
)

// A bell wakes a loop. Ringing it again before the loop has heard it does nothing more.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// hear waits for the bell, and reports whether ctx is still alive.
func (b bell) hear(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-b:
		return ctx.Err() == nil
	}
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
