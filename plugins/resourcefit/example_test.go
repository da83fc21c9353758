package resourcefit_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(resourcefit.New(
		resourcefit.WithResource(berth.CPU, resourcefit.LeastAllocated, 1),
		resourcefit.WithResource("nvidia.com/*", resourcefit.MostAllocated, 2),
	)))
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "large", Allocatable: berth.Resources{"nvidia.com/gpu": 8}}),
		s.SetNode(berth.Node{Name: "small", Allocatable: berth.Resources{"nvidia.com/gpu": 2}}),
		s.SetJob(berth.Job{Name: "train", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"nvidia.com/gpu": 2}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(time.Now()).Binds[0].Node)
	// Output: small
}
