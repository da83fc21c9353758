package main

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
)

// A member is one of this scheduler's pods.
type member struct {
	facts
	pod *corev1.Pod
	// binding is set from when a bind is sent until it fails or the watch shows
	// it. Meanwhile the pod may already be on its node, so it stays a task.
	binding bool
}

// A gang is the pods of one job. A pod that names no gang has one to itself.
type gang struct {
	name    string
	members map[string]*member
	// tasks are those that the scheduler has for these pods, by ID.
	tasks map[string]berth.Task
	// obstacle says why none of the pods can be bound.
	obstacle string
	// expiry removes a gang that outlives its pods.
	expiry *time.Timer
}

var noMinimum = "the pod's gang states no minimum, and PodGroup objects are not read: set " + gangMinimumKeys[0]

// oldestFirst returns the members in an order that is the same after a restart.
func (g *gang) oldestFirst() []*member {
	return slices.SortedFunc(maps.Values(g.members), func(a, b *member) int {
		return cmp.Or(a.pod.CreationTimestamp.Compare(b.pod.CreationTimestamp.Time), cmp.Compare(a.pod.Name, b.pod.Name))
	})
}

// describe returns the gang as a job and its tasks. Where pods disagree, the
// highest minimum and priority win, one protected pod protects all, and
// otherwise the oldest pod that has an opinion decides.
func (g *gang) describe() (berth.Job, []berth.Task) {
	members := g.oldestFirst()
	job := berth.Job{
		Name: g.name, Annotations: map[string]string{},
		Submitted: members[0].pod.CreationTimestamp.Time, Priority: members[0].priority,
	}
	groups := map[string]berth.Group{}
	for _, m := range slices.Backward(members) {
		job.MinAvailable, job.Priority = max(job.MinAvailable, m.minimum), max(job.Priority, m.priority)
		job.Quota, job.NonPreemptible = cmp.Or(m.quota, job.Quota), job.NonPreemptible || m.protected
		maps.Copy(job.Annotations, m.annotations)
		groups[m.group.Name] = m.group
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		job.Groups = append(job.Groups, groups[name])
	}
	if g.obstacle = ""; job.MinAvailable == 0 {
		g.obstacle = noMinimum
	}
	var tasks []berth.Task
	for _, m := range members {
		if !m.waiting() || m.binding || !m.dormant && m.obstacle == "" && g.obstacle == "" {
			tasks = append(tasks, m.task)
		}
	}
	return job, tasks
}

// sync makes the scheduler's job match the gang.
func (h *host) sync(g *gang) {
	if len(g.members) == 0 {
		h.dissolve(g)
		return
	}
	job, tasks := g.describe()
	if err := h.setJob(g, job, tasks); err != nil {
		// The job is past one of Berth's limits. Its running pods must still take room.
		g.obstacle = err.Error()
		h.keepOnly(g, nil)
		h.scheduler.RemoveJob(g.name)
		for id, m := range g.members {
			if holdsRoom(m.pod) {
				g.tasks[id] = toForeignTask(m.pod)
				h.logError("cannot count a pod", h.scheduler.SetTask(g.tasks[id]))
			}
		}
	}
}

func (h *host) setJob(g *gang, job berth.Job, tasks []berth.Task) error {
	h.keepOnly(g, tasks)
	// A task is stopped if its group goes. So a group that a resized pod is
	// about to leave stays until the next sync.
	for _, t := range tasks {
		if old, ok := g.tasks[t.ID]; ok && old.Group != t.Group &&
			!slices.ContainsFunc(job.Groups, func(g berth.Group) bool { return g.Name == old.Group }) {
			job.Groups = append(job.Groups, berth.Group{Name: old.Group})
		}
	}
	if err := h.scheduler.SetJob(job); err != nil {
		return err
	}
	for _, t := range tasks {
		if err := h.scheduler.SetTask(t); err != nil {
			return err
		}
		g.tasks[t.ID] = t
	}
	return nil
}

// keepOnly removes the gang's other tasks from the scheduler.
func (h *host) keepOnly(g *gang, tasks []berth.Task) {
	if len(g.tasks) == 0 {
		return
	}
	kept := make(map[string]bool, len(tasks))
	for _, t := range tasks {
		kept[t.ID] = true
	}
	for id, t := range g.tasks {
		if !kept[id] || t.Job != g.name {
			h.scheduler.RemoveTask(t.Job, id)
			delete(g.tasks, id)
		}
	}
	if len(g.tasks) > 0 {
		return
	}
	// Whatever comes next under this name is a new run, toward whose minimum the
	// finished tasks of the last one must not count.
	if status, _ := h.scheduler.Status(g.name); status.Departed > 0 {
		h.scheduler.RemoveJob(g.name)
	}
}

// dissolve removes the job of a gang that has no pods. A requeued job stays for
// its requeue delay, which must bind the pods that a controller makes next.
func (h *host) dissolve(g *gang) {
	h.keepOnly(g, nil)
	status, _ := h.scheduler.Status(g.name)
	if delay := time.Until(status.RequeueNotBefore); delay > 0 {
		h.logError("cannot keep a requeued job", h.scheduler.SetJob(berth.Job{Name: g.name, MinAvailable: 1, Groups: []berth.Group{{}}}))
		if g.expiry == nil {
			g.expiry = time.AfterFunc(delay, func() {
				h.change(func() {
					g.expiry = nil
					h.touch(g.name)
				})
			})
		}
		return
	}
	h.scheduler.RemoveJob(g.name)
	delete(h.gangs, g.name)
}
