package cooldown_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(cooldown.New(cooldown.WithDefault(5 * time.Minute))))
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
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	s.Schedule(noon)
	if err := s.SetJob(berth.Job{Name: "high", Priority: 1, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}); err != nil {
		log.Fatal(err)
	}
	plan := s.Schedule(noon.Add(time.Minute))
	fmt.Println(len(plan.Evictions), "evictions until", plan.NextWake.Format(time.Kitchen))
	fmt.Println("then", s.Schedule(plan.NextWake).Evictions[0].Job)
	// Output:
	// 0 evictions until 12:05PM
	// then low
}
