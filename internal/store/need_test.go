package store

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth"
)

func TestNeed(t *testing.T) {
	// The job has 2 tasks of the group a, and 4 of b.
	for name, c := range map[string]struct {
		job, a, b    int
		runA, runB   int
		minimum      int
		need         string
		aMayGo, bMay bool
	}{
		"no minimum is all":              {minimum: 6, need: "6 tasks"},
		"the job's alone":                {job: 3, runB: 1, minimum: 3, need: "2 tasks"},
		"any extra may go":               {job: 3, runA: 1, runB: 3, minimum: 3, need: "an extra", aMayGo: true, bMay: true},
		"other groups need all":          {b: 1, minimum: 3, need: "3 tasks, 2 of a, 1 of b"},
		"the rest from any":              {job: 4, a: 1, minimum: 4, need: "4 tasks, 1 of a"},
		"groups add up beyond the job's": {job: 1, a: 1, b: 2, minimum: 3, need: "3 tasks, 1 of a, 2 of b"},
		"extras do not fill a role":      {job: 2, a: 1, runB: 4, minimum: 2, need: "1 tasks, 1 of a"},
		"a role keeps its last":          {job: 2, a: 1, runA: 1, runB: 2, minimum: 2, need: "an extra", bMay: true},
		"the whole keeps its last":       {job: 3, a: 1, runA: 2, runB: 1, minimum: 3, need: "an extra"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, plainNode("n", 0))
			j := f.set(berth.Job{Name: "j", MinAvailable: c.job, Groups: []berth.Group{
				{Name: "a", Count: 2, MinAvailable: c.a}, {Name: "b", Count: 4, MinAvailable: c.b},
			}})
			a, b := j.Groups[0].Tasks, j.Groups[1].Tasks
			for _, task := range append(a[:c.runA:c.runA], b[:c.runB]...) {
				f.TryPlaceAt(task, f.on())
			}
			assert.Equal(t, c.minimum, j.Minimum())
			assert.Equal(t, c.need, j.Need().String())
			assert.Equal(t, c.aMayGo, j.MayGoAlone(a[0]))
			assert.Equal(t, c.bMay, j.MayGoAlone(b[0]))
			assert.True(t, j.Need().MetBy(j.Needed()))
			assert.False(t, j.Need().MetBy(j.Needed()[1:]))
		})
	}
}

func TestAGroupWithTooFewTasksIsIncomplete(t *testing.T) {
	f := newFixture(t)
	j := f.set(berth.Job{Name: "j", MinAvailable: 2, Groups: []berth.Group{{Name: "leader", MinAvailable: 1}, {Name: "workers"}}})
	for _, id := range []string{"x", "y"} {
		assert.NoError(t, f.SetTask(&berth.Task{Job: "j", Group: "workers", ID: id}))
	}
	assert.False(t, j.Ready())
	assert.False(t, j.Need().MetBy(j.Groups[1].Tasks))
	assert.Equal(t, "leader", j.IncompleteGroup().Name)

	assert.NoError(t, f.SetTask(&berth.Task{Job: "j", Group: "leader", ID: "z", Finished: true}))
	f.RemoveTask("j", "z")
	assert.True(t, j.Ready(), "a leader that has finished still counts")
}

func TestAJobOfManyGroupsFindsItsTasks(t *testing.T) {
	f := newFixture(t)
	spec := berth.Job{Name: "j", Groups: make([]berth.Group, 2*manyGroups)}
	j := f.set(spec)
	for _, group := range []string{"3", "12"} {
		assert.NoError(t, f.SetTask(&berth.Task{Job: "j", Group: group, ID: "moves"}))
		assert.Equal(t, group, j.Task("moves").Group.Name)
	}
	assert.NoError(t, f.SetTask(&berth.Task{Job: "j", ID: "removed"}))
	f.RemoveTask("j", "removed")
	assert.Nil(t, j.Task("removed"))
	spec.Groups = spec.Groups[:manyGroups]
	f.set(spec)
	assert.Nil(t, j.Task("moves"), "it went with its group")
}
