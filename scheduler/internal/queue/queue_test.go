package queue_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth/scheduler/internal/queue"
)

// One refusal parks a whole class, and the next class gets its turn.
func Example() {
	q := queue.New[string, string](cmp.Compare[string])
	first := q.Add("a-large", "team", "large")
	q.Add("b-large", "team", "large")
	q.Add("c-small", "team", "small")

	large := q.Park(first, queue.Parked, time.Time{}, nil)
	fmt.Println(q.Next())
	large.Wake()
	fmt.Println(q.Next())
	// Output:
	// c-small true
	// a-large true
}

func TestNextIsTheFirstJobOfAnActiveClass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := queue.New[int, int](cmp.Compare[int])
		tickets, parked := map[int]queue.Ticket{}, map[int]queue.Sleeper[int]{}
		classOf := func(job int) int { return 1 + job%5 }
		draw := func(t *rapid.T) int { return rapid.IntRange(0, 40).Draw(t, "job") }
		t.Repeat(map[string]func(*rapid.T){
			"add or remove": func(t *rapid.T) {
				if job := draw(t); tickets[job] == 0 {
					tickets[job] = q.Add(job, fmt.Sprint(classOf(job)%2), classOf(job))
				} else {
					q.Remove(tickets[job])
					delete(tickets, job)
				}
			},
			"park or wake": func(t *rapid.T) {
				job := draw(t)
				if class := classOf(job); parked[class] != nil {
					parked[class].Wake()
				} else if tickets[job] != 0 {
					parked[class] = q.Park(tickets[job], queue.Gated, time.Time{}, onWake(func() { delete(parked, class) }))
				}
			},
			"": func(t *rapid.T) {
				active := slices.DeleteFunc(slices.Sorted(maps.Keys(tickets)), func(job int) bool { return parked[classOf(job)] != nil })
				require.Equal(t, len(active), q.Len(queue.Active))
				require.Equal(t, len(tickets)-len(active), q.Len(queue.Gated))
				job, ok := q.Next()
				if require.Equal(t, len(active) > 0, ok); ok {
					require.Equal(t, active[0], job)
				}
			},
		})
	})
}

func TestALaneThatYieldsGoesAfterTheOthers(t *testing.T) {
	q := queue.New[int, int](cmp.Compare[int])
	lanes, ranks := []string{"a", "a", "b", "c", "c"}, [][]int{{1}, nil, nil, {1}, {1}}
	tickets := make([]queue.Ticket, len(lanes))
	for job, lane := range lanes {
		tickets[job] = q.Add(job, lane, 0)
	}
	var order []int
	for job, ok := q.Next(); ok || q.Grant(nil); job, ok = q.Next() {
		if ok && !q.Yield(tickets[job], false, func() []int { return ranks[job] }) {
			order = append(order, job)
			q.Remove(tickets[job])
		}
	}
	require.Equal(t, []int{2, 0, 1, 3, 4}, order)
}

func TestADeadlineWakes(t *testing.T) {
	q, at := queue.New[int, int](cmp.Compare[int]), time.Unix(10, 0)
	q.Park(q.Add(1, "", 0), queue.BackingOff, at, nil)
	require.Equal(t, at, q.NextDeadline())
	q.WakeDue(at.Add(-1))
	require.Equal(t, 1, q.Len(queue.BackingOff))
	q.WakeDue(at)
	require.Equal(t, 1, q.Len(queue.Active))
	require.True(t, q.NextDeadline().IsZero())
}

type onWake func()

func (onWake) Moved()   {}
func (f onWake) Woken() { f() }

func TestHeldLanesAreRankedAfreshBeforeOneGoesOn(t *testing.T) {
	q := queue.New[int, int](cmp.Compare[int])
	for job, lane := range []string{"a", "b"} {
		require.True(t, q.Yield(q.Add(job, lane, 0), true, func() []int { return []int{1 + job} }))
	}
	require.True(t, q.Grant(func(job int) []int { return []int{2 - job} }))
	job, _ := q.Next()
	require.Equal(t, 1, job)
}
