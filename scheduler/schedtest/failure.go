package schedtest

import (
	"fmt"
	"strings"

	"github.com/berth/berth/scheduler/sim/script"
)

// A Rule is what a history broke: a guarantee, a plugin's promise, or the name of an [Invariant].
type Rule string

// The guarantees. The kit holds G4 and G5 as far as they go without knowing what
// each plugin means: the job is nominated where it will fit, and no job that could
// act is left waiting. An [Invariant] can hold the rest.
const (
	G1  Rule = "G1 (no node goes over its capacity)"
	G2  Rule = "G2 (a gang is whole or absent)"
	G3  Rule = "G3 (every eviction passes every victim filter)"
	G4  Rule = "G4 (nobody is evicted for nothing)"
	G5  Rule = "G5 (a legal eviction is found)"
	G6  Rule = "G6 (freed room is held)"
	G7  Rule = "G7 (evictions stop)"
	G8  Rule = "G8 (shortcuts change no decision)"
	G9  Rule = "G9 (the same calls give the same plans, across restarts too)"
	G10 Rule = "G10 (every waiting job has a reason)"
	G11 Rule = "G11 (a guarantee is honoured)"
	// Stop covers removed tasks, suspended and failed jobs, gangs that restart, drains and requests to evict.
	Stop Rule = "the rule that every stop comes through the plan"
	// Sums is broken when the scheduler's Verify fails.
	Sums Rule = "the rule that its sums agree with its tasks"
	// Placement covers a job's topology, and its spread, near and avoid.
	Placement Rule = "the rules of where tasks go in relation to each other"
)

// The promises that a plugin makes.
const (
	// Hint covers queueing hints, and a verdict's WakeOn, InQuota and ForClass.
	Hint Rule = "the promise that a hint wakes for every change that matters"
	// Deadline covers a refusal's Until, and AllowUntil.
	Deadline Rule = "the promise that a refusal says when time ends it"
	// Monotonic covers admission hooks and victim set filters.
	Monotonic Rule = "the promise that more victims never cost a job its admission, and never make a refused set legal"
	// Independent covers victim filters.
	Independent Rule = "the promise that a victim filter does not depend on who else is evicted"
	// Cacheable covers cached node filters and scorers.
	Cacheable Rule = "the promise that a cached hook depends on shape and node state alone"
	// Order covers job and victim orders.
	Order Rule = "the promise that an order is consistent"
	// Determinism covers every hook.
	Determinism Rule = "the promise that hooks are deterministic"
	// NoFailure is broken by a hook that fails or panics, by a panic of the scheduler, and by options that it refuses.
	NoFailure Rule = "the promise that nothing fails or panics"
)

// A Failure is a history that broke a rule.
type Failure struct {
	Rule Rule
	// Plugin is the plugin to blame, if the kit can tell.
	Plugin string
	// Step is the step of Script at which it broke, counted from 1.
	Step   int
	Detail string
	Script script.Script

	// invariant says that the rule is the suite's own.
	invariant bool
	// suspects are the plugins without each of which the history passes.
	suspects []string
	// steady are the plugins that still refused something to a job that should have started, so the change was hardly theirs.
	steady []string
}

func broke(rule Rule, format string, args ...any) *Failure {
	return &Failure{Rule: rule, Detail: fmt.Sprintf(format, args...)}
}

func (f *Failure) by(plugin string) *Failure {
	f.Plugin = plugin
	return f
}

// Error returns what broke and where, and then the history as a scenario file.
func (f *Failure) Error() string {
	history := f.Script
	history.About = fmt.Sprintf("%s at step %d", f.headline(), f.Step)
	return fmt.Sprintf("%s:\n%s\n\n%s", history.About, f.Detail, &history)
}

func (f *Failure) headline() string {
	switch {
	case f.invariant:
		return fmt.Sprintf("the suite's invariant %q does not hold", f.Rule)
	case f.Plugin != "":
		return fmt.Sprintf("plugin %q broke %s", f.Plugin, f.Rule)
	case f.Rule == Determinism:
		return "a plugin broke " + string(f.Rule)
	case len(f.suspects) > 0:
		return fmt.Sprintf("plugin \"%s\", or the scheduler's use of it, broke %s", strings.Join(f.suspects, `" or "`), f.Rule)
	}
	return "the scheduler broke " + string(f.Rule)
}
