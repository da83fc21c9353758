package script

import (
	"fmt"
	"slices"

	"github.com/berth/berth"
)

// call makes a call, and keeps up with what it changed.
func (h *Host) call(step Step) error {
	if err := h.target.Call(step); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	switch {
	case step.SetNode != nil:
		h.put(step, isNode(step.SetNode.Name))
	case step.SetQuota != nil:
		h.put(step, isQuota(step.SetQuota.Name))
	case step.SetJob != nil:
		h.put(step, isJob(step.SetJob.Name))
		h.stopSurplus(step.SetJob.Name)
	case step.SetTask != nil:
		h.setTask(*step.SetTask)
	case step.Notify != nil:
		h.objects = append(h.objects, step)
	case step.RemoveNode != "":
		h.forget(isNode(step.RemoveNode))
	case step.RemoveQuota != "":
		h.forget(isQuota(step.RemoveQuota))
	case step.RemoveJob != "":
		h.forget(isJob(step.RemoveJob))
		h.stopSurplus(step.RemoveJob)
		h.unsaved = append(h.unsaved, news{job: step.RemoveJob, removal: &step})
	case step.RemoveTask != nil:
		h.removeTask(step)
	}
	return nil
}

func isNode(name string) func(Step) bool {
	return func(s Step) bool { return s.SetNode != nil && s.SetNode.Name == name }
}

func isQuota(name string) func(Step) bool {
	return func(s Step) bool { return s.SetQuota != nil && s.SetQuota.Name == name }
}

func isJob(name string) func(Step) bool {
	return func(s Step) bool { return s.SetJob != nil && s.SetJob.Name == name }
}

func isTask(job, id string) func(Step) bool {
	return func(s Step) bool { return s.SetTask != nil && s.SetTask.Job == job && s.SetTask.ID == id }
}

func (h *Host) put(step Step, same func(Step) bool) {
	if i := slices.IndexFunc(h.objects, same); i >= 0 {
		h.objects[i] = step
	} else {
		h.objects = append(h.objects, step)
	}
}

func (h *Host) forget(is func(Step) bool) { h.objects = slices.DeleteFunc(h.objects, is) }

func (h *Host) job(name string) *berth.Job {
	if i := slices.IndexFunc(h.objects, isJob(name)); i >= 0 {
		return h.objects[i].SetJob
	}
	return nil
}

func (h *Host) setTask(task berth.Task) {
	same := isTask(task.Job, task.ID)
	if task.Job != "" && task.Node != "" {
		h.adopt(task)
	}
	if a := h.latest(task.Job, task.ID); a != nil && task.Finished {
		a.state = gone
	}
	if i := slices.IndexFunc(h.objects, same); i >= 0 {
		old := h.objects[i].SetTask
		if task.Finished = task.Finished || old.Finished; task.Node == "" {
			task.Node, task.Leaving, task.Started = old.Node, old.Leaving, old.Started
		}
	}
	if task.Job == "" || h.wants(task) {
		h.put(Step{SetTask: &task}, same)
	}
}

func (h *Host) removeTask(step Step) {
	name := step.RemoveTask
	h.forget(isTask(name.Job, name.ID))
	if a := h.latest(name.Job, name.ID); a != nil && h.status(name.Job, name.ID).ID == "" {
		a.state = gone
	}
	if name.Job != "" {
		h.unsaved = append(h.unsaved, news{job: name.Job, removal: &step})
	}
}

// wants reports whether the task's job exists and has its group.
func (h *Host) wants(task berth.Task) bool {
	if job := h.job(task.Job); job != nil {
		for i := range job.Groups {
			if job.GroupName(i) == task.Group {
				return true
			}
		}
	}
	return false
}

// stopSurplus stops the tasks that a job no longer has.
func (h *Host) stopSurplus(job string) {
	h.forget(func(s Step) bool { return s.SetTask != nil && s.SetTask.Job == job && !h.wants(*s.SetTask) })
	status, _ := h.target.Status(job)
	for _, t := range status.Tasks {
		if a := h.latest(job, t.ID); a != nil && t.Surplus {
			a.unwanted = true
		}
	}
}
