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

// A result is a figure that is not a time, and is the same at every run. A limit of zero only reports it.
type result struct {
	name, format string
	measure      func(*workload) float64
	limit        float64
}

// A section is the rows on one subject.
type section struct {
	title   string
	targets []target
	results []result
}

// A target bounds the ratio of one figure to another. A limit of zero only reports it.
type target struct {
	work, base figure
	limit      float64
}

var (
	plainBurst     = at(1, "burst", burst)
	plainScan      = at(1, "scan", scan)
	plainIdle      = at(1, "idle cycle", idleCycle)
	plainSustained = figure{"sustained", sustainedTime(1000, true, "")}
	plainReplicas  = figure{"unconstrained", replicas(anywhere)}
	plainJob       = figure{"alone", besidePicky(0)}
)

var sections = []section{
	{title: "Placing", targets: []target{
		{plainBurst, plainScan, 1},
		{at(10, "burst", burst), at(10, "scan", scan), 0.125},
		{at(10, "burst", burst), plainBurst, 15},
		{at(100, "burst", burst), plainBurst, 200},
		{at(1, "burst with every plugin and 100 quotas", burstWithEverything), plainBurst, 3},
		{at(1, "burst with statuses", burstWithStatuses), plainBurst, 0},
		{at(1, "burst of distinct shapes", func(w *workload) time.Duration { return burst(w.distinct()) }), plainScan, 4},
		{at(1, "burst with host names", func(w *workload) time.Duration { return burst(w.withHostNames()) }), plainBurst, 1.2},
		{at(1, "burst without shortcuts", func(w *workload) time.Duration { return filled(w, scheduler.WithoutShortcuts()).spent }), plainBurst, 0},
		{at(1, "gang of 1,000 placed", thousand(1000, 1)), at(1, "1,000 singles", thousand(1, 1)), 2},
		{at(1, "gang of 1,000 refused", thousand(1000, 5)), at(1, "1,000 such singles", thousand(1, 5)), 2},
		{at(10, "restart", restart), at(10, "burst with statuses", burstWithStatuses), 2},
		{figure{"longest cycle in a flood of 1,000,000 jobs", flood}, plainScan, 2},
	}},
	{title: "A running cluster", targets: []target{
		{at(100, "idle cycle", idleCycle), plainIdle, 1.25},
		{at(100, "one ends, one starts", turnover), at(1, "one ends, one starts", turnover), 3},
		{at(1, "job beside 100,000 gated", stream(10, 100_000)), at(1, "job alone", stream(10, 0)), 1.5},
		{at(1, "job among 1,000 quotas", stream(1000, 0)), at(1, "among 10", stream(10, 0)), 5},
	}},
	{title: "Evicting", targets: []target{
		{at(10, "one preemption", preemption), at(1, "one preemption", preemption), 3},
		{at(10, "first preemption of a shape", firstPreemption), at(1, "first preemption of a shape", firstPreemption), 12},
		{at(10, "gang of 256 that preempts", preempt256(256)), at(10, "256 single preemptions", preempt256(1)), 2},
		{figure{"job in a wave of 8,000 preemptions", wave(8000, 8, false)}, figure{"of 800", wave(800, 8, false)}, 1.5},
		{figure{"job in a wave of 8,000 in a full quota", wave(8000, 8, true)}, figure{"of 800 in one", wave(800, 8, true)}, 1.5},
		{figure{"job in a wave of 1,000 on one node", wave(1000, 1000, false)}, figure{"of 100 on one", wave(100, 100, false)}, 1.5},
		{at(1, "cycle while all victims are protected", protectedCycle), plainIdle, 0},
	}},
	{title: "Quotas under load", targets: []target{
		{figure{"teams pooled", teams(pooled)}, figure{"apart", teams(apart)}, 5},
		{plainSustained, figure{"without quotas", sustainedTime(1000, false, "")}, 5},
		{figure{"longest sustained cycle", longestSustainedCycle}, plainScan, 2},
		{figure{"sustained with every policy", sustainedTime(1000, true, everyPolicy)}, plainSustained, 1.5},
		{figure{"sustained on 10,000 nodes", sustainedTime(10_000, true, "")}, plainSustained, 15},
	}, results: []result{
		{"teams pooled: GPU time lost, over that of finished runs", "%.2f%%", func(w *workload) float64 { return 100 * w.month.pooledHarm().lost }, 2},
		{"teams pooled with history: GPU time lost", "%.2f%%", func(w *workload) float64 { return 100 * waitsOf(w.month, withHistory).lost }, 2},
		{"teams pooled: mean time from submission to the end", "%.0f s", func(w *workload) float64 { return w.month.pooledHarm().turnaround }, 12_300},
		{"teams apart: mean time from submission to the end", "%.0f s", func(w *workload) float64 { return harmOf(w.month.workload(apart)).turnaround }, 0},
		{"teams pooled: evictions of jobs", "%.0f", func(w *workload) float64 { return float64(w.month.pooledHarm().evictions) }, 1000},
		{"teams pooled: most evictions of one job", "%.0f", func(w *workload) float64 { return float64(w.month.pooledHarm().worst) }, 40},
	}},
	{title: "Topology", targets: []target{
		inBlock("placed", blockPlaced, 3),
		inBlock("refused", blockRefused, 3),
		inBlockAgain("placed", blockPlaced, 3),
		inBlockAgain("refused", blockRefused, 3),
		inBlock("preempting", blockPreempts, 5),
		{figure{"4,000 replicas spread over zones", replicas(overZones)}, plainReplicas, 3},
		{figure{"4,000 replicas that avoid their own kind", replicas(onePerHost)}, plainReplicas, 3},
		{figure{"job beside 100 that a filter has parked", besidePicky(100, picky{})}, plainJob, 1.5},
		{figure{"job beside hooks that opt out for it", besidePicky(0, picky{})}, plainJob, 1.5},
	}},
	{title: "Questions", targets: []target{
		{at(10, "preview", previews(false)), figure{"submitting and planning", at(10, "", previews(true)).measure}, 2},
		{figure{"forecast for 10,000 waiting jobs", forecast}, figure{"a replay of them", replayOfBacklog}, 1.5},
		{figure{"nodes to add for 10,000 jobs, of 20 kinds", nodesToAdd}, figure{"their burst", burstOnAddedNodes}, 5},
	}},
	{title: "Growth", targets: []target{
		grows("waiting", 500, 2, waitingBeside(0, false)),
		grows("waiting-quotas", 500, 2, waitingBeside(20, false)),
		grows("waiting-shapes", 500, 2, waitingBeside(0, true)),
		grows("waiting-shapes-quotas", 500, 2, waitingBeside(20, true)),
		grows("quotas", 20, 2, amongQuotas),
		grows("plain", 400, 15, fillWith(plainNode, plainGroup)),
		grows("shapes", 200, 15, fillWith(plainNode, ownShape)),
		grows("hostnames", 400, 15, fillWith(withHostName, plainGroup)),
		grows("pinned", 400, 15, fillWith(withHostName, pinned)),
		grows("taints", 400, 15, fillWith(tainted, tolerant)),
		grows("long-selector", 800, 15, longSelector),
		grows("groups", 200, 15, manyGroups),
		grows("gang", 1600, 15, placeGang),
		grows("gang-finishes", 400, 15, gangFinishes),
		grows("gang-fails", 400, 15, gangFails(allAtOnce)),
		grows("gang-fails-singly", 400, 15, gangFails(oneByOne)),
		grows("gang-preempts", 200, 15, gangTakes(scheduler.Preempt, allAtOnce)),
		grows("gang-reclaims", 200, 15, gangTakes(scheduler.Reclaim, allAtOnce)),
		grows("gang-exits", 200, 15, gangTakes(scheduler.Preempt, oneByOne)),
		grows("gang-victim", 1600, 15, gangVictim),
		grows("elastic-victim", 800, 15, elasticVictim),
		grows("claims", 200, 15, singlesTake(scheduler.Preempt, allAtOnce)),
		grows("claims-singly", 200, 15, singlesTake(scheduler.Preempt, oneByOne)),
		grows("claims-reclaim", 200, 15, singlesTake(scheduler.Reclaim, allAtOnce)),
	}},
}
