package store

import (
	"iter"
	"math"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/exact"
)

// Sums of requests keep whole units and shares in separate coordinates, so that
// neither is ever rounded or rescaled. This file reads the two as one amount.

// Exact returns a resource whose amounts are thousandths while any task has a
// share of r, and r otherwise. It has no coordinate: read it with the methods here.
func (r *Resource) Exact() *Resource {
	r = r.Plain()
	if r.sharers > 0 {
		return r.exact
	}
	return r
}

// Plain returns the resource in its own unit.
func (r *Resource) Plain() *Resource {
	if r.Whole != nil {
		return r.Whole
	}
	return r
}

// Scale returns whole units as an amount of the resource.
func (r *Resource) Scale(whole int64) int64 {
	if r.Whole != nil {
		return thousandths(whole, 0)
	}
	return whole
}

// In returns the amount of the resource in a sum of requests. In whole units, shares round up.
func (r *Resource) In(sum Vector) int64 {
	plain := r.Plain()
	if plain.Share == nil {
		return sum.At(plain.ID)
	}
	return r.join(sum.At(plain.ID), sum.At(plain.Share.ID))
}

// Among is [Resource.In] for a list of amounts.
func (r *Resource) Among(amounts []Amount) int64 {
	var whole, shares int64
	plain := r.Plain()
	for i := range amounts {
		switch a := &amounts[i]; a.Resource {
		case plain:
			whole = a.Value
		case plain.Share:
			shares = a.Value
		}
	}
	return r.join(whole, shares)
}

// join returns whole units and thousandths as one amount of the resource.
func (r *Resource) join(whole, shares int64) int64 {
	if r.Whole != nil {
		return thousandths(whole, shares)
	}
	return whole + (shares+berth.WholeDevice-1)/berth.WholeDevice
}

// thousandths adds whole units to thousandths. It stops at the ends of an int64.
func thousandths(whole, shares int64) int64 {
	if whole < 0 {
		return -exact.Mul(-whole, berth.WholeDevice) + max(shares, 0)
	}
	return min(exact.Mul(whole, berth.WholeDevice), math.MaxInt64-max(shares, 0)) + shares
}

// WholeAmounts yields each resource among the amounts once, in whole units.
func WholeAmounts(amounts []Amount) iter.Seq2[*Resource, int64] {
	return func(yield func(*Resource, int64) bool) {
		for _, a := range amounts {
			r := a.Resource
			if r.Share != nil || r.Whole != nil {
				if r.Whole != nil && slices.ContainsFunc(amounts, func(b Amount) bool { return b.Resource == a.Resource.Whole }) {
					continue
				}
				r = r.Plain()
				a.Value = r.Among(amounts)
			}
			if !yield(r, a.Value) {
				return
			}
		}
	}
}

// Capacity returns what the nodes that are not cordoned offer, less their
// unhealthy devices, plus what tasks still hold on those devices and on cordoned nodes.
func (s *Store) Capacity(r *Resource) int64 { return r.In(s.capacity) }

// Sharing reports whether any task, placed or not, has a share.
func (s *Store) Sharing() bool { return s.sharedResources > 0 }

// countSharer counts a task that has shares, or counts it out.
func (s *Store) countSharer(shape *Shape, sign int) {
	for _, a := range shape.Request {
		r := a.Resource.Whole
		if r == nil {
			continue
		}
		before := r.sharers
		r.sharers += sign
		if before == 0 || r.sharers == 0 {
			s.sharedResources += sign
			s.treeVersion++
		}
	}
}
