package host

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/examples/kube/internal/translate"
	"github.com/berth/berth/examples/kube/internal/volumes"
	"github.com/berth/berth/examples/kube/internal/watch"
)

// observe takes in changes of the mirror. What they mean for nodes, jobs and quotas is left to the next sync.
func (h *host) observe(changes ...watch.Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range changes {
		topics := h.cluster.Set(c.Object, c.Gone)
		h.touch(topics...)
		switch o := c.Object.(type) {
		case *corev1.Pod:
			h.observePod(o, c.Gone)
		case *corev1.Node:
			h.logError("cannot note a node", errors.Join(volumes.Set(h.scheduler, o, c.Gone), devices.Set(h.scheduler, o, c.Gone)))
		case *resourcev1.DeviceClass, *resourcev1.ResourceSlice, *resourcev1.ResourceClaim:
			h.logError("cannot note an object of devices", devices.Set(h.scheduler, o, c.Gone))
		case *corev1.PersistentVolumeClaim, *corev1.PersistentVolume, *storagev1.StorageClass, *storagev1.CSINode,
			*storagev1.CSIDriver, *storagev1.CSIStorageCapacity, *storagev1.VolumeAttachment:
			h.logError("cannot note an object of storage", volumes.Set(h.scheduler, o, c.Gone))
		case *policyv1.PodDisruptionBudget:
			h.logError("cannot note a disruption budget", rules.SetBudget(h.scheduler, o, c.Gone))
		case *dialect.Group:
			h.groups.setGroup(translate.GroupTopic(o.Family, o.Namespace, o.Name), c.Gone)
			h.unreported.ring()
		case *dialect.Queue:
			if len(topics) > 0 && !c.Gone {
				for _, warning := range o.Spec.Warnings {
					h.Log.Warn(warning, "family", o.Family, "queue", o.Spec.Quota.Name)
				}
			}
			h.unreported.ring()
		case *dialect.BindRequest:
			key := types.NamespacedName{Namespace: o.Namespace, Name: o.Name}
			h.bindRequests[key] = o
			if c.Gone {
				delete(h.bindRequests, key)
			}
		}
	}
	h.unsynced.ring()
}

func (h *host) observePod(pod *corev1.Pod, gone bool) {
	id := string(pod.UID)
	p := h.pods[id]
	if p == nil {
		p = &podState{}
		h.pods[id] = p
	}
	p.pod = pod
	p.gone = gone
	h.dirty.pods[id] = true
}

// touch marks what depends on these topics to be read again.
func (h *host) touch(topics ...translate.Topic) {
	for _, topic := range topics {
		if node := topic.Node(); node != "" {
			h.dirty.nodes[node] = true
		} else {
			h.dirty.topics[topic] = true
		}
		h.unsynced.ring()
	}
}

// lookUp asks the server for an owner that the mirror has not shown. The mirror may
// lag, or the owner may be gone, and only in the second case can its pods do without it.
func (h *host) lookUp(namespace string, owner metav1.OwnerReference) {
	if h.lookups[owner.UID] {
		return
	}
	h.lookups[owner.UID] = true
	resource, _ := watch.OwnerResource(&owner)
	h.running.Go(func() {
		absent := false
		wait := 200 * time.Millisecond
		for !absent && pause(h.term, wait) && h.awaitsOwner(owner.UID) {
			wait = min(2*wait, 10*time.Second)
			ctx, cancel := context.WithTimeout(h.term, requestTimeout)
			found, err := h.Clients.Metadata.Resource(resource).Namespace(namespace).Get(ctx, owner.Name, metav1.GetOptions{})
			cancel()
			absent = apierrors.IsNotFound(err) || err == nil && found.UID != owner.UID
			if !absent && h.term.Err() == nil {
				h.logError("cannot read a pod's owner", err)
			}
		}
		if absent {
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.lookups, owner.UID)
			h.touch(h.cluster.SetAbsent(owner.UID))
		}
	})
}

// awaitsOwner reports whether any pod still waits for the owner. If none does, the lookup is over.
func (h *host) awaitsOwner(uid types.UID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id := range h.readers[translate.OwnerTopic(uid)] {
		if unseen := h.pods[id].UnseenOwner; unseen != nil && unseen.UID == uid {
			return true
		}
	}
	delete(h.lookups, uid)
	return false
}
