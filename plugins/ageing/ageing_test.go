package ageing_test

import (
	"errors"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/ageing"
	"github.com/berth/berth/scheduler"
)

// After three hours, a job of priority 0 goes ahead of a new one of priority 2.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(ageing.New(ageing.WithStep(time.Hour))))
	if err != nil {
		log.Fatal(err)
	}
	gpu := berth.Resources{"gpu": 1}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	if err := s.SetJob(berth.Job{Name: "old", Groups: []berth.Group{{Count: 1, Request: gpu}}}); err != nil {
		log.Fatal(err)
	}
	s.Schedule(noon)
	err = errors.Join(
		s.SetJob(berth.Job{Name: "new", Priority: 2, Groups: []berth.Group{{Count: 1, Request: gpu}}}),
		s.SetNode(berth.Node{Name: "n1", Allocatable: gpu}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(noon.Add(3 * time.Hour)).Binds[0].Job)
	// Output: old
}

func TestAShortStepIsRefused(t *testing.T) {
	_, err := scheduler.New(scheduler.WithPlugins(ageing.New(ageing.WithStep(time.Millisecond))))
	assert.ErrorIs(t, err, berth.ErrInvalid)
}
