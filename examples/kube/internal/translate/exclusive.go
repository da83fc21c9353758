package translate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/volumes"
)

// What only one pod may have, such as a host port, is a label of the pod, and the pod
// avoids that label. So claims protect it, and evicting its holder can free it.

// shun keeps the pod out of each domain in which a task has the label, with one of the values if any are given.
func (r *reading) shun(domain, label string, values ...string) {
	holder := berth.Requirement{Key: label, Operator: berth.Exists}
	if len(values) > 0 {
		holder = oneOf(label, values...)
	}
	r.out.group.Avoid = append(r.out.group.Avoid, berth.Affinity{Key: domain, Selector: []berth.Requirement{holder}})
}

func (r *reading) readPorts() {
	for _, c := range r.pod.Spec.InitContainers {
		// Any other init container has ended by the time that the pod runs.
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			r.holdPorts(c.Ports)
		}
	}
	for _, c := range r.pod.Spec.Containers {
		r.holdPorts(c.Ports)
	}
}

func (r *reading) holdPorts(ports []corev1.ContainerPort) {
	const everyAddress = "0.0.0.0"
	for _, p := range ports {
		if p.HostPort <= 0 {
			continue
		}
		port := fmt.Sprintf("hostPort:%s/%d", cmp.Or(p.Protocol, corev1.ProtocolTCP), p.HostPort)
		address := cmp.Or(p.HostIP, everyAddress)
		r.label(port, "")
		r.label(port+"@"+address, "")
		if address == everyAddress {
			r.shun(nameLabel, port)
		} else {
			r.shun(nameLabel, port+"@"+address)
			r.shun(nameLabel, port+"@"+everyAddress)
		}
	}
}

// readVolumes reads what does not depend on the node. The rest is for package volumes.
func (r *reading) readVolumes() {
	if len(r.pod.Spec.Volumes) > 0 {
		r.annotateJob(volumes.JobKey, "")
	}
	for key, v := range volumes.Claims(r.pod) {
		r.dependOn(claimTopic(key))
		claim := r.claims[key]
		if fault := r.claimFault(claim, v); fault != "" {
			r.obstruct("the persistentVolumeClaim %q %s", key.Name, fault)
		}
		if claim != nil && slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			r.label("claim:"+key.String(), "")
			r.shun(clusterLabel, "claim:"+key.String())
		}
	}
	for _, v := range r.pod.Spec.Volumes {
		switch {
		case v.GCEPersistentDisk != nil:
			r.holdDisk("gce/"+v.GCEPersistentDisk.PDName, v.GCEPersistentDisk.ReadOnly)
		case v.AWSElasticBlockStore != nil:
			r.holdDisk("aws/"+v.AWSElasticBlockStore.VolumeID, false)
		case v.ISCSI != nil:
			r.holdDisk("iscsi/"+v.ISCSI.IQN, v.ISCSI.ReadOnly)
		case v.RBD != nil:
			for _, monitor := range v.RBD.CephMonitors {
				r.holdDisk(fmt.Sprintf("rbd/%s/%s/%s", monitor, v.RBD.RBDPool, v.RBD.RBDImage), v.RBD.ReadOnly)
			}
		}
	}
}

func (r *reading) claimFault(claim *corev1.PersistentVolumeClaim, v *corev1.Volume) string {
	switch {
	case claim == nil:
		return "does not exist"
	case claim.DeletionTimestamp != nil:
		return "is being deleted"
	case claim.Status.Phase == corev1.ClaimLost:
		return "has lost its volume"
	case v.Ephemeral != nil && ephemeral.VolumeIsForPod(r.pod, claim) != nil:
		return "was not made for this pod"
	case volumes.IsBound(claim):
		return ""
	}
	class := r.classes[volume.GetPersistentVolumeClaimClass(claim)]
	if claim.Spec.VolumeName != "" || class == nil || class.VolumeBindingMode == nil || *class.VolumeBindingMode != storagev1.VolumeBindingWaitForFirstConsumer {
		return "is not bound yet"
	}
	return ""
}

// holdDisk lets pods on one node share a disk only if all of them just read it.
func (r *reading) holdDisk(name string, readOnly bool) {
	const reads, writes = "reads", "writes"
	label := "disk:" + name
	if !readOnly {
		r.label(label, writes)
		r.shun(nameLabel, label)
	} else if r.out.group.Labels[label] != writes {
		r.label(label, reads)
		r.shun(nameLabel, label, writes)
	}
}
