package fragmentation_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

// Packing would put the small share beside the one of 0.5, and leave 0.2 that no
// task can use. The plugin keeps that half for the next such share.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	if err != nil {
		log.Fatal(err)
	}
	node := func(name string) berth.Node {
		return berth.Node{Name: name, Allocatable: berth.Resources{"gpu": 1}, Devices: []string{"gpu"}}
	}
	job := func(name string, thousandths int64) berth.Job {
		return berth.Job{Name: name, Groups: []berth.Group{{Count: 1, Share: berth.Resources{"gpu": thousandths}}}}
	}
	err = errors.Join(
		s.SetNode(node("n1")), s.SetNode(node("n2")),
		s.SetJob(job("a", 500)), s.SetJob(job("b", 300)), s.SetJob(job("c", 500)), s.SetJob(job("d", 700)),
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, bind := range s.Schedule(time.Unix(0, 0)).Binds {
		fmt.Println(bind.Job, bind.Node)
	}
	// Output:
	// a n1
	// b n2
	// c n1
	// d n2
}
