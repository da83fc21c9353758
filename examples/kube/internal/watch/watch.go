// Package watch keeps a trimmed copy of all that scheduling reads of a cluster. It
// runs on a standby too, so that a new leader need not list anything.
package watch

import (
	"context"
	"log/slog"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// Clients are the three ways to talk to one server.
type Clients struct {
	Typed    kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
}

// A Change is an object that came, changed or went. Objects are shared, and must not be changed.
type Change struct {
	// Object is the latest version that was seen.
	Object metav1.Object
	Gone   bool
}

// A Mirror holds the objects. Each is one of Kubernetes' own types, one of package dialect's, an [Owner] or a [Served].
type Mirror struct {
	clients  Clients
	log      *slog.Logger
	optional []optionalKind
	synced   chan struct{}

	mu         sync.Mutex
	objects    map[*source]map[types.UID]metav1.Object
	subscriber func(...Change)
}

// A source is one informer.
type source struct {
	informer cache.SharedInformer
	// trim converts what the informer reads. It must leave its own results as they are.
	trim func(any) any
}

// Start fills a mirror, and keeps it up to date until ctx ends. The scheduler's
// name says which finished pods are still of interest.
func Start(ctx context.Context, clients Clients, scheduler string, log *slog.Logger) *Mirror {
	m := &Mirror{clients: clients, log: log, optional: optionalKinds(clients), synced: make(chan struct{}), objects: map[*source]map[types.UID]metav1.Object{}}
	var filled []cache.DoneChecker
	for _, s := range builtinSources(clients, scheduler) {
		filled = append(filled, m.run(ctx, s))
	}
	discovered := make(chan struct{})
	go m.discover(ctx, sync.OnceFunc(func() { close(discovered) }))
	go func() {
		if !cache.WaitFor(ctx, "", filled...) {
			return
		}
		select {
		case <-discovered:
			close(m.synced)
		case <-ctx.Done():
		}
	}()
	return m
}

// Synced is closed once every object that existed at the start has been seen.
func (m *Mirror) Synced() <-chan struct{} { return m.synced }

// Subscribe hands all objects to fn in one call, and then each change, one call at a time.
func (m *Mirror) Subscribe(fn func(...Change)) (cancel func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []Change
	for _, objects := range m.objects {
		for _, o := range objects {
			all = append(all, Change{Object: o})
		}
	}
	m.subscriber = fn
	fn(all...)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.subscriber = nil
	}
}

// run follows a source until ctx ends. The result tells when its first list has been applied.
func (m *Mirror) run(ctx context.Context, s *source) cache.DoneChecker {
	// Neither call can fail on an informer that has not started.
	_ = s.informer.SetTransform(func(object any) (any, error) { return s.trim(object), nil })
	handler, _ := s.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { m.apply(s, Change{Object: object.(metav1.Object)}) },
		UpdateFunc: func(before, after any) {
			// After a gap in the watch, a new object with an old name comes as an update.
			if old := before.(metav1.Object); old.GetUID() != after.(metav1.Object).GetUID() {
				m.apply(s, Change{Object: old, Gone: true})
			}
			m.apply(s, Change{Object: after.(metav1.Object)})
		},
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			m.apply(s, Change{Object: object.(metav1.Object), Gone: true})
		},
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.objects[s] = map[types.UID]metav1.Object{}
	go s.informer.RunWithContext(ctx)
	return handler.HasSyncedChecker()
}

func (m *Mirror) apply(s *source, c Change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	objects, live := m.objects[s]
	switch {
	case !live:
		return
	case c.Gone:
		delete(objects, c.Object.GetUID())
	default:
		objects[c.Object.GetUID()] = c.Object
	}
	if m.subscriber != nil {
		m.subscriber(c)
	}
}

// drop forgets a source's objects, and ignores whatever it still delivers.
func (m *Mirror) drop(s *source) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var gone []Change
	for _, o := range m.objects[s] {
		gone = append(gone, Change{Object: o, Gone: true})
	}
	delete(m.objects, s)
	if m.subscriber != nil {
		m.subscriber(gone...)
	}
}
