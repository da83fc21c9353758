package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// The checks here find what the scheduler would refuse in the run, while the line is still known.

// checkTotals notes the first node that takes the starting cluster past a limit.
func (d *draft) checkTotals() {
	totals := berth.Resources{}
	for _, t := range d.nodes {
		copies := howMany(t.copies)
		for _, name := range slices.Sorted(maps.Keys(t.object.Allocatable)) {
			amount := t.object.Allocatable[name]
			if amount == 0 || amount > berth.MaxAmount || copies == 0 {
				continue
			}
			if amount > (berth.MaxAmount-totals[name])/copies {
				t.Faultf("the sum of %s over the cluster would overflow the limit of %d", input.Quote(name), berth.MaxAmount)
				return
			}
			if totals[name] += amount * copies; len(totals) > berth.MaxResources {
				t.Faultf("the nodes have more resource names than the limit of %d", berth.MaxResources)
				return
			}
		}
	}
}

// checkQuotas builds the tree on a scheduler of its own, in the order of the run.
func (d *draft) checkQuotas(top value) {
	s, err := scheduler.New()
	if !top.Check(err) {
		return
	}
	set := func(v value, q berth.Quota) {
		if q.Validate() == nil { // or else the fault is already noted
			v.Check(s.SetQuota(q))
		}
	}
	for _, t := range d.quotas {
		set(t.value, t.object)
	}
	var events []template[change]
	for _, e := range d.events {
		if c := e.object; (c.SetQuota != nil || c.RemoveQuota != "") && (d.until == nil || c.At <= *d.until) {
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, func(a, b template[change]) int { return cmp.Compare(a.object.At, b.object.At) })
	for _, e := range events {
		if e.object.SetQuota != nil {
			set(e.value, *e.object.SetQuota)
		} else {
			s.RemoveQuota(e.object.RemoveQuota)
		}
	}
}
