package queue

const pageSize = 1 << 10

// pages is a list by ticket that grows without being copied, which would stall a cycle in a flood of jobs.
type pages[T any] struct {
	all [][]T
	len int
}

// newPages returns a list with only the element of the zero Ticket.
func newPages[T any]() pages[T] { return pages[T]{all: [][]T{make([]T, 1)}, len: 1} }

func (p *pages[T]) at(t Ticket) *T { return &p.all[uint32(t)/pageSize][uint32(t)%pageSize] }

// grow adds a zero element.
func (p *pages[T]) grow() {
	if p.len%pageSize == 0 {
		p.all = append(p.all, make([]T, 0, pageSize))
	}
	var zero T
	last := len(p.all) - 1
	p.all[last] = append(p.all[last], zero)
	p.len++
}
