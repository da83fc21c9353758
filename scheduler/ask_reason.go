package scheduler

import (
	"fmt"
	"strings"
	"time"
)

// The codes of the core's own reasons. Plugins add theirs, and later releases may add more.
const (
	// CodeIncomplete is a job with fewer tasks than its minimum.
	CodeIncomplete = "incomplete"
	// CodeLeaving is a job whose own tasks must exit before they can wait again.
	CodeLeaving = "leaving"
	// CodeBackoff is a job that waits after a failed bind or hook.
	CodeBackoff = "backoff"
	// CodeSuspended is a job that the host has suspended.
	CodeSuspended = "suspended"
	// CodeFailed is a job that has had more failures than it may retry.
	CodeFailed = "failed"
	// CodeImpossible is a job whose minimum would not fit even the empty cluster.
	CodeImpossible = "impossible"
	// CodeEvictedInVain is a job that evicted and then did not come to run, and must wait before it evicts again.
	CodeEvictedInVain = "evicted-in-vain"
	// CodeCircle is a job that may not take from one that has taken from it, until demand changes.
	CodeCircle = "circle"
	// CodeRunning is an [Occupant] that nobody has asked to leave.
	CodeRunning = "running"
	// CodeProtected is an [Occupant] that is foreign or not preemptible.
	CodeProtected = "protected"
	// CodeError is a hook that fails.
	CodeError = "error"
	// CodeReady is a job that can act, and will in a coming cycle unless another goes first.
	CodeReady = "ready"
	// CodeNominated is a job for which room is held.
	CodeNominated = "nominated"
	// CodeNoNodes is a cluster without nodes.
	CodeNoNodes = "no-nodes"
	// CodeInsufficient is nodes, or the whole cluster, with too little of a resource.
	CodeInsufficient = "insufficient"
	// CodeClaimed is nodes whose idle room is held for other jobs.
	CodeClaimed = "claimed"
	// CodeSelector is nodes that do not match the node selector.
	CodeSelector = "selector"
	// CodeTaint is nodes with a taint that is not tolerated.
	CodeTaint = "taint"
	// CodeCordoned is nodes that are cordoned.
	CodeCordoned = "cordoned"
	// CodeGang is a gang of which only some tasks fit.
	CodeGang = "gang"
	// CodeNoVictims is an action whose legal victims would not make room.
	CodeNoVictims = "no-victims"
	// CodeEvictionFailed is a victim that is left alone for a backoff, after its eviction failed.
	CodeEvictionFailed = "eviction-failed"
	// CodeBudget is an action whose search ran out of budget.
	CodeBudget = "budget"
)

// A Reason is one thing that keeps a job waiting. Fields that do not apply are zero.
type Reason struct {
	// Code is a short, stable name for the kind of reason.
	Code string `json:"code"`
	// Plugin is empty for the core's own reasons.
	Plugin  string `json:"plugin,omitempty"`
	Message string `json:"message,omitempty"`
	Quota   string `json:"quota,omitempty"`
	// Requested, on top of Used, would pass Limit in Resource. For [CodeGang] the
	// numbers are tasks, and for [CodeBudget] steps.
	Resource  string `json:"resource,omitempty"`
	Requested int64  `json:"requested,omitempty"`
	Used      int64  `json:"used,omitempty"`
	Limit     int64  `json:"limit,omitempty"`
	// Thousandths has those three exactly, if shares of devices make one of them a
	// fraction. Requested and Used are then rounded up, and Limit down.
	Thousandths Thousandths `json:"thousandths,omitzero"`
	// Nodes counts the nodes that the reason holds for.
	Nodes int `json:"nodes,omitempty"`
	// Action is the eviction that it stands in the way of, and Victim the job
	// that it protects. Of several, Victim is the one whose protection ends first.
	Action Action `json:"action,omitempty"`
	Victim string `json:"victim,omitempty"`
	// Until is when the reason ends by itself.
	Until time.Time `json:"until,omitzero"`
}

// Thousandths are the numbers of a [Reason], in thousandths of a device.
type Thousandths struct {
	Requested int64 `json:"requested"`
	Used      int64 `json:"used"`
	Limit     int64 `json:"limit"`
}

