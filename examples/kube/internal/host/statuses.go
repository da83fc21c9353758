package host

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/translate"
	"github.com/berth/berth/scheduler"
)

const (
	statusWriters = 4
	statusPeriod  = 250 * time.Millisecond
)

// groupStates is what the statuses of PodGroups follow from.
type groupStates struct {
	// pods has those of any scheduler that name each group.
	pods index[translate.Topic]
	// ours says, of each group that exists, whether a pod of this scheduler has named it.
	ours map[translate.Topic]bool
	// stale are the groups whose status may be out of date.
	stale map[translate.Topic]bool
	// queues are the Volcano Queues that such groups have named.
	queues map[string]bool
}

func newGroupStates() groupStates {
	return groupStates{index[translate.Topic]{}, map[translate.Topic]bool{}, map[translate.Topic]bool{}, map[string]bool{}}
}

func (s groupStates) setGroup(group translate.Topic, gone bool) {
	if gone {
		delete(s.ours, group)
		return
	}
	ours := s.ours[group]
	s.ours[group] = ours
	s.stale[group] = true
}

func (s groupStates) setPod(id string, p *podState) {
	s.touch(p.podGroup)
	s.pods.remove(p.podGroup, id)
	p.podGroup = translate.Topic{}
	if ref := translate.NamedGang(p.pod); ref.Name != "" && !p.gone {
		p.podGroup = translate.GroupTopic(ref.Family, p.pod.Namespace, ref.Name)
		s.pods.add(p.podGroup, id)
		s.touch(p.podGroup)
	}
}

func (s groupStates) touch(group translate.Topic) {
	if _, exists := s.ours[group]; exists {
		s.stale[group] = true
	}
}

func (s groupStates) touchAll() {
	for group := range s.ours {
		s.stale[group] = true
	}
}

// A statusWrite is a patch of a PodGroup or a Queue.
type statusWrite struct {
	dialect.Patch
	resource schema.GroupVersionResource
	object   metav1.Object
	// group is zero for a Queue.
	group translate.Topic
}

// statusLoop keeps the statuses of PodGroups and Queues up to date.
func (h *host) statusLoop(ctx context.Context) {
	for h.unreported.hear(ctx) {
		inParallel(ctx, statusWriters, h.statusWrites(), func(w statusWrite) { h.writeStatus(ctx, w) })
		pause(ctx, statusPeriod)
	}
}

func (h *host) statusWrites() (writes []statusWrite) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sync()
	for topic := range h.groups.stale {
		g := h.cluster.Group(topic)
		if g == nil {
			continue
		}
		progress, ours := h.progress(topic, g)
		if !ours {
			continue
		}
		if patch, needed := g.StatusPatch(progress, time.Now()); needed {
			writes = append(writes, statusWrite{patch, g.Resource, g, topic})
		}
	}
	clear(h.groups.stale)
	return append(writes, h.queueWrites()...)
}

// progress counts a group's pods, and reports whether its status is this scheduler's to write. A
// group names no scheduler, and its controller may make no pod until it is admitted. So one
// without pods is anybody's to admit.
func (h *host) progress(topic translate.Topic, g *dialect.Group) (progress dialect.Progress, ours bool) {
	for id := range h.groups.pods[topic] {
		p := h.pods[id]
		if p.pod.Spec.SchedulerName != h.Name {
			return progress, false
		}
		if p.pod.Spec.NodeName != "" {
			progress.Placed++
		} else if p.gang != nil {
			progress.Waits = p.gang.waits
		}
		switch p.pod.Status.Phase {
		case corev1.PodRunning:
			progress.Running++
		case corev1.PodSucceeded:
			progress.Succeeded++
		case corev1.PodFailed:
			progress.Failed++
		}
		h.groups.ours[topic] = true
	}
	if h.groups.ours[topic] && g.Family == dialect.Volcano {
		h.groups.queues[g.Spec.Queue] = true
	}
	progress.Refusal = h.cluster.Refusal(g)
	// A group that has completed stays so when its pods are collected.
	collected := len(h.groups.pods[topic]) == 0 && g.Status.Phase == "Completed"
	return progress, h.groups.ours[topic] && !collected || !g.Admitted()
}

// queueWrites shows what each Volcano Queue uses. It leaves alone those in which this scheduler has had
// no pod, unless it has Volcano's name: Volcano's own scheduler may be running beside it.
func (h *host) queueWrites() (writes []statusWrite) {
	for _, q := range h.cluster.Queues() {
		name := h.cluster.QuotaName(q)
		if q.Family != dialect.Volcano || name == "" || !h.groups.queues[q.Name] && h.Name != string(dialect.Volcano) {
			continue
		}
		if patch, needed := q.AllocatedPatch(h.used(name)); needed {
			writes = append(writes, statusWrite{Patch: patch, resource: q.Resource, object: q})
		}
	}
	return writes
}

func (h *host) used(quota string) berth.Resources {
	used := berth.Resources{}
	h.scheduler.View(func(s *scheduler.Session) {
		if q, ok := s.Cluster().Quota(quota); ok {
			for r := range s.Cluster().Resources() {
				if amount := min(q.Used(r), dialect.MaxAmount); amount > 0 {
					used[r.Name()] = amount
				}
			}
		}
	})
	return used
}

func (h *host) writeStatus(ctx context.Context, w statusWrite) {
	request, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := h.Clients.Dynamic.Resource(w.resource).Namespace(w.object.GetNamespace()).
		Patch(request, w.object.GetName(), types.MergePatchType, w.Body, metav1.PatchOptions{}, w.Subresource...)
	// After a conflict the watch brings the new version, and with it another try.
	if err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil {
		return
	}
	h.logError("cannot write the status of "+w.resource.GroupResource().String()+" "+w.object.GetName(), err)
	h.after(5*time.Second, func() {
		h.groups.touch(w.group)
		h.unreported.ring()
	})
}
