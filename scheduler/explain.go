package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Explain says where a job stands, and why it waits.
//
// The reasons come from running the very attempt that a cycle would, at the time
// of the last cycle, without committing it. So they are never stale, and cost
// nothing until someone asks. Asking costs about one scan of the nodes for each
// class of jobs, until something changes.
func (s *Scheduler) Explain(job string) Explanation {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := Explanation{Job: job, State: Unknown}
	j := s.store.Job(job)
	if j == nil || j.Presence != store.Set {
		return e
	}
	switch {
	case j.Missing() > 0 || j.Size+j.Departed == 0:
		e.State = Waiting
	case j.Unplaced()+j.Placed() == 0:
		e.State = Done
	default:
		e.State = Running
	}
	if e.State == Waiting || j.Unplaced() > 0 {
		s.cycle.Dry(func() {
			s.explain(&e, j)
			s.addNotes(&e, j)
		})
	}
	s.loop.explainStoring(&e, j)
	for _, r := range e.Reasons {
		e.Until = timeline.Earliest(e.Until, r.Until)
	}
	return e
}

func (s *Scheduler) explain(e *Explanation, j *store.Job) {
	add := func(r Reason) { e.Reasons = append(e.Reasons, r) }
	have := j.Size + j.Departed
	switch {
	case have < j.Minimum() || have == 0:
		add(Reason{Code: CodeIncomplete, Message: fmt.Sprintf("the gang is incomplete, with %d of %d tasks", have, max(j.Minimum(), 1))})
		return
	case !j.Ready():
		add(Reason{Code: CodeLeaving, Message: "its own tasks are still leaving"})
		return
	case j.Backoff.Holds(s.store.Now):
		add(Reason{Code: CodeBackoff, Message: "it is backing off after a failed bind or hook", Until: j.Backoff.Until})
		return
	}
	d := s.cycle.Diagnose(j)
	switch {
	case d.Broke != nil:
		add(Reason{Code: CodeError, Plugin: d.Broke.Plugin.Name, Message: d.Broke.Err.Error()})
	case d.Ready:
		add(Reason{Code: CodeReady, Message: "it is ready for the next cycle"})
	case len(j.Claims) > 0:
		add(s.nominated(j))
	default:
		e.Gated, e.Reasons = !d.Nodes.Admitted, s.refusals(d)
	}
}

func (s *Scheduler) nominated(j *store.Job) Reason {
	first := j.Claims[0]
	where := fmt.Sprintf("node %q", first.Node.Name)
	if slices.ContainsFunc(j.Claims, func(t *store.Task) bool { return t.Node != first.Node }) {
		where += " and others"
	}
	return Reason{
		Code: CodeNominated, Until: s.cycle.ClaimsEnd(j),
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
			Code: CodeEvictionFailed, Action: Action(shielded.Action), Victim: t.Job.Name, Until: t.Shield.Until,
			Message: "its last eviction failed, and it is left alone",
		})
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
