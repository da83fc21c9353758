package plugins_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "large", Allocatable: berth.Resources{"gpu": 8}}),
		s.SetNode(berth.Node{Name: "small", Allocatable: berth.Resources{"gpu": 2}}),
		s.SetJob(berth.Job{Name: "train", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 2}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(time.Now()).Binds[0].Node)
	// Output: small
}
