package rank

import (
	"math/bits"

	"github.com/berth/berth/internal/store"
)

// A scopedRanking is a shape's tournament among the nodes of one layout. They keep
// the layout's order, so a domain is a range of them, and a penalty on it is on
// the few matches that span the range.
//
// Invariant: scores has each node's own score as of version. Penalties are charged
// lazily: unless the bias has eased, none that is charged is above the true one. So
// a winner whose own are all charged in full beats every other node.
type scopedRanking struct {
	layout  *store.Layout
	version uint64
	scores  []int64
	// order has the place of each node's name among all names, when the ranking was made.
	order []int32
	// matches[i] is between 2i and 2i+1, and the second half has one for each node.
	matches []match

	// charges are the penalties that have been charged, and chargeAt has each domain's place there, plus one.
	charges  []charge
	chargeAt []int32
	bias     Bias
	easings  uint64
}

type match struct {
	// score is that of the winner, less what has been charged here and below.
	score, penalty int64
	winner, bars   int32
}

// A charge is a domain's penalty, with a node by which to ask about it again.
type charge struct {
	domain  *store.Domain
	node    *store.Node
	penalty int64
}

func newScopedRanking(s *store.Store, l *store.Layout) scopedRanking {
	nodes, order := l.Root().Nodes, s.Order()
	r := scopedRanking{layout: l, scores: make([]int64, len(nodes)), order: make([]int32, len(nodes))}
	r.matches = make([]match, 2<<bits.Len(uint(max(len(nodes), 1)-1)))
	for i := range r.matches {
		r.matches[i].score = None
	}
	for i, n := range nodes {
		r.scores[i], r.order[i] = None, order[n.Slot]
	}
	if len(l.Keys) > 0 {
		r.chargeAt = make([]int32, len(l.Domains))
	}
	return r
}

func (r *scopedRanking) bytes() int { return 12*len(r.scores) + 24*len(r.matches) + 28*len(r.chargeAt) }

// best returns the winner, or nil. The query's bias must have the layout's keys.
func (r *scopedRanking) best(s *store.Store, q Query) *store.Node {
	r.refresh(s, q)
	if q.Bias != nil && (q.Bias != r.bias || q.Bias.Easings() != r.easings) {
		r.recharge(q.Bias)
	}
	for r.matches[1].score != None {
		n := r.layout.Root().Nodes[r.matches[1].winner]
		if q.Bias == nil || !r.chargeFor(n, q.Bias) {
			return n
		}
	}
	return nil
}

func (r *scopedRanking) refresh(s *store.Store, q Query) {
	for at, n := range s.Changed(r.layout, r.version) {
		score := q.Rater.Score(n, q.View)
		if score == r.scores[at] {
			continue
		}
		r.scores[at] = score
		i := len(r.matches)/2 + at
		for i > 0 && r.play(i) {
			i /= 2
		}
	}
	r.version = s.Version()
}

// play decides one match again, and reports whether its outcome has changed.
func (r *scopedRanking) play(i int) bool {
	m := &r.matches[i]
	var score int64
	var winner int32
	if at := i - len(r.matches)/2; at >= 0 {
		score, winner = r.scores[at], int32(at)
	} else {
		a, b := &r.matches[2*i], &r.matches[2*i+1]
		if b.score > a.score || b.score == a.score && b.score != None && r.order[b.winner] < r.order[a.winner] {
			a = b
		}
		score, winner = a.score, a.winner
	}
	if score == None || m.bars > 0 {
		score, winner = None, 0
	} else {
		score -= m.penalty
	}
	changed := m.score != score || m.winner != winner
	m.score, m.winner = score, winner
	return changed
}

// chargeFor brings the penalties on a node's domains up to date, and reports whether any was not.
func (r *scopedRanking) chargeFor(n *store.Node, bias Bias) (changed bool) {
	for d := r.layout.Leaf(n); d.Depth > 0; d = d.Parent {
		if r.charge(charge{d, n, bias.Penalty(d.Depth-1, n)}) {
			changed = true
		}
	}
	return changed
}

// recharge asks again about every penalty that has been charged.
func (r *scopedRanking) recharge(bias Bias) {
	for i := len(r.charges) - 1; i >= 0; i-- {
		c := r.charges[i]
		c.penalty = bias.Penalty(c.domain.Depth-1, c.node)
		r.charge(c)
	}
	r.bias, r.easings = bias, bias.Easings()
}

// charge replaces a domain's penalty, and reports whether it is another.
func (r *scopedRanking) charge(c charge) bool {
	at, old := int(r.chargeAt[c.domain.ID])-1, int64(0)
	if at >= 0 {
		old = r.charges[at].penalty
	}
	switch {
	case c.penalty == old:
		return false
	case old == 0:
		r.charges = append(r.charges, c)
		r.chargeAt[c.domain.ID] = int32(len(r.charges))
	case c.penalty == 0:
		last := r.charges[len(r.charges)-1]
		r.charges[at], r.chargeAt[last.domain.ID] = last, int32(at+1)
		r.charges, r.chargeAt[c.domain.ID] = r.charges[:len(r.charges)-1], 0
	default:
		r.charges[at] = c
	}
	r.shift(c.domain, weigh(c.penalty), weigh(old))
	return true
}

// weigh returns a penalty as the fields of a match.
func weigh(penalty int64) match {
	if penalty == Barred {
		return match{bars: 1}
	}
	return match{penalty: penalty}
}

// shift adds one penalty to the matches that span a domain and takes another off, and plays those above them again.
func (r *scopedRanking) shift(d *store.Domain, add, remove match) {
	first := len(r.matches)/2 + d.First
	last := first + len(d.Nodes) - 1
	apply := func(i int) {
		r.matches[i].penalty += add.penalty - remove.penalty
		r.matches[i].bars += add.bars - remove.bars
		r.play(i)
	}
	// Each turn is one round of the tournament. All of the matches from from up to to are within the domain.
	for from, to := first, last+1; first > 0; first, last = first/2, last/2 {
		r.play(first)
		if last != first {
			r.play(last)
		}
		if from < to && from%2 == 1 {
			apply(from)
			from++
		}
		if from < to && to%2 == 1 {
			to--
			apply(to)
		}
		from, to = from/2, to/2
	}
}
