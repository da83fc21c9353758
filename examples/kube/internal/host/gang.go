package host

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/translate"
)

// A gang is the pods of one job. A pod that names no gang has one to itself.
type gang struct {
	name    string
	members map[string]*podState
	// tasks are those that the scheduler has for these pods, by ID.
	tasks map[string]berth.Task
	// obstacle says why none of the pods can be bound, and held why some cannot, by ID.
	obstacle string
	held     map[string]string
	// waits is why its pods waited when they were last explained.
	waits string
	// expiring says that a timer will sync the gang, which outlives its pods.
	expiring bool
}

// touchGang returns the gang of a job, and marks it to be synced.
func (h *host) touchGang(job string) *gang {
	if h.gangs[job] == nil {
		h.gangs[job] = &gang{name: job, members: map[string]*podState{}, tasks: map[string]berth.Task{}}
	}
	h.dirty.gangs[job] = true
	return h.gangs[job]
}

func (g *gang) oldest() *podState {
	return slices.MinFunc(slices.Collect(maps.Values(g.members)), func(a, b *podState) int {
		return cmp.Or(a.pod.CreationTimestamp.Compare(b.pod.CreationTimestamp.Time), cmp.Compare(a.pod.Name, b.pod.Name))
	})
}

// syncGang makes the scheduler's job match the gang.
func (h *host) syncGang(g *gang) {
	members := make([]*translate.Member, 0, len(g.members))
	for _, p := range g.members {
		members = append(members, &p.Member)
	}
	want := h.cluster.Gang(g.name, members)
	g.obstacle = want.Obstacle
	g.held = want.Held
	h.unsettled[g] = true
	if len(want.Tasks) == 0 {
		h.dissolve(g)
		return
	}
	if err := h.setJob(g, want.Job, want.Tasks); err != nil {
		// The job is past one of Berth's limits. Its running pods must still take room.
		g.obstacle = err.Error()
		h.keepOnly(g, nil)
		h.scheduler.RemoveJob(g.name)
		for id, p := range g.members {
			if translate.HoldsRoom(p.pod) {
				g.tasks[id], _ = h.cluster.Foreign(p.pod)
				h.logError("cannot count a pod", h.scheduler.SetTask(g.tasks[id]))
			}
		}
	}
}

func (h *host) setJob(g *gang, job berth.Job, tasks []berth.Task) error {
	h.keepOnly(g, tasks)
	// A task is stopped if its group goes. So the groups that tasks are about to leave stay until they have.
	groups := len(job.Groups)
	listed := map[string]bool{}
	for _, group := range job.Groups {
		listed[group.Name] = true
	}
	for _, t := range tasks {
		if old, ok := g.tasks[t.ID]; ok && !listed[old.Group] {
			job.Groups = append(job.Groups, berth.Group{Name: old.Group})
			listed[old.Group] = true
		}
	}
	if err := h.scheduler.SetJob(job); err != nil {
		return err
	}
	for _, t := range tasks {
		if old, ok := g.tasks[t.ID]; ok && reflect.DeepEqual(old, t) {
			continue
		}
		if err := h.scheduler.SetTask(t); err != nil {
			return err
		}
		g.tasks[t.ID] = t
	}
	if len(job.Groups) == groups {
		return nil
	}
	job.Groups = job.Groups[:groups]
	return h.scheduler.SetJob(job)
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
	for _, id := range slices.Sorted(maps.Keys(g.tasks)) {
		if t := g.tasks[id]; !kept[id] || t.Job != g.name {
			h.scheduler.RemoveTask(t.Job, id)
			delete(g.tasks, id)
			if p := h.pods[id]; p != nil {
				p.planned = 0
			}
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

// dissolve removes the job of a gang that has no tasks. A requeued job stays for
// its requeue delay, which must bind the pods that a controller makes next.
func (h *host) dissolve(g *gang) {
	h.keepOnly(g, nil)
	status, _ := h.scheduler.Status(g.name)
	if delay := time.Until(status.RequeueNotBefore); delay > 0 {
		h.logError("cannot keep a requeued job", h.scheduler.SetJob(berth.Job{Name: g.name, MinAvailable: 1, Groups: []berth.Group{{}}}))
		if !g.expiring {
			g.expiring = true
			h.after(delay, func() { h.touchGang(g.name).expiring = false })
		}
		return
	}
	h.scheduler.RemoveJob(g.name)
	if len(g.members) == 0 {
		delete(h.gangs, g.name)
		delete(h.unsettled, g)
	}
}
