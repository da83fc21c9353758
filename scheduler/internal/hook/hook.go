// Package hook holds what plugins have registered, and is the only code that
// enters a plugin. It combines the plugins' answers, and logs who refused.
package hook

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// A Plugin is the owner of some hooks.
type Plugin struct {
	Name string
	// Value is the plugin itself.
	Value interface{ Name() string }
	// ID is the plugin's position in [Set.Plugins], counted from one.
	ID int
	// Hints say whether an event could change a refusal of a job.
	Hints []func(*store.Job, *Refusal, *store.Event) bool
	// ClaimHint, unless nil, says whether an event could make it refuse a claim. Admits says that it has a gate or admission hook.
	ClaimHint func(*store.Event) bool
	Admits    bool
	// Listens says that it has a hook among [Set.Listeners].
	Listens bool

	// asking says that one of its hooks is asking a what-if, in which it has no say on placement.
	asking bool
}

// Fn is one registered hook.
type Fn[F any] struct {
	Plugin *Plugin
	Call   F
	// When has the conditions that a job must meet for the hook to be asked about it.
	When Mask
}

// A Mask has a bit for each of [Set.Conditions].
type Mask uint64

// MaxConditions is how many a [Mask] can hold.
const MaxConditions = 64

// JobHooks are the hooks that are asked about a job's attempt to start. Package scheduler documents each.
type JobHooks struct {
	PreEnqueues     []Fn[func(*store.Job) *Refusal]
	Admissions      []Fn[func(*Request) *Refusal]
	NodeSets        []Fn[func(*Request) ([]NodeSet, *Refusal)]
	Preferences     []Fn[func(*store.Task) *store.Node]
	Filters         []Fn[func(Candidate) *Refusal]
	Scorers         []Fn[func(Candidate) float64]
	PlacementChecks []Fn[func(*Request, []Assignment) *Refusal]
	LaneOrders      []Fn[func(*Request) int]
	Pools           []Fn[func(*Request, string) ([]Pool, *Refusal)]
	VictimFilters   []Fn[func(Threat) *Refusal]
	SetFilters      []Fn[func(*Request, string, string) *Refusal]
	VictimOrders    []Fn[func(a, b cache.Task) int]
}

// Set is all the hooks of one scheduler. Package scheduler documents each.
type Set struct {
	Plugins    []*Plugin
	Conditions []Fn[func(cache.Job) bool]
	JobHooks

	CachedFilters []Fn[func(cache.Shape) func(cache.NodeState) *Refusal]
	CachedScorers []Fn[func(cache.Shape) func(cache.NodeState) float64]
	DeviceScorers []Fn[func(Device) float64]
	CacheVersions []Fn[func() uint64]
	// Epoch grows each time that one of those changes, so that cached answers no longer hold.
	Epoch int

	JobOrders  []Fn[func(a, b cache.Job) int]
	JobRanks   []Fn[func(*store.Job) int64]
	Points     []Fn[func(*store.Job) (int, time.Time)]
	Nominators []Fn[func(*store.Job) Opinion]
	// Trackers hear of a change at once, and Listeners at the time at which it counts.
	Trackers, Listeners  []Fn[func(*store.Event)]
	Beginnings, Rechecks []Fn[func()]

	// inside is the ID of the plugin whose hook is running, or zero.
	inside int
	// subsets has the hooks for each combination of conditions that has been met.
	subsets map[Mask]*JobHooks
	// unit is the memory of the question that [Asker.MayTake] asks.
	unit []cache.Task
}

// Met returns the conditions that a job meets.
func (s *Set) Met(j *store.Job) (met Mask) {
	for i, h := range s.Conditions {
		outer := s.enter(h.Plugin)
		if h.Call(cache.Job(store.RefTo(j))) {
			met |= 1 << i
		}
		s.leave(outer)
	}
	return met
}

// For returns the hooks that apply to a job. Their refusals go into the log.
func (s *Set) For(j *store.Job, log *Log) Asker {
	if len(s.Conditions) == 0 {
		return Asker{&s.JobHooks, s, log}
	}
	met := s.Met(j)
	hooks := s.subsets[met]
	if hooks == nil {
		if s.subsets == nil || len(s.subsets) > maxSubsets {
			s.subsets = map[Mask]*JobHooks{}
		}
		hooks = s.subset(met)
		s.subsets[met] = hooks
	}
	return Asker{hooks, s, log}
}

const maxSubsets = 1024

func (h *JobHooks) subset(met Mask) *JobHooks {
	return &JobHooks{
		only(h.PreEnqueues, met), only(h.Admissions, met), only(h.NodeSets, met), only(h.Preferences, met),
		only(h.Filters, met), only(h.Scorers, met), only(h.PlacementChecks, met), only(h.LaneOrders, met),
		only(h.Pools, met), only(h.VictimFilters, met), only(h.SetFilters, met), only(h.VictimOrders, met),
	}
}

func only[F any](hooks []Fn[F], met Mask) []Fn[F] {
	return slices.DeleteFunc(slices.Clone(hooks), func(h Fn[F]) bool { return h.When&^met != 0 })
}

// Named returns the plugin of that name, which must be there.
func (s *Set) Named(name string) *Plugin {
	return s.Plugins[slices.IndexFunc(s.Plugins, func(p *Plugin) bool { return p.Name == name })]
}
