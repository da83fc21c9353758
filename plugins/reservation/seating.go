package reservation

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A seating counts the reserved job's tasks that the nodes have room for at its
// start. It knows of no filter, quota or claim, so the job can have no more seats.
type seating struct {
	total int64
	// rooms has, for each witness node, its room in each resource of the job's shape.
	rooms map[cache.Node][]amount
}

// seats returns the seating of a job whose tasks are all alike, among the nodes that it could use.
func (h *hold) seats(s *scheduler.Session, pool []cache.Node) *seating {
	if h.seating != nil {
		return h.seating
	}
	count := &seating{rooms: map[cache.Node][]amount{}}
	s.Committed(func() {
		s.WhatIf(func(t *scheduler.Trial) {
			for _, e := range h.endings {
				e.happen(t)
			}
			var room []amount
			for _, node := range pool {
				if !h.hasSeat(node) {
					continue
				}
				room = room[:0]
				for _, a := range h.need.least {
					room = append(room, amount{a.resource, node.Idle(a.resource) + node.Leaving(a.resource)})
				}
				count.total += h.seatsIn(room, func(cache.Resource) int64 { return 0 })
				if _, ok := h.witness[node]; ok {
					count.rooms[node], room = room, nil
				}
			}
		})
	})
	h.seating = count
	return count
}

func (h *hold) hasSeat(node cache.Node) bool {
	return !slices.ContainsFunc(h.need.least, func(a amount) bool {
		return node.Idle(a.resource)+node.Leaving(a.resource) < h.need.shapes[0].Request(a.resource)
	})
}

// seatsIn counts the seats in some room once part of it is taken, up to as many as the job can use.
func (h *hold) seatsIn(room []amount, taken func(cache.Resource) int64) int64 {
	seats := int64(h.stated.missing)
	for _, a := range room {
		seats = min(seats, max(a.value-taken(a.resource), 0)/h.need.shapes[0].Request(a.resource))
	}
	return seats
}

// unseats reports whether a task on a witness node would by itself leave the reserved job too few seats.
func (h *hold) unseats(s *scheduler.Session, known *pools, shape cache.Shape, node cache.Node) bool {
	if len(h.need.shapes) > 1 {
		return false
	}
	count := h.seats(s, known.of(h.need.shapes[0]))
	room := count.rooms[node]
	lost := h.seatsIn(room, func(cache.Resource) int64 { return 0 }) - h.seatsIn(room, shape.Request)
	return count.total-lost < int64(h.stated.missing)
}
