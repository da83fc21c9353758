package wake

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/queue"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/tally"
)

func noneHeld(*store.Quota) bool { return false }

// The lines must wake, in order, just the classes that a plain look at each would.
func TestLinesWakeWhatThePlainSearchWould(t *testing.T) {
	random, woken := rand.New(rand.NewPCG(1, 2)), 0
	for range 20 {
		s := store.New()
		s.Now = time.Unix(1, 0)
		x := New(solve.New(solve.Cluster{Store: s, Hooks: &hook.Set{}, Meter: &tally.Meter{}, Plan: &solve.PlanInHand{}}), store.CompareJobs, &tally.Table{}, nil)
		q := queue.New[*store.Job, int](store.CompareJobs)
		amounts := func() berth.Resources { return berth.Resources{"a": 1 + random.Int64N(9), "b": 1 + random.Int64N(9)} }
		park := func(j *store.Job) {
			Park(x, q, queue.Ticket(j.Book.Ticket), &Deps{Changes: Of(MoreRoom), Shapes: []*store.Shape{j.Groups[0].Shape}})
		}
		var jobs []*store.Job
		for i := range 300 {
			spec := berth.Job{Name: fmt.Sprint(i), Priority: random.IntN(3), Quota: fmt.Sprint(random.IntN(4)), Groups: []berth.Group{{Count: 1, Request: amounts()}}}
			require.NoError(t, s.SetJob(nil, &spec, []*store.Parsed{{}}))
			j := s.Job(spec.Name)
			j.Book.Ticket = int32(q.Add(j, "", 0))
			jobs = append(jobs, j)
			park(j)
		}
		slices.SortFunc(jobs, store.CompareJobs)
		for round := range 5 {
			name := fmt.Sprint("n", round)
			require.NoError(t, s.SetNode(&berth.Node{Name: name, Allocatable: amounts()}))
			n := s.Node(name)
			x.Hear(&store.Event{Kind: store.NodeSet, Node: n}, true)
			x.CatchUp()
			var want, got []string
			for _, j := range jobs {
				if n.Kind.EmptyRoom().Fits(j.Groups[0].Shape) {
					want = append(want, j.Name)
				}
			}
			for x.WakeOneBefore(nil, noneHeld) {
				j, _ := q.Next()
				require.False(t, x.WakeOneBefore(j, noneHeld), "none is woken before its turn")
				got = append(got, j.Name)
				park(j)
			}
			require.Equal(t, want, got)
			woken += len(got)
		}
	}
	require.Greater(t, woken, 1000)
}
