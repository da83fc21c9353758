package command

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

const progressEvery = 2 * time.Second

// progress prints from a goroutine of its own, since one instant of a large
// burst can take many seconds.
type progress struct {
	now, submitted atomic.Int64
	done           chan struct{}
	printer        sync.WaitGroup
}

func startProgress(stderr io.Writer, config string, jobs int) *progress {
	p, start := &progress{done: make(chan struct{})}, time.Now()
	p.printer.Go(func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-p.done:
				return
			case <-ticks:
				say(stderr, "replaying (%s) for %s: at %s of simulated time, past %s of %s",
					config, time.Since(start).Round(time.Second), words.Span(time.Duration(p.now.Load()).Seconds()),
					words.Count(int(p.submitted.Load())), words.Counted(jobs, "job"))
			}
		}
	})
	return p
}

func (p *progress) instant(now sim.Instant) {
	p.now.Store(int64(now.Time()))
	p.submitted.Store(int64(now.Submitted()))
}

func (p *progress) stop() {
	close(p.done)
	p.printer.Wait()
}
