// Package story tells what happened to one job: when it waited and why, where it
// ran, and who evicted it.
package story

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/sim"
)

// maxRewordings is how often in a row a reason is told when only its numbers change.
const maxRewordings = 2

// A Story follows one job through one run.
type Story struct {
	job   *sim.Job
	index int
	lines []string

	submitted  bool
	reason     sim.Waiting
	rewordings int

	// Like decisions at one time make one line, which is open until another comes.
	open   sim.Decision
	tasks  int
	places map[string]bool

	// removal is when an event would remove the job, and beforeRemoval counts the lines that come first.
	removal       time.Duration
	beforeRemoval int
}

// New returns the story of job number index of w, which is yet to be run.
func New(w *sim.Workload, index int) *Story {
	s := &Story{job: &w.Jobs[index], index: index, places: map[string]bool{}, removal: sim.MaxTime}
	for _, e := range w.Events {
		if e.RemoveJob == s.job.Name && e.At > s.job.At {
			s.removal = min(s.removal, e.At)
		}
	}
	return s
}

// Options returns what a run needs in order to fill the story in.
func (s *Story) Options() []sim.Option {
	return []sim.Option{sim.OnDecision(s.decision), sim.OnInstant(s.instant)}
}

func (s *Story) tell(at time.Duration, format string, args ...any) {
	if !s.submitted && at >= s.job.At {
		s.submitted = true
		s.tell(s.job.At, "%s is submitted with %s, a minimum of %d and priority %d", s.job.Name, tasks(s.job.Tasks()), s.job.Minimum(), s.job.Priority)
	}
	if s.lines = append(s.lines, line(at, fmt.Sprintf(format, args...))); at < s.removal {
		s.beforeRemoval = len(s.lines)
	}
}

func line(at time.Duration, text string) string {
	return fmt.Sprintf("t=%-8s %s", strconv.FormatFloat(at.Seconds(), 'f', -1, 64), text)
}

func tasks(n int) string { return summary.Counted(n, "task") }

func (s *Story) decision(d sim.Decision) {
	if d.Job != s.job.Name && d.For != s.job.Name {
		return
	}
	node := d.Node
	if d.Task, d.Node = "", ""; d != s.open {
		s.close()
	}
	s.open, s.places[node] = d, true
	s.tasks++
	if d.Op == sim.Bind {
		s.reason = sim.Waiting{}
	}
}

func (s *Story) close() {
	if s.tasks == 0 {
		return
	}
	const mostNodes = 6
	nodes := slices.Sorted(maps.Keys(s.places))
	where := strings.Join(nodes[:min(len(nodes), mostNodes)], ", ")
	if len(nodes) > mostNodes {
		where += fmt.Sprintf(" and %d more", len(nodes)-mostNodes)
	}
	switch d, n := s.open, tasks(s.tasks); {
	case d.Job != s.job.Name:
		s.tell(d.Time, "evicts %s of %s from %s, by %s", n, d.Job, where, d.Action)
	case d.Op == sim.Evict && d.For == "":
		s.tell(d.Time, "%s evicted from %s, by %s", n, where, d.Action)
	case d.Op == sim.Evict:
		s.tell(d.Time, "%s evicted from %s, by %s for %s", n, where, d.Action, d.For)
	default:
		verbs := map[sim.Op]string{sim.Bind: "bound to", sim.Nominate: "nominated to", sim.Exit: "left", sim.Finish: "finished on"}
		s.tell(d.Time, "%s %s %s", n, verbs[d.Op], where)
	}
	if s.open.Op == sim.Finish { // at one instant, tasks finish before events apply
		s.beforeRemoval = len(s.lines)
	}
	s.tasks = 0
	clear(s.places)
}

func (s *Story) instant(now sim.Instant) {
	s.close()
	reason, waits := now.Waits(s.index)
	if reason.Code != s.reason.Code {
		s.rewordings = 0
	}
	if waits && reason != s.reason && s.rewordings <= maxRewordings {
		s.rewordings++
		s.tell(now.Time(), "waits: %s", reason.Reason)
	}
	s.reason = reason
}

// Lines returns the story, once the run has ended with r.
func (s *Story) Lines(r *sim.Result) []string {
	switch outcome := r.Jobs[s.index]; {
	case s.job.At > r.End:
		s.tell(r.End, "the run ends before %s is submitted", s.job.Name)
	case outcome.Finished != sim.Never:
		s.tell(outcome.Finished, "the job is done, %s after it was submitted", summary.Span((outcome.Finished - s.job.At).Seconds()))
	case outcome.Removed:
		s.lines = slices.Insert(s.lines, s.beforeRemoval, line(s.removal, "an event removes the job"))
	case s.reason.Job != "":
		s.tell(r.End, "the run ends; the job still waits: %s", s.reason.Reason)
	default:
		s.tell(r.End, "the run ends; the job is not done")
	}
	return s.lines
}
