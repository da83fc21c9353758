package scheduler

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

func jobView(j *store.Job) cache.Job    { return cache.Job(store.RefTo(j)) }
func taskView(t *store.Task) cache.Task { return cache.Task(store.RefTo(t)) }
func nodeView(n *store.Node) cache.Node { return cache.Node(store.RefTo(n)) }

func jobOf(j cache.Job) *store.Job    { return store.Ref[store.Job](j).Get() }
func taskOf(t cache.Task) *store.Task { return store.Ref[store.Task](t).Get() }
func nodeOf(n cache.Node) *store.Node { return store.Ref[store.Node](n).Get() }

func convert[A, B any](list []A, one func(A) B) []B {
	if len(list) == 0 {
		return nil
	}
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = one(a)
	}
	return out
}
