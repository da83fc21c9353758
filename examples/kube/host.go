package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// requestTimeout bounds each request other than a watch.
const requestTimeout = 30 * time.Second

// A host joins one Berth scheduler to a cluster, for one term as the leader.
type host struct {
	name      string
	client    kubernetes.Interface
	scheduler *scheduler.Scheduler
	events    record.EventRecorder
	metrics   *metrics
	log       *slog.Logger
	// stale says that some pod's explanation may have changed.
	stale chan struct{}

	// mu guards what follows. A cycle holds it too, and so never sees half of a change.
	mu sync.Mutex
	// members are by UID, and gangs by job name.
	members map[string]*member
	gangs   map[string]*gang
	// repellers are the placed pods that have required anti-affinity, by UID.
	repellers map[string]*corev1.Pod
	// touched names the gangs to sync. They pile up until the watches have synced.
	touched []string
	synced  bool
}

// lead schedules until ctx ends or another leader takes the stored statuses over.
func lead(ctx context.Context, client kubernetes.Interface, o options, m *metrics, log *slog.Logger) error {
	store := &store{client: client.CoreV1().ConfigMaps(o.namespace), prefix: o.name, identity: o.identity}
	stored, err := store.open(ctx)
	if err != nil {
		return err
	}
	s, err := scheduler.New(append(o.config.Options(), scheduler.WithPlugins(podRules{}), scheduler.WithStored(stored), scheduler.WithLogger(log))...)
	if err != nil {
		return err
	}
	m.scheduler.Store(s)

	broadcaster := record.NewBroadcaster()
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	h := &host{
		name: o.name, client: client, scheduler: s, metrics: m, log: log, stale: make(chan struct{}, 1),
		events:  broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: o.name}),
		members: map[string]*member{}, gangs: map[string]*gang{}, repellers: map[string]*corev1.Pod{},
	}
	// Syncing a stored job removes the tasks whose pods went while nobody watched.
	for job, status := range stored.Statuses {
		g := h.touch(job)
		for _, t := range status.Tasks {
			g.tasks[t.ID] = berth.Task{ID: t.ID, Job: job, Group: t.Group}
		}
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := h.watch(ctx, &running); err != nil {
		return err
	}
	o.quotas.start(ctx, &running, h)
	h.change(func() { h.synced = true })
	running.Go(func() { h.explainPods(ctx) })

	log.Info("scheduling", "identity", o.identity, "restored", len(stored.Statuses))
	m.leading.Set(1)
	return s.Run(ctx, scheduler.Executor{
		Schedule: h.schedule,
		Bind:     h.bind,
		Evict:    h.evict,
		Store: func(ctx context.Context, plan scheduler.Plan) error {
			defer m.time("store")()
			err := store.save(ctx, plan)
			if errors.Is(err, errDeposed) {
				stop(err)
			}
			return err
		},
	})
}

// change applies a change to what the host knows, and passes it on to the scheduler.
func (h *host) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.metrics.time("update")()
	apply()
	if !h.synced || len(h.touched) == 0 {
		return
	}
	slices.Sort(h.touched)
	for _, name := range slices.Compact(h.touched) {
		h.sync(h.gangs[name])
	}
	h.touched = nil
	h.markStale()
}

// touch returns the gang of a job, and marks it to be synced.
func (h *host) touch(job string) *gang {
	if h.gangs[job] == nil {
		h.gangs[job] = &gang{name: job, members: map[string]*member{}, tasks: map[string]berth.Task{}}
	}
	h.touched = append(h.touched, job)
	return h.gangs[job]
}

func (h *host) schedule(now time.Time) scheduler.Plan {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.metrics.time("schedule")()
	plan := h.scheduler.Schedule(now)
	for _, w := range plan.Warnings {
		if g := h.gangs[w.Job]; g != nil && len(g.members) > 0 {
			h.events.Event(g.oldestFirst()[0].pod, corev1.EventTypeWarning, "SchedulingWarning", w.String())
		}
	}
	h.markStale()
	return plan
}

func (h *host) markStale() {
	select {
	case h.stale <- struct{}{}:
	default:
	}
}

func (h *host) logError(what string, err error) {
	if err != nil {
		h.log.Error(what, "error", err)
	}
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
