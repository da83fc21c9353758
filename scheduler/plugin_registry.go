package scheduler

import (
	"fmt"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Registry takes one plugin's hooks. It is good only during [Plugin.Register].
//
// Every hook must be deterministic, and must answer from the session, its
// arguments, and state that it got from events or [Notify]. It may be asked any
// number of times, in trials and dry runs too, so it must not count its calls.
//
// See also the generic functions [AddJobParseFn] and [AddNotifyFn].
type Registry struct {
	scheduler *Scheduler
	session   *Session
	hooks     *hook.Set
	plugin    *hook.Plugin
	off       []Hook
	// when has the conditions of [Registry.For].
	when hook.Mask
}

func add[F any](r *Registry, kind Hook, list *[]hook.Fn[F], call F) {
	if kind == "" || !slices.Contains(r.off, kind) {
		*list = append(*list, hook.Fn[F]{Plugin: r.plugin, Call: call, When: r.when})
	}
}

// refusal returns what a verdict refuses with, or nil. It notes the end of an allowance.
func (r *Registry) refusal(v Verdict) *hook.Refusal {
	if v.allowedUntil != nil {
		r.session.cycle().NoteAllowance(*v.allowedUntil)
	}
	return v.refusal
}

// For returns a registry whose hooks are asked only about the jobs that meet a
// condition, so that other jobs pay nothing for them. The condition must depend only
// on what the job was set with. A scheduler can have 64.
//
// It applies to the hooks of a job's attempt: the gate, admission, node sets, preferred
// nodes, node filters and scorers that see the session, placement checks, the lane order,
// and the hooks on victims, where the job is the one that would get the room.
// A cached hook opts out by returning nil for a shape.
func (r *Registry) For(condition func(cache.Job) bool) *Registry {
	if len(r.hooks.Conditions) == hook.MaxConditions {
		hook.Abort(fmt.Errorf("a scheduler can have at most %d conditions", hook.MaxConditions))
	}
	narrower := *r
	narrower.when |= 1 << len(r.hooks.Conditions)
	add(r, "", &r.hooks.Conditions, condition)
	return &narrower
}

// Resource returns a handle on a resource name that is good for the life of the scheduler.
func (r *Registry) Resource(name string) cache.Resource {
	return cache.Resource(store.RefTo(r.scheduler.store.Pin(name)))
}
