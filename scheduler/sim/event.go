package sim

import "fmt"

func (h *host) applyEvents() error {
	for ; len(h.events) > 0 && h.events[0].At <= h.now; h.events = h.events[1:] {
		h.progress()
		if err := h.apply(h.events[0]); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) apply(e Event) error {
	if e.Restart {
		return h.restart()
	}
	h.durable.follow(e)
	err := h.timed(func() error {
		switch {
		case e.SetNode != nil:
			return h.scheduler.SetNode(*e.SetNode)
		case e.SetQuota != nil:
			return h.scheduler.SetQuota(*e.SetQuota)
		case e.RemoveNode != "":
			h.scheduler.RemoveNode(e.RemoveNode)
		case e.RemoveQuota != "":
			h.scheduler.RemoveQuota(e.RemoveQuota)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, t := range h.onNode[e.RemoveNode].present() {
		h.stop(t)
		h.end(t)
	}
	if e.RemoveJob != "" {
		h.removeJob(e.RemoveJob)
	}
	return h.flush()
}

func (h *host) removeJob(name string) {
	job, known := h.index[name]
	if !known || h.workload.Jobs[job].At >= h.now {
		h.warn(fmt.Sprintf("the removal of job %q at %v does nothing: the job has not arrived", name, h.now))
		return
	}
	if !h.jobs[job].live {
		return
	}
	h.result.Jobs[job].Removed = true
	h.retire(job)
	for _, t := range h.jobs[job].placed.present() {
		h.stop(t)
	}
}
