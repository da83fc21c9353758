// Package timeline keeps at most one deadline for each of a set of things.
package timeline

import (
	"iter"
	"time"

	"github.com/google/btree"
)

// Timeline is an ordered set of deadlines. Its zero value is empty.
type Timeline[T comparable] struct {
	order *btree.BTreeG[deadline[T]]
	of    map[T]deadline[T]
	added uint64
}

type deadline[T comparable] struct {
	at    time.Time
	seq   uint64
	thing T
}

func earlier[T comparable](a, b deadline[T]) bool {
	if c := a.at.Compare(b.at); c != 0 {
		return c < 0
	}
	return a.seq < b.seq
}

// Set replaces the thing's deadline. The zero time clears it.
func (l *Timeline[T]) Set(thing T, at time.Time) {
	if old, ok := l.of[thing]; ok {
		if old.at.Equal(at) {
			return
		}
		l.order.Delete(old)
		if delete(l.of, thing); len(l.of) == 0 && l.added > 1024 {
			*l = Timeline[T]{}
		}
	}
	if at.IsZero() {
		return
	}
	if l.order == nil {
		l.order, l.of = btree.NewG(16, earlier[T]), map[T]deadline[T]{}
	}
	l.added++
	d := deadline[T]{at, l.added, thing}
	l.order.ReplaceOrInsert(d)
	l.of[thing] = d
}

// Clear removes the thing's deadline, if it has one.
func (l *Timeline[T]) Clear(thing T) {
	if len(l.of) > 0 {
		l.Set(thing, time.Time{})
	}
}

// Next returns the earliest deadline, or the zero time.
func (l *Timeline[T]) Next() time.Time {
	if len(l.of) == 0 {
		return time.Time{}
	}
	d, _ := l.order.Min()
	return d.at
}

// AnyDue reports whether any deadline is at or before now.
func (l *Timeline[T]) AnyDue(now time.Time) bool { return len(l.of) > 0 && !l.Next().After(now) }

// Due removes and yields, in order, the things whose deadline is at or before now. The caller may set others meanwhile.
func (l *Timeline[T]) Due(now time.Time) iter.Seq[T] {
	return func(yield func(T) bool) {
		for len(l.of) > 0 {
			d, _ := l.order.Min()
			if d.at.After(now) {
				return
			}
			l.Clear(d.thing)
			if !yield(d.thing) {
				return
			}
		}
	}
}

// Earliest returns the earlier of two deadlines, of which a zero one is none.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// At returns the thing's deadline, or the zero time.
func (l *Timeline[T]) At(thing T) time.Time { return l.of[thing].at }

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
