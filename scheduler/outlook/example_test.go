package outlook_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// cluster has nodes of 8 GPUs, on which the jobs that fit have started at 09:00.
func cluster(nodes int, jobs ...berth.Job) outlook.Subject {
	options := func() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(plugins.Default()...)} }
	s, err := scheduler.New(options()...)
	check(err)
	for i := range nodes {
		check(s.SetNode(berth.Node{Name: fmt.Sprint("node-", i), Allocatable: berth.Resources{"gpu": 8}}))
	}
	for _, j := range jobs {
		check(s.SetJob(j))
	}
	now := time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	for _, b := range s.Schedule(now).Binds {
		check(s.Report(b.Report(scheduler.Bound)))
	}
	subject := outlook.Subject{Scheduler: s, Options: options, Now: now}
	return subject
}

func job(name string, tasks int, gpus int64, expected string) berth.Job {
	j := berth.Job{Name: name, Groups: []berth.Group{{Count: tasks, Request: berth.Resources{"gpu": gpus}}}}
	if expected != "" {
		j.Annotations = map[string]string{"kai.scheduler/expected-runtime": expected}
	}
	return j
}

func ExampleForecast() {
	subject := cluster(1, job("first", 1, 8, "2h"), job("second", 1, 8, ""), job("third", 1, 8, "1h"))
	starts, err := outlook.Forecast(context.Background(), subject)
	check(err)
	for _, start := range starts {
		if start.At.IsZero() {
			fmt.Printf("%s: %.55s\n", start.Job, start.Why)
		} else {
			fmt.Printf("%s: %s\n", start.Job, start.At.Format(time.Kitchen))
		}
	}
	// Output:
	// second: 11:00AM
	// third: job "second" has no expected runtime or has overrun it,
}

func ExampleNodesToAdd() {
	subject := cluster(1, job("running", 1, 8, ""), job("gang", 2, 8, ""), job("single", 1, 1, ""))
	addition, err := outlook.NodesToAdd(context.Background(), subject, []outlook.Kind{
		{Node: berth.Node{Name: "large", Allocatable: berth.Resources{"gpu": 8}}, Limit: 10, Price: 30},
		{Node: berth.Node{Name: "small", Allocatable: berth.Resources{"gpu": 1}}, Limit: 10, Price: 5},
	})
	check(err)
	fmt.Println(addition.Counts, addition.Jobs)
	// Output: map[large:2 small:1] [gang single]
}

func ExampleNodesToRemove() {
	subject := cluster(3, job("a", 1, 4, ""), job("b", 1, 4, ""), job("c", 1, 2, ""))
	subject.Scheduler.RemoveJob("b") // that makes room for c, beside a
	removal, err := outlook.NodesToRemove(context.Background(), subject)
	check(err)
	fmt.Println(removal.Empty, removal.Drainable)
	// Output: [node-2] [node-1]
}

// Two more questions need no copy: what a job would do, and how the quotas stand.
func Example_previewAndShares() {
	s := cluster(1, job("batch", 1, 8, "")).Scheduler
	urgent := job("urgent", 1, 4, "")
	urgent.Priority = 10

	preview, err := s.Preview(urgent)
	check(err)
	for _, e := range preview.Evictions {
		fmt.Println("it would evict", e.Task, "from", e.Node)
	}

	s.View(func(session *scheduler.Session) {
		for _, share := range elasticquota.SharesOverTime(session) {
			fmt.Printf("quota %q uses %d of its %d GPUs\n", share.Quota, share.Used["gpu"], share.Entitlement["gpu"])
		}
	})
	// Output:
	// it would evict batch-0 from node-0
	// quota "" uses 8 of its 8 GPUs
}
