// Package budget is an example plugin: a disruption budget. No eviction leaves a
// job with more tasks shutting down at once than its annotation [Key] allows.
package budget

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "budget"

// Key is the job annotation that says how many of its tasks may be leaving at once.
const Key = "example.com/max-disrupted"

// Arguments are the plugin's arguments in a configuration file.
type Arguments struct {
	// Default is the budget of jobs that name none. Nil is no limit.
	Default *int `yaml:"default"`
}

type plugin struct{ fallback int }

// New returns the plugin.
func New(arguments Arguments) (scheduler.Plugin, error) {
	if arguments.Default == nil {
		return plugin{math.MaxInt}, nil
	}
	if *arguments.Default < 0 {
		return nil, errors.New("the default is negative")
	}
	return plugin{*arguments.Default}, nil
}

func (plugin) Name() string { return Name }

func (p plugin) Register(r *scheduler.Registry) error {
	budgets := scheduler.AddJobParseFn(r, p.parse)
	r.AddVictimSetFilterFn(func(_ *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
		for _, victim := range set.Tasks {
			// The session already shows the whole set as leaving.
			job := victim.Job()
			if most := budgets.Job(job); job.Count(cache.Leaving)+job.Count(cache.Stuck) > most {
				return scheduler.Refuse(Name).Because(fmt.Sprintf("job %q may lose only %d at a time", job.Name(), most))
			}
		}
		return scheduler.Allow
	})
	return nil
}

func (p plugin) parse(m *scheduler.Metadata) (most int, key string) {
	value, ok := m.JobAnnotation(Key)
	if !ok {
		return p.fallback, ""
	}
	most, err := strconv.Atoi(value)
	if err != nil || most < 0 {
		m.Warn(Key, value, "want a whole number of zero or more; using the default")
		return p.fallback, ""
	}
	return most, ""
}
