package hook

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
)

// A Veto is a refusal with who made it.
type Veto struct {
	Plugin *Plugin
	*Refusal
	// Victim and Action are set where the refusal was of an eviction.
	Victim *store.Task
	Action string
	// Admission says that it was a refusal of admission, and Displacing that it came up only once others were to give way.
	Admission, Displacing bool
}

// A Trace is what an attempt to start a job depended on. If the attempt fails,
// it says what could make the next one end differently.
type Trace struct {
	// Vetoes has one refusal for each plugin, code, quota and resource: the one that ends first.
	Vetoes []Veto
	// Until is the earliest time at which any of it changes by itself.
	Until time.Time
	// Needs are the changes of the core's own state that matter.
	Needs Needs
	// Nodes are those on which a filter that sees the session has refused.
	Nodes []*store.Node
	// Personal says that another job of the same class might fare better.
	Personal bool
	// Admitted says that the job got as far as a search for nodes or victims.
	Admitted bool
	// Relieved says that some victims would get it admitted.
	Relieved bool
	// Shielded is, of the victims whose last eviction failed, the first that may go again.
	Shielded Threat

	// Now is the time of the attempt.
	Now time.Time
	// Census, unless nil, is to be filled in by the first task that finds no node.
	Census *Census
	// Searches says how each action's search for victims ended.
	Searches []Search
}

// Needs is a set of kinds of change.
type Needs uint8

const (
	// MoreRoom is more room on a node that could take one of the job's tasks.
	MoreRoom Needs = 1 << iota
	// AnyRoom is any change on such a node, since a filter may not be monotonic.
	AnyRoom
	// AnyNode is any change on any node, since it may steer a gang's greedy placement.
	AnyNode
	// Gangs is any change in a job of several tasks, which decides what goes with a victim.
	Gangs
	// Victims is a change in what makes running tasks evictable.
	Victims
	// Anything is every change.
	Anything
	// NextPlan is the end of the plan, which protects what it has bound and claimed.
	NextPlan
	// TheseNodes is any change on the trace's Nodes.
	TheseNodes
)

// maxNodes is where watching every node within reach costs less than a list.
const maxNodes = 8

// A Census says why no node took a task.
type Census struct {
	Taken bool
	// Plain says that it is of idle room, with no claims lifted.
	Plain bool
	// Like, unless nil, is that of another job of the class, which may be copied.
	Like *Census
	// Fitted tasks of Needed had found a node before it.
	Fitted, Needed int
	// Barred, Lacking and Refused count nodes by what keeps the task off them.
	Barred  map[store.Bar]int
	Lacking map[string]int
	Refused []Refused
	// Held counts the nodes on which only other jobs' claims do.
	Held int
}

// Refused is a cached filter's refusal with the number of nodes that it holds for.
type Refused struct {
	Veto
	Nodes int
}

// A Search is a search for victims that found no plan.
type Search struct {
	Action  string
	Outcome Outcome
	Steps   int
}

// An Outcome is how a search for victims failed.
type Outcome uint8

// The outcomes, from the least telling to the most.
const (
	NoCandidates Outcome = iota
	NotEnough
	Recent
	OutOfBudget
)

// Reset empties the trace, keeping its memory.
func (t *Trace) Reset(now time.Time) {
	clear(t.Vetoes)
	clear(t.Nodes)
	*t = Trace{Vetoes: t.Vetoes[:0], Nodes: t.Nodes[:0], Searches: t.Searches[:0], Now: now}
}

// Watch notes a node on which less room, too, might end a refusal.
func (t *Trace) Watch(n *store.Node) {
	switch {
	case t.Needs&AnyRoom != 0 || slices.Contains(t.Nodes, n):
	case len(t.Nodes) == maxNodes:
		t.Needs |= AnyRoom
	default:
		t.Needs, t.Nodes = t.Needs|TheseNodes, append(t.Nodes, n)
	}
}

// WakeAt notes a time at which something changes by itself. One that has already
// come would make the host spin, so any event stands in for it.
func (t *Trace) WakeAt(at time.Time) {
	if at.After(t.Now) {
		t.Until = timeline.Earliest(t.Until, at)
	} else if !at.IsZero() {
		t.Needs |= Anything
	}
}

// Shield notes a victim that is safe because its last eviction failed.
func (t *Trace) Shield(threat Threat) {
	v, old := threat.Victim, t.Shielded.Victim
	if t.WakeAt(v.Shield.Until); old == nil || cmp.Or(v.Shield.Until.Compare(old.Shield.Until), cmp.Compare(v.Token, old.Token)) < 0 {
		t.Shielded = threat
	}
}

// Add notes a refusal.
func (t *Trace) Add(v Veto) {
	t.WakeAt(v.Until)
	t.Personal = t.Personal || !v.ForClass
	for i := range t.Vetoes {
		old := &t.Vetoes[i]
		if old.Plugin == v.Plugin && old.Code == v.Code && old.Quota == v.Quota && old.InQuota == v.InQuota &&
			old.Resource == v.Resource && old.Sleeps == v.Sleeps && old.Admission == v.Admission {
			if v.endsBefore(old) {
				*old = v
			}
			return
		}
	}
	t.Vetoes = append(t.Vetoes, v)
}

// endsBefore picks among like refusals without regard to the order in which they were met.
func (v *Veto) endsBefore(other *Veto) bool {
	if !v.Until.Equal(other.Until) {
		return timeline.Earliest(v.Until, other.Until).Equal(v.Until)
	}
	return v.Victim != nil && other.Victim != nil && v.Victim.Token < other.Victim.Token
}
