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
		ownAction:      {"allocate", "requeue", "reclaim", "preempt", "consolidate"},
		partOfAllocate: {"enqueue", "backfill"},
		lackingAction:  {"shuffle", "gangpreempt", "gangreclaim", "elect", "reserve"},
	}
	for kind, names := range kinds {
		if slices.Contains(names, action) {
			if actionKind(kind) == lackingAction {
				v.Warnf("Berth lacks the action %s, and ignores it", quote(name))
			}
			return scheduler.Action(action), actionKind(kind)
		}
	}
	l.skipOrFault(v, "action", name, slices.Concat(kinds[:lackingAction]...), kinds[lackingAction])
	return "", unknownAction
}

func (l *loader) readActions(v value) {
	if !v.Given() {
		return
	}
	var actions []scheduler.Action
	implied, before := false, l.file.Faults()
	for _, name := range names(v) {
		switch action, kind := l.action(name, name.Key); {
		case kind != ownAction:
			implied = implied || kind == partOfAllocate
		case slices.Contains(actions, action):
			name.Warnf("the action %s is listed again, which changes nothing", quote(name.Key))
		default:
			actions = append(actions, action)
		}
	}
	switch at := slices.Index(actions, scheduler.Allocate); {
	case at > 0:
		v.Warnf("allocate is tried before %s, so that nobody is evicted for a job that fits", actions[0])
	case at < 0 && implied:
		v.Warnf("allocate is on, because enqueue and backfill are part of it")
		actions = slices.Insert(actions, 0, scheduler.Allocate)
	case at < 0 && l.file.Faults() == before:
		v.Faultf("without allocate no job could start")
	}
	l.config.options = append(l.config.options, scheduler.WithActions(actions...))
}

// readActionArguments reads the list "configurations".
func (l *loader) readActionArguments(v value) {
	seen := map[scheduler.Action]bool{}
	for item := range v.OneOrMore() {
		f := item.Fields()
		name, named := takeName(f)
		arguments := f.Get("arguments")
		f.Done()
		if !named {
			continue
		}
		action, kind := l.action(name, name.Key)
		if kind == unknownAction || kind == lackingAction {
			continue
		}
		arguments = arguments.As(name.Key)
		args := arguments.Fields()
		switch action {
		case scheduler.Requeue:
			if seen[action] {
				name.Faultf("requeue is configured twice")
			}
			if args.Get("allowEqualPriority").Flag(false) {
				l.config.options = append(l.config.options, scheduler.WithEqualPriorityRequeue())
			}
		case "enqueue":
			lacks(args, "overcommit-factor")
		case scheduler.Preempt:
			lacks(args, "enableTopologyAwarePreemption", "topologyAwarePreemptWorkerNum",
				"minCandidateNodesPercentage", "minCandidateNodesAbsolute", "maxCandidateNodesAbsolute")
			fallthrough
		default:
			lacks(args, "predicateErrorCacheEnable")
		}
		args.Done()
		seen[action] = true
	}
}
