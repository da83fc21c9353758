package store

// RoomSums add up the room of some nodes.
type RoomSums struct {
	// IdleSum is the sum of idle room, to which an overfull node adds nothing, and
	// Releasing is how much that will grow once the leaving tasks are gone. At a
	// [Resource.Share] they have all the thousandths on devices, wholly free ones too.
	IdleSum, Releasing Vector
	// idleDevices and releasingDevices are the parts of those that are whole devices.
	idleDevices, releasingDevices Vector
}

// Idle returns the sum of the nodes' idle room in a resource.
func (s *RoomSums) Idle(r *Resource) int64 { return roomIn(r, s.IdleSum, s.idleDevices) }

// Freeing returns how much [RoomSums.Idle] will grow once the leaving tasks are gone.
func (s *RoomSums) Freeing(r *Resource) int64 { return roomIn(r, s.Releasing, s.releasingDevices) }

// roomIn reads a sum of rooms, in which devices is the part of the whole units that its shares include.
func roomIn(r *Resource, sum, devices Vector) int64 {
	if r.Whole == nil {
		return sum.At(r.ID)
	}
	plain := r.Whole
	return thousandths(sum.At(plain.ID)-devices.At(plain.ID), sum.At(plain.Share.ID))
}

// countRoom adds a node's room to the cluster's sums, or takes it out. Unless releasing, it has no leaving task.
func (s *Store) countRoom(n *Node, sign int64, releasing bool) {
	if !n.Kind.Present {
		return
	}
	s.addRoom(n, sign, releasing)
	if n.Kind.Cordoned {
		s.Cordoned.addRoom(n, sign, releasing)
	}
}

func (s *RoomSums) addRoom(n *Node, sign int64, releasing bool) {
	for _, a := range n.Kind.amounts {
		s.IdleSum.addAt(a.ID, sign*max(n.Idle.At(a.ID), 0))
		if releasing {
			s.Releasing.addAt(a.ID, sign*n.gain(a.ID))
		}
	}
	for i := range n.Kind.pools {
		p := &n.Kind.pools[i]
		whole, share := p.resource.ID, p.resource.Share.ID
		now := max(p.measure(n.Idle, nil).total, 0)
		s.IdleSum.addAt(share, sign*now)
		s.idleDevices.addAt(whole, sign*max(n.Idle[whole], 0))
		if releasing {
			s.Releasing.addAt(share, sign*(max(p.measure(n.Idle, n.Releasing).total, 0)-now))
			s.releasingDevices.addAt(whole, sign*n.gain(whole))
		}
	}
}
