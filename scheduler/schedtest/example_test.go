package schedtest_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// opening holds every job back until a time.
type opening struct{ withDeadline bool }

func (opening) Name() string { return "opening" }

func (o opening) Register(r *scheduler.Registry) error {
	opens := script.Start().Add(time.Minute)
	r.AddPreEnqueueFn(func(s *scheduler.Session, _ cache.Job) scheduler.Verdict {
		if !s.Now().Before(opens) {
			return scheduler.Allow
		}
		if o.withDeadline {
			return scheduler.Refuse("closed").Until(opens)
		}
		return scheduler.Refuse("closed")
	})
	return nil
}

// In a test, call [schedtest.Check] with the suite instead.
func Example() {
	for _, plugin := range []opening{{withDeadline: false}, {withDeadline: true}} {
		suite := schedtest.Suite{
			Options: func() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(plugin)} },
			Runs:    50,
		}
		_, err := suite.Run()
		if failure, ok := errors.AsType[*schedtest.Failure](err); ok {
			fmt.Println(failure.Plugin, "broke", failure.Rule)
		} else {
			fmt.Println(err)
		}
	}
	// Output:
	// opening broke the promise that a refusal says when time ends it
	// <nil>
}
