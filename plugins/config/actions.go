package config

import (
	"slices"
	"strings"

	"github.com/berth/berth/scheduler"
)

// An actionKind is how Berth stands to an action's name.
type actionKind uint8

const (
	unknownAction actionKind = iota
	ownAction
	partOfAllocate
	lackingAction
)

// action reads an action's name, in any letter case, and warns or faults unless Berth has it.
func (l *loader) action(v value, name string) (scheduler.Action, actionKind) {
	action := strings.ToLower(name)
	kinds := [][]string{
		ownAction:      {"allocate", "requeue", "reclaim", "preempt"},
		partOfAllocate: {"enqueue", "backfill"},
		lackingAction:  {"shuffle", "gangpreempt", "gangreclaim", "elect", "reserve"},
	}
	for kind, names := range kinds {
		if slices.Contains(names, action) {
			if actionKind(kind) == lackingAction {
				v.warn("Berth lacks the action %s, and ignores it", quote(name))
			}
			return scheduler.Action(action), actionKind(kind)
		}
	}
	l.skipOrFault(v, "action", name, slices.Concat(kinds[:lackingAction]...), kinds[lackingAction])
	return "", unknownAction
}

func (l *loader) readActions(v value) {
	if !v.given() {
		return
	}
	var actions []scheduler.Action
	implied, before := false, len(l.faults)
	for _, name := range v.names() {
		switch action, kind := l.action(name, name.key); {
		case kind != ownAction:
			implied = implied || kind == partOfAllocate
		case slices.Contains(actions, action):
			name.warn("the action %s is listed again, which changes nothing", quote(name.key))
		default:
			actions = append(actions, action)
		}
	}
	switch at := slices.Index(actions, scheduler.Allocate); {
	case at > 0:
		v.warn("allocate is tried before %s, so that nobody is evicted for a job that fits", actions[0])
	case at < 0 && implied:
		v.warn("allocate is on, because enqueue and backfill are part of it")
		actions = slices.Insert(actions, 0, scheduler.Allocate)
	case at < 0 && len(l.faults) == before:
		v.fault("without allocate no job could start")
	}
	l.config.options = append(l.config.options, scheduler.WithActions(actions...))
}

// readActionArguments reads the list "configurations".
func (l *loader) readActionArguments(v value) {
	seen := map[scheduler.Action]bool{}
	for _, item := range v.list() {
		f := item.fields()
		name, named := f.name()
		arguments := f.get("arguments")
		f.done()
		if !named {
			continue
		}
		action, kind := l.action(name, name.key)
		if kind == unknownAction || kind == lackingAction {
			continue
		}
		arguments.path = name.key
		args := arguments.fields()
		switch action {
		case scheduler.Requeue:
			if seen[action] {
				name.fault("requeue is configured twice")
			}
			if args.get("allowEqualPriority").flag(false) {
				l.config.options = append(l.config.options, scheduler.WithEqualPriorityRequeue())
			}
		case "enqueue":
			args.lacks("overcommit-factor")
		case scheduler.Preempt:
			args.lacks("enableTopologyAwarePreemption", "topologyAwarePreemptWorkerNum",
				"minCandidateNodesPercentage", "minCandidateNodesAbsolute", "maxCandidateNodesAbsolute")
			fallthrough
		default:
			args.lacks("predicateErrorCacheEnable")
		}
		args.done()
		seen[action] = true
	}
}

// name takes the name of a plugin or an action, and returns it as its value's key.
func (f *fields) name() (value, bool) {
	before := len(f.l.faults)
	name := f.get("name")
	name.key, name.path = strings.TrimSpace(name.text("")), f.path
	if name.key == "" && len(f.l.faults) == before && (!f.given() || f.all != nil) {
		f.fault("an entry needs a name")
	}
	return name, name.key != ""
}
