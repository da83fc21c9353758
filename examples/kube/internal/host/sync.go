package host

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/examples/kube/internal/translate"
	"github.com/berth/berth/examples/kube/internal/volumes"
	"github.com/berth/berth/scheduler"
)

// dirty is what the scheduler has not been told yet.
type dirty struct {
	topics             map[translate.Topic]bool
	nodes, pods, gangs map[string]bool
}

func newDirty() dirty {
	return dirty{map[translate.Topic]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
}

// A podState is a pod of any scheduler.
type podState struct {
	pod  *corev1.Pod
	gone bool
	// Member is the last reading. For a pod with no gang it has only the topics.
	translate.Member
	gang *gang
	// planned is the token of the bind that is to be carried out, or under way.
	planned scheduler.Attempt
	// told is what the scheduler and its plugins have of the pod, beside a job's task.
	told struct{ foreign, volumes, devices, victim, nomination bool }
	// podGroup is the PodGroup under which the pod is indexed.
	podGroup translate.Topic
	// explained is what was last written about why the pod waits.
	explained explanation
}

// An index is a set of pods' UIDs for each key.
type index[K comparable] map[K]map[string]bool

func (x index[K]) add(key K, id string) {
	if x[key] == nil {
		x[key] = map[string]bool{}
	}
	x[key][id] = true
}

func (x index[K]) remove(key K, id string) {
	delete(x[key], id)
	if len(x[key]) == 0 {
		delete(x, key)
	}
}

// syncLoop passes changes on. It rests between batches, so that a gang is not translated again for each of its pods.
func (h *host) syncLoop(ctx context.Context) {
	for h.unsynced.hear(ctx) {
		h.mu.Lock()
		start := time.Now()
		h.sync()
		worked := time.Since(start)
		h.mu.Unlock()
		pause(ctx, min(max(4*worked, 10*time.Millisecond), time.Second))
	}
}

// sync makes the scheduler match what has been observed.
func (h *host) sync() {
	d := h.dirty
	if len(d.topics)+len(d.nodes)+len(d.pods)+len(d.gangs) == 0 {
		return
	}
	defer h.Metrics.Time("update")()
	if d.topics[translate.AllQuotas] {
		h.syncQuotas()
	}
	if d.topics[translate.AllNodes] {
		for name := range h.cluster.NodeNames() {
			d.nodes[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.nodes)) {
		h.syncNode(name)
	}
	for id := range h.readersOf(d.topics) {
		d.pods[id] = true
		// A gang also depends on what its pods do, though their readings may not show it.
		if h.pods[id].gang != nil {
			d.gangs[h.pods[id].gang.name] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.pods)) {
		h.syncPod(id, h.pods[id])
	}
	for _, name := range slices.Sorted(maps.Keys(d.gangs)) {
		h.syncGang(h.gangs[name])
	}
	h.dirty = newDirty()
	h.unexplained.ring()
	h.unreported.ring()
}

func (h *host) readersOf(topics map[translate.Topic]bool) map[string]bool {
	ids := map[string]bool{}
	if topics[translate.AllPods] {
		for id := range h.pods {
			ids[id] = true
		}
	}
	for topic := range topics {
		maps.Copy(ids, h.readers[topic])
	}
	return ids
}

func (h *host) syncQuotas() {
	quotas := h.cluster.Quotas()
	before := h.quotas
	h.quotas = map[string]bool{}
	for _, q := range quotas {
		h.quotas[q.Name] = true
	}
	for name := range before {
		if !h.quotas[name] {
			h.scheduler.RemoveQuota(name)
		}
	}
	for _, q := range quotas {
		h.logError("cannot use a queue", h.scheduler.SetQuota(q))
	}
	h.groups.touchAll()
	h.Log.Info("quotas set", "count", len(quotas))
}

func (h *host) syncNode(name string) {
	node, exists := h.cluster.Node(name)
	if exists {
		err := h.scheduler.SetNode(node)
		if err == nil {
			return
		}
		h.logError("cannot use a node", err)
	}
	h.scheduler.RemoveNode(name)
}

func (h *host) syncPod(id string, p *podState) {
	member := !p.gone && h.cluster.IsMember(p.pod)
	foreign := !p.gone && !member && translate.HoldsRoom(p.pod)
	h.tellPlugins(id, p, member)
	h.groups.setPod(id, p)
	if p.told.foreign && !foreign {
		h.scheduler.RemoveTask("", id)
	}
	p.told.foreign = foreign

	var now translate.Pod
	if member {
		now = h.cluster.Member(p.pod)
	} else if foreign {
		task, topics := h.cluster.Foreign(p.pod)
		now.Topics = topics
		h.logError("cannot count a pod", h.scheduler.SetTask(task))
	}
	if p.gang != nil {
		h.unsettled[p.gang] = true
	}
	p.Binding = p.Binding && member && now.Waiting()
	// While its bind is under way a pod stays the task that was placed.
	if !p.Binding && !reflect.DeepEqual(now, p.Pod) {
		h.replace(id, p, now)
	}
	if p.gone {
		delete(h.pods, id)
	}
}

// replace puts a new reading in the place of a pod's last one.
func (h *host) replace(id string, p *podState, now translate.Pod) {
	before := p.Pod
	for _, topic := range now.Topics {
		h.readers.add(topic, id)
	}
	for _, topic := range before.Topics {
		if !slices.Contains(now.Topics, topic) {
			h.readers.remove(topic, id)
			if h.readers[topic] == nil {
				h.cluster.Forget(topic)
			}
		}
	}
	if p.gang != nil {
		delete(h.touchGang(p.gang.name).members, id)
	}
	p.Pod = now
	p.gang = nil
	if now.Task.Job != "" {
		p.gang = h.touchGang(now.Task.Job)
		p.gang.members[id] = p
	}

	if !slices.Equal(now.Warnings, before.Warnings) {
		for _, warning := range now.Warnings {
			h.warn(p.pod, warning)
		}
	}
	if now.UnseenOwner != nil {
		h.lookUp(p.pod.Namespace, *now.UnseenOwner)
	}
	if !now.Expires.IsZero() && !now.Expires.Equal(before.Expires) {
		h.after(time.Until(now.Expires), func() {
			if h.pods[id] != nil {
				h.dirty.pods[id] = true
			}
		})
	}
}

// after makes a change later.
func (h *host) after(d time.Duration, change func()) {
	time.AfterFunc(d, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		change()
		h.unsynced.ring()
	})
}

// tellPlugins passes a pod on to those plugins that it concerns, or has concerned.
func (h *host) tellPlugins(id string, p *podState, member bool) {
	pod := p.pod
	holds := !p.gone && translate.HoldsRoom(pod)
	waits := !p.gone && pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil
	tell := func(told *bool, concerns bool, send func(gone bool) error) {
		if *told || concerns {
			h.logError("cannot note a pod", send(!concerns))
		}
		*told = concerns
	}
	tell(&p.told.volumes, len(pod.Spec.Volumes) > 0 && (holds || member && waits), func(gone bool) error {
		return volumes.Set(h.scheduler, pod, gone)
	})
	tell(&p.told.devices, (holds || waits) && h.cluster.UsesDevices(pod), func(gone bool) error { return devices.Set(h.scheduler, pod, gone) })
	tell(&p.told.victim, member && holds, func(gone bool) error { return rules.SetVictim(h.scheduler, pod, gone) })
	tell(&p.told.nomination, !member && waits && pod.Status.NominatedNodeName != "", func(gone bool) error {
		n := rules.Nomination{Pod: id}
		if !gone {
			n.Node = pod.Status.NominatedNodeName
			n.Priority = int(schedulinghelpers.PodPriority(pod))
			n.Request = translate.Request(pod)
		}
		return rules.SetNomination(h.scheduler, n)
	})
}
