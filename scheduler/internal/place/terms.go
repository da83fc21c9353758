package place

import (
	"cmp"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
)

// A Relation is a way in which other tasks bear on where one goes.
type Relation uint8

const (
	// Spread is one of the task's own spreads.
	Spread Relation = iota
	// Near is one of its own nears.
	Near
	// Avoid is one of its own avoids.
	Avoid
	// Avoided is another task's avoid, which works both ways.
	Avoided
	// ClaimSpread is the spread of a task that has a claim. Without it, a victim that
	// was evicted to even out the domains could come straight back (G6, G7).
	ClaimSpread
)

// A term is one relation for one group's tasks. It means what it does in Kubernetes.
// Two terms that are equal give the same verdicts.
type term struct {
	relation Relation
	key      string
	// level is the place of key among those of the group's terms.
	level int
	// tally counts the tasks that the term is about, by the value of key.
	tally *store.Tally
	// claims counts those that a ClaimSpread protects.
	claims *store.Tally
	soft   bool
	// self says that the task, once placed, is one of those counted.
	self                        bool
	weight, maxSkew, minDomains int
}

// termsOf returns the terms for a task, and for the others of its group.
func termsOf(s *store.Store, t *store.Task, view store.View) (terms []term) {
	for _, rules := range [...]*store.Rules{t.Job.Rules(), t.Group.Rules()} {
		if rules == nil {
			continue
		}
		for i := range rules.Spread {
			terms = append(terms, spreadTerm(s, t, &rules.Spread[i]))
		}
		for _, near := range rules.Near {
			terms = append(terms, affinityTerm(s, t, Near, near, store.Staying))
		}
		for _, avoid := range rules.Avoid {
			terms = append(terms, affinityTerm(s, t, Avoid, avoid, store.Present(view)))
		}
	}
	terms = appendAvoidedInJob(terms, s, t, view)
	if !s.HasWatches() {
		return terms
	}
	for _, w := range s.Watching(t) {
		if w.Spread {
			terms = appendClaimSpreads(terms, s, t, w)
		} else {
			terms = append(terms, avoidedTerm(s, store.Selection{Phases: store.Present(view), Keeps: w}))
		}
	}
	return terms
}

// selection returns the tasks that a selector of a job's rule picks.
func selection(j *store.Job, selector []berth.Requirement, phases store.Phases) store.Selection {
	if len(selector) == 0 {
		return store.Selection{Phases: phases, Job: j}
	}
	return store.Selection{Phases: phases, Labels: selector}
}

func byValue(nodes *store.Domain, key string) *store.Layout { return nodes.Having(key).Split(key) }

// spreadTerm counts tasks on the nodes that the group's selector picks and that have
// the keys of all its hard spreads. Leaving tasks do not count.
func spreadTerm(s *store.Store, t *store.Task, spread *berth.Spread) term {
	nodes := s.Cluster()
	if !spread.IgnoreSelector {
		nodes = nodes.Selected(t.Shape)
	}
	if spread.HonorTaints {
		nodes = nodes.Tolerated(t.Shape)
	}
	for _, other := range spreadsOf(t) {
		if !spread.Soft && !other.Soft {
			nodes = nodes.Having(other.Key)
		}
	}
	tally := s.Tally(byValue(nodes, spread.Key), selection(t.Job, spread.Selector, store.Staying))
	return term{
		relation: Spread, key: spread.Key, tally: tally, soft: spread.Soft, self: tally.Concerns(t),
		weight: 1, maxSkew: spread.MaxSkew, minDomains: spread.MinDomains,
	}
}

func spreadsOf(t *store.Task) []berth.Spread {
	job, group := t.Job.Rules(), t.Group.Rules()
	switch {
	case job != nil && group != nil:
		return slices.Concat(job.Spread, group.Spread)
	case job != nil || group != nil:
		return cmp.Or(job, group).Spread
	}
	return nil
}

func affinityTerm(s *store.Store, t *store.Task, relation Relation, a berth.Affinity, phases store.Phases) term {
	tally := s.Tally(byValue(s.Cluster(), a.Key), selection(t.Job, a.Selector, phases))
	return term{relation: relation, key: a.Key, tally: tally, soft: a.Soft, self: tally.Concerns(t), weight: max(a.Weight, 1)}
}

func avoidedTerm(s *store.Store, avoiders store.Selection) term {
	key := avoiders.Keeps.Key
	return term{relation: Avoided, key: key, tally: s.Tally(byValue(s.Cluster(), key), avoiders)}
}

// appendAvoidedInJob adds a term for each key by which another group avoids the job's own tasks.
func appendAvoidedInJob(terms []term, s *store.Store, t *store.Task, view store.View) []term {
	for _, g := range t.Job.Groups {
		if g == t.Group || g.Rules() == nil {
			continue
		}
		for _, a := range g.Rules().Avoid {
			if a.Soft || len(a.Selector) > 0 {
				continue
			}
			avoided := avoidedTerm(s, store.Selection{Phases: store.Present(view), Job: t.Job, Keeps: &store.Watch{Key: a.Key}})
			if !slices.Contains(terms, avoided) {
				terms = append(terms, avoided)
			}
		}
	}
	return terms
}

// appendClaimSpreads adds a term for each way in which other jobs' claims have a watch on the task.
func appendClaimSpreads(terms []term, s *store.Store, t *store.Task, w *store.Watch) []term {
	claims := store.Selection{Phases: 1 << store.Claimed, Keeps: w}
	for _, j := range s.Claimants {
		for _, claim := range j.Claims {
			if j == t.Job || !j.HasRules() || !claims.Concerns(claim) {
				continue
			}
			for _, spread := range spreadsOf(claim) {
				if spread.Soft || spread.Key != w.Key || len(spread.Selector) == 0 || !t.Matches(spread.Selector) {
					continue
				}
				guard := spreadTerm(s, claim, &spread)
				guard.relation, guard.self, guard.claims = ClaimSpread, true, s.Tally(guard.tally.Layout, claims)
				if !slices.Contains(terms, guard) {
					terms = append(terms, guard)
				}
			}
		}
	}
	return terms
}

