package sim

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// durable is what outlives a scheduler. A nil one keeps nothing.
type durable struct {
	stored scheduler.Stored
	nodes  map[string]berth.Node
	quotas map[string]berth.Quota
	// unstored are the reports since the last plan, which no status shows yet.
	unstored []scheduler.Report
}

func newDurable(w *Workload) *durable {
	d := &durable{nodes: map[string]berth.Node{}, quotas: map[string]berth.Quota{}}
	for _, n := range w.Nodes {
		d.nodes[n.Name] = n
	}
	for _, q := range w.Quotas {
		d.quotas[q.Name] = q
	}
	return d
}

func (d *durable) store(plan scheduler.Plan) {
	if d != nil {
		d.stored.Apply(plan)
		d.unstored = d.unstored[:0]
	}
}

func (d *durable) remember(reports []scheduler.Report) {
	if d != nil {
		d.unstored = append(d.unstored, reports...)
	}
}

func (d *durable) follow(e Event) {
	switch {
	case d == nil:
	case e.SetNode != nil:
		d.nodes[e.SetNode.Name] = *e.SetNode
	case e.SetQuota != nil:
		d.quotas[e.SetQuota.Name] = *e.SetQuota
	default:
		delete(d.nodes, e.RemoveNode)
		delete(d.quotas, e.RemoveQuota)
	}
}

func byName[T any](m map[string]T) []T {
	list := make([]T, 0, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		list = append(list, m[name])
	}
	return list
}

// restart passes what was stored through JSON, as a real host would.
func (h *host) restart() error {
	d := h.durable
	var stored scheduler.Stored
	text, err := json.Marshal(d.stored)
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err == nil {
		err = h.start(byName(d.nodes), byName(d.quotas), scheduler.WithStored(stored))
	}
	if err == nil {
		err = h.setJobs(slices.DeleteFunc(slices.Clone(h.arrivals[:h.submitted]), func(job int32) bool { return !h.jobs[job].live }))
	}
	if err != nil {
		return err
	}
	return h.timed(func() error { return h.scheduler.Report(d.unstored...) })
}
