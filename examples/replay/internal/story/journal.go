package story

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

const stateWaiting = "waiting"

// A Journal follows jobs through one run. A job is known by its position in the workload.
type Journal struct {
	workload *sim.Workload
	// tales has the jobs that are followed, and byName their positions.
	tales  map[int]*tale
	byName map[string]int
	// batches are those of this instant, in the order of their first decisions.
	batches []*batch
	// events are those still to come that are about a job.
	events []sim.Event
	labels nodeLabels
	waits  waits
	// Facts are whole once the run has ended.
	Facts
}

// A tale is the story of one job so far.
type tale struct {
	job     int
	entries []Entry
	// open has this instant's batches.
	open     []*batch
	finished int
	// evicted counts the tasks that are yet to leave after their eviction.
	evicted int
	over    bool
	spell   *spell
	// state is set once the run has ended.
	state string
}

func (t *tale) tell(kind Kind, at time.Duration, text string) {
	t.entries = append(t.entries, Entry{Kind: kind, At: at, Text: text})
}

// New returns a journal of some jobs of w, which is yet to be run.
func New(w *sim.Workload, jobs []int) *Journal {
	j := &Journal{workload: w, tales: map[int]*tale{}, byName: map[string]int{}, labels: newNodeLabels(w), waits: newWaits(len(jobs)), Facts: newFacts()}
	for _, job := range jobs {
		j.tales[job], j.byName[w.Jobs[job].Name] = &tale{job: job}, job
	}
	for _, e := range w.Events {
		if job, _ := aboutJob(e); job != "" {
			j.events = append(j.events, e)
		}
	}
	slices.SortStableFunc(j.events, func(a, b sim.Event) int { return cmp.Compare(a.At, b.At) })
	return j
}

// Options returns what a run needs in order to fill the journal in.
func (j *Journal) Options() []sim.Option {
	return []sim.Option{sim.OnDecision(j.decision), sim.OnInstant(j.instant)}
}

func (j *Journal) named(job string) *tale {
	if i, followed := j.byName[job]; followed {
		return j.tales[i]
	}
	return nil
}

func (j *Journal) decision(d sim.Decision) {
	switch t := j.tales[d.Index]; {
	case t == nil:
	case d.Op == sim.Exit && !d.Crashed && t.evicted > 0: // the eviction has told of it
		t.evicted--
	default:
		if d.Op == sim.Evict {
			t.evicted++
		}
		j.add(t, d, false)
		j.count(d)
	}
	if t := j.named(d.For); t != nil && d.For != d.Job {
		j.add(t, d, true)
	}
}

// instant tells what happened in the run's own order: tasks finish, events apply,
// and then the scheduler acts.
func (j *Journal) instant(now sim.Instant) {
	for _, b := range j.batches {
		if b.Op == sim.Finish {
			j.close(b)
		}
	}
	j.tellEvents(now.Time())
	for _, b := range j.batches {
		if b.Op != sim.Finish {
			j.close(b)
		}
	}
	for _, b := range j.batches {
		b.tale.open = nil
		j.waits.follow(b.tale, now)
	}
	j.batches = j.batches[:0]
	for job := range now.Touched() {
		if t := j.tales[job]; t != nil {
			j.waits.follow(t, now)
		}
	}
	j.waits.askAgain(now)
}

// aboutJob returns the job that an event names, and what it does to it.
func aboutJob(e sim.Event) (job, text string) {
	switch {
	case e.SuspendJob != "":
		return e.SuspendJob, "Suspended by an event"
	case e.ResumeJob != "":
		return e.ResumeJob, "Resumed by an event"
	}
	return e.RemoveJob, "Removed by an event"
}

func (j *Journal) tellEvents(now time.Duration) {
	for ; len(j.events) > 0 && j.events[0].At <= now; j.events = j.events[1:] {
		e := j.events[0]
		job, text := aboutJob(e)
		t := j.named(job)
		switch {
		case t == nil || t.over || j.workload.Jobs[t.job].At >= e.At:
		case e.RemoveJob != "":
			t.over = true
			j.waits.end(t, e.At)
			t.tell(Ended, e.At, text)
		default:
			t.tell(Note, e.At, text)
		}
	}
}

// End closes the stories, once the run has ended with r. The jobs that still wait
// get their reasons from last.
func (j *Journal) End(r *sim.Result, last map[int]*words.Why) {
	for job, t := range j.tales {
		spec, outcome := &j.workload.Jobs[job], r.Jobs[job]
		switch {
		case spec.At > r.End:
			t.state = "not submitted"
			t.tell(Note, r.End, "The run ends before it is submitted")
		case outcome.Finished != sim.Never:
			t.state = "finished"
			t.tell(Ended, outcome.Finished, "Done, "+words.Span((outcome.Finished-spec.At).Seconds())+" after its submission")
		case outcome.Failed:
			t.state = "failed"
			at := t.entries[len(t.entries)-1].At
			j.waits.end(t, at)
			t.tell(Ended, at, "Failed for good, with no retries left")
		case t.spell != nil:
			t.state = stateWaiting
			j.waits.endWithRun(t, r.End, last[job])
		case outcome.Removed:
			t.state = "removed"
		default:
			t.state = "running"
			t.tell(Note, r.End, "Still running when the run ends")
		}
	}
	j.WaitedFor = j.waits.byCause
}

// Story returns what happened to a job after its submission.
func (j *Journal) Story(job int) []Entry { return j.tales[job].entries }

// Waiting returns how many of the jobs are below their minimum, while the run goes on.
func (j *Journal) Waiting() int { return j.waits.open }

// State says in a word or two where a job stands at the end.
func (j *Journal) State(job int) string { return j.tales[job].state }

// Cause returns why a job waits at the end, or else the reason for which it waited
// longest. It is empty if the job never did.
func (j *Journal) Cause(job int) string {
	if t := j.tales[job]; t.state == stateWaiting {
		return t.entries[len(t.entries)-1].Why.Cause
	}
	var longest string
	lengths := map[string]time.Duration{"": -1}
	for _, e := range j.Story(job) {
		if e.Why == nil {
			continue
		}
		if lengths[e.Why.Cause] += e.lasted; lengths[e.Why.Cause] > lengths[longest] {
			longest = e.Why.Cause
		}
	}
	return longest
}

// Submission returns the entry that comes before a job's story.
func Submission(job *sim.Job) Entry {
	text := fmt.Sprintf("%s is submitted with priority %d, asking for %s", job.Name, job.Priority, words.Request(job))
	if job.Minimum() < job.Tasks() {
		text += ", of which " + words.Counted(job.Minimum(), "task") + " must start together"
	}
	return Entry{Kind: Note, At: job.At, Text: text}
}
