package expectedruntime_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(expectedruntime.New()))
	if err != nil {
		log.Fatal(err)
	}
	anHour := map[string]string{expectedruntime.RuntimeKey: "1h"}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 1}}),
		s.SetJob(berth.Job{Name: "overdue", Annotations: anHour, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	s.Schedule(noon)
	if err := s.SetJob(berth.Job{Name: "high", Priority: 1, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}); err != nil {
		log.Fatal(err)
	}
	eviction := s.Schedule(noon.Add(2 * time.Hour)).Evictions[0]
	fmt.Println(eviction.Action, eviction.Job, "for", eviction.For)
	// Output: requeue overdue for high
}
