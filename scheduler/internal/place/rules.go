package place

import (
	"cmp"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// groupRules are all that bears on where one group's tasks go in relation to others, in one view.
type groupRules struct {
	// topologies has the job's and then the group's, as far as they have one.
	topologies []*topology
	// planned is the topology by which domains are chosen for the group's tasks together, or nil.
	planned *topology
	terms   []term
	// keys are those of the terms, the one with fewest values first.
	keys []string
	// hard counts the terms that can keep a task off.
	hard int
	// bias, once set, presents the terms.
	bias *bias
}

// jobRules are the rules of one job, as far as they have been needed.
type jobRules struct {
	// ruled says that the job has rules, or that another task's bear on it.
	ruled    bool
	topology *topology
	// last is the answer for lastKey, and others has the earlier ones.
	last    *groupRules
	lastKey ruleKey
	others  map[ruleKey]*groupRules
}

type ruleKey struct {
	group *store.Group
	view  store.View
}

// A ruleCache saves working out a job's rules again for each of its extras.
//
// Invariant: what it has was made for these nodes and these tasks, while nobody had a claim to protect.
type ruleCache struct {
	cluster     *store.Domain
	enrollments uint64
	byJob       map[*store.Job]*jobRules
}

const maxCachedJobs = 256

var (
	noJobRules jobRules
	noRules    groupRules
)

// rulesFor returns a job's rules. Those who have none, and are watched by nobody, pay nothing.
func (p *Placer) rulesFor(j *store.Job) *jobRules {
	s, c := p.store, &p.rules
	if !j.HasRules() && !s.HasWatches() {
		return &noJobRules
	}
	if p.exhaustive || j.Size == 1 || len(s.Claimants) > 0 && s.HasWatches() {
		return &jobRules{ruled: j.HasRules() || p.watched(j)}
	}
	if c.cluster != s.Cluster() || c.enrollments != s.Enrollments || len(c.byJob) == maxCachedJobs {
		*c = ruleCache{s.Cluster(), s.Enrollments, map[*store.Job]*jobRules{}}
	}
	if c.byJob[j] == nil {
		c.byJob[j] = &jobRules{ruled: j.HasRules() || p.watched(j)}
	}
	return c.byJob[j]
}

// rulesOf returns the rules for one of the ask's tasks.
func (a *Ask) rulesOf(t *store.Task, view store.View) *groupRules {
	if !a.ruled {
		return &noRules
	}
	c, key := a.jobRules, ruleKey{t.Group, view}
	if c.lastKey == key {
		return c.last
	}
	if c.last != nil {
		if c.others == nil {
			c.others = map[ruleKey]*groupRules{}
		}
		c.others[c.lastKey] = c.last
	}
	c.last, c.lastKey = c.others[key], key
	if c.last == nil {
		c.last = a.compile(t, view)
	}
	return c.last
}

// jobTopology returns the topology that holds for all of the job's tasks together, or nil.
func (a *Ask) jobTopology() *topology {
	if spec := topologyOf(a.Job.Rules()); spec != nil && a.topology == nil {
		a.topology = a.newTopology(spec, spec.Levels, nil)
	}
	return a.topology
}

func topologyOf(rules *store.Rules) *berth.Topology {
	if rules == nil {
		return nil
	}
	return rules.Topology
}

func (a *Ask) compile(t *store.Task, view store.View) *groupRules {
	r := &groupRules{planned: a.jobTopology()}
	if r.planned != nil {
		r.topologies = append(r.topologies, r.planned)
	}
	if spec := topologyOf(t.Group.Rules()); spec != nil {
		own := a.newTopology(spec, spec.Levels, t.Group)
		r.topologies = append(r.topologies, own)
		r.planned = a.withinJob(own)
	}

	r.terms = termsOf(a.Store, t, view)
	for _, term := range r.terms {
		if !slices.Contains(r.keys, term.key) {
			r.keys = append(r.keys, term.key)
		}
		if !term.soft {
			r.hard++
		}
	}
	values := func(key string) int { return len(a.Store.Cluster().Split(key).At(1)) }
	slices.SortFunc(r.keys, func(x, y string) int { return cmp.Or(values(x)-values(y), cmp.Compare(x, y)) })
	for i := range r.terms {
		r.terms[i].level = slices.Index(r.keys, r.terms[i].key)
	}
	return r
}

// watched reports whether another task's rule may bear on any of a job's.
func (p *Placer) watched(j *store.Job) bool {
	return slices.ContainsFunc(j.Groups, func(g *store.Group) bool {
		return len(g.Tasks) > 0 && len(p.store.Watching(g.Tasks[0])) > 0
	})
}

// anyRules reports whether the rules of any of the ask's parts pass a test.
func (a *Ask) anyRules(test func(*groupRules) bool) bool {
	return a.ruled && slices.ContainsFunc(a.Parts, func(part Part) bool { return test(a.rulesOf(part.Tasks[0], a.View)) })
}

// Related reports whether a hard spread, near or avoid has a say: the job's own, or another task's.
func (a *Ask) Related() bool { return a.anyRules(func(r *groupRules) bool { return r.hard > 0 }) }

// HasSoft reports whether [Placer.SoftScore] may tell nodes apart.
func (p *Placer) HasSoft(a *Ask) bool {
	return a.anyRules(func(r *groupRules) bool { return len(r.terms) > r.hard }) ||
		slices.ContainsFunc(a.Parts, func(part Part) bool { return len(part.Shape.Preferences) > 0 })
}

// Nested reports whether a task that takes the best node of one of [Placer.Scopes] may
// leave the others no way, although that has room for them: for slices, or a group's own domain.
func (a *Ask) Nested() bool {
	return a.anyRules(func(r *groupRules) bool {
		return slices.ContainsFunc(r.topologies, func(t *topology) bool {
			return t.sliced() || t.who.Group != nil && len(a.Parts) > 1 && a.required(t) > 0
		})
	})
}

func (a *Ask) hasTopology() bool {
	return a.anyRules(func(r *groupRules) bool { return r.planned != nil })
}

// Monotonic reports whether [Placer.Fit] finds a placement whenever there is one, and fewer
// tasks on the nodes never take one away. If it then fails with every victim gone, no set of them works (G5).
func (p *Placer) Monotonic(a *Ask) bool {
	hooks := len(a.Hooks.Filters) + len(a.Hooks.PlacementChecks) + len(a.Hooks.NodeSets)
	if len(a.Parts) > 1 || hooks > 0 || p.Filtered(a) {
		return false
	}
	r := a.rulesOf(a.Parts[0].Tasks[0], store.Later)
	// Like tasks that keep apart by one label can be placed greedily, unless they must also make up slices.
	apart := false
	for _, t := range r.terms {
		switch {
		case t.soft:
		case t.relation != Avoid && t.relation != Avoided:
			return false
		case t.tally.Concerns(a.Parts[0].Tasks[0]):
			apart = true
			if slices.ContainsFunc(r.terms, func(other term) bool { return !other.soft && other.key != t.key }) {
				return false
			}
		}
	}
	if len(r.topologies) != 1 {
		return len(r.topologies) == 0
	}
	t := r.topologies[0]
	return !t.sliced() || !apart && t.short(a.Need) == 0 && len(t.broken()) == 0
}
