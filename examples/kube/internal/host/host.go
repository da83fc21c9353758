// Package host joins one Berth scheduler to a cluster, for one term as the leader.
//
// Changes come in from the mirror (observe.go) and are passed on in batches (sync.go).
// Plans go out as binds and evictions (bind.go, evict.go). What came of them is written to
// pods, and to PodGroups and Queues (explain.go, statuses.go).
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/events"
	"github.com/berth/berth/examples/kube/internal/metrics"
	"github.com/berth/berth/examples/kube/internal/quotafile"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/examples/kube/internal/store"
	"github.com/berth/berth/examples/kube/internal/translate"
	"github.com/berth/berth/examples/kube/internal/volumes"
	"github.com/berth/berth/examples/kube/internal/watch"
	"github.com/berth/berth/scheduler"
)

const (
	// requestTimeout bounds each request other than a watch.
	requestTimeout = 30 * time.Second
	// concurrency bounds the binds in flight, and the evictions. More make a small server drop its clients' watches.
	concurrency = 32
	// backlogRest is the time between plans that only note the progress of a backlog of binds.
	backlogRest = 500 * time.Millisecond
)

// Config is what a term needs.
type Config struct {
	// Name is the schedulerName to serve.
	Name    string
	Clients watch.Clients
	// Mirror must have synced.
	Mirror  *watch.Mirror
	Store   *store.Store
	Options []scheduler.Option
	Quotas  *quotafile.File
	Metrics *metrics.Metrics
	Log     *slog.Logger
}

type host struct {
	Config
	scheduler *scheduler.Scheduler
	volumes   *volumes.Plugin
	devices   *devices.Plugin
	events    *events.Recorder
	// term ends with the leadership. running has the goroutines that end with it.
	term    context.Context
	running sync.WaitGroup
	// inFlight counts the binds that are being sent.
	inFlight atomic.Int32
	// Each bell wakes one loop.
	unsynced, unexplained, unreported bell

	// mu guards what follows. A cycle holds it too, and so never sees half of a change.
	mu      sync.Mutex
	cluster *translate.Cluster
	// pods are by UID, and gangs by job name.
	pods  map[string]*podState
	gangs map[string]*gang
	// readers has the pods whose reading depended on each topic.
	readers index[translate.Topic]
	// quotas are the names of those that the scheduler has.
	quotas       map[string]bool
	bindRequests map[types.NamespacedName]*dialect.BindRequest
	// lookups are the owners that the server is being asked for.
	lookups map[types.UID]bool
	dirty   dirty
	// unsettled are the gangs that may have a pod whose status is to be written.
	unsettled map[*gang]bool
	groups    groupStates
}

// Lead schedules until ctx ends or another leader takes the stored statuses over.
func Lead(ctx context.Context, c Config) error {
	stored, err := c.Store.Open(ctx)
	if err != nil {
		return err
	}
	statuses, err := stored.Whole()
	if err != nil {
		return err
	}
	h, err := newHost(c, stored)
	if err != nil {
		return err
	}
	defer h.running.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	h.term = ctx

	defer c.Mirror.Subscribe(h.observe)()
	if err := h.catchUp(ctx, statuses); err != nil {
		return err
	}
	h.followQuotaFile(ctx)
	h.restore(statuses)
	for _, loop := range []func(context.Context){h.events.Run, h.syncLoop, h.explainLoop, h.statusLoop} {
		h.running.Go(func() { loop(ctx) })
	}

	c.Log.Info("scheduling", "restored", len(statuses))
	c.Metrics.Lead(h.scheduler)
	return h.scheduler.Run(ctx, scheduler.Executor{
		Schedule:    h.schedule,
		Bind:        h.bind,
		Evict:       h.evict,
		Concurrency: concurrency,
		Store: func(ctx context.Context, plan scheduler.Plan) error {
			err := h.store(ctx, plan)
			if errors.Is(err, store.ErrTakenOver) {
				stop(err)
			}
			return err
		},
	})
}

func newHost(c Config, stored scheduler.Stored) (*host, error) {
	h := &host{
		Config:   c,
		volumes:  volumes.New(),
		devices:  devices.New(),
		unsynced: newBell(), unexplained: newBell(), unreported: newBell(),

		cluster:      translate.NewCluster(c.Name),
		pods:         map[string]*podState{},
		gangs:        map[string]*gang{},
		readers:      index[translate.Topic]{},
		quotas:       map[string]bool{},
		bindRequests: map[types.NamespacedName]*dialect.BindRequest{},
		lookups:      map[types.UID]bool{},
		dirty:        newDirty(),
		unsettled:    map[*gang]bool{},
		groups:       newGroupStates(),
	}
	h.events = events.NewRecorder(c.Clients.Typed.CoreV1(), c.Name, func() bool { return h.inFlight.Load() > 0 }, c.Log)
	var err error
	h.scheduler, err = scheduler.New(append(c.Options,
		scheduler.WithPlugins(rules.Plugins()...), scheduler.WithPlugins(h.volumes, h.devices), scheduler.WithStored(stored), scheduler.WithLogger(c.Log))...)
	return h, err
}

func (h *host) schedule(now time.Time) scheduler.Plan {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sync()
	defer h.Metrics.Time("schedule")()
	plan := h.scheduler.Schedule(now)
	for _, b := range plan.Binds {
		if p := h.pods[b.Task]; p != nil && p.gang != nil && p.gang.name == b.Job && p.Waiting() {
			p.planned = b.Attempt
		}
	}
	for _, w := range plan.Warnings {
		if g := h.gangs[w.Job]; g != nil && len(g.members) > 0 {
			h.warn(g.oldest().pod, w.String())
		}
	}
	h.unexplained.ring()
	h.unreported.ring()
	return plan
}

// store saves a plan. Each bind that succeeds makes for another plan, which is not worth a write of its own while many more wait.
func (h *host) store(ctx context.Context, plan scheduler.Plan) error {
	if len(plan.Binds)+len(plan.Evictions) == 0 && h.inFlight.Load() > concurrency/2 {
		defer pause(ctx, backlogRest)
	}
	defer h.Metrics.Time("store")()
	return h.Store.Save(ctx, plan)
}

// followQuotaFile takes the file's quotas in, now and whenever they change.
func (h *host) followQuotaFile(ctx context.Context) {
	var complaint string
	refresh := func() {
		quotas, err := h.Quotas.Read()
		h.setFileQuotas(quotas)
		if text := fmt.Sprint(err); text != complaint {
			complaint = text
			h.logError("cannot use the quota file", err)
		}
	}
	refresh()
	h.running.Go(func() {
		for pause(ctx, time.Second) {
			refresh()
		}
	})
}

func (h *host) setFileQuotas(quotas []berth.Quota) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.touch(h.cluster.SetFileQuotas(quotas)...)
}

func (h *host) warn(pod *corev1.Pod, message string) {
	h.events.Add(events.Warning(pod, "SchedulingWarning", message))
}

func (h *host) logError(what string, err error) {
	if err != nil {
		h.Log.Error(what, "error", err)
	}
}
