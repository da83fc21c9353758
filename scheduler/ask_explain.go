package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
)

// Explain says where a job stands, and why it waits.
//
// The reasons come from running the very attempt that a cycle would, at the time
// of the last cycle, without committing it. So they are never stale, and cost
// nothing until someone asks. Asking costs one attempt, and about one scan of the
// nodes for each class of jobs, until something changes.
func (s *Scheduler) Explain(job string) Explanation {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.store.Job(job)
	if j == nil || j.Presence != store.Set {
		return Explanation{Job: job, State: Unknown}
	}
	return s.explain(j)
}

func (s *Scheduler) explain(j *store.Job) Explanation {
	e := Explanation{Job: j.Name, State: stateOf(j)}
	switch {
	case e.State == Failed:
		e.Reasons = []Reason{failures(j, CodeFailed, "it has given up")}
	case e.State == Suspended:
		e.Reasons = []Reason{{Code: CodeSuspended, Message: "it is suspended"}}
	case e.State == Waiting || j.Unplaced() > 0:
		s.cycle.Dry(func() {
			e.Reasons, e.Gated = s.reasons(j)
			s.addNotes(&e, j)
		})
	}
	if e.State == Waiting {
		e.Ahead = s.cycle.Ahead(j)
	}
	s.loop.explainStoring(&e, j)
	for _, r := range e.Reasons {
		e.Until = timeline.Earliest(e.Until, r.Until)
	}
	return e
}

func stateOf(j *store.Job) JobState {
	switch {
	case j.Failed():
		return Failed
	case j.Missing() <= 0 && j.Size+j.Departed > 0 && j.Unplaced()+j.Placed() == 0:
		return Done
	case j.Suspended:
		return Suspended
	case j.Missing() > 0 || j.Size+j.Departed == 0:
		return Waiting
	}
	return Running
}

// reasons says why a job's tasks wait, and whether it is refused before any node is looked at.
func (s *Scheduler) reasons(j *store.Job) (reasons []Reason, gated bool) {
	if r, ok := s.whyNoTurn(j); ok {
		return []Reason{r}, false
	}
	d := s.cycle.Diagnose(j)
	switch {
	case d.Broke != nil:
		return []Reason{{Code: CodeError, Plugin: d.Broke.Plugin.Name, Message: d.Broke.Err.Error()}}, false
	case d.Ready:
		return []Reason{{Code: CodeReady, Message: "it is ready for the next cycle"}}, false
	case len(j.Claims) > 0:
		return []Reason{s.nominated(j)}, false
	}
	reasons = s.refusals(d)
	if len(reasons) == 0 && j.HasRules() {
		// Each task had a node, and the whole did not hold.
		reasons = []Reason{{Code: CodeTopology, Message: "the nodes that have room would leave one of its slices incomplete"}}
	}
	// With no nodes, that is all there is to say.
	if o := s.store.Obstacle(j); o != nil && o.Kind != store.NoNodes && j.Missing() > 0 {
		reasons = slices.Insert(reasons, 0, impossible(o))
	}
	return reasons, !d.Nodes.Admitted
}

// whyNoTurn returns what keeps a job out of the queue, if anything.
func (s *Scheduler) whyNoTurn(j *store.Job) (r Reason, ok bool) {
	have, g := j.Size+j.Departed, j.IncompleteGroup()
	switch {
	case have < j.Minimum() || have == 0:
		r = Reason{Code: CodeIncomplete, Message: fmt.Sprintf("the gang is incomplete, with %d of %d tasks", have, max(j.Minimum(), 1))}
	case g != nil && g.In[store.Leaving]+g.In[store.Stuck] == 0:
		r = Reason{Code: CodeIncomplete, Message: fmt.Sprintf("the gang is incomplete: group %q has too few tasks for its minimum of %d", g.Name, j.GroupMinimum(g))}
	case !j.Ready() || solve.Moving(j):
		r = Reason{Code: CodeLeaving, Message: "its own tasks are still leaving"}
	case j.Backoff.Holds(s.store.Now):
		r = Reason{Code: CodeBackoff, Message: "it is backing off after a failed hook"}
		if j.Failures != nil && !j.Backoff.Brief {
			r = failures(j, CodeBackoff, "it is backing off")
		}
		r.Until = j.Backoff.Until
	}
	return r, r.Code != ""
}

