// Package volumes is a plugin that keeps a pod where its volumes can be: bound ones
// by their node affinity, unbound ones by what is free or can be provisioned, and
// all of them by the node's limit on attachments.
package volumes

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

const name = "kubernetes-volumes"

// JobKey is the annotation of a job whose pods have volumes. Other jobs cost the plugin nothing.
const JobKey = "field:spec.volumes"

// A Plugin serves one scheduler. Its tasks' IDs are the UIDs of pods.
type Plugin struct {
	storage *storage
	// promised has what was chosen for the unbound claims of each task that is placed
	// or nominated, until the server shows those claims as bound.
	promised *promises
}

// New returns a plugin that knows no storage yet.
func New() *Plugin { return &Plugin{storage: newStorage(), promised: newPromises(nil)} }

type change struct {
	object metav1.Object
	gone   bool
}

// Set tells the plugin of a node, a pod that has volumes, or an object of storage, or that it is gone.
func Set(s *scheduler.Scheduler, object metav1.Object, gone bool) error {
	return scheduler.Notify(s, name, change{object, gone})
}

// Name returns the plugin's name.
func (*Plugin) Name() string { return name }

// Register adds the plugin's hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	scheduler.AddNotifyFn(r, func(c change) error {
		p.storage.set(c.object, c.gone)
		if pod, ok := c.object.(*corev1.Pod); ok && (c.gone || pod.Spec.NodeName != "") {
			p.promised.forget(string(pod.UID))
		}
		return nil
	})
	r.AddChangeFn(p.track)
	r.For(func(job cache.Job) bool {
		_, concerned := job.Annotation(JobKey)
		return concerned
	}).AddNodeFilterFn(p.filter)
	return nil
}

func (p *Plugin) track(_ *scheduler.Session, e scheduler.Event) {
	task, ok := e.Task()
	if !ok || p.storage.pods[task.ID()] == nil {
		return
	}
	node, ok := whereIs(task)
	if old, promised := p.promised.byTask[task.ID()]; promised && ok && old.node == node && e.Cause() != "bind-failed" {
		return
	}
	p.promised.forget(task.ID())
	if ok {
		p.promise(p.promised, task, node)
	}
}

func whereIs(task cache.Task) (string, bool) {
	node, ok := task.Node()
	if !ok {
		node, ok = task.NominatedNode()
	}
	if !ok {
		return "", false
	}
	return node.Name(), true
}

// promise chooses volumes for a task that is to run on a node, if it still needs any.
func (p *Plugin) promise(to *promises, task cache.Task, node string) {
	pod := p.storage.pods[task.ID()]
	n := p.storage.nodes[node]
	if pod == nil || n == nil || pod.Spec.NodeName != "" {
		return
	}
	if c, verdict := p.storage.choose(pod, n, to); verdict.Allowed() && len(c.volumes) > 0 {
		to.add(task.ID(), c)
	}
}

func (p *Plugin) filter(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
	pod := p.storage.pods[c.Task.ID()]
	node := p.storage.nodes[c.Node.Name()]
	if pod == nil || node == nil {
		return scheduler.Allow
	}
	chosen, verdict := p.storage.choose(pod, node, p.promised)
	if verdict.Allowed() && len(chosen.volumes) > 0 {
		_, verdict = p.storage.choose(pod, node, p.withTrial(c.Task))
	}
	if !verdict.Allowed() {
		return verdict
	}
	return p.storage.checkAttachments(pod, c)
}

// withTrial adds the volumes of the gang's tasks that a trial has placed before this one.
func (p *Plugin) withTrial(task cache.Task) *promises {
	trial := newPromises(p.promised)
	for peer := range task.Job().Tasks() {
		if node, placed := peer.Node(); placed && peer != task && p.promised.byTask[peer.ID()].node != node.Name() {
			p.promise(trial, peer, node.Name())
		}
	}
	return trial
}
