package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/events"
	"github.com/berth/berth/examples/kube/internal/volumes"
	"github.com/berth/berth/scheduler"
)

const (
	// slowBindTimeout is how long a bind waits for other controllers, as in kube-scheduler.
	slowBindTimeout = 10 * time.Minute
	// slowBindPoll is how often it looks at what the watch has shown of their work.
	slowBindPoll = 100 * time.Millisecond
)

var errOutdated = errors.New("the pod or the node has changed since the plan was made")

// A binding is one bind, while it is carried out.
type binding struct {
	scheduler.Bind
	pod *corev1.Pod
	// share is the thousandths of a GPU that the pod gets.
	share int64
	// volumes and devices are nil if the pod has none.
	volumes *volumes.Binding
	devices *devices.Binding
}

// prepare does what it can to get the pod its volumes and then its devices, and reports whether it has them.
func (b binding) prepare(ctx context.Context) (bool, error) {
	if b.volumes != nil {
		if ready, err := b.volumes.Step(ctx); !ready || err != nil {
			return false, err
		}
	}
	if b.devices != nil {
		return b.devices.Step(ctx)
	}
	return true, nil
}

// bind carries a bind out. One that must wait for other controllers goes on by itself, and reports later.
func (h *host) bind(ctx context.Context, plan scheduler.Bind) error {
	h.inFlight.Add(1)
	defer h.inFlight.Add(-1)
	b, err := h.beginBind(plan)
	if err != nil || b.pod.Spec.NodeName != "" {
		return err
	}
	switch ready, err := b.prepare(ctx); {
	case err != nil:
		return h.endBind(b, err)
	case ready && b.share == 0:
		return h.endBind(b, h.bindPod(ctx, b))
	}
	h.running.Go(func() {
		report := b.Report(scheduler.Bound)
		if err := h.endBind(b, h.bindSlowly(b)); err != nil {
			report.Outcome = scheduler.BindFailed
			report.Message = err.Error()
		}
		if h.term.Err() == nil {
			h.logError("cannot report a bind", h.scheduler.Report(report))
		}
	})
	return scheduler.ErrPending
}

// beginBind marks the pod as being bound, unless the bind is out of date.
func (h *host) beginBind(b scheduler.Bind) (binding, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.pods[b.Task]
	if p == nil || p.gang == nil || p.gang.tasks[b.Task].Job != b.Job {
		return binding{}, errOutdated
	}
	if p.Waiting() && !h.stillFits(b) {
		h.unplan(p, b)
		return binding{}, errOutdated
	}
	p.Binding = p.Waiting()
	out := binding{Bind: b, pod: p.pod, share: p.Share()}
	if p.told.volumes {
		out.volumes = h.volumes.NewBinding(h.scheduler, h.Clients.Typed.CoreV1(), p.pod, b.Node)
	}
	if p.told.devices {
		out.devices = h.devices.NewBinding(h.scheduler, h.Clients.Typed, p.pod, b.Node)
	}
	return out, nil
}

// unplan makes a pod whose bind came to nothing one that waits.
func (h *host) unplan(p *podState, b scheduler.Bind) {
	if p.planned == b.Attempt {
		p.planned = 0
	}
	p.Binding = false
	h.dirty.pods[b.Task] = true
	h.touchGang(b.Job)
	h.unsynced.ring()
}

// stillFits reports whether the node still takes the task, which already holds
// room on it. A bind that is repeated after a restart may be hours old.
func (h *host) stillFits(b scheduler.Bind) (fits bool) {
	h.scheduler.View(func(s *scheduler.Session) {
		node, ok := s.Cluster().Node(b.Node)
		if !ok {
			return
		}
		for t := range node.Tasks() {
			if t.ID() == b.Task {
				fits = node.Accepts(t.Shape())
				for resource := range t.Shape().Requests() {
					fits = fits && node.Idle(resource.Exact()) >= 0
				}
			}
		}
	})
	return fits
}

// bindPod sends the UID, which makes the server refuse the bind for a new pod of the same name.
func (h *host) bindPod(ctx context.Context, b binding) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return h.Clients.Typed.CoreV1().Pods(b.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: b.pod.Namespace, Name: b.pod.Name, UID: b.pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: b.Node},
	}, metav1.CreateOptions{})
}

func (h *host) bindSlowly(b binding) error {
	ctx, cancel := context.WithTimeoutCause(h.term, slowBindTimeout, fmt.Errorf("it was not ready after %v", slowBindTimeout))
	defer cancel()
	h.events.AddRoutine(events.Normal(b.pod, "Binding", "Waiting for its volumes or devices on "+b.Node))
	err := h.poll(ctx, b, func() (bool, error) { return b.prepare(ctx) })
	if err != nil {
		return err
	}
	// Much may have changed while the volumes were made.
	if !h.stillFits(b.Bind) {
		return errOutdated
	}
	if b.share > 0 {
		return h.bindShare(ctx, b)
	}
	return h.bindPod(ctx, b)
}

// poll calls done until it is true or fails, or the pod no longer waits.
func (h *host) poll(ctx context.Context, b binding, done func() (bool, error)) error {
	for {
		if pod := h.podOf(b.Task); pod == nil || pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
			return errOutdated
		}
		if finished, err := done(); finished || err != nil {
			return err
		}
		if !pause(ctx, slowBindPoll) {
			return context.Cause(ctx)
		}
	}
}

// endBind returns what the scheduler is to hear of a bind that ended with this error.
func (h *host) endBind(b binding, err error) error {
	// A bind that failed may have gone through, or someone else's may have. The pod is
	// then on a node, and must keep a task's room until the watch says which node.
	node := b.Node
	if err != nil {
		now := h.reread(b.pod)
		if h.term.Err() != nil {
			return err
		}
		if now == nil {
			return nil // The watch will remove its task, and the node is not to blame.
		}
		node = now.Spec.NodeName
	}
	if node == b.Node {
		h.events.AddRoutine(events.Normal(b.pod, "Scheduled", "Bound to "+node))
	}
	if node != "" {
		return nil
	}
	h.events.Add(events.Warning(b.pod, "FailedBinding", fmt.Sprintf("Binding to %s failed: %v", b.Node, err)))
	if b.devices != nil {
		ctx, cancel := context.WithTimeout(h.term, requestTimeout)
		defer cancel()
		h.logError("cannot free a pod's devices", b.devices.Undo(ctx))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.touch(h.cluster.LeaveGPUGroup(b.pod.UID)...)
	if p := h.pods[b.Task]; p != nil {
		h.unplan(p, b.Bind)
	}
	return err
}

// reread returns the pod as the server has it, or nil if it is gone or the term has
// ended. It does not give up: to guess the outcome of a bind could overfill a node.
func (h *host) reread(pod *corev1.Pod) *corev1.Pod {
	for {
		ctx, cancel := context.WithTimeout(h.term, requestTimeout)
		now, err := h.Clients.Typed.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
		cancel()
		switch {
		case apierrors.IsNotFound(err), err == nil && now.UID != pod.UID, h.term.Err() != nil:
			return nil
		case err == nil:
			return now
		}
		h.logError("cannot read a pod", err)
		pause(h.term, time.Second)
	}
}

// podOf returns the latest version of a pod, or nil if it is gone.
func (h *host) podOf(task string) *corev1.Pod {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.pods[task]; p != nil && !p.gone {
		return p.pod
	}
	return nil
}
