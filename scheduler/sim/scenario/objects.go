package scenario

import (
	"cmp"
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// unnamed stands in for a faulty name, so that Validate does not report it again.
const unnamed = "?"

// single is the number of copies of something that has its plain name.
const single = -1

// A template is a node or job as it is written, before its copies are made.
type template[T any] struct {
	value
	name   string
	copies int
	object T
}

func readNode(v value) template[berth.Node] {
	f := v.fields("name", "copies", "resources", "labels", "taints", "cordoned")
	t := template[berth.Node]{value: v, name: f("name").name(), copies: int(f("copies").whole(single, 0, sim.MaxNodes))}
	t.object = berth.Node{
		Name:        cmp.Or(t.name, unnamed),
		Allocatable: f("resources").resources(),
		Labels:      f("labels").labels(),
		Cordoned:    f("cordoned").flag(false),
	}
	for item := range f("taints").list() {
		f := item.fields("key", "value", "effect")
		t.object.Taints = append(t.object.Taints, berth.Taint{Key: f("key").text(), Value: f("value").text(), Effect: f("effect").effect()})
	}
	v.check(t.object.Validate())
	return t
}

func readQuota(v value) berth.Quota {
	f := v.fields("name", "parent", "min", "max", "weight", "lend")
	q := berth.Quota{
		Name:   cmp.Or(f("name").name(), unnamed),
		Parent: f("parent").reference(),
		Min:    f("min").resources(),
		Max:    f("max").resources(),
		NoLend: !f("lend").flag(true),
	}
	if weight := f("weight"); weight.given() && weight.node.Kind == yaml.MappingNode {
		q.Weights = weight.resources()
	} else if weight.given() {
		q.Weight = new(weight.whole(0, 0, math.MaxInt64))
	}
	v.check(q.Validate())
	return q
}

func readJob(v value) template[sim.Job] {
	f := v.fields("name", "copies", "at", "quota", "priority", "preemptible", "tasks", "minAvailable", "resources",
		"nodeSelector", "tolerations", "groups", "runtime", "grace", "labels", "annotations")
	t := template[sim.Job]{value: v, name: f("name").name(), copies: int(f("copies").whole(single, 0, sim.MaxJobs))}
	t.object = sim.Job{
		Job: berth.Job{
			Name:           cmp.Or(t.name, unnamed),
			Priority:       int(f("priority").whole(0, math.MinInt, math.MaxInt)),
			Quota:          f("quota").reference(),
			NonPreemptible: !f("preemptible").flag(true),
			MinAvailable:   int(f("minAvailable").whole(0, 0, berth.MaxTasks)),
			Labels:         f("labels").labels(),
			Annotations:    f("annotations").labels(),
			Groups:         readGroups(f),
		},
		At:      f("at").duration(0),
		Runtime: f("runtime").duration(sim.Forever),
		Grace:   f("grace").duration(0),
	}
	v.check(t.object.Validate())
	return t
}

// readGroups reads a job's list of groups, or else the job as its one group.
func readGroups(job func(string) value) []berth.Group {
	var groups []berth.Group
	for item := range job("groups").list() {
		f := item.fields("name", "tasks", "resources", "nodeSelector", "tolerations", "labels", "annotations")
		g := readGroup(f)
		if f("name").given() {
			g.Name = f("name").name()
		}
		g.Labels, g.Annotations = f("labels").labels(), f("annotations").labels()
		groups = append(groups, g)
	}
	if groups == nil {
		return []berth.Group{readGroup(job)}
	}
	for _, key := range []string{"tasks", "resources", "nodeSelector", "tolerations"} {
		if job(key).given() {
			job(key).faultf("a job with groups gives this in each group")
		}
	}
	return groups
}

func readGroup(f func(string) value) berth.Group {
	g := berth.Group{
		Count:        int(f("tasks").whole(1, 1, berth.MaxTasks)),
		Request:      f("resources").resources(),
		NodeSelector: mapOf(f("nodeSelector"), entry.texts),
	}
	for item := range f("tolerations").list() {
		f := item.fields("key", "value", "effect")
		g.Tolerations = append(g.Tolerations, berth.Toleration{
			Key: f("key").text(), Value: f("value").text(), AnyValue: !f("value").given(), Effect: f("effect").effect(),
		})
	}
	return g
}
