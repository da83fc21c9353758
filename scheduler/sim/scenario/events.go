package scenario

import (
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// A change is an event that may be about each copy of a node or job.
type change sim.Event

func (c change) about(name string) sim.Event {
	switch {
	case c.SetNode != nil:
		c.SetNode = new(*c.SetNode)
		c.SetNode.Name = name
	case c.RemoveNode != "":
		c.RemoveNode = name
	case c.RemoveJob != "":
		c.RemoveJob = name
	}
	return sim.Event(c)
}

func (b *builder) event(v value) template[change] {
	keys := []string{"at", "setNode", "setQuota", "removeNode", "removeQuota", "removeJob", "restart"}
	before := v.faults.Len()
	f := v.fields(keys...)
	t := template[change]{value: v, copies: single, object: change{At: f("at").duration(0)}}
	kinds := 0
	for _, key := range keys[1:] {
		arg := f(key)
		if !arg.given() {
			continue
		}
		kinds++
		switch key {
		case "setNode":
			n := readNode(arg)
			if n.copies != single {
				b.addNodes(n)
			}
			t.name, t.copies, t.object.SetNode = n.name, n.copies, &n.object
		case "setQuota":
			t.object.SetQuota = new(b.quota(arg).object)
		case "removeNode":
			t.object.RemoveNode = arg.name()
		case "removeQuota":
			t.object.RemoveQuota = arg.name()
		case "removeJob":
			t.object.RemoveJob = arg.name()
		case "restart":
			t.object.Restart = arg.flag(false)
		}
	}
	if kinds > 1 || kinds == 0 && v.faults.Len() == before {
		v.faultf("an event has exactly one of %s", strings.Join(keys[1:], ", "))
	}
	return t
}

// findNodes looks up what a setNode without copies of its own replaces. Any other
// name is a new node.
func (b *builder) findNodes(t *template[change]) {
	if t.object.SetNode == nil || t.copies != single {
		return
	}
	if copies, known := b.nodes.lookup(t.name); known {
		t.copies = copies
		b.spendBytes(t.value, copies)
	} else {
		b.addNodes(template[berth.Node]{value: t.value, name: t.name, copies: single})
	}
}

// findTarget looks up what an event removes. It runs when all names are known,
// since events need not be listed in the order of their times.
func (b *builder) findTarget(t *template[change]) {
	find := func(kind, name string, among *names) {
		if name == "" {
			return
		}
		var ok bool
		t.name = name
		if t.copies, ok = among.lookup(name); !ok {
			t.faultf("the scenario has no %s named %s", kind, input.Quote(name))
		}
	}
	find("node", t.object.RemoveNode, &b.nodes)
	find("quota", t.object.RemoveQuota, &b.quotas)
	find("job", t.object.RemoveJob, &b.jobs)
	b.spend(t.value, &b.eventCount, howMany(t.copies), maxEvents, "events")
}
