package script_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// This is what a [script.Host] does in a crash between storing a plan and
// carrying it out, and what any host must do.
func Example_crash() {
	if err := crash(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// start train-0 on n1, with the same token: true
}

func crash() error {
	node := berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 8}}
	job := berth.Job{Name: "train", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 8}}}}
	now := script.Start()

	var stored scheduler.Stored
	start := func() (*scheduler.Scheduler, error) {
		s, err := scheduler.New(scheduler.WithStored(stored))
		if err != nil {
			return nil, err
		}
		return s, errors.Join(s.SetNode(node), s.SetJob(job))
	}

	s, err := start()
	if err != nil {
		return err
	}
	lost := s.Schedule(now)
	stored.Apply(lost)

	if s, err = start(); err != nil {
		return err
	}
	plan := s.Schedule(now)
	stored.Apply(plan) // and write it durably, before acting
	for _, bind := range plan.Binds {
		fmt.Printf("start %s on %s, with the same token: %v\n", bind.Task, bind.Node, bind == lost.Binds[0])
		if err := s.Report(bind.Report(scheduler.Bound)); err != nil {
			return err
		}
	}
	return nil
}
