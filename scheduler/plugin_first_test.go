package scheduler_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

type embargo struct{}

func (embargo) Name() string { return "embargo" }

func (embargo) Register(r *scheduler.Registry) error {
	delays := scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (time.Duration, string) {
		value, ok := m.JobAnnotation("example.com/embargo")
		delay, err := berth.ParseDuration(value)
		if ok && err != nil {
			m.Warn("example.com/embargo", value, "want a duration, such as 10m")
		}
		return delay, ""
	})
	r.AddPreEnqueueFn(func(s *scheduler.Session, job cache.Job) scheduler.Verdict {
		delay := delays.Job(job)
		end := job.QueuedAt().Add(delay)
		if delay <= 0 || !s.Now().Before(end) {
			return scheduler.Allow
		}
		return scheduler.Refuse("embargo").Because("it may not start").Until(end)
	})
	return nil
}

// A plugin that keeps a job from starting for a while after it is submitted.
func ExamplePlugin_embargo() {
	s, _ := scheduler.New(scheduler.WithPlugins(embargo{}))
	_ = s.SetNode(berth.Node{Name: "n1"})
	_ = s.SetJob(berth.Job{Name: "launch", Annotations: map[string]string{"example.com/embargo": "10m"}, Groups: []berth.Group{{Count: 1}}})
	plan := s.Schedule(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC))
	fmt.Println(s.Explain("launch"))
	fmt.Println(s.Schedule(plan.NextWake).Binds[0].Task)
	// Output:
	// job "launch" is waiting: it may not start until 2030-01-01T09:10:00Z [embargo]
	// launch-0
}

func TestEmbargo(t *testing.T) {
	values := map[string]*rapid.Generator[string]{"example.com/embargo": rapid.SampledFrom([]string{"30s", "10m", "soon"})}
	schedtest.Check(t, schedtest.Suite{
		Options:   func() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(embargo{})} },
		Histories: schedtest.Generators{Annotations: values}.Histories(),
		Runs:      50,
	})
}

func TestEmbargoOnAStage(t *testing.T) {
	job := berth.Job{Name: "launch", Annotations: map[string]string{"example.com/embargo": "10m"}, Groups: []berth.Group{{Count: 1}}}
	stage := schedtest.NewStage(t, embargo{}, script.Step{SetJob: &job})
	assert.Equal(t, "embargo", stage.PreEnqueue("launch").Code)
}