// failures tells of a job's failed binds and runs: how many, where the last was, and the last message.
func failures(j *store.Job, code, outcome string) Reason {
	f := j.Failures
	var counts []string
	if f.Exits > 0 {
		counts = append(counts, counted(f.Exits, "failure"))
	}
	if f.Binds > 0 {
		counts = append(counts, counted(f.Binds, "failed bind"))
	}
	message := fmt.Sprintf("%s after %s, the last of task %q on node %q", outcome, strings.Join(counts, " and "), f.Task, f.Node)
	if f.Message != "" {
		message += fmt.Sprintf(": %q", f.Message)
	}
	return Reason{Code: code, Message: message, Used: int64(f.Exits + f.Binds)}
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func (s *Scheduler) nominated(j *store.Job) Reason {
	first := j.Claims[0]
	where := fmt.Sprintf("node %q", first.Node.Name)
	if slices.ContainsFunc(j.Claims, func(t *store.Task) bool { return t.Node != first.Node }) {
		where += " and others"
	}
	return Reason{
		Code: CodeNominated, Until: s.store.ClaimsExpireAt(j),
		Message: "it is nominated to " + where + ", and its room is claimed",
	}
}

// refusals lists what stopped an attempt: plugins' refusals of the job and of its
// victims, then the nodes, then the rest of the search for victims.
func (s *Scheduler) refusals(d *cycle.Diagnosis) []Reason {
	var first, last []Reason
	vetoes := slices.Clone(d.Vetoes)
	// A refusal that victims would end, or might if they were not protected, is only a step of the search.
	shielded := firstShielded(d.Searches)
	relieved := slices.ContainsFunc(d.Searches, func(search evict.Failure) bool { return search.Relieved })
	steps := relieved || shielded.Shielded != nil || slices.ContainsFunc(vetoes, func(v hook.Veto) bool { return v.Victim != nil })
	vetoes = slices.DeleteFunc(vetoes, func(v hook.Veto) bool { return v.Displacing && (steps || d.Nodes.Census.Taken && s.limitsNothing(v)) })
	// The order in which refusals were met depends on history. Those of the job itself stay ahead, as they came.
	slices.SortStableFunc(vetoes, func(a, b hook.Veto) int {
		if a.Action == "" || b.Action == "" {
			return cmp.Compare(min(len(a.Action), 1), min(len(b.Action), 1))
		}
		return cmp.Or(cmp.Compare(a.Plugin.ID, b.Plugin.ID), cmp.Compare(a.Code, b.Code))
	})
	for _, v := range vetoes {
		list := &first
		if v.Action != "" && v.Victim == nil || v.Admission && d.Nodes.Census.Taken && d.Nodes.Census.Plain {
			list = &last
		}
		// One refusal may have been met by several actions, or with different victims gone.
		same := func(r Reason) bool {
			return r.Plugin == v.Plugin.Name && r.Code == v.Code && r.Quota == v.Quota && r.Resource == v.Resource
		}
		if !slices.ContainsFunc(first, same) && !slices.ContainsFunc(last, same) {
			*list = append(*list, reasonOf(v))
		}
	}
	if t := shielded.Shielded; t != nil {
		first = append(first, Reason{
			Code: CodeEvictionFailed, Action: Action(shielded.Action), Victim: t.Job.Name, Until: t.Backoff.Until,
			Message: "its last eviction failed, and it is left alone",
		})
	}
	if !d.MayEvictAt.IsZero() {
		last = append(last, Reason{Code: CodeEvictedInVain, Message: "it evicted and then did not come to run, so it may not evict", Until: d.MayEvictAt})
	}
	if d.Circle || slices.ContainsFunc(d.Searches, func(search evict.Failure) bool { return search.Circle }) {
		first = append(first, Reason{Code: CodeCircle, Message: "by the circle rule, it may not take from a job that has taken from it until demand changes"})
	}
	for i, search := range d.Searches {
		// That the victims would not do is said once, of the last action to find that.
		again := search.Outcome == evict.NotEnough &&
			slices.ContainsFunc(d.Searches[i+1:], func(later evict.Failure) bool { return later.Outcome == evict.NotEnough })
		if r, ok := s.searchReason(search); ok && d.Nodes.Admitted && !again && !slices.Contains(last, r) {
			last = append(last, r)
		}
	}
	return slices.Concat(first, s.census(d.Nodes.Census), last)
}

// firstShielded returns the search that met, of the victims whose last eviction failed, the first that may go again.
func firstShielded(searches []evict.Failure) (first evict.Failure) {
	for _, search := range searches {
		if search.Shielded != nil && (first.Shielded == nil || evict.CompareShields(search.Shielded, first.Shielded) < 0) {
			first = search
		}
	}
	return first
}

// limitsNothing reports whether a refusal's limit is all that the cluster has, so that it only repeats the lack of room.
func (s *Scheduler) limitsNothing(v hook.Veto) bool {
	r := s.store.Resource(v.Resource)
	return r != nil && v.Limit >= s.store.Total.At(r.ID)
}

func reasonOf(v hook.Veto) Reason {
	r := Verdict{refusal: v.Refusal}.Reason()
	r.Plugin, r.Action = v.Plugin.Name, Action(v.Action)
	if v.Victim != nil {
		r.Victim = v.Victim.Job.Name
	}
	return r
}

func (s *Scheduler) searchReason(search evict.Failure) (Reason, bool) {
	r := Reason{Code: CodeNoVictims, Action: Action(search.Action)}
	switch {
	case search.Outcome == evict.OutOfBudget:
		r.Code, r.Used, r.Limit = CodeBudget, int64(search.Steps), int64(s.budget)
		r.Message = fmt.Sprintf("the search budget ran out after %d steps", search.Steps)
	case search.Outcome != evict.NoCandidates:
		r.Message = "the victims that may go would not make room"
	case r.Action == Preempt:
		r.Message = "no preemptible task of lower priority runs beside it"
	}
	return r, r.Message != ""
}

func (s *Scheduler) addNotes(e *Explanation, j *store.Job) {
	for _, h := range s.notes {
		var note Reason
		ok := false
		if f := s.hooks.Call(h.Plugin, func() { note, ok = h.Call(s.session, jobView(j)) }); f != nil {
			note, ok = Reason{Code: CodeError, Message: f.Err.Error()}, true
		}
		if note.Plugin = h.Plugin.Name; ok {
			e.Notes = append(e.Notes, note)
		}
	}
}
