package schedtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

func TestTheGuaranteesHoldForTasksThatBearOnEachOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		features schedtest.Features
		code     string
	}{
		"topologies": {schedtest.Topologies, scheduler.CodeTopology},
		"relations":  {schedtest.Relations, scheduler.CodeAvoid},
		"both":       {schedtest.Topologies | schedtest.Relations | schedtest.Roles, scheduler.CodeSpread},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			coverage := leaning(t, "default", 17, 100, func(g *schedtest.Generators) { g.Always = c.features })
			assert.Positive(t, coverage.Reasons[c.code])
		})
	}
}
