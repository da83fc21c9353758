package schedtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// stage has a node with GPUs and one without, "j1" running, and "j2" waiting.
func stage(t testing.TB, plugin scheduler.Plugin, more ...script.Step) *schedtest.Stage {
	t.Helper()
	return schedtest.NewStage(t, plugin, append([]script.Step{
		{SetNode: &berth.Node{Name: "with", Allocatable: berth.Resources{"cpu": 4000, "gpu": 4}}},
		{SetNode: &berth.Node{Name: "without", Allocatable: berth.Resources{"cpu": 4000}}},
		{SetJob: &berth.Job{Name: "j1", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}}},
		{Cycle: &script.Cycle{}},
		{SetJob: &berth.Job{Name: "j2", Quota: "q", Groups: []berth.Group{{Count: 2, Request: berth.Resources{"cpu": 2000}}}}},
	}, more...)...)
}

func TestStageAsksEachKindOfHook(t *testing.T) {
	filter := stage(t, proportional.New(proportional.WithReserve("gpu", 1000, 0)))
	assert.Equal(t, "proportional", filter.FilterNode("j2", "with").Code)
	assert.Zero(t, filter.FilterNode("j2", "without"))

	scorer := stage(t, sra.New(sra.WithResource("gpu", 1)))
	assert.InDelta(t, 0, scorer.Score("j2", "with"), 1e-9)
	assert.InDelta(t, 100, scorer.Score("j2", "without"), 1e-9)

	capped := stage(t, elasticquota.New(), script.Step{SetQuota: &berth.Quota{Name: "q", Max: berth.Resources{"cpu": 3000}}}).Admit("j2")
	assert.Equal(t, []int64{4000, 3000}, []int64{capped.Requested, capped.Limit})

	assert.Equal(t, "closed", stage(t, opening{}).PreEnqueue("j2").Code)
	assert.Negative(t, stage(t, jobOrder(func(a, b int) int { return b - a })).CompareJobs("j2", "j1"))
}

func TestStageAsksAtTheTimeOfItsLastStep(t *testing.T) {
	for after, until := range map[time.Duration]time.Time{59 * time.Second: script.Start().Add(time.Minute), time.Minute: {}} {
		s := stage(t, cooldown.New(cooldown.WithDefault(time.Minute)), script.Step{Advance: after})
		assert.Equal(t, until, s.Evict(scheduler.Preempt, "j2", script.TaskName{Job: "j1", ID: "j1-0"}).Until)
	}
}

// fatal is a test that only takes note of its failure.
type fatal struct {
	testing.TB
	message string
}

func (f *fatal) Fatalf(format string, args ...any) { f.message = fmt.Sprintf(format, args...) }

func TestStageNamesWhatIsUnknown(t *testing.T) {
	test := &fatal{TB: t}
	stage(test, opening{}).FilterNode("j2", "elsewhere")
	assert.Equal(t, `asking about job "j2": there is no node "elsewhere"`, test.message)
}
