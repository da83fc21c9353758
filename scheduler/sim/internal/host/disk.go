package host

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A disk is what a real host would find again after a crash.
type disk struct {
	// stored is what plans told the host to store.
	stored scheduler.Stored
	// unsaved is the news that no stored plan reflects yet.
	unsaved []news

	// These hold the calls that set what exists. Named tasks go by job and ID.
	nodes, quotas, jobs shelf
	tasks               map[string]shelf
	notifications       []object
	// made counts the objects so far.
	made int
}

// A shelf holds objects of one kind by name.
type shelf map[string]object

// An object is the last call that set something.
type object struct {
	Call
	// age orders objects by when they were first set.
	age int
}

// news is a call about a job, or else a report.
type news struct {
	job    string
	call   *Call
	report scheduler.Report
}

func newDisk() *disk {
	return &disk{nodes: shelf{}, quotas: shelf{}, jobs: shelf{}, tasks: map[string]shelf{}}
}

// record takes note of a call that the scheduler accepted.
func (d *disk) record(c Call) {
	switch {
	case c.SetNode != nil:
		d.put(d.nodes, c.SetNode.Name, c)
	case c.SetQuota != nil:
		d.put(d.quotas, c.SetQuota.Name, c)
	case c.SetJob != nil:
		d.put(d.jobs, c.SetJob.Name, c)
		maps.DeleteFunc(d.tasks[c.SetJob.Name], func(_ string, o object) bool { return !d.wants(o.SetTask) })
	case c.SetTask != nil:
		d.setTask(*c.SetTask)
	case c.Notify != nil:
		d.made++
		d.notifications = append(d.notifications, object{c, d.made})
	case c.Evict != nil:
		d.unsaved = append(d.unsaved, news{job: c.Evict.Job, call: new(c)})
	case c.RemoveNode != "":
		delete(d.nodes, c.RemoveNode)
	case c.RemoveQuota != "":
		delete(d.quotas, c.RemoveQuota)
	case c.RemoveJob != "":
		delete(d.jobs, c.RemoveJob)
		delete(d.tasks, c.RemoveJob)
		d.unsaved = append(d.unsaved, news{job: c.RemoveJob, call: new(c)})
	case c.RemoveTask != nil:
		delete(d.tasks[c.RemoveTask.Job], c.RemoveTask.ID)
		d.unsaved = append(d.unsaved, news{job: c.RemoveTask.Job, call: new(c)})
	}
}

func (d *disk) put(on shelf, name string, c Call) {
	o, exists := on[name]
	if !exists {
		d.made++
		o.age = d.made
	}
	o.Call = c
	on[name] = o
}

// setTask keeps what earlier calls said of the task, and this one leaves unsaid.
func (d *disk) setTask(task berth.Task) {
	if !d.wants(&task) {
		return
	}
	if old := d.tasks[task.Job][task.ID].SetTask; old != nil {
		task.Finished = task.Finished || old.Finished
		if task.Node == "" {
			task.Node, task.Leaving, task.Started = old.Node, old.Leaving, old.Started
		}
	}
	if d.tasks[task.Job] == nil {
		d.tasks[task.Job] = shelf{}
	}
	d.put(d.tasks[task.Job], task.ID, Call{SetTask: &task})
}

// wants reports whether the task is foreign, or its job exists and has its group.
func (d *disk) wants(task *berth.Task) bool {
	job := d.jobs[task.Job].SetJob
	if job == nil {
		return task.Job == ""
	}
	for i := range job.Groups {
		if job.GroupName(i) == task.Group {
			return true
		}
	}
	return false
}

// objects returns all that exists, and every notification, oldest first.
func (d *disk) objects() []object {
	all := slices.Clone(d.notifications)
	for _, s := range slices.AppendSeq([]shelf{d.nodes, d.quotas, d.jobs}, maps.Values(d.tasks)) {
		all = slices.AppendSeq(all, maps.Values(s))
	}
	slices.SortFunc(all, func(a, b object) int { return cmp.Compare(a.age, b.age) })
	return all
}

// retelling returns what a new scheduler must be told, in order: all that exists,
// and the unsaved news. That of a job whose name or task IDs may have been used
// again comes before the job is set, or it would hit the newcomer.
func (d *disk) retelling() []news {
	removed := map[string]bool{}
	for _, n := range d.unsaved {
		removed[n.job] = removed[n.job] || n.call != nil && n.call.Evict == nil
	}
	var early, late []news
	for _, n := range d.unsaved {
		switch job := d.jobs[n.job].SetJob; {
		case n.call != nil && n.call.Evict != nil:
			late = append(late, n)
			continue
		case job != nil && (!counted(job) || removed[n.job]):
			early = append(early, n)
		case n.call == nil:
			late = append(late, n)
		}
		if n.call != nil && n.call.RemoveJob != "" {
			// What was asked of the old job must not hit a new one of its name.
			late = slices.DeleteFunc(late, func(asked news) bool { return asked.call != nil && asked.job == n.job })
		}
	}
	all := early
	for _, o := range d.objects() {
		all = append(all, news{call: &o.Call})
	}
	return append(all, late...)
}

func counted(job *berth.Job) bool {
	return slices.ContainsFunc(job.Groups, func(g berth.Group) bool { return g.Count > 0 })
}
