package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// maxRoomChanges is where asking each parked class about each node costs more than trying it again.
const maxRoomChanges = 128

type roomChange struct {
	node *store.Node
	gain bool
}

func (ws *watches) need(n hook.Needs) *bag { return ws.needs[needIndex(n)] }

// wakeFor wakes the classes whose refusal an event could change.
func (c *Cycle) wakeFor(e *store.Event) {
	if c.parked.len() == 0 {
		return
	}
	c.wakeBag(c.need(hook.Anything))
	if n := e.Node; n != nil {
		c.wakeBag(c.need(hook.AnyNode))
		// A new task turns idle room into room that is at best evictable, which helps nobody.
		loss := e.Kind == store.TaskPlaced || e.Kind == store.ClaimMade || e.Kind == store.NodeRemoved
		c.noteRoom(roomChange{n, !loss || len(n.Claims) > 0})
	}
	if j := e.Job; j != nil && j.Placed() > 0 && (j.Size+j.Departed > 1 || e.Kind == store.JobChanged) {
		c.wakeBag(c.need(hook.Gangs))
	}
	if e.Reweighed || e.Cause == store.CauseEvictionFailed {
		c.wakeForVictims(e.Quota, func(*member) bool { return true })
		c.wakeBag(c.need(hook.MoreRoom))
	}
	if e.Kind == store.Notified {
		c.wakeBag(c.topics[topic{kind: notices, plugin: c.plugin(e.Cause)}])
	}
	c.askHints(e)
}

func (c *Cycle) plugin(name string) *hook.Plugin {
	return c.Hooks.Plugins[slices.IndexFunc(c.Hooks.Plugins, func(p *hook.Plugin) bool { return p.Name == name })]
}

// wakeForVictims wakes the classes that new victims in a quota concern.
func (c *Cycle) wakeForVictims(q *store.Quota, concerns func(*member) bool) {
	c.need(hook.Victims).wakeIf(concerns)
	for ; q != nil && len(c.topics) > 0; q = q.Parent {
		c.topics[topic{kind: victims, quota: q.Name, inQuota: true}].wakeIf(concerns)
	}
}

func (c *Cycle) askHints(e *store.Event) {
	if len(c.topics) == 0 {
		return
	}
	concerns := func(m *member) bool { return e.Quiet || c.hint(m, e) }
	for _, sleeps := range c.masks {
		if sleeps&(1<<e.Kind) != 0 {
			continue
		}
		c.topics[topic{kind: hints, sleeps: sleeps}].wakeIf(concerns)
		for q := e.Quota; q != nil; q = q.Parent {
			c.topics[topic{kind: hints, sleeps: sleeps, quota: q.Name, inQuota: true}].wakeIf(concerns)
		}
	}
}

func (c *Cycle) hint(m *member, e *store.Event) bool {
	p, j := m.veto.Plugin, m.watch.class.First()
	if len(p.Hints) == 0 {
		return true
	}
	wake := false
	failure := c.Hooks.Call(p, func() {
		wake = slices.ContainsFunc(p.Hints, func(hint func(*store.Job, *hook.Refusal, *store.Event) bool) bool {
			return hint(j, m.veto.Refusal, e)
		})
	})
	result := 0
	if failure != nil {
		c.failed(j, failure)
		result = 2
	} else if wake {
		result = 1
	}
	if p.Results[result] == nil {
		p.Results[result] = c.tally.Counter("queueing_hints_total", "plugin", p.Name, "result", [...]string{"sleep", "wake", "error"}[result])
	}
	p.Results[result].Add(1)
	return result != 0
}

func (ws *watches) noteRoom(change roomChange) {
	last := len(ws.changed) - 1
	switch {
	case ws.need(hook.AnyRoom).len()+ws.need(hook.TheseNodes).len() == 0 && (!change.gain || ws.need(hook.MoreRoom).len() == 0):
	case last >= 0 && ws.changed[last].node == change.node:
		ws.changed[last].gain = ws.changed[last].gain || change.gain
	case last < maxRoomChanges:
		ws.changed = append(ws.changed, change)
	default:
		ws.flooded = true
	}
}

// wakeForRoom wakes the classes that could use a node that has changed, as it is now.
func (c *Cycle) wakeForRoom() {
	if len(c.changed) == 0 {
		return
	}
	c.need(hook.TheseNodes).wakeIf(func(m *member) bool {
		return c.flooded || slices.ContainsFunc(c.changed, func(r roomChange) bool { return slices.Contains(m.watch.nodes, r.node) })
	})
	anyGain := c.flooded || slices.ContainsFunc(c.changed, func(r roomChange) bool { return r.gain })
	for _, need := range [...]hook.Needs{hook.AnyRoom, hook.MoreRoom} {
		if need == hook.MoreRoom && !anyGain {
			break
		}
		c.need(need).wakeIf(func(m *member) bool {
			return c.flooded || slices.ContainsFunc(c.changed, func(r roomChange) bool {
				return (r.gain || need == hook.AnyRoom) && c.withinReach(m.watch, r.node)
			})
		})
	}
	c.changed, c.flooded = store.Reuse(c.changed), false
}

// recheck lets each plugin that keeps jobs parked look at the settled state.
func (c *Cycle) recheck() {
	if !c.unchecked {
		return
	}
	c.unchecked = false
	for _, h := range c.Hooks.Rechecks {
		parked := c.topics[topic{kind: notices, plugin: h.Plugin}]
		if parked.len() == 0 {
			continue
		}
		if failure := c.Hooks.Call(h.Plugin, h.Call); failure != nil {
			c.failed(nil, failure)
			c.wakeBag(parked)
		}
	}
}

// withinReach reports whether one of a class's tasks would fit on a node if all that it might displace were gone.
func (c *Cycle) withinReach(w *watch, n *store.Node) bool {
	if !slices.ContainsFunc(w.shapes, func(s *store.Shape) bool { return n.Kind.Allocatable.Covers(s.Request) && n.Kind.Accepts(s) }) {
		return false
	}
	j := w.class.First()
	c.room = append(c.room[:0], c.gauge.Room(n, store.Later)...)
	for _, t := range n.Claims {
		if t.Job == j || t.Job.Priority < j.Priority {
			c.room.Add(t.Shape.Request, 1)
		}
	}
	for _, t := range n.Tasks {
		if w.evicts && slices.ContainsFunc(c.config.Evicting, func(action string) bool { return c.planner.May(action, j, t) }) {
			c.room.Add(t.Shape.Request, 1)
		}
	}
	return slices.ContainsFunc(w.shapes, func(s *store.Shape) bool { return c.room.Covers(s.Request) && n.Kind.Accepts(s) })
}

// WakeAt sets an alarm for the plugin whose hook is running, unless it has an earlier one.
func (c *Cycle) WakeAt(at time.Time) {
	if c.Hooks.Inside == 0 || !at.After(c.Store.Now) {
		return
	}
	p := c.Hooks.Plugins[c.Hooks.Inside-1]
	switch old := c.alarms.At(p); {
	case !old.IsZero() && !at.Before(old):
	case c.dry:
		c.alarmLost = true
	default:
		c.alarms.Set(p, at)
	}
}

// Wake wakes the classes that the plugin whose hook is running has refused with a code.
func (c *Cycle) Wake(code string) {
	if !c.dry && c.Hooks.Inside != 0 {
		c.topics[topic{kind: notices, plugin: c.Hooks.Plugins[c.Hooks.Inside-1]}].wakeIf(func(m *member) bool { return m.veto.Code == code })
	}
}

func (c *Cycle) does(action string) bool { return slices.Contains(c.config.Evicting, action) }
