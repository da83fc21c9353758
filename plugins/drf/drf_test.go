package drf_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/drf"
	"github.com/berth/berth/scheduler"
)

// Two jobs want the last GPU for their minimum. The later one gets it, as it holds nothing yet.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(drf.New()))
	if err != nil {
		log.Fatal(err)
	}
	job := func(name string, tasks int) berth.Job {
		return berth.Job{Name: name, Groups: []berth.Group{{Count: tasks, Request: berth.Resources{"gpu": 1}}}}
	}
	err = errors.Join(s.SetNode(berth.Node{Name: "n1", Allocatable: berth.Resources{"gpu": 3}}), s.SetJob(job("early", 2)))
	if err != nil {
		log.Fatal(err)
	}
	s.Schedule(time.Unix(0, 0))
	if err := errors.Join(s.SetJob(job("early", 3)), s.SetJob(job("late", 1))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(time.Unix(60, 0)).Binds[0].Job)
	// Output: late
}

func TestPublishedCases(t *testing.T) {
	var file struct {
		Cases []struct {
			Name, Kind string
			Input      struct {
				Total berth.Resources
				Jobs  []struct {
					Name    string
					Tasks   int
					Request berth.Resources
				}
			}
			Expect struct{ Tasks map[string]int }
		}
	}
	data, err := os.ReadFile("../../testdata/vectors/fair-share.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	checked := 0
	for _, c := range file.Cases {
		if c.Kind != drf.Name {
			continue
		}
		s, err := scheduler.New(scheduler.WithPlugins(drf.New()))
		require.NoError(t, err)
		require.NoError(t, s.SetNode(berth.Node{Name: "n", Allocatable: c.Input.Total}))
		for _, j := range c.Input.Jobs {
			require.NoError(t, s.SetJob(berth.Job{Name: j.Name, MinAvailable: 1, Groups: []berth.Group{{Count: j.Tasks, Request: j.Request}}}))
		}
		bound := map[string]int{}
		for _, b := range s.Schedule(time.Unix(0, 0)).Binds {
			bound[b.Job]++
		}
		assert.Equal(t, c.Expect.Tasks, bound, c.Name)
		checked++
	}
	assert.Positive(t, checked)
}
