package story

import (
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

// fewJobs is the number of jobs up to which each is asked why it waits at every instant.
const fewJobs = 300

// A spell is one stretch of time that a job spends below its minimum.
type spell struct {
	tale *tale
	// entry is the spell's place in the story.
	entry int
	// told has the place of each cause that it has had. One is told only once.
	told []int
	// current is the place of the cause that has held since since.
	current int
	since   time.Duration
	// stopping says that the only cause so far is that the job's own tasks are leaving.
	stopping bool
	due      time.Duration
}

// waits follows the spells of waiting. An explanation may cost a look at every node,
// so among many jobs one is asked when its spell begins, and then ever more rarely.
type waits struct {
	// queues[i] has the spells that are asked again after pauses[i], and so is in the order of due.
	pauses []time.Duration
	queues [][]*spell
	// known has one copy of each explanation.
	known   map[string]*words.Why
	byCause map[string]float64
	// open counts the spells that have not ended.
	open int
}

func newWaits(jobs int) waits {
	pauses := []time.Duration{time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}
	if jobs <= fewJobs {
		pauses = []time.Duration{time.Nanosecond}
	}
	return waits{pauses: pauses, queues: make([][]*spell, len(pauses)), known: map[string]*words.Why{}, byCause: map[string]float64{}}
}

// follow begins or ends a spell, for a job to which something has happened.
func (w *waits) follow(t *tale, now sim.Instant) {
	switch below := now.Below(t.job); {
	case !below:
		w.end(t, now.Time())
	case t.spell == nil:
		t.spell = &spell{tale: t, entry: len(t.entries), current: len(t.entries), since: now.Time()}
		w.open++
		t.tell(Waited, now.Time(), "")
		w.ask(t.spell, now)
		w.enqueue(t.spell, 0, now.Time())
	case t.spell.stopping:
		w.ask(t.spell, now)
	}
}

func (w *waits) enqueue(s *spell, level int, now time.Duration) {
	level = min(level, len(w.pauses)-1)
	s.due = now + w.pauses[level]
	w.queues[level] = append(w.queues[level], s)
}

func (w *waits) askAgain(now sim.Instant) {
	for level := range w.queues {
		for len(w.queues[level]) > 0 && w.queues[level][0].due <= now.Time() {
			s := w.queues[level][0]
			w.queues[level] = w.queues[level][1:]
			if s.tale.spell == s {
				w.ask(s, now)
				w.enqueue(s, level+1, now.Time())
			}
		}
	}
}

func (w *waits) ask(s *spell, now sim.Instant) {
	explanation := now.Explain(s.tale.job)
	why, t := words.Explain(explanation, ""), s.tale
	stopping := explanation.Code() == scheduler.CodeLeaving
	if s.told == nil || s.stopping {
		t.entries[s.entry].Why, s.told, s.stopping = w.shared(why), []int{s.entry}, stopping
		return
	}
	w.account(s, now.Time())
	if i := slices.IndexFunc(s.told, func(place int) bool { return t.entries[place].Why.Cause == why.Cause }); i >= 0 {
		s.current = s.told[i]
		return
	}
	s.current, s.told = len(t.entries), append(s.told, len(t.entries))
	t.entries = append(t.entries, Entry{Kind: Reason, At: now.Time(), Why: w.shared(why)})
}

func (w *waits) shared(why words.Why) *words.Why {
	key := why.Cause + strings.Join(why.Sentences, "\n")
	if w.known[key] == nil {
		w.known[key] = &why
	}
	return w.known[key]
}

// account puts the time since the last look down to the cause that it found.
func (w *waits) account(s *spell, now time.Duration) {
	e := &s.tale.entries[s.current]
	e.lasted += now - s.since
	w.byCause[e.Why.Cause] += (now - s.since).Seconds()
	s.since = now
}

// end closes a job's spell, if it has one.
func (w *waits) end(t *tale, now time.Duration) {
	if t.spell == nil {
		return
	}
	w.account(t.spell, now)
	e := &t.entries[t.spell.entry]
	e.Until, e.Text = now, "Waited "+words.Span((now-e.At).Seconds())
	for _, place := range t.spell.told[1:] {
		other := &t.entries[place]
		other.Text = "Another reason came up, and held for " + words.Span(other.lasted.Seconds()) + " of that wait"
	}
	t.spell = nil
	w.open--
}

// endWithRun closes a spell that the end of the run cuts short.
func (w *waits) endWithRun(t *tale, end time.Duration, why *words.Why) {
	const text = "Still waiting when the run ends"
	first := t.spell.entry
	w.end(t, end)
	if e := &t.entries[first]; e.At == end && first == len(t.entries)-1 {
		e.Text, e.Why = text, why
	} else {
		t.entries = append(t.entries, Entry{Kind: Reason, At: end, Text: text, Why: why})
	}
}
