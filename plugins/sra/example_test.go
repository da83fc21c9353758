package sra_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
)

func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(sra.New(sra.WithResource("gpu", 1))))
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		s.SetNode(berth.Node{Name: "costly", Allocatable: berth.Resources{"cpu": 8000, "gpu": 8}}),
		s.SetNode(berth.Node{Name: "plain", Allocatable: berth.Resources{"cpu": 8000}}),
		s.SetJob(berth.Job{Name: "build", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 1000}}}}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(time.Now()).Binds[0].Node)
	// Output: plain
}
