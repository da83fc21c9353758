package volumes

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/berth/berth/scheduler"
)

// A Binding gets the claims of one pod bound for its node. The scheduler only
// starts that: it keeps a volume for a claim, or tells the provisioner the node.
type Binding struct {
	plugin    *Plugin
	scheduler *scheduler.Scheduler
	client    typedcorev1.CoreV1Interface
	pod       *corev1.Pod
	node      string
	// tried has the version of each object on which a write was last tried. Until
	// the watch shows another, there is nothing new to do.
	tried map[types.UID]string
	// asked marks the claims on which a node has been seen selected, or been written.
	asked map[types.UID]bool
}

// NewBinding returns the binding of a pod that the scheduler has placed on a node.
func (p *Plugin) NewBinding(s *scheduler.Scheduler, client typedcorev1.CoreV1Interface, pod *corev1.Pod, node string) *Binding {
	return &Binding{p, s, client, pod, node, map[types.UID]string{}, map[types.UID]bool{}}
}

// writes are changed copies of objects, to be sent to the server.
type writes struct {
	volumes []*corev1.PersistentVolume
	claims  []*corev1.PersistentVolumeClaim
}

// Step does what can be done now, and reports whether all the claims are bound. An error is final.
func (b *Binding) Step(ctx context.Context) (done bool, err error) {
	var w writes
	b.scheduler.View(func(*scheduler.Session) { w, done, err = b.next() })
	if err != nil {
		return false, err
	}
	for _, pv := range w.volumes {
		b.tried[pv.UID] = pv.ResourceVersion
		if _, err := b.client.PersistentVolumes().Update(ctx, pv, metav1.UpdateOptions{}); err != nil && !apierrors.IsConflict(err) {
			return false, err
		}
	}
	for _, claim := range w.claims {
		_, err := b.client.PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{})
		if err != nil && !apierrors.IsConflict(err) {
			return false, err
		}
		b.tried[claim.UID] = claim.ResourceVersion
		b.asked[claim.UID] = err == nil
	}
	return done, nil
}

func (b *Binding) next() (w writes, done bool, err error) {
	s := b.plugin.storage
	node := s.nodes[b.node]
	chosen := b.plugin.promised.byTask[string(b.pod.UID)]
	if node == nil {
		return w, false, errors.New("the node is gone")
	}
	done = true
	for key := range Claims(b.pod) {
		claim := s.claims[key]
		name, promised := chosen.volumes[key]
		switch {
		case claim == nil:
			err = errors.New("it is gone")
		case IsBound(claim) && s.volumes[claim.Spec.VolumeName] != nil:
			if s.reaches(node, s.volumes[claim.Spec.VolumeName]).Allowed() {
				continue
			}
			err = errors.New("its volume cannot be used from the node")
		case claim.Spec.VolumeName != "":
		case !promised:
			err = errors.New("no volume is left for it")
		case name != "":
			err = b.keepVolume(&w, s.volumes[name], claim)
		default:
			err = b.selectNode(&w, claim)
		}
		done = false
		if err != nil {
			return w, false, fmt.Errorf("claim %q: %w", key.Name, err)
		}
	}
	return w, done, nil
}

func (b *Binding) keepVolume(w *writes, pv *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) error {
	if pv == nil || pv.Spec.ClaimRef != nil && !volume.IsVolumeBoundToClaim(pv, claim) {
		return errors.New("its volume was deleted, or went to another claim")
	}
	kept, changed, err := volume.GetBindVolumeToClaim(pv, claim)
	if changed && b.tried[pv.UID] != pv.ResourceVersion {
		w.volumes = append(w.volumes, kept)
	}
	return err
}

func (b *Binding) selectNode(w *writes, claim *corev1.PersistentVolumeClaim) error {
	switch node := claim.Annotations[volume.AnnSelectedNode]; {
	case node != "" && node != b.node && !servesManyNodes(claim):
		return errors.New("it is being provisioned for another node")
	case node != "":
		b.asked[claim.UID] = true
	case b.tried[claim.UID] == claim.ResourceVersion:
	case b.asked[claim.UID]:
		// A provisioner takes the annotation off to ask for another node.
		return errors.New("its provisioner gave up on the node")
	default:
		claim = claim.DeepCopy()
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, b.node)
		w.claims = append(w.claims, claim)
	}
	return nil
}
