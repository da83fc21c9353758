package scheduler_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

// A whole host: one node, two gangs, and room for only one of them.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	check(err)
	check(s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"cpu": 64_000, "nvidia.com/gpu": 8}}))
	for _, name := range []string{"train", "tune"} {
		gang := berth.Group{Count: 2, Request: berth.Resources{"nvidia.com/gpu": 4}}
		check(s.SetJob(berth.Job{Name: name, Groups: []berth.Group{gang}}))
	}

	plan := s.Schedule(time.Now())
	for _, bind := range plan.Binds {
		fmt.Println("start", bind.Task, "on", bind.Node)
		check(s.Report(bind.Report(scheduler.Bound)))
	}
	fmt.Println(s.Explain("tune").Reasons[0])
	// Output:
	// start train-0 on n1
	// start train-1 on n1
	// on 1 node, insufficient nvidia.com/gpu: none is free, and a task asks for 4
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleScheduler_Run() {
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	check(err)
	check(s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"cpu": 1000}}))
	check(s.SetJob(berth.Job{Name: "hello", Groups: []berth.Group{{Count: 1}}}))

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var stored scheduler.Stored
	err = s.Run(ctx, scheduler.Executor{
		Store: func(_ context.Context, plan scheduler.Plan) error {
			stored.Apply(plan)
			return nil
		},
		Bind: func(_ context.Context, b scheduler.Bind) error {
			fmt.Println("start", b.Task, "on", b.Node)
			stop()
			return nil
		},
		Evict: func(context.Context, scheduler.Eviction) error { return nil },
	})
	fmt.Println(err)
	// Output:
	// start hello-0 on n1
	// scheduler stopped: context canceled
}
