package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// Facts are what the stories add up to.
type Facts struct {
	// WaitedFor has the seconds of waiting under each cause.
	WaitedFor map[string]float64
	// FailedBinds and Crashes count tasks, by node.
	FailedBinds, Crashes map[string]int
	// WholeDevices and Shares count the binds that name devices.
	WholeDevices, Shares int
	// Together and Split count the starts of gangs that have a topology, by its
	// narrowest level: those in one domain, and those in several.
	Together, Split map[string]int
}

func newFacts() Facts {
	return Facts{FailedBinds: map[string]int{}, Crashes: map[string]int{}, Together: map[string]int{}, Split: map[string]int{}}
}

func (j *Journal) count(d sim.Decision) {
	switch {
	case d.Op == sim.Fail:
		j.FailedBinds[d.Node]++
	case d.Crashed:
		j.Crashes[d.Node]++
	case d.Op != sim.Bind || len(d.Devices) == 0:
	case len(j.workload.Jobs[d.Index].Groups[d.Group].Share) > 0:
		j.Shares++
	default:
		j.WholeDevices++
	}
}

// nodeLabels has the last labels that each node is given.
type nodeLabels map[string]map[string]string

func newNodeLabels(w *sim.Workload) nodeLabels {
	labels := nodeLabels{}
	for i := range w.Nodes {
		labels[w.Nodes[i].Name] = w.Nodes[i].Labels
	}
	for _, e := range w.Events {
		if e.SetNode != nil {
			labels[e.SetNode.Name] = e.SetNode.Labels
		}
	}
	return labels
}

// levels returns the label keys, widest first, down to the narrowest by which a job
// wants to be placed.
func levels(job *berth.Job) []string {
	t := job.Topology
	if t == nil && len(job.Groups) == 1 {
		t = job.Groups[0].Topology
	}
	if t == nil {
		if spread := slices.Concat(job.Spread, job.Groups[0].Spread); len(spread) > 0 {
			return []string{spread[0].Key}
		}
		return nil
	}
	all := t.AllLevels()
	if i := slices.Index(all, cmp.Or(t.Preferred, t.Required)); i >= 0 {
		return all[:i+1]
	}
	return all
}

// spread says which domains a batch of binds is in, for a job that cares.
func (j *Journal) spread(job *sim.Job, b *batch) string {
	keys := levels(&job.Job)
	if len(keys) == 0 {
		return ""
	}
	var domains []string
	for node := range b.nodes {
		path := make([]string, len(keys))
		for i, key := range keys {
			path[i] = j.labels[node][key]
		}
		domains = append(domains, strings.Join(path, "/"))
	}
	slices.Sort(domains)
	domains = slices.Compact(domains)
	level, counts := keys[len(keys)-1], j.Together
	if len(domains) > 1 {
		counts = j.Split
	}
	if gathers := job.Topology != nil || job.Groups[0].Topology != nil; gathers && b.tasks > 1 {
		counts[level]++
	}
	return ", in " + level + " " + words.Some(domains[:min(len(domains), 4)], len(domains))
}
