package store

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

func labelled(name string, gpus int64, labels map[string]string) berth.Node {
	n := plainNode(name, gpus)
	n.Labels = labels
	return n
}

func TestObstacle(t *testing.T) {
	tainted := labelled("d", 8, map[string]string{"pool": "closed"})
	tainted.Taints = []berth.Taint{{Key: "closed"}}
	cordoned := labelled("c", 8, map[string]string{"rack": "2"})
	cordoned.Cordoned = true
	nodes := []berth.Node{labelled("a", 8, map[string]string{"rack": "1"}), labelled("b", 8, map[string]string{"rack": "1"}), cordoned, tainted}
	in := func(key, value string) berth.Group {
		return berth.Group{Count: 1, NodeSelector: map[string][]string{key: {value}}}
	}
	of := func(groups ...berth.Group) berth.Job { return berth.Job{Groups: groups} }
	for name, c := range map[string]struct {
		job         berth.Job
		kind        ObstacleKind
		label       string
		asked, most int64
	}{
		"a cordon is not for ever": {job: of(times(3, whole(8)))},
		"only the minimum counts":  {job: berth.Job{MinAvailable: 3, Groups: []berth.Group{times(9, whole(8)), times(1, whole(99))}}},
		"too large":                {job: of(times(1, whole(16))), kind: TooLarge, asked: 16, most: 8},
		"no devices":               {job: of(times(1, share(500))), kind: TooLarge, asked: 500},
		"too many":                 {job: of(times(4, whole(5))), kind: TooMany, asked: 4, most: 3},
		"too much":                 {job: of(times(3, whole(8)), times(1, whole(1))), kind: TooMuch, asked: 25, most: 24},
		"no label":                 {job: of(in("rack", "7")), kind: NoLabel, label: "rack"},
		"no toleration":            {job: of(in("pool", "closed")), kind: NoToleration},
		"no domain": {
			job:  berth.Job{Topology: &berth.Topology{Required: "rack"}, Groups: []berth.Group{times(3, whole(8))}},
			kind: NoDomain, label: "rack", asked: 3, most: 2,
		},
		"too few domains": {
			job:  berth.Job{Avoid: []berth.Affinity{{Key: "rack"}}, Groups: []berth.Group{times(3, whole(1))}},
			kind: TooFewDomains, label: "rack", asked: 3, most: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nodes...)
			c.job.Name = "j"
			j := f.set(c.job)
			require.Equal(t, c.kind != 0, f.Impossible(j))
			if o := f.Obstacle(j); c.kind != 0 {
				assert.Equal(t, []any{c.kind, c.label, c.asked, c.most}, []any{o.Kind, o.Label, o.Asked, o.Most})
			}
		})
	}
}

func TestDemandLeavesOutWhatCannotStart(t *testing.T) {
	f := newFixture(t, plainNode("n", 8))
	demand := func() int64 { return f.Resource("gpu").In(f.DefaultQuota.Demanded()) }
	small := f.task("small", whole(8))
	f.task("large", whole(16))
	f.set(berth.Job{Name: "suspended", Suspended: true, Groups: []berth.Group{times(1, whole(1))}})
	assert.EqualValues(t, 8, demand())

	version := f.DemandVersion()
	assert.Empty(t, slices.Collect(f.DemandChangedSince(version)))
	f.nodes(plainNode("n", 16))
	assert.Equal(t, []*Quota{f.DefaultQuota}, slices.Collect(f.DemandChangedSince(version)))
	assert.EqualValues(t, 24, demand())

	f.BindAt(small, f.on())
	f.nodes(plainNode("n", 4))
	assert.EqualValues(t, 8, demand(), "a job that runs has its demand")
	f.Evict(small, "preempt", "")
	assert.Zero(t, demand())
}

func TestCapacityCountsWhatIsHeldOnCordonedNodes(t *testing.T) {
	n := deviceNode(8, 7)
	f := newFixture(t, n)
	f.Bind(f.task("j", whole(2)), f.Node("n"))
	assert.EqualValues(t, 7, f.Capacity(f.Resource("gpu")))
	n.Drain = &berth.Drain{}
	f.nodes(n)
	assert.EqualValues(t, 2, f.Capacity(f.Resource("gpu")))
}

func TestTheIndexOfKindsFindsWhatThePlainSearchDoes(t *testing.T) {
	f := newFixture(t)
	var odd []string
	for i := 1; i < 4*fewKinds; i += 2 {
		odd = append(odd, fmt.Sprint(i))
	}
	require := func(key string, operator berth.Operator, values ...string) berth.Requirement {
		return berth.Requirement{Key: key, Operator: operator, Values: values}
	}
	terms := [][][]berth.Requirement{
		{{require("host", berth.In, odd...)}},
		{{require("host", berth.NotIn, odd...)}},
		{{require("host", berth.In, "7", "8", "none"), require("pool", berth.In, "1")}},
		{{require("host", berth.In, "7")}, {require("host", berth.Gt, "50"), require("pool", berth.Exists)}},
	}
	for round := range 3 {
		for i := range 3 * fewKinds {
			f.nodes(labelled(fmt.Sprint(i), 1, map[string]string{"host": fmt.Sprint(i + 5*round), "pool": fmt.Sprint(i % 3)}))
		}
		f.RemoveNode("7")
		for i, alternatives := range terms {
			want := slices.DeleteFunc(slices.Collect(maps.Values(f.Kinds())), func(k *Kind) bool {
				return !slices.ContainsFunc(alternatives, func(term []berth.Requirement) bool {
					return !slices.ContainsFunc(term, func(r berth.Requirement) bool { return !r.Matches(k.Labels) })
				})
			})
			shape := f.task(fmt.Sprint("j", i), berth.Group{NodeTerms: alternatives}).Shape
			assert.ElementsMatch(t, want, slices.Collect(f.KindsFor(shape)), "round %d, terms %d", round, i)
		}
	}
}

func TestCapacityCountsWhatIsHeldOnUnhealthyDevices(t *testing.T) {
	f := newFixture(t, deviceNode(4))
	f.BindAt(f.task("whole", whole(2)), f.on(0, 1))
	f.BindAt(f.task("part", share(250)), f.on(2))
	f.nodes(deviceNode(4, 1, 2, 3))
	assert.EqualValues(t, 2250, f.Capacity(f.Resource("gpu").Exact()))
}
