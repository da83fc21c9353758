package store

import (
	"iter"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/exact"
)

// An Obstacle is why a job's minimum would not fit the cluster even if that were
// empty, with no node cordoned. Each test is one that any placement must pass, so a
// job that can run is never called impossible. Unlike tasks that fail only by
// how they pack together are not noticed.
type Obstacle struct {
	Kind ObstacleKind
	// Group is the group that does not fit, or nil if it is the job as a whole.
	Group *Group
	// Resource may be a [Resource.Share], whose amounts are thousandths.
	Resource *Resource
	// Label is a node label's key.
	Label string
	// Asked and Most are amounts of Resource if there is one, and otherwise tasks.
	Asked, Most int64
}

// An ObstacleKind is a kind of [Obstacle].
type ObstacleKind uint8

const (
	// NoNodes says that the cluster has no node.
	NoNodes ObstacleKind = iota + 1
	// NoLabel says that no node meets the group's selector. Label is a key that none meets, if there is one.
	NoLabel
	// NoToleration says that every node that it selects has a taint that it does not tolerate.
	NoToleration
	// TooLarge says that one task asks for more of Resource than the largest node that it may use has.
	TooLarge
	// TooMany says that the nodes hold fewer tasks than the minimum needs.
	TooMany
	// TooMuch says that the minimum asks for more of Resource than all the nodes that it may use have.
	TooMuch
	// NoDomain says that no domain of the required level Label holds the tasks.
	NoDomain
	// TooFewDomains says that tasks which avoid each other are more than the values of Label.
	TooFewDomains
)

// Impossible reports whether the job has an [Obstacle].
func (s *Store) Impossible(j *Job) bool { return s.obstacle(j).Kind != 0 }

// Obstacle returns why the job is impossible, or nil. Trials do not change the answer.
func (s *Store) Obstacle(j *Job) *Obstacle {
	o := s.obstacle(j)
	if o.Kind == TooMany && o.Most == 0 {
		o = s.whyNoTaskFits(o)
	}
	if o.Kind == 0 {
		return nil
	}
	return &o
}

// toRun returns how many of the job's tasks must run together, given those that have finished.
func (j *Job) toRun() int {
	finished := int(j.In[Finished])
	tasks := j.Minimum() - finished - j.Departed
	if j.hasRoles {
		sum := 0
		for _, g := range j.Groups {
			sum += j.ownToRun(g)
		}
		tasks = max(tasks, sum)
	}
	return max(min(tasks, j.Size-finished), 0)
}

func (j *Job) ownToRun(g *Group) int {
	return max(min(j.GroupMinimum(g)-int(g.In[Finished])-j.departedFrom(g), g.unfinished()), 0)
}

func (g *Group) unfinished() int { return int(g.size - g.In[Finished]) }

// A portion is the tasks of a group that the job could start, and how many of them any minimum has.
type portion struct {
	group        *Group
	tasks, least int64
}

func (j *Job) portions(list []portion, toRun int) []portion {
	unfinished := j.Size - int(j.In[Finished])
	for _, g := range j.Groups {
		if own := g.unfinished(); g.Shape != nil && own > 0 {
			list = append(list, portion{g, int64(own), int64(max(j.ownToRun(g), toRun-(unfinished-own)))})
		}
	}
	return list
}

func (s *Store) obstacle(j *Job) Obstacle {
	toRun := j.toRun()
	if toRun == 0 || j.Presence != Set {
		return Obstacle{}
	}
	var few [4]portion
	portions := j.portions(few[:0], toRun)
	total, slotsOf := int64(0), map[*Shape]int64{}
	for _, p := range portions {
		slots, known := slotsOf[p.group.Shape]
		if !known {
			slots = s.EmptySlots(p.group.Shape, int64(toRun))
			slotsOf[p.group.Shape] = slots
			total += min(slots, tasksOfShape(portions, p.group.Shape))
		}
		if slots < p.least {
			return Obstacle{Kind: TooMany, Group: p.group, Asked: p.least, Most: slots}
		}
	}
	if total < int64(toRun) {
		return Obstacle{Kind: TooMany, Group: soleGroup(portions, total), Asked: int64(toRun), Most: total}
	}
	if len(slotsOf) > 1 {
		if o := s.tooMuch(portions); o.Kind != 0 {
			return o
		}
	}
	if j.hasRules {
		return s.ruleObstacle(j, portions, int64(toRun))
	}
	return Obstacle{}
}

func tasksOfShape(portions []portion, shape *Shape) (tasks int64) {
	for _, p := range portions {
		if p.group.Shape == shape {
			tasks += p.tasks
		}
	}
	return tasks
}

// soleGroup returns a group that stands for all if none of their tasks fits, and otherwise nil.
func soleGroup(portions []portion, fit int64) *Group {
	if fit == 0 {
		return portions[0].group
	}
	return nil
}

// EmptySlots counts the tasks of a shape that the empty cluster would hold, up to a limit.
func (s *Store) EmptySlots(shape *Shape, limit int64) (slots int64) {
	for k := range s.KindsFor(shape) {
		slots = exact.Add(slots, k.EmptyRoom().Slots(shape)*int64(k.Nodes))
		if slots >= limit {
			return limit
		}
	}
	return slots
}

// kindsForAny yields the kinds of node that suit any of the portions.
func (s *Store) kindsForAny(portions []portion) iter.Seq[*Kind] {
	if len(portions) == 1 {
		return s.KindsFor(portions[0].group.Shape)
	}
	return func(yield func(*Kind) bool) {
		for _, k := range s.kinds.byName {
			if slices.ContainsFunc(portions, func(p portion) bool { return k.Suits(p.group.Shape) }) && !yield(k) {
				return
			}
		}
	}
}

