package form

import (
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
)

var (
	tasks        = Whole(1, 1, berth.MaxTasks)
	minimum      = Whole(0, 0, berth.MaxTasks)
	retries      = Optional(Whole(0, 0, math.MaxInt32))
	groups       = listOf(Object(group))
	labelValues  = byName(Texts)
	nodeSelector = Type[map[string][]string]{Read: readNodeSelector, Write: labelValues.Write, IsDefault: labelValues.IsDefault}
	tolerations  = listOf(Object(toleration))
	optionalText = Optional(Text)
)

// Job has the keys of a job.
func Job(f *Form, j *berth.Job) {
	Key(f, "name", &j.Name, Name)
	Key(f, "at", &j.Submitted, Time)
	Key(f, "quota", &j.Quota, Reference)
	Key(f, "priority", &j.Priority, Integer)
	Key(f, "preemptible", &j.NonPreemptible, unless)
	Key(f, "minAvailable", &j.MinAvailable, minimum)
	if f.In != nil {
		j.Groups = readGroups(f)
	} else {
		writeGroups(f, j.Groups)
	}
	Key(f, "grace", &j.Grace, Duration)
	Key(f, "maxRetries", &j.MaxRetries, retries)
	Key(f, "restartTogether", &j.RestartTogether, Flag)
	Key(f, "suspended", &j.Suspended, Flag)
	Key(f, "topology", &j.Topology, topology)
	Key(f, "spread", &j.Spread, spreads)
	Key(f, "near", &j.Near, affinities)
	Key(f, "avoid", &j.Avoid, affinities)
	Key(f, "labels", &j.Labels, labels)
	Key(f, "annotations", &j.Annotations, labels)
}

func group(f *Form, g *berth.Group) {
	Key(f, "name", &g.Name, Reference)
	demand(f, g)
	overrides(f, g)
}

// demand has the keys of a group that a job of one group may give as its own.
func demand(f *Form, g *berth.Group) {
	Key(f, "tasks", &g.Count, tasks)
	Key(f, "resources", &g.Request, resources)
	Key(f, "share", &g.Share, shares)
	Key(f, "nodeSelector", &g.NodeSelector, nodeSelector)
	Key(f, "nodeTerms", &g.NodeTerms, nodeTerms)
	Key(f, "nodePreferences", &g.NodePreferences, nodePreferences)
	Key(f, "tolerations", &g.Tolerations, tolerations)
	Key(f, "ignoresCordon", &g.IgnoresCordon, Flag)
}

// overrides has the keys of a group that a job has too.
func overrides(f *Form, g *berth.Group) {
	Key(f, "minAvailable", &g.MinAvailable, minimum)
	Key(f, "grace", &g.Grace, Duration)
	Key(f, "topology", &g.Topology, topology)
	Key(f, "spread", &g.Spread, spreads)
	Key(f, "near", &g.Near, affinities)
	Key(f, "avoid", &g.Avoid, affinities)
	Key(f, "labels", &g.Labels, labels)
	Key(f, "annotations", &g.Annotations, labels)
}

// readGroups reads a job's list of groups, or else the job as its one group.
func readGroups(f *Form) []berth.Group {
	written := f.In.Get("groups")
	list := groups.Read(f.Dialect, written)
	only := make([]berth.Group, 1)
	before := f.In.Taken()
	demand(f, &only[0])
	if len(list) == 0 && (f.Strict || !written.Given()) {
		return only
	}
	if f.In.Taken() > before {
		written.Faultf("a job with groups gives tasks, resources, share, tolerations and the choice of nodes in each group")
	}
	return list
}

func writeGroups(f *Form, list []berth.Group) {
	if len(list) == 1 && list[0].Name == "" && len(Object(overrides).Write(f.Dialect, list[0]).Content) == 0 {
		demand(f, &list[0])
	} else {
		f.out = append(f.out, TextNode("groups"), groups.Write(f.Dialect, list))
	}
}

// toleration has no "value" where it matches any.
func toleration(f *Form, t *berth.Toleration) {
	var value *string
	if !t.AnyValue {
		value = &t.Value
	}
	Key(f, "key", &t.Key, Text)
	Key(f, "value", &value, optionalText)
	Key(f, "effect", &t.Effect, effect)
	t.AnyValue = value == nil
	if value != nil {
		t.Value = *value
	}
}

// readNodeSelector reads a mapping from each label to the values that it may have, and says where requirements go.
func readNodeSelector(d Dialect, v yamldoc.Value) map[string][]string {
	if v.Is(yaml.SequenceNode) {
		v.Faultf("want a mapping of labels to values, not a list; requirements go under nodeTerms, as in nodeTerms: [[{key: a, operator: Exists}]]")
		return nil
	}
	return labelValues.Read(d, v)
}
