// Package script holds a history as data: the exact steps that a host takes,
// faults included, and a [Host] that plays them.
//
// Package schedtest generates scripts, and prints one when a check fails. As a
// file, a script is a scenario with the key "steps", which examples/replay runs.
// docs/scenarios.md in the repository describes the format.
package script

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// A Script is a history. Any list of steps can be played: one that finds nothing to act on does nothing.
type Script struct {
	// About says what the script shows.
	About string
	// Config is a scheduler configuration, for plugins/config to load, or nil.
	Config *yaml.Node
	Steps  []Step
}

// Start returns the time at which every script begins: 2030-01-01T00:00:00Z.
func Start() time.Time { return time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC) }

// A Step is one thing that the host does. Exactly one field is set.
type Step struct {
	SetNode     *berth.Node
	RemoveNode  string
	SetQuota    *berth.Quota
	RemoveQuota string
	SetJob      *berth.Job
	RemoveJob   string
	SetTask     *berth.Task
	RemoveTask  *TaskName
	Evict       *Evict
	// Notify is made by the function [Notify].
	Notify *Notification

	// Advance moves the clock, backward if it is negative.
	Advance time.Duration
	// Wake moves the clock forward to the last plan's next wake-up.
	Wake  bool
	Cycle *Cycle
	Drain *Drain

	Report *Report
	// Resend delivers an earlier report, which is late if it was held back and
	// repeated if not. 1 is the latest report, and the count wraps around.
	Resend    int
	FailBinds *FailBinds
	// Restart is a crash between two plans, or before a plan was stored. A new
	// scheduler starts from what the host has stored.
	Restart bool
}

// A TaskName names a task of a job, or a foreign one if Job is empty.
type TaskName struct {
	Job string
	ID  string
}

// Evict asks for some tasks of a job to stop and wait again, or with none named for all.
type Evict struct {
	Job   string
	Tasks []string
}

// A Cycle schedules, stores the plan and carries it out. The zero value reports
// each bind as bound and each eviction as leaving, and goes on until nothing is
// left to do at this instant.
type Cycle struct {
	// Once stops after one plan.
	Once bool
	// Silent reports nothing.
	Silent bool
	// CrashAfter, unless nil, is how many evictions and binds of the first plan
	// are carried out before the host crashes and restarts.
	CrashAfter *int
}

// A Drain lets demand stand still until the cluster is quiet. It runs cycles,
// lets the tasks that were told to stop exit, and goes from wake-up to wake-up.
type Drain struct {
	// Slow lets only one task exit between cycles.
	Slow bool
	// Pick says which, as in a [Report].
	Pick int
	// Grace is the time that passes before each exit.
	Grace time.Duration
	// For, unless zero, ends the drain at the first wake-up that is more than this
	// after its start. Evictions are then not counted toward [ErrRestless].
	For time.Duration
}

// FailBinds makes each later bind on a node, and each of a job, fail in any cycle that
// reports. Either name may be empty. A restart does not end it.
type FailBinds struct {
	Node, Job string
	// Off lets those binds succeed again.
	Off bool
}

// A Report makes something happen to a task that was bound or evicted, and tells
// the scheduler. It looks among the tasks to which the outcome can happen, in the
// order in which they were placed.
type Report struct {
	Outcome scheduler.Outcome
	// Job and Task, unless empty, narrow the choice.
	Job  string
	Task string
	// Stopping narrows it to tasks that were evicted or are leaving.
	Stopping bool
	// Pick is the position of the one task chosen. It wraps around, so -1 is the last.
	Pick int
	// All chooses every one instead.
	All bool
	// Late holds the report back until a step resends it.
	Late bool
	// Message is that of the report.
	Message string
}

// A Notification is outside state for a plugin. After a restart the host sends
// them all again, in order, so a value must give a state and not a difference.
type Notification struct{ call host.Notification }

// Notify returns the step that calls [scheduler.Notify]. To be written to a file, the value must marshal as YAML.
func Notify[T any](plugin string, value T) Step {
	send := func(s *scheduler.Scheduler) error { return scheduler.Notify(s, plugin, value) }
	return Step{Notify: &Notification{host.Notification{Plugin: plugin, Value: value, Send: send}}}
}

// Plugin returns the name of the plugin that the value is for.
func (n *Notification) Plugin() string { return n.call.Plugin }

// Value returns the value.
func (n *Notification) Value() any { return n.call.Value }
