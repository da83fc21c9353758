package volumes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	csitranslation "k8s.io/csi-translation-lib"
	"k8s.io/klog/v2"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

var (
	// Evicting a pod that has volumes can cure this one.
	tooMany = scheduler.Refuse("volume-limit").Because("the node is at its limit of attached volumes").
		WakeOn(scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped)
	noDriver = refuse("volume-driver", "a volume's CSI driver is not on the node").WakeOn()
)

// A disk is one volume of a CSI driver, however many pods use it.
type disk struct{ driver, handle string }

// checkAttachments says whether the node can attach the pod's disks beside those that it has.
func (s *storage) checkAttachments(pod *corev1.Pod, c scheduler.Candidate) scheduler.Verdict {
	var installed []storagev1.CSINodeDriver
	if csiNode := s.csiNodes[c.Node.Name()]; csiNode != nil {
		installed = csiNode.Spec.Drivers
	}
	var attached map[disk]bool
	for _, d := range s.disksOf(pod) {
		i := slices.IndexFunc(installed, func(driver storagev1.CSINodeDriver) bool { return driver.Name == d.driver })
		if i < 0 && s.mustBeInstalled(d.driver) {
			return noDriver
		}
		if i < 0 || installed[i].Allocatable == nil || installed[i].Allocatable.Count == nil {
			continue
		}
		if attached == nil {
			attached = s.attachedTo(c)
		}
		if !attached[d] && count(attached, d.driver) >= int(*installed[i].Allocatable.Count) {
			return tooMany
		}
		attached[d] = true
	}
	return scheduler.Allow
}

func (s *storage) mustBeInstalled(name string) bool {
	driver := s.drivers[name]
	return driver != nil && driver.Spec.PreventPodSchedulingIfMissing != nil && *driver.Spec.PreventPodSchedulingIfMissing
}

func count(disks map[disk]bool, driver string) (n int) {
	for d := range disks {
		if d.driver == driver {
			n++
		}
	}
	return n
}

// attachedTo returns the disks that the candidate finds on its node.
func (s *storage) attachedTo(c scheduler.Candidate) map[disk]bool {
	attached := map[disk]bool{}
	// A disk stays attached for a while after its pod has gone.
	for _, a := range s.attachments[c.Node.Name()] {
		if name := a.Spec.Source.PersistentVolumeName; name != nil && s.volumes[*name] != nil {
			attached[diskOf(s.volumes[*name])] = true
		}
	}
	var staying []disk
	for _, task := range slices.AppendSeq(slices.Collect(c.Node.Tasks()), c.Node.Claims()) {
		pod := s.pods[task.ID()]
		switch {
		case pod == nil || task == c.Task:
		case c.Later && task.Phase() == cache.Leaving:
			for _, d := range s.disksOf(pod) {
				delete(attached, d)
			}
		default:
			staying = append(staying, s.disksOf(pod)...)
		}
	}
	for _, d := range staying {
		attached[d] = true
	}
	return attached
}

// disksOf returns the disks that a pod has or will have. One that is no CSI volume has no driver.
func (s *storage) disksOf(pod *corev1.Pod) (disks []disk) {
	translator := csitranslation.New()
	for key := range Claims(pod) {
		claim := s.claims[key]
		if claim == nil {
			continue
		}
		if pv := s.volumes[claim.Spec.VolumeName]; pv != nil {
			disks = append(disks, diskOf(pv))
		} else if class := s.classes[volume.GetPersistentVolumeClaimClass(claim)]; class != nil {
			driver, err := translator.GetCSINameFromInTreeName(class.Provisioner)
			if err != nil {
				driver = class.Provisioner
			}
			disks = append(disks, disk{driver, "claim " + key.String()})
		}
	}
	for i := range pod.Spec.Volumes {
		if v := &pod.Spec.Volumes[i]; translator.IsInlineMigratable(v) {
			if pv, err := translator.TranslateInTreeInlineVolumeToCSI(klog.Background(), v, pod.Namespace); err == nil {
				disks = append(disks, diskOf(pv))
			}
		}
	}
	return disks
}

func diskOf(pv *corev1.PersistentVolume) disk {
	if csi := asCSI(pv).Spec.CSI; csi != nil {
		return disk{csi.Driver, csi.VolumeHandle}
	}
	return disk{}
}

// asCSI returns a volume of one of the old built-in drivers as the CSI driver that now serves it sees it.
func asCSI(pv *corev1.PersistentVolume) *corev1.PersistentVolume {
	if translator := csitranslation.New(); translator.IsPVMigratable(pv) {
		if translated, err := translator.TranslateInTreePVToCSI(klog.Background(), pv); err == nil {
			return translated
		}
	}
	return pv
}
