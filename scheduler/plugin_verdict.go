package scheduler

import (
	"errors"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Verdict is a hook's answer. The zero Verdict allows.
//
// A refusal parks the job. By default every event wakes it, and only this job is
// parked. The methods say more, and each returns a new Verdict, so one may be
// built once and returned many times. On [Allow] they do nothing.
type Verdict struct {
	refusal *hook.Refusal
	// allowedUntil, unless nil, is when time may turn this allowance into a refusal.
	allowedUntil *time.Time
}

// Allow is the verdict that has no objection.
var Allow Verdict

// AllowUntil allows, and says that time alone may turn that into a refusal at end.
// Berth then runs a cycle, in which it checks the claims and waiting jobs again.
// A cached filter has no deadline.
func AllowUntil(end time.Time) Verdict { return Verdict{allowedUntil: new(end.UTC())} }

// Refuse returns a refusal. The code is a short, stable name for its kind, such as "cooldown".
func Refuse(code string) Verdict { return Verdict{refusal: &hook.Refusal{Code: code}} }

// Fail says that the hook could not answer. The job backs off, with a warning.
func Fail(err error) Verdict {
	if err == nil {
		err = errors.New("the hook failed")
	}
	return Verdict{refusal: &hook.Refusal{Code: CodeError, Message: err.Error(), Err: err}}
}

func (v Verdict) with(change func(*hook.Refusal)) Verdict {
	if v.refusal == nil {
		return v
	}
	r := *v.refusal
	change(&r)
	return Verdict{refusal: &r}
}

// Because adds a clause for people, such as "no licence is free".
func (v Verdict) Because(message string) Verdict {
	return v.with(func(r *hook.Refusal) { r.Message = message })
}

// Until says when the refusal ends by itself. The job is woken then. A refusal
// that time can end must say so: no event marks the passing of time.
func (v Verdict) Until(end time.Time) Verdict {
	return v.with(func(r *hook.Refusal) { r.Until = end.UTC() })
}

// Over gives the numbers of a limit that the request would pass. For a refusal of
// admission it also promises that evicting tasks without that resource is no
// cure, if the resource is one that the job requests.
func (v Verdict) Over(resource string, requested, used, limit int64) Verdict {
	return v.over(resource, requested, used, limit, Thousandths{})
}

// OverThousandths is [Verdict.Over] for numbers in thousandths of a device, so that a share reads as its fraction.
func (v Verdict) OverThousandths(resource string, requested, used, limit int64) Verdict {
	const unit = berth.WholeDevice
	var exact Thousandths
	if requested%unit != 0 || used%unit != 0 || limit%unit != 0 {
		exact = Thousandths{Requested: requested, Used: used, Limit: limit}
	}
	return v.over(resource, (requested+unit-1)/unit, (used+unit-1)/unit, limit/unit, exact)
}

func (v Verdict) over(resource string, requested, used, limit int64, exact Thousandths) Verdict {
	return v.with(func(r *hook.Refusal) {
		r.Resource, r.Requested, r.Used, r.Limit = resource, requested, used, limit
		r.Thousandths = hook.Thousandths(exact)
	})
}

// InQuota names the quota that refuses, and promises that nothing outside its
// subtree can change that. The job sleeps through events of nodes, of foreign
// tasks and of other quotas, and no victim is sought there for its admission.
func (v Verdict) InQuota(q cache.Quota) Verdict {
	return v.with(func(r *hook.Refusal) { r.Quota, r.InQuota = q.Name(), true })
}

// AboutQuota names a quota in the explanation, and promises nothing.
func (v Verdict) AboutQuota(q cache.Quota) Verdict {
	return v.with(func(r *hook.Refusal) { r.Quota, r.InQuota = q.Name(), false })
}

// WakeOn promises that, of the kinds of event defined today, only these can
// change the refusal. With none, only its deadline or a [Notify] of the plugin
// does. The core itself watches the nodes that lacked room, and victims going
// and being changed by the host. A node filter that looks at room must list
// the events that change it.
func (v Verdict) WakeOn(kinds ...EventKind) Verdict {
	return v.with(func(r *hook.Refusal) {
		r.Sleeps = 1<<(Notified+1) - 1
		for _, kind := range kinds {
			r.Sleeps &^= 1 << kind
		}
	})
}

// Key gives the refusal a number other than zero, by which [Session.WakeKey] finds it without a look at any other.
func (v Verdict) Key(key uint64) Verdict {
	return v.with(func(r *hook.Refusal) { r.Key = key })
}

// ForClass promises that the refusal holds for every waiting job with the same
// shapes, number of missing tasks, priority, quota and preemptibility. One
// refusal then parks them all.
func (v Verdict) ForClass() Verdict {
	return v.with(func(r *hook.Refusal) { r.ForClass = true })
}

// Incurable says, of a refusal by a node filter that sees the session, that nobody
// is to be evicted to change it. Otherwise the planner tries sets of victims, within its budget, to see.
func (v Verdict) Incurable() Verdict {
	return v.with(func(r *hook.Refusal) { r.Incurable = true })
}

// CausedBy says, of a refusal by a node filter that sees the session, that only the
// leaving of these tasks could end it. The planner then tries those, on any node, and no others.
func (v Verdict) CausedBy(tasks ...cache.Task) Verdict {
	return v.with(func(r *hook.Refusal) { r.Culprits = convert(tasks, taskOf) })
}

// Allowed reports whether the verdict allows.
func (v Verdict) Allowed() bool { return v.refusal == nil }

// Reason returns what a refusal says, without the plugin's name. That of [Allow] is zero.
func (v Verdict) Reason() Reason {
	r := v.refusal
	if r == nil {
		return Reason{}
	}
	return Reason{
		Code: r.Code, Message: r.Message, Quota: r.Quota, Until: r.Until,
		Resource: r.Resource, Requested: r.Requested, Used: r.Used, Limit: r.Limit,
		Thousandths: Thousandths(r.Thousandths),
	}
}
