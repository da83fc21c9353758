package scheduler_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A kueueCase is one of the cases that were taken from the tests of Kueue's topology-aware scheduling.
type kueueCase struct {
	Name, Kind     string
	Levels         []string
	Together, Fits bool
	Nodes          []struct {
		Name           string
		Labels         map[string]string
		Capacity, Used berth.Resources
		Cordoned       bool
		Taints         []berth.Taint
	}
	Groups []kueueGroup
}

type kueueGroup struct {
	Count               int
	Request             berth.Resources
	Required, Preferred string
	Slices              []berth.Slice
	Selector            map[string]string
	Tolerations         []berth.Toleration
	Placed, Kept, Lost  []kueueShare
}

type kueueShare struct {
	Domain []string
	Tasks  int
}

func tasksIn(shares []kueueShare, path []string) int {
	i := slices.IndexFunc(shares, func(s kueueShare) bool { return slices.Equal(s.Domain, path) })
	if i < 0 {
		return 0
	}
	return shares[i].Tasks
}

// domainsUsed counts the domains of each level that some paths are in.
func domainsUsed(paths [][]string, levels int) []int {
	used, seen := make([]int, levels), map[string]bool{}
	for _, path := range paths {
		for depth := range levels {
			if key := strings.Join(path[:depth+1], "/"); !seen[key] {
				seen[key] = true
				used[depth]++
			}
		}
	}
	return used
}

func (c *kueueCase) job(name string, groups []kueueGroup) berth.Job {
	j := berth.Job{Name: name}
	for i, g := range groups {
		group := berth.Group{Name: fmt.Sprint("g", i), Count: g.Count, Request: g.Request, Tolerations: g.Tolerations, NodeSelector: map[string][]string{}}
		for key, value := range g.Selector {
			group.NodeSelector[key] = []string{value}
		}
		j.Topology = &berth.Topology{Levels: c.Levels, Required: g.Required, Preferred: g.Preferred}
		if len(groups) == 1 {
			j.Topology.Slices = g.Slices
		} else if g.Slices != nil {
			group.Topology = &berth.Topology{Slices: g.Slices}
		}
		j.Groups = append(j.Groups, group)
	}
	return j
}

// setNodes sets the nodes with the room that the case leaves them, and returns the path of each.
func (c *kueueCase) setNodes(h *host) map[string][]string {
	paths, repaired := map[string][]string{}, c.Groups[0]
	for _, n := range c.Nodes {
		for _, level := range c.Levels {
			paths[n.Name] = append(paths[n.Name], n.Labels[level])
		}
		room := berth.Resources{}
		for name, amount := range n.Capacity {
			room[name] = max(amount-n.Used[name], 0) + int64(tasksIn(repaired.Kept, paths[n.Name]))*repaired.Request[name]
		}
		cordoned := n.Cordoned || tasksIn(repaired.Lost, paths[n.Name]) > 0
		require.NoError(h.t, h.SetNode(berth.Node{Name: n.Name, Labels: n.Labels, Allocatable: room, Cordoned: cordoned, Taints: n.Taints}))
	}
	return paths
}

// submitKept sets a job whose kept tasks run and whose lost ones wait, and returns the paths of those that run.
func (c *kueueCase) submitKept(h *host, j berth.Job, paths map[string][]string) (running [][]string) {
	j.MinAvailable, j.Groups[0].Count = j.Groups[0].Count, 0
	h.submit(j)
	var nodes []string
	for _, n := range c.Nodes {
		nodes = append(nodes, slices.Repeat([]string{n.Name}, tasksIn(c.Groups[0].Kept, paths[n.Name]))...)
	}
	for i := range j.MinAvailable {
		task := berth.Task{ID: fmt.Sprint("t", i), Job: j.Name, Group: "g0"}
		if i < len(nodes) {
			task.Node, running = nodes[i], append(running, paths[nodes[i]])
		}
		require.NoError(h.t, h.SetTask(task))
	}
	return running
}

func (c *kueueCase) run(t *testing.T, opts ...scheduler.Option) {
	h := newHost(t, opts...)
	paths := c.setNodes(h)
	jobs := slices.Collect(slices.Chunk(c.Groups, 1))
	if c.Together {
		jobs = [][]kueueGroup{c.Groups}
	}
	fits := true
	for i, groups := range jobs {
		j := c.job(fmt.Sprint("j", i), groups)
		var ours, theirs [][]string
		switch {
		case c.Kind == "invalid":
			require.Error(t, h.SetJob(j))
			return
		case groups[0].Kept != nil:
			ours = c.submitKept(h, j, paths)
		default:
			h.submit(j)
		}
		binds := h.cycle().Binds
		for _, b := range binds {
			ours = append(ours, paths[b.Node])
		}
		for _, g := range groups {
			for _, share := range g.Placed {
				theirs = append(theirs, share.Domain)
			}
		}
		fits = fits && len(binds) > 0
		if theirs != nil && c.Kind != "balanced" {
			got, want := domainsUsed(ours, len(c.Levels)), domainsUsed(theirs, len(c.Levels))
			require.LessOrEqual(t, slices.Compare(got, want), 0, "domains of each level: %v, and Kueue's %v", got, want)
		}
	}
	require.Equal(t, c.Fits, fits)
}

func TestTopologyDoesAsWellAsKueue(t *testing.T) {
	data := os.Getenv("BERTH_DATA")
	if data == "" {
		t.Skip("BERTH_DATA does not name the folder that has vectors/topology.json")
	}
	text, err := os.ReadFile(filepath.Join(data, "vectors", "topology.json"))
	require.NoError(t, err)
	var file struct{ Cases []kueueCase }
	require.NoError(t, json.Unmarshal(text, &file))
	require.NotEmpty(t, file.Cases)
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			c.run(t)
			c.run(t, scheduler.WithoutShortcuts())
		})
	}
}
