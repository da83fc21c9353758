package swf

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/scheduler/sim"
)

// checkBacklog finds the job with which too many tasks wait or run under any
// policy, which a run would find only once it held them all. No job leaves before
// its runtime is over, and one that is larger than the cluster never does.
func (l *log) checkBacklog() {
	if l.tasks <= sim.MaxLiveTasks {
		return
	}
	type change struct {
		at          time.Duration
		tasks, line int32
	}
	arrivals, departures := make([]change, 0, len(l.records)), make([]change, 0, len(l.records))
	for _, r := range l.records {
		arrivals = append(arrivals, change{r.at, r.size, r.line})
		if int64(r.size) <= l.size() {
			departures = append(departures, change{r.at + r.runtime, r.size, r.line})
		}
	}
	byTime := func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.line, b.line)) }
	slices.SortFunc(arrivals, byTime)
	slices.SortFunc(departures, byTime)
	var live int32
	for _, a := range arrivals {
		for ; len(departures) > 0 && departures[0].at <= a.at; departures = departures[1:] {
			live -= departures[0].tasks
		}
		if live += a.tasks; live > sim.MaxLiveTasks {
			l.Addf(int(a.line), "", "with this job, more tasks wait or run than the limit of %d", sim.MaxLiveTasks)
			return
		}
	}
}