// numbers returns what is requested, what is used and the limit, with a share as its fraction.
func (r Reason) numbers() string {
	if t := r.Thousandths; t != (Thousandths{}) {
		return fmt.Sprintf("requested %s, used %s, limit %s", thousandths(t.Requested), thousandths(t.Used), thousandths(t.Limit))
	}
	return fmt.Sprintf("requested %d, used %d, limit %d", r.Requested, r.Used, r.Limit)
}

// String returns the reason as a clause.
func (r Reason) String() string {
	var b strings.Builder
	if r.Action != "" {
		fmt.Fprintf(&b, "cannot %s", r.Action)
		if r.Victim != "" {
			fmt.Fprintf(&b, " job %q", r.Victim)
		}
		b.WriteString(": ")
	}
	if r.Nodes == 1 {
		b.WriteString("on 1 node, ")
	} else if r.Nodes > 1 {
		fmt.Fprintf(&b, "on %d nodes, ", r.Nodes)
	}
	if r.Quota != "" {
		fmt.Fprintf(&b, "quota %q: ", r.Quota)
	}
	if b.WriteString(r.Message); r.Message == "" {
		b.WriteString(r.Code)
	}
	if r.Resource != "" && r.Nodes == 0 && r.Code != CodeImpossible {
		fmt.Fprintf(&b, " (%s: %s)", r.Resource, r.numbers())
	}
	if !r.Until.IsZero() {
		b.WriteString(" until " + r.Until.Format(time.RFC3339Nano))
	}
	switch {
	case r.Plugin != "" && r.Plugin != r.Code:
		fmt.Fprintf(&b, " [%s: %s]", r.Plugin, r.Code)
	case !strings.Contains(r.Message, r.Code) && r.Message != "":
		fmt.Fprintf(&b, " [%s]", r.Code)
	}
	return b.String()
}

// JobState is where a job stands.
type JobState string

const (
	// Unknown is a job that has not been set, or has been removed.
	Unknown JobState = "unknown"
	// Waiting is a job below its minimum.
	Waiting JobState = "waiting"
	// Running is a job at or above its minimum.
	Running JobState = "running"
	// Suspended is a job that the host has suspended.
	Suspended JobState = "suspended"
	// Failed is a job that has had more failures than it may retry.
	Failed JobState = "failed"
	// Done is a job whose tasks have all finished.
	Done JobState = "done"
)

// An Explanation says where a job stands, and why it waits.
type Explanation struct {
	Job   string   `json:"job"`
	State JobState `json:"state"`
	// Gated says that the job is refused before any node is looked at.
	Gated bool `json:"gated,omitempty"`
	// Ahead counts the waiting jobs that go before it, by priority and then by submission.
	Ahead int `json:"ahead,omitempty"`
	// Reasons has the main one first. A waiting job has at least one, and so has
	// a running job with extras that wait.
	Reasons []Reason `json:"reasons,omitempty"`
	// Notes are what plugins have to add, such as a reserved start.
	Notes []Reason `json:"notes,omitempty"`
	// Until is the earliest time at which any of the reasons ends by itself.
	Until time.Time `json:"until,omitzero"`
}

// Code returns the code of the main reason, or "" if there is none.
func (e Explanation) Code() string {
	if len(e.Reasons) == 0 {
		return ""
	}
	return e.Reasons[0].Code
}

// String returns the explanation as a sentence, or "" for the zero value.
func (e Explanation) String() string {
	if e.State == "" {
		return e.Why()
	}
	text := fmt.Sprintf("job %q is %s", e.Job, e.State)
	if len(e.Reasons) == 0 || len(e.Reasons) == 1 && e.Code() == CodeSuspended {
		return text
	}
	if e.State == Running {
		text += ", and its extras wait"
	}
	return text + ": " + e.Why()
}

// Why returns the reasons and notes alone, as clauses.
func (e Explanation) Why() string {
	return strings.Join(append(convert(e.Reasons, Reason.String), convert(e.Notes, Reason.String)...), "; ")
}
