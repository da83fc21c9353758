package nominatednode_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/nominatednode"
	"github.com/berth/berth/scheduler"
)

// A job is nominated to n2. By the time its victim has gone, n1 has room too, and would win a search.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(nominatednode.New()))
	if err != nil {
		log.Fatal(err)
	}
	must := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			log.Fatal(err)
		}
	}
	gpu, now := berth.Resources{"gpu": 1}, time.Now()

	must(
		s.SetNode(berth.Node{Name: "n2", Allocatable: gpu}),
		s.SetJob(berth.Job{Name: "low", Groups: []berth.Group{{Count: 1, Request: gpu}}}),
	)
	s.Schedule(now)

	must(s.SetJob(berth.Job{Name: "high", Priority: 1, Groups: []berth.Group{{Count: 1, Request: gpu}}}))
	plan := s.Schedule(now)
	fmt.Println("nominated to", plan.Nominations[0].Node)

	must(
		s.SetNode(berth.Node{Name: "n1", Allocatable: gpu}),
		s.Report(plan.Evictions[0].Report(scheduler.Exited)),
	)
	for _, bind := range s.Schedule(now).Binds {
		fmt.Println(bind.Job, "is bound to", bind.Node)
	}
	// Output:
	// nominated to n2
	// high is bound to n2
	// low is bound to n1
}
