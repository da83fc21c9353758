package scheduler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// racks sets a node of so many GPUs for each "block/rack/host".
func (h *host) racks(size int64, paths string) {
	for path := range strings.FieldsSeq(paths) {
		values := strings.Split(path, "/")
		labels := map[string]string{"block": values[0], "rack": values[1], "host": values[2]}
		require.NoError(h.t, h.SetNode(berth.Node{Name: values[2], Labels: labels, Allocatable: gpus(size)}))
	}
}

// fillers runs a job of one GPU on each of some hosts, the later ones younger.
func (h *host) fillers(hosts string) {
	for i, name := range strings.Fields(hosts) {
		j := job(fmt.Sprint(name, i), 0, 1, 1)
		j.Labels, j.Groups[0].NodeSelector = map[string]string{"app": "filler"}, map[string][]string{"host": {name}}
		h.submit(j)
		require.Len(h.t, h.after(time.Second).Binds, 1)
	}
}

func TestAJobThatWaitsSaysHowCloseItCame(t *testing.T) {
	levels := []string{"block", "rack"}
	filler := []berth.Requirement{{Key: "app", Operator: berth.In, Values: []string{"filler"}}}
	for want, edit := range map[string]func(*berth.Job){
		"rack b2/r7 has room for 3 of 4": func(j *berth.Job) { j.Topology = &berth.Topology{Levels: levels, Required: "rack"} },
		"rack b2/r7 has room for 3 of 4, and it waits for its preferred level until 2026-01-01T00:01:02Z": func(j *berth.Job) {
			j.Topology = &berth.Topology{Levels: levels, Preferred: "rack", Patience: time.Minute}
		},
		"the cluster has room for 2 of 4, in slices of 2 by host": func(j *berth.Job) {
			j.Topology = &berth.Topology{Slices: []berth.Slice{{Level: "host", Size: 2}}}
		},
		`on 3 nodes, the label "row" is missing`:                func(j *berth.Job) { j.Topology = &berth.Topology{Required: "row"} },
		`on 3 nodes, a task that it avoids has the same "rack"`: func(j *berth.Job) { j.Avoid = []berth.Affinity{{Key: "rack", Selector: filler}} },
		`no task that it must be near has the same "host"`:      func(j *berth.Job) { j.Near = []berth.Affinity{{Key: "host", Selector: filler}} },
		`the spread over "rack" would exceed its maximum skew`:  func(j *berth.Job) { j.Spread = []berth.Spread{{Key: "rack", MaxSkew: 1}} },
	} {
		h := newHost(t)
		h.racks(2, "b1/r7/a b2/r7/b b2/r7/c")
		h.fillers("a b")
		j := job("gang", 0, 4, 1)
		edit(&j)
		if j.Avoid != nil || j.Spread != nil {
			// These go by a label's value, and not by a path.
			h.racks(2, "b1/r1/a")
		}
		h.submit(j)
		require.Empty(t, h.cycle().Binds, want)
		require.Contains(t, h.Explain("gang").String(), want)
	}
}

func TestAShareThatWaitsSaysWhatIsFree(t *testing.T) {
	h := newHost(t)
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: gpus(4), Devices: []string{"gpu"}}))
	for i, share := range []int64{600, 700, 700, 700, 500} {
		h.submit(berth.Job{Name: fmt.Sprint("j", i), Groups: []berth.Group{{Count: 1, Share: gpus(share)}}})
	}
	h.submit(job("whole", 0, 1, 1))
	require.Len(t, h.cycle().Binds, 4)
	require.Contains(t, h.Explain("j4").String(), "1.3 GPUs are free, but at most 0.4 on one device")
	require.Contains(t, h.Explain("whole").String(), "1.3 GPUs are free, but no device is wholly free")
}

func TestEvictionKeepsToSlicesAndToEachGroupsDomain(t *testing.T) {
	rack := &berth.Topology{Required: "rack"}
	for name, c := range map[string]struct {
		edit    func(*berth.Job)
		victims int
	}{
		"slices": {func(j *berth.Job) { j.Topology = &berth.Topology{Slices: []berth.Slice{{Level: "rack", Size: 4}}} }, 7},
		"groups": {func(j *berth.Job) {
			j.Groups = []berth.Group{{Count: 4, Request: gpus(1), Topology: rack}, {Count: 4, Request: gpus(1), Topology: rack}}
		}, 7},
	} {
		// The youngest victims, and the idle room, are in racks that are too small.
		h := newHost(t)
		h.racks(2, "b/r/a b/r/b b/s/c b/s/d b/t/e b/u/f b/v/g b/w/h b/x/i b/y/j")
		h.fillers("a a b b c c d e e f f g g h h i j")
		j := job("gang", 1, 8, 1)
		c.edit(&j)
		h.submit(j)
		victims := evicted(h.after(time.Second))
		require.Len(t, victims, c.victims, "%s: %s", name, h.Explain("gang"))
		require.False(t, slices.ContainsFunc(victims, func(task string) bool { return task[0] > 'd' }), "%s: %v", name, victims)
	}
}

func TestAPluginCountsTasksByDomain(t *testing.T) {
	var racks []string
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.AddNodeFilterFn(func(s *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
			racks = racks[:0]
			for d := range s.Cluster().Domains("block", "rack") {
				racks = append(racks, fmt.Sprint(d.Path(), len(slices.Collect(d.Nodes()))))
			}
			fillers := s.Cluster().Count("rack", berth.Requirement{Key: "app", Operator: berth.In, Values: []string{"other", "filler"}})
			switch {
			case c.Task.Job().Name() != "gang":
			case s.Cluster().CountJob("rack", c.Task.Job()).Beside(c.Node) > 0:
				return scheduler.Refuse("one-a-rack").Incurable()
			case fillers.Beside(c.Node) > fillers.Least():
				return scheduler.Refuse("crowded").CausedBy(slices.Collect[cache.Task](fillers.TasksBeside(c.Node))...)
			}
			return scheduler.Allow
		})
	}))
	h.racks(4, "x/r/a x/r/b x/s/c y/t/d")
	h.fillers("c")
	h.submit(job("gang", 0, 2, 1))
	require.Equal(t, []string{"gang-0@a", "gang-1@d"}, placed(h.cycle()))
	require.Equal(t, []string{"x/r2", "x/s1", "y/t1"}, racks)
}
