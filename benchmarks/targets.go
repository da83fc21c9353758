package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/berth/berth/scheduler"
)

// A figure is one thing that is timed. Only time inside the library counts.
type figure struct {
	name    string
	measure func(*workload) time.Duration
}

func (f figure) run(w *workload) time.Duration {
	runtime.GC()
	return f.measure(w)
}

// at returns a figure on the workload repeated so many times.
func at(times int, name string, measure func(*workload) time.Duration) figure {
	return figure{fmt.Sprintf("%s x%d", name, times), func(w *workload) time.Duration { return measure(w.repeated(times)) }}
}

// A target bounds the ratio of one figure to another. A limit of zero only reports it.
type target struct {
	work, base figure
	limit      float64
}

var targets = []target{
	{at(1, "burst", burst), at(1, "scan", scan), 1},
	{at(10, "burst", burst), at(10, "scan", scan), 0.125},
	{at(10, "burst", burst), at(1, "burst", burst), 15},
	{at(100, "burst", burst), at(1, "burst", burst), 200},
	{at(1, "burst with every plugin and 100 quotas", burstWithEverything), at(1, "burst", burst), 3},
	{at(1, "burst with all but reservation", func(w *workload) time.Duration { return burstWithPolicies(w) }), at(1, "burst", burst), 0},
	{at(1, "burst with statuses", burstWithStatuses), at(1, "burst", burst), 0},
	{at(1, "burst of distinct shapes", func(w *workload) time.Duration { return burst(w.distinct()) }), at(1, "scan", scan), 4},
	{at(1, "burst without shortcuts", func(w *workload) time.Duration { return filled(w, scheduler.WithoutShortcuts()).spent }), at(1, "burst", burst), 0},
	{at(100, "idle cycle", idleCycle), at(1, "idle cycle", idleCycle), 1.25},
	{at(100, "one ends, one starts", turnover), at(1, "one ends, one starts", turnover), 3},
	{at(1, "gang of 1,000 placed", thousand(1000, 1)), at(1, "1,000 singles", thousand(1, 1)), 2},
	{at(1, "gang of 1,000 refused", thousand(1000, 5)), at(1, "1,000 such singles", thousand(1, 5)), 2},
	{at(10, "one preemption", preemption), at(1, "one preemption", preemption), 3},
	{at(10, "first preemption of a shape", firstPreemption), at(1, "first preemption of a shape", firstPreemption), 0},
	{at(10, "gang of 256 that preempts", preempt256(256)), at(10, "256 single preemptions", preempt256(1)), 2},
	{figure{"job in a wave of 8,000 preemptions", wave(8000, 8, false)}, figure{"of 800", wave(800, 8, false)}, 0},
	{figure{"job in a wave of 8,000 in a full quota", wave(8000, 8, true)}, figure{"of 800 in one", wave(800, 8, true)}, 0},
	{figure{"job in a wave of 1,000 on one node", wave(1000, 1000, false)}, figure{"of 100 on one", wave(100, 100, false)}, 0},
	{at(1, "cycle while all victims are protected", protectedCycle), at(1, "idle cycle", idleCycle), 0},
	{at(10, "restart", restart), at(10, "burst with statuses", burstWithStatuses), 2},
	{at(1, "job beside 100,000 gated", stream(10, 100_000)), at(1, "job alone", stream(10, 0)), 1.5},
	{at(1, "job among 1,000 quotas", stream(1000, 0)), at(1, "among 10", stream(10, 0)), 5},
}
