package proportional_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(proportional.New(proportional.WithReserve("gpu", 4000, 0))))
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"cpu": 8000, "gpu": 2}}),
		s.SetJob(berth.Job{Name: "build", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 1000}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	s.Schedule(time.Now())
	fmt.Println(s.Explain("build").Code())
	// Output: proportional
}
