package scheduler

import (
	"fmt"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/internal/hook"
)

// receiver is a notifyFn of any type.
type receiver interface{ owner() *hook.Plugin }

type notifyFn[T any] hook.Fn[func(T) error]

func (n *notifyFn[T]) owner() *hook.Plugin { return n.Plugin }

// A notice is the last value that a receiver took, kept for [Scheduler.Copy].
type notice struct {
	to receiver
	// repeat hands the value to another scheduler, if that has such a receiver.
	repeat func(*Scheduler) error
}

// AddNotifyFn adds a hook that takes the values of type T that [Notify] hands the
// plugin. If it returns an error, it must have changed nothing.
func AddNotifyFn[T any](r *Registry, fn func(T) error) {
	r.scheduler.receivers = append(r.scheduler.receivers, &notifyFn[T]{Plugin: r.plugin, Call: fn})
}

// Notify hands a plugin outside state, such as a count of licences, under the
// scheduler's lock. It then wakes every job that the plugin has refused. It is an
// error if the plugin takes no value of type T.
//
// The last value of each type is kept for [Scheduler.Copy], so nobody may change what it points to.
func Notify[T any](s *Scheduler, plugin string, value T) error {
	return s.change(func() (err error) {
		fn := receiverOf[T](s, plugin)
		if fn == nil {
			return &berth.Fault{
				Place: fmt.Sprintf("plugin %q", plugin),
				Cause: fmt.Sprintf("no such plugin takes a value of type %T", value),
			}
		}
		if failure := s.hooks.Call(fn.Plugin, func() { err = fn.Call(value) }); failure != nil {
			err = failure.Err
		}
		if err != nil {
			return fmt.Errorf("plugin %q: %w", plugin, err)
		}
		s.store.Notify(plugin)
		s.notices = slices.DeleteFunc(s.notices, func(old notice) bool { return old.to == receiver(fn) })
		s.notices = append(s.notices, notice{fn, func(other *Scheduler) error {
			if receiverOf[T](other, plugin) == nil {
				return nil
			}
			return Notify(other, plugin, value)
		}})
		return nil
	})
}

func receiverOf[T any](s *Scheduler, plugin string) *notifyFn[T] {
	for _, r := range s.receivers {
		if fn, ok := r.(*notifyFn[T]); ok && r.owner().Name == plugin {
			return fn
		}
	}
	return nil
}
