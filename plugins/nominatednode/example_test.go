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

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(nominatednode.New()))
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 1}}),
		s.SetJob(berth.Job{Name: "low", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	s.Schedule(now)
	if err := s.SetJob(berth.Job{Name: "high", Priority: 1, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}); err != nil {
		log.Fatal(err)
	}
	plan := s.Schedule(now)
	fmt.Println("nominated to", plan.Nominations[0].Node)
	if err := s.Report(plan.Evictions[0].Report(scheduler.Exited)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("bound to", s.Schedule(now).Binds[0].Node)
	// Output:
	// nominated to n1
	// bound to n1
}
