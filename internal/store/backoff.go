package store

import (
	"math"
	"time"
)

// A Backoff is the wait after failures in a row. It doubles with each.
type Backoff struct {
	Failures int
	// Until is zero until a cycle has seen the failure.
	Until time.Time
	// Brief says that it stops doubling at [BriefBackoff], and not at [LongBackoff].
	Brief bool
}

const (
	firstBackoff = time.Second
	maxFailures  = 1 << 20

	// BriefBackoff is where the doubling stops after a failed hook or eviction.
	BriefBackoff = 10 * time.Second
	// LongBackoff is where it stops after a failed bind or run.
	LongBackoff = 5 * time.Minute
)

// again returns the backoff that follows b, which may be nil.
func (b *Backoff) again(brief bool) *Backoff {
	if b == nil {
		return &Backoff{Failures: 1, Brief: brief}
	}
	return &Backoff{Failures: min(b.Failures+1, maxFailures), Brief: brief}
}

func (b *Backoff) stamp(now time.Time) {
	if b != nil && b.Until.IsZero() {
		b.Until = now.Add(b.after(b.Failures))
	}
}

func (b *Backoff) longest() time.Duration {
	if b.Brief {
		return BriefBackoff
	}
	return LongBackoff
}

func (b *Backoff) after(failures int) time.Duration {
	return min(doubled(firstBackoff, failures-1), b.longest())
}

// Outlasts reports whether the backoffs before this one have just added up to another whole period.
func (b *Backoff) Outlasts(period time.Duration) bool {
	if b.Failures >= maxFailures {
		return true
	}
	var before, last time.Duration
	for n := 1; n < b.Failures; n++ {
		before, last = before+last, b.after(n)
		if last == b.longest() {
			before += last * time.Duration(b.Failures-1-n)
			break
		}
	}
	return (before+last)/period > before/period
}

// Holds reports whether the backoff, which may be nil, is still in force.
func (b *Backoff) Holds(now time.Time) bool {
	return b != nil && (b.Until.IsZero() || now.Before(b.Until))
}

// doubled returns a duration doubled so many times, or the longest that there is.
func doubled(d time.Duration, times int) time.Duration {
	if times >= 63 || d > math.MaxInt64>>times {
		return math.MaxInt64
	}
	return d << times
}
