package cache_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A host reads the cluster inside View. A plugin gets the same from its session.
func Example() {
	s, err := scheduler.New()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 8}}),
		s.SetJob(berth.Job{Name: "train", Groups: []berth.Group{{Count: 2, Request: berth.Resources{"gpu": 3}}}}),
	); err != nil {
		log.Fatal(err)
	}
	s.Schedule(time.Now())

	s.View(func(session *scheduler.Session) {
		gpu, _ := session.Cluster().Resource("gpu")
		for node := range session.Cluster().Nodes() {
			fmt.Println(node.Name(), "has", node.Idle(gpu), "idle")
			for task := range node.Tasks() {
				fmt.Println(task.ID(), "holds", task.Shape().Request(gpu))
			}
		}
	})
	// Output:
	// n1 has 2 idle
	// train-0 holds 3
	// train-1 holds 3
}