// domainOf returns the term's domain for a node's value of its key, which is nil if that has no node that counts.
func (t *term) domainOf(n *store.Node) (d *store.Domain, labelled bool) {
	if d := t.tally.Layout.Leaf(n); d != nil {
		return d, true
	}
	value, labelled := n.Kind.Labels[t.key]
	if !labelled {
		return nil, false
	}
	return t.tally.Layout.Find(value), true
}

// penalty returns what the term takes off a node's score, or [rank.Barred].
func (t *term) penalty(n *store.Node) int64 {
	t.tally.Refresh()
	d, labelled := t.domainOf(n)
	count := 0
	if d != nil {
		count = t.tally.In(d)
	}
	switch {
	case t.soft:
		return int64(min(t.weight*t.dislike(count, labelled), rank.MaxPenalty/rank.SoftUnit)) * rank.SoftUnit
	case t.bars(d, count, labelled):
		return rank.Barred
	}
	return 0
}

// bars reports whether a hard term keeps the task out of a domain that has so many counted tasks.
func (t *term) bars(d *store.Domain, count int, labelled bool) bool {
	switch t.relation {
	case Spread:
		return !labelled || t.skewed(count)
	case Near:
		// The first of some tasks that are to be near each other may go anywhere.
		return !labelled || count == 0 && (t.tally.Total() > 0 || !t.self)
	case ClaimSpread:
		t.claims.Refresh()
		return d != nil && t.claims.In(d) > 0 && t.skewed(count)
	}
	return count > 0
}

// metByClaim reports whether a task meets the term by having its claim on the node (G6). Later
// claims were made with it in place, and it is near itself whatever has started elsewhere since.
func (t *term) metByClaim(n *store.Node) bool {
	return t.relation == ClaimSpread || t.relation == Near && t.self && t.tally.Layout.Leaf(n) != nil
}

// skewed reports whether a domain with so many tasks, and this one, is too far above the one with fewest.
func (t *term) skewed(count int) bool {
	least := t.tally.Least()
	if t.tally.Leaves() < t.minDomains {
		least = 0
	}
	if t.self {
		count++
	}
	return count-least > t.maxSkew
}

// dislike returns how many times a soft term's weight counts against a domain that has so many counted tasks.
func (t *term) dislike(count int, labelled bool) int {
	switch {
	case t.relation == Near && count == 0 && t.tally.Total() > 0:
		return 1
	case t.relation == Near:
		return 0
	case t.relation == Spread && !labelled && t.tally.Leaves() > 0:
		// A node that is in no domain comes after all that are.
		return t.tally.Total() + 1
	}
	return count
}

// easings returns a number that grows whenever one of the term's penalties may have fallen.
func (t *term) easings() uint64 {
	t.tally.Refresh()
	switch {
	case t.relation == Near:
		return t.tally.Falls + t.tally.Arrivals
	case t.relation == ClaimSpread:
		t.claims.Refresh()
		return t.tally.Falls + t.tally.Rises + t.claims.Falls
	case t.relation == Spread && !t.soft:
		return t.tally.Falls + t.tally.Rises
	}
	return t.tally.Falls
}

// appendCulprits adds the running tasks of other jobs whose leaving could lift the
// term's bar on a node. It is false if no evictions could.
func (t *term) appendCulprits(list []*store.Task, j *store.Job, n *store.Node) (_ []*store.Task, curable bool) {
	d, _ := t.domainOf(n)
	if d == nil || t.relation == Near {
		return list, false
	}
	counted := t.tally.AppendTasks(nil, d)
	before := len(list)
	for _, task := range counted {
		if task.Phase == store.Running && task.Job != nil && task.Job != j {
			list = append(list, task)
		}
	}
	staying := len(counted) - (len(list) - before)
	if t.relation == Spread || t.relation == ClaimSpread {
		return list, !t.skewed(staying)
	}
	return list, staying == 0
}

// A bias presents a group's terms to a [rank.Finder]. Groups with the same terms
// share one, so that each finds the penalties that the last has left in its ranking.
//
// Invariant: easings changes whenever the terms are others, or any of them has eased.
type bias struct {
	keys    []string
	terms   []term
	sum     uint64
	easings uint64
}

// biasOf returns the bias of a group's terms, up to date, or nil if there are none.
func (p *Placer) biasOf(r *groupRules) rank.Bias {
	if len(r.terms) == 0 {
		return nil
	}
	if r.bias == nil {
		p.forgetOldDomains()
		r.bias, _ = p.biases.Get(r.terms[0].tally)
	}
	var sum uint64
	for i := range r.terms {
		sum += r.terms[i].easings()
	}
	b := r.bias
	if sum != b.sum || !slices.Equal(r.terms, b.terms) {
		b.easings++
	}
	b.keys, b.terms, b.sum = r.keys, r.terms, sum
	return b
}

func (b *bias) Keys() []string { return b.keys }

func (b *bias) Easings() uint64 { return b.easings }

func (b *bias) Penalty(key int, n *store.Node) (sum int64) {
	for i := range b.terms {
		if b.terms[i].level != key {
			continue
		}
		penalty := b.terms[i].penalty(n)
		if penalty == rank.Barred {
			return penalty
		}
		sum = min(sum+penalty, rank.MaxPenalty)
	}
	return sum
}