// leastRequest returns what any minimum of the portions requests at least.
func leastRequest(portions []portion) (sum Vector) {
	for _, p := range portions {
		sum.Add(p.group.Shape.Request, p.least)
	}
	return sum
}

func (s *Store) tooMuch(portions []portion) Obstacle {
	asked, offered := leastRequest(portions), Vector(nil)
	short := func() *Resource {
		for _, r := range s.Resources {
			if r.In(asked) > offered.At(r.ID) {
				return r
			}
		}
		return nil
	}
	for k := range s.kindsForAny(portions) {
		offered.Add(k.usable, int64(k.Nodes))
		if short() == nil {
			break
		}
	}
	if r := short(); r != nil {
		return Obstacle{Kind: TooMuch, Resource: r, Asked: r.In(asked), Most: offered.At(r.ID)}
	}
	return Obstacle{}
}

func (s *Store) ruleObstacle(j *Job, portions []portion, toRun int64) Obstacle {
	o := s.obstacleIn(j.rules, portions, toRun)
	for i := 0; i < len(portions) && o.Kind == 0; i++ {
		o = s.obstacleIn(portions[i].group.rules, portions[i:i+1], portions[i].least)
		o.Group = portions[i].group
	}
	return o
}

// obstacleIn returns what keeps so many tasks of the portions from meeting some rules, which may be nil.
func (s *Store) obstacleIn(rules *Rules, portions []portion, tasks int64) Obstacle {
	if rules == nil || tasks == 0 {
		return Obstacle{}
	}
	if t := rules.Topology; t != nil {
		if most := s.roomiestDomain(t, portions, tasks); most < tasks {
			return Obstacle{Kind: NoDomain, Label: t.Required, Asked: tasks, Most: most}
		}
	}
	for _, a := range rules.Avoid {
		if a.Soft || len(a.Selector) > 0 {
			continue
		}
		if most := s.domainsOf(a.Key, portions, tasks); most < tasks {
			return Obstacle{Kind: TooFewDomains, Label: a.Key, Asked: tasks, Most: most}
		}
	}
	return Obstacle{}
}

// slotsForAny bounds the tasks of the portions that an empty node of the kind holds.
func (k *Kind) slotsForAny(portions []portion) (slots int64) {
	for i, p := range portions {
		if (i == 0 || p.group.Shape != portions[i-1].group.Shape) && k.Suits(p.group.Shape) {
			slots += k.EmptyRoom().Slots(p.group.Shape)
		}
	}
	return slots
}

// roomiestDomain bounds the tasks that one empty domain of the required level holds, up to a limit.
func (s *Store) roomiestDomain(t *berth.Topology, portions []portion, limit int64) (most int64) {
	depth := slices.Index(t.Levels, t.Required)
	slotsIn := map[string]*int64{}
	var path []byte
kinds:
	for k := range s.kindsForAny(portions) {
		path = path[:0]
		for i, level := range t.Levels {
			value, ok := k.Labels[level]
			if !ok {
				continue kinds
			}
			if i <= depth {
				path = appendText(path, value)
			}
		}
		slots := slotsIn[string(path)]
		if slots == nil {
			slots = new(int64)
			slotsIn[string(path)] = slots
		}
		*slots = exact.Add(*slots, exact.Mul(k.slotsForAny(portions), int64(k.Nodes)))
		most = max(most, *slots)
		if most >= limit {
			return limit
		}
	}
	return most
}

// domainsOf counts the values of a label on nodes that hold a task of the portions, up
// to a limit. It returns the limit if such a node lacks the label, as any number may go there.
func (s *Store) domainsOf(key string, portions []portion, limit int64) int64 {
	values := map[string]bool{}
	for k := range s.kindsForAny(portions) {
		if k.slotsForAny(portions) == 0 {
			continue
		}
		value, ok := k.Labels[key]
		values[value] = true
		if !ok || int64(len(values)) >= limit {
			return limit
		}
	}
	return int64(len(values))
}

// whyNoTaskFits refines the obstacle of a group of which not one task fits.
func (s *Store) whyNoTaskFits(o Obstacle) Obstacle {
	shape := o.Group.Shape
	selected, suited := false, false
	largest := make([]int64, len(shape.Request))
	for _, k := range s.kinds.byName {
		selected = selected || shape.Selects(k.Labels)
		if !k.Suits(shape) {
			continue
		}
		suited = true
		for i, a := range shape.Request {
			largest[i] = max(largest[i], k.Empty.At(a.ID))
		}
	}
	switch {
	case s.Present == 0:
		return Obstacle{Kind: NoNodes, Group: o.Group}
	case !selected:
		return Obstacle{Kind: NoLabel, Group: o.Group, Label: s.unmetLabel(shape)}
	case !suited:
		return Obstacle{Kind: NoToleration, Group: o.Group}
	}
	for i, a := range shape.Request {
		if largest[i] < a.Value {
			return Obstacle{Kind: TooLarge, Group: o.Group, Resource: a.Resource, Asked: a.Value, Most: largest[i]}
		}
	}
	return o
}

// unmetLabel returns the key of a requirement of the shape that no node meets, or "".
func (s *Store) unmetLabel(shape *Shape) string {
requirements:
	for _, r := range slices.Concat(shape.Selector, slices.Concat(shape.Terms...)) {
		for _, k := range s.kinds.byName {
			if meets(&r, k.Labels) {
				continue requirements
			}
		}
		return r.Key
	}
	return ""
}
