package host

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth/examples/kube/internal/events"
	"github.com/berth/berth/examples/kube/internal/translate"
	"github.com/berth/berth/scheduler"
)

const (
	explainWriters = 4
	// maxRewordings bounds, for one pass, the messages in which only numbers have
	// changed. Each job that starts changes those of all that wait behind it.
	maxRewordings = 10
)

// An explanation is why a pod waits.
type explanation struct {
	message string
	// kind is the same for messages that differ only in their numbers.
	kind string
	// written is when the pod was given it.
	written time.Time
}

// A notice is what a pod's status should say. An empty message leaves the condition alone.
type notice struct {
	pod *corev1.Pod
	explanation
	nominated string
	// reworded, unless zero, says that only numbers have changed since that time.
	reworded time.Time
}

// explainLoop keeps the status of waiting pods up to date. It rests for longer than it thinks, so that binding comes first.
func (h *host) explainLoop(ctx context.Context) {
	for h.unexplained.hear(ctx) {
		h.mu.Lock()
		gangs := slices.Collect(maps.Keys(h.unsettled))
		h.mu.Unlock()

		start := time.Now()
		var notices []notice
		for _, g := range gangs {
			notices = append(notices, h.notices(g)...)
		}
		worked := time.Since(start)

		slices.SortFunc(notices, func(a, b notice) int { return a.reworded.Compare(b.reworded) })
		if i := slices.IndexFunc(notices, func(n notice) bool { return !n.reworded.IsZero() }); i >= 0 && len(notices) > i+maxRewordings {
			notices = notices[:i+maxRewordings]
			h.unexplained.ring()
		}
		inParallel(ctx, explainWriters, notices, func(n notice) { h.post(ctx, n) })
		pause(ctx, max(4*worked, 250*time.Millisecond))
	}
}

// inParallel calls fn for each item, so many at a time, until ctx ends.
func inParallel[T any](ctx context.Context, workers int, items []T, fn func(T)) {
	var running sync.WaitGroup
	for first := range min(workers, len(items)) {
		running.Go(func() {
			for i := first; i < len(items) && ctx.Err() == nil; i += workers {
				fn(items[i])
			}
		})
	}
	running.Wait()
}

// notices returns what differs from what the gang's pods say now.
func (h *host) notices(g *gang) (notices []notice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := sync.OnceValue(func() map[string]scheduler.TaskStatus { return h.taskStatuses(g) })
	// Explain is a dry run, which a gang whose binds are under way does not need.
	why := sync.OnceValue(func() explanation { return h.explain(g) })
	waits := ""
	settled := true
	for id, p := range g.members {
		n := notice{pod: p.pod}
		if p.Waiting() && !p.Dormant && p.planned == 0 && p.pod.Spec.NodeName == "" {
			settled = false
			switch task, obstacle := status()[id], cmp.Or(p.Obstacle, g.obstacle, g.held[id]); {
			case task.Phase == scheduler.PhaseClaimed:
				n.explanation = why()
				n.nominated = task.Node
			case task.Phase != "":
				continue
			case obstacle != "":
				n.explanation = explanation{message: obstacle, kind: withoutDigits(obstacle)}
			default:
				n.explanation = why()
			}
			waits = max(waits, n.message)
		} else if p.Waiting() && p.planned != 0 || p.pod.Spec.SchedulerName != h.Name {
			continue
		}

		if translate.ScheduledCondition(p.pod).Message == n.message {
			n.message = ""
		}
		if n.nominated != p.pod.Status.NominatedNodeName {
			notices = append(notices, n)
			settled = false
		} else if n.message != "" {
			if n.kind == p.explained.kind {
				n.reworded = p.explained.written
			}
			notices = append(notices, n)
		}
	}
	if settled {
		delete(h.unsettled, g)
	}
	if waits != g.waits {
		g.waits = waits
		for _, p := range g.members {
			h.groups.touch(p.podGroup)
		}
		h.unreported.ring()
	}
	return notices
}

func (h *host) taskStatuses(g *gang) map[string]scheduler.TaskStatus {
	status, _ := h.scheduler.Status(g.name)
	tasks := map[string]scheduler.TaskStatus{}
	for _, t := range status.Tasks {
		tasks[t.ID] = t
	}
	return tasks
}

func (h *host) explain(g *gang) explanation {
	defer h.Metrics.Time("explain")()
	e := h.scheduler.Explain(g.name)
	if e.Code() == "" || e.Code() == scheduler.CodeReady {
		return explanation{}
	}
	out := explanation{message: e.String()}
	for _, r := range e.Reasons {
		out.kind += r.Code + " " + r.Resource + " " + r.Quota + ";"
	}
	return out
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}

// post writes a notice, on condition that the pod has not changed since it was
// seen. So it never marks a bound pod as unschedulable.
func (h *host) post(ctx context.Context, n notice) {
	// A long pass must not spend requests on pods that have moved on.
	if h.podOf(string(n.pod.UID)) != n.pod {
		h.unexplained.ring()
		return
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	patch := statusPatch{NominatedNodeName: &n.nominated}
	if n.message != "" {
		// The event goes first: once the condition says this, no leader would write the event any more.
		h.events.Write(ctx, events.Warning(n.pod, "FailedScheduling", n.message))
		patch.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message: n.message, LastTransitionTime: cmp.Or(translate.ScheduledCondition(n.pod).LastTransitionTime, metav1.Now()),
		}}
	}
	if err := h.patchPod(ctx, n.pod, metav1.ObjectMeta{ResourceVersion: n.pod.ResourceVersion}, patch); err != nil {
		h.unexplained.ring()
		if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && h.term.Err() == nil {
			h.logError("cannot write a pod's status", err)
		}
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.pods[string(n.pod.UID)]; p != nil && n.message != "" {
		p.explained = explanation{kind: n.kind, written: time.Now()}
	}
}
