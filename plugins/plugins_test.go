package plugins_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

func TestBadOptionsAreRefused(t *testing.T) {
	for i, p := range []scheduler.Plugin{
		cooldown.New(cooldown.WithDefault(-1)),
		cooldown.New(cooldown.WithMax(-1)),
		proportional.New(proportional.WithReserve("", 1, 1)),
		proportional.New(proportional.WithReserve("gpu", -1, 1)),
		proportional.New(proportional.WithReserve("gpu", 1, -1)),
		sra.New(sra.WithWeight(math.NaN())),
		sra.New(sra.WithResource("gpu", -1)),
		sra.New(sra.WithResource("", 1)),
		resourcefit.New(resourcefit.WithWeight(math.Inf(1))),
		resourcefit.New(resourcefit.WithResource("a*b", resourcefit.MostAllocated, 1)),
		resourcefit.New(resourcefit.WithResource("gpu", "Most", 1)),
		resourcefit.New(resourcefit.WithResource("gpu", resourcefit.MostAllocated, -1)),
	} {
		_, err := scheduler.New(scheduler.WithPlugins(p))
		assert.ErrorIs(t, err, berth.ErrInvalid, "case %d", i)
	}
}

func TestAnnotationsKeepThePromises(t *testing.T) {
	of := func(values ...string) *rapid.Generator[string] { return rapid.SampledFrom(values) }
	coverage := schedtest.Check(t, schedtest.Suite{
		Runs: 400,
		Options: func() []scheduler.Option {
			return []scheduler.Option{scheduler.WithPlugins(plugins.Default()...), scheduler.WithPlugins(resourcefit.New())}
		},
		Histories: schedtest.Generators{Annotations: map[string]*rapid.Generator[string]{
			cooldown.Key:                 of("5", "2m", "soon"),
			expectedruntime.RuntimeKey:   of("1", "30s", "0"),
			expectedruntime.DelayKey:     of("1m", "-1"),
			expectedruntime.NotBeforeKey: of("1970-01-01T00:01:00Z", "noon"),
			resourcefit.StrategyKey:      of("MostAllocated", "most"),
			resourcefit.WeightsKey:       of(`{"gpu": 2}`, `{"cpu": 1, "gpu": 1}`, "{"),
		}}.Histories(),
	})
	assert.Positive(t, coverage.Reasons[cooldown.Name])
}
