package plugins_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

func TestKeptTimesKeepThePromises(t *testing.T) {
	lengths := rapid.SampledFrom([]time.Duration{0, 30 * time.Second, 5 * time.Minute, time.Hour})
	coverage := schedtest.Check(t, schedtest.Suite{
		Runs:    400,
		Options: func() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(plugins.Default()...)} },
		Histories: schedtest.Generators{EditJob: func(t *rapid.T, job *berth.Job) {
			job.Annotations = map[string]string{cooldown.Key: lengths.Draw(t, "cooldown").String()}
		}}.Histories(),
	})
	assert.Positive(t, coverage.Reasons[cooldown.CodeHeld])
}
