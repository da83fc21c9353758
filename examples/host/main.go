// Command host is the smallest program that embeds Berth.
package main

import (
	"fmt"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

func main() {
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	check(err)
	gang := []berth.Group{{Count: 2, Request: berth.Resources{"nvidia.com/gpu": 4}}}
	check(s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"nvidia.com/gpu": 8}}))
	check(s.SetJob(berth.Job{Name: "train", Groups: gang}))
	for _, bind := range s.Schedule(time.Now()).Binds {
		fmt.Println("start", bind.Task, "on", bind.Node)
		check(s.Report(bind.Report(scheduler.Bound)))
	}
	fmt.Println(s.Explain("train"))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
