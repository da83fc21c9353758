package reservation_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(reservation.New()))
	if err != nil {
		log.Fatal(err)
	}
	anHour := map[string]string{"kai.scheduler/expected-runtime": "1h"}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 8}}),
		s.SetJob(berth.Job{Name: "running", Annotations: anHour, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 6}}}}),
		s.SetJob(berth.Job{Name: "large", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 8}}}}),
		s.SetJob(berth.Job{Name: "endless", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 2}}}}),
		s.SetJob(berth.Job{Name: "brief", Annotations: anHour, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 2}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, bind := range s.Schedule(noon).Binds {
		fmt.Println(bind.Job, "starts")
	}
	fmt.Println("large starts at", s.Explain("large").Notes[0].Until.Format(time.Kitchen))
	// Output:
	// running starts
	// brief starts
	// large starts at 1:00PM
}
