package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

// A timeline counts tasks by time. It has no entry of zero.
type timeline map[time.Duration]int64

func (t timeline) String() string {
	var parts []string
	for _, at := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, fmt.Sprintf("%s: %d", strconv.FormatFloat(at.Seconds(), 'f', -1, 64), t[at]))
	}
	return "{" + brief(parts) + "}"
}

func brief(parts []string) string {
	const most = 20
	if len(parts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(parts[:most], ", "), len(parts)-most)
	}
	return strings.Join(parts, ", ")
}

// An expectation is the key "expect". Its maps go by the names in the file, each
// of which stands for a job or for all its copies.
type expectation struct {
	jobs             names
	binds, evictions map[string]timeline
	nodes            map[string][]string
	waiting          map[string]string
	warnings         []string
}

func readExpectation(v value, jobs names) *expectation {
	if !v.Given() {
		return nil
	}
	f := v.Fields()
	defer f.Done()
	texts := func(v value) []string { return form.Texts.Read(dialect, v) }
	return &expectation{
		jobs:      jobs,
		binds:     byJob(f.Get("binds"), jobs, readTimeline),
		evictions: byJob(f.Get("evictions"), jobs, readTimeline),
		nodes:     byJob(f.Get("nodes"), jobs, texts),
		waiting:   byJob(f.Get("waiting"), jobs, value.Text),
		warnings:  texts(f.Get("warnings")),
	}
}

// byJob refuses a name that is no job's, since "never bound" would hold for it.
func byJob[T any](v value, jobs names, read func(value) T) map[string]T {
	return yamldoc.MapOf(v, func(e value) T {
		if _, ok := jobs.lookup(e.Key); !ok {
			e.Faultf("the scenario has no job named %s", yamldoc.Quote(e.Key))
		}
		return read(e)
	})
}

var taskCount = form.Whole[int64](0, 0, math.MaxInt32)

func readTimeline(v value) timeline {
	t := timeline{}
	for _, e := range v.Entries() {
		at, err := form.ParseTime(e.Key)
		if !e.Given() {
			e.Faultf("a number of tasks is missing")
		}
		if tasks := taskCount.Read(dialect, e); e.Check(err) && tasks > 0 {
			t[at] += tasks
		}
	}
	return t
}

// A Check compares one run with what its scenario expects.
type Check struct {
	want             *expectation
	binds, evictions map[string]timeline
	nodes            map[string]map[string]bool
}

// NewCheck returns a check for one run, or nil if the scenario expects nothing.
// A nil Check finds no mismatch.
func (s *Scenario) NewCheck() *Check {
	if s.expect == nil {
		return nil
	}
	return &Check{want: s.expect, binds: map[string]timeline{}, evictions: map[string]timeline{}, nodes: map[string]map[string]bool{}}
}

// listed returns the keys of m that stand for a job.
func listed[T any](m map[string]T, jobs *names, job string) []string {
	var keys []string
	if _, ok := m[job]; ok {
		keys = append(keys, job)
	}
	if original, isCopy := jobs.original(job); isCopy {
		if _, ok := m[original]; ok {
			keys = append(keys, original)
		}
	}
	return keys
}

func count(in map[string]timeline, keys []string, at time.Duration) {
	for _, key := range keys {
		if in[key] == nil {
			in[key] = timeline{}
		}
		in[key][at]++
	}
}

// Record takes note of a decision. Pass it to [sim.OnDecision].
func (c *Check) Record(d sim.Decision) {
	if c == nil {
		return
	}
	switch jobs := &c.want.jobs; d.Op {
	case sim.Bind:
		count(c.binds, listed(c.want.binds, jobs, d.Job), d.Time)
		for _, key := range listed(c.want.nodes, jobs, d.Job) {
			if c.nodes[key] == nil {
				c.nodes[key] = map[string]bool{}
			}
			c.nodes[key][d.Node] = true
		}
	case sim.Evict:
		keys := listed(c.want.evictions, jobs, d.Job)
		if keys == nil {
			keys = []string{d.Job}
		}
		count(c.evictions, keys, d.Time)
	default:
	}
}

// Mismatches returns a sentence for each expectation that the run did not meet.
func (c *Check) Mismatches(r *sim.Result) []string {
	if c == nil {
		return nil
	}
	found := slices.Concat(compare("binds", c.want.binds, c.binds), compare("evictions", c.want.evictions, c.evictions))
	for _, job := range slices.Sorted(maps.Keys(c.want.nodes)) {
		want, got := slices.Compact(slices.Sorted(slices.Values(c.want.nodes[job]))), slices.Sorted(maps.Keys(c.nodes[job]))
		if !slices.Equal(want, got) {
			found = append(found, fmt.Sprintf("nodes of %s: expected [%s], got [%s]", job, brief(want), brief(got)))
		}
	}
	found = append(found, c.compareWaiting(r.Waiting)...)
	for _, word := range c.want.warnings {
		if !slices.ContainsFunc(r.Warnings, mentions(word)) {
			found = append(found, fmt.Sprintf("warnings: none of the %d mentions %q", len(r.Warnings), word))
		}
	}
	return found
}

func compare(what string, want, got map[string]timeline) []string {
	jobs := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	slices.Sort(jobs)
	var found []string
	for _, job := range slices.Compact(jobs) {
		if !maps.Equal(want[job], got[job]) {
			found = append(found, fmt.Sprintf("%s of %s: expected %v, got %v", what, job, want[job], got[job]))
		}
	}
	return found
}

func (c *Check) compareWaiting(waiting []sim.Waiting) []string {
	reasons := map[string][]string{}
	for _, w := range waiting {
		for _, key := range listed(c.want.waiting, &c.want.jobs, w.Job) {
			reasons[key] = append(reasons[key], w.Reason)
		}
	}
	var found []string
	for _, job := range slices.Sorted(maps.Keys(c.want.waiting)) {
		if word, got := c.want.waiting[job], reasons[job]; got == nil {
			found = append(found, fmt.Sprintf("waiting: %s does not wait at the end", job))
		} else if !slices.ContainsFunc(got, mentions(word)) {
			found = append(found, fmt.Sprintf("waiting: the reason of %s does not mention %q: %s", job, word, got[0]))
		}
	}
	return found
}

func mentions(word string) func(string) bool {
	return func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(word)) }
}
