package schedtest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/script"
)

// A sighting is a job that a plugin kept waiting, after so many steps of a history.
type sighting struct {
	refusal refusalKind
	job     string
	steps   int
}

type refusalKind struct{ plugin, code string }

// A lead is a history up to a sighting.
type lead struct {
	history script.Script
	job     string
}

// A steering makes sequels of the histories that reached a plugin's refusal. Most
// faults of a plugin show only when one certain change comes while a job is
// refused, and a history that is drawn blindly seldom has both.
//
// A sequel is made of steps that the suite's own generator drew.
type steering struct {
	random *rand.Rand
	leads  urn[refusalKind, lead]
	// steps are by the field of [script.Step] that is set.
	steps urn[int, script.Step]
}

func newSteering(seed int) *steering {
	return &steering{random: rand.New(rand.NewPCG(uint64(seed), 0))}
}

// learn keeps the steps of a drawn history, and one lead for each kind of refusal in it.
func (s *steering) learn(history script.Script, seen []sighting) {
	for _, step := range history.Steps {
		if step.Cycle == nil {
			s.steps.add(s.random, fieldOf(step), step)
		}
	}
	var own urn[refusalKind, sighting]
	for _, each := range seen {
		own.add(s.random, each.refusal, each)
	}
	for _, kind := range own.kinds {
		chosen := oneOf(s.random, own.items[kind])
		start := history
		start.Steps = slices.Clip(history.Steps[:chosen.steps])
		s.leads.add(s.random, kind, lead{start, chosen.job})
	}
}

func fieldOf(step script.Step) int {
	v := reflect.ValueOf(step)
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			return i
		}
	}
	return -1
}

// sequel returns a lead that goes on with one change at a time, or false if there is no lead yet.
func (s *steering) sequel() (script.Script, bool) {
	if len(s.leads.kinds) == 0 {
		return script.Script{}, false
	}
	const changes = 8
	from := s.leads.draw(s.random)
	history := from.history
	for range changes {
		history.Steps = append(history.Steps, s.change(history.Steps, from.job), script.Step{Cycle: &script.Cycle{}})
	}
	return history, true
}

func (s *steering) change(before []script.Step, refused string) script.Step {
	var jobs []*berth.Job
	var waiting *berth.Job
	for _, step := range before {
		if step.SetJob == nil {
			continue
		}
		jobs = append(jobs, step.SetJob)
		if step.SetJob.Name == refused {
			waiting = step.SetJob
		}
	}
	other := oneOf(s.random, jobs)
	switch s.random.IntN(8) {
	case 0:
		// The core takes this job for the refused one's like, and a plugin may not.
		like := *waiting
		like.Name, like.Labels, like.Annotations = "j"+strconv.Itoa(1000+len(before)), other.Labels, other.Annotations
		return script.Step{SetJob: &like}
	case 1:
		// Only plugins can tell that this job has changed.
		changed := *oneOf(s.random, jobs)
		changed.Labels, changed.Annotations = other.Labels, other.Annotations
		return script.Step{SetJob: &changed}
	}
	step := s.steps.draw(s.random)
	if step.Drain != nil {
		step.Drain = bounded(*step.Drain, before)
	}
	if step.SetJob != nil && s.random.IntN(2) == 0 {
		// Another history's job is likelier to fit this cluster with the request of one that is here.
		job := *step.SetJob
		job.Name, job.Quota, job.Groups, job.MinAvailable = "j"+strconv.Itoa(1000+len(before)), other.Quota, other.Groups, other.MinAvailable
		job.Topology = other.Topology
		step.SetJob = &job
	}
	return step
}

// An urn keeps a bounded number of items of each kind. A rare kind is drawn as often as a common one.
type urn[K comparable, T any] struct {
	kinds []K
	items map[K][]T
}

func (u *urn[K, T]) add(random *rand.Rand, kind K, item T) {
	const most = 64
	if u.items == nil {
		u.items = map[K][]T{}
	}
	kept := u.items[kind]
	if len(kept) == 0 {
		u.kinds = append(u.kinds, kind)
	}
	if len(kept) < most {
		u.items[kind] = append(kept, item)
	} else {
		kept[random.IntN(most)] = item
	}
}

func (u *urn[K, T]) draw(random *rand.Rand) T {
	return oneOf(random, u.items[oneOf(random, u.kinds)])
}

func oneOf[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }
