package queue

const nowhere = -1

type entry[J any, K comparable] struct {
	job        J
	class      *class[J, K]
	prev, next Ticket
	// at is the position in the class's heap, or nowhere for a job in its list.
	at int32
}

// A class keeps the jobs that arrived in order in a list, which costs nothing to
// keep sorted, and the others in a heap. Its head is the earlier of the two fronts.
type class[J any, K comparable] struct {
	head        J
	headTicket  Ticket
	first, last Ticket
	late        []Ticket
	size        int

	key   K
	lane  *lane[J, K]
	state State
	// at is the position among the lane's active classes, or nowhere.
	at      int
	watcher Watcher
}

// join adds a job to its class, and reports whether the class has a new head.
func (q *Queue[J, K]) join(c *class[J, K], t Ticket) bool {
	c.size++
	switch {
	case c.last == 0:
		c.first, c.last = t, t
	case q.ticketOrder.Less(c.last, t):
		q.entries.at(c.last).next, q.entries.at(t).prev, c.last = t, c.last, t
		return false
	default:
		q.ticketOrder.Push(&c.late, t)
	}
	return q.findHead(c)
}

// leave takes a job out of its class, and reports whether it was the head.
func (q *Queue[J, K]) leave(c *class[J, K], t Ticket) bool {
	c.size--
	e := q.entries.at(t)
	if e.at != nowhere {
		q.ticketOrder.Remove(&c.late, int(e.at))
		return t == c.headTicket && q.findHead(c)
	}
	if e.prev == 0 {
		c.first = e.next
	} else {
		q.entries.at(e.prev).next = e.next
	}
	if e.next == 0 {
		c.last = e.prev
	} else {
		q.entries.at(e.next).prev = e.prev
	}
	return t == c.headTicket && q.findHead(c)
}

func (q *Queue[J, K]) findHead(c *class[J, K]) (changed bool) {
	head := c.first
	if len(c.late) > 0 && (head == 0 || q.ticketOrder.Less(c.late[0], head)) {
		head = c.late[0]
	}
	changed = head != c.headTicket
	c.headTicket, c.head = head, q.entries.at(head).job
	return changed
}
