package hook

import (
	"fmt"
	"math"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// ShapeHooks are the cached hooks that have a say on one shape. They are good for one [Set.Epoch].
type ShapeHooks struct {
	set     *Set
	filters []Fn[func(cache.NodeState) *Refusal]
	scorers []Fn[func(cache.NodeState) float64]
}

// ForShape asks the cached hooks what they make of a shape.
func (s *Set) ForShape(shape *store.Shape) ShapeHooks {
	return ShapeHooks{s, forShape(s, s.CachedFilters, shape), forShape(s, s.CachedScorers, shape)}
}

func forShape[A any](s *Set, all []Fn[func(cache.Shape) func(cache.NodeState) A], shape *store.Shape) (list []Fn[func(cache.NodeState) A]) {
	for _, h := range all {
		outer := s.enter(h.Plugin)
		call := h.Call(cache.Shape(store.RefTo(shape)))
		s.leave(outer)
		if call != nil {
			list = append(list, Fn[func(cache.NodeState) A]{Plugin: h.Plugin, Call: call})
		}
	}
	return list
}

// Filtered reports whether any cached filter has a say on the shape.
func (h *ShapeHooks) Filtered() bool { return len(h.filters) > 0 }

// Veto returns the first cached filter's refusal of a node's state. Its Refusal is nil if there is none.
func (h *ShapeHooks) Veto(state store.State) Veto {
	for _, f := range h.filters {
		outer := h.set.enter(f.Plugin)
		r := f.Call(cache.NodeState(state))
		h.set.leaveWith(outer, r)
		if r != nil {
			return Veto{Plugin: f.Plugin, Refusal: r}
		}
	}
	return Veto{}
}

// Rate returns the sum of the cached scorers for a node's state, in fixed point.
func (h *ShapeHooks) Rate(state store.State) int64 {
	sum := 0.0
	for i := range h.scorers {
		f := &h.scorers[i]
		outer := h.set.enter(f.Plugin)
		sum += CheckScore(f.Call(cache.NodeState(state)))
		h.set.leave(outer)
	}
	return Fixed(sum)
}

// RateDevice returns the sum of the device scorers, in fixed point.
func (s *Set) RateDevice(d Device) int64 {
	sum := 0.0
	for _, h := range s.DeviceScorers {
		outer := s.enter(h.Plugin)
		sum += CheckScore(h.Call(d))
		s.leave(outer)
	}
	return Fixed(sum)
}

// maxScore leaves room for a thousand scorers in a fixed-point sum.
const maxScore = 1e10

// CheckScore returns a hook's score, or aborts if it is not a number of a sane size.
func CheckScore(score float64) float64 {
	if !(score <= maxScore && score >= -maxScore) {
		badScore(score)
	}
	return score
}

func badScore(score float64) {
	Abort(fmt.Errorf("the score %v is not between %v and %v", score, -maxScore, maxScore))
}

// Fixed rounds a score to millionths, so that sums which differ only by
// floating-point error tie, and the node's name decides.
func Fixed(score float64) int64 {
	const most = 4e12
	if math.Abs(score) > most {
		score = math.Copysign(most, score)
	}
	return int64(math.RoundToEven(score * 1e6))
}
