package berth

import (
	"fmt"
	"slices"
	"time"
)

// A Topology keeps tasks together. A domain is the nodes that share a path of
// label values from the widest level down, so rack r1 of block b1 is not rack r1
// of block b2. A node that lacks the label of any level is not used.
type Topology struct {
	// Levels are node label keys, widest first. See [Topology.AllLevels] for the default.
	Levels []string
	// Required is a level. All tasks are in one of its domains, or the job waits.
	Required string
	// Preferred is a level at or below Required. All tasks are in one of its
	// domains if they fit, and failing that in one of the level above, and so on.
	Preferred string
	// Patience is how long the job waits for a preferred domain before it goes wider.
	Patience time.Duration
	// Slices may nest: the size of a narrower one divides that of a wider one.
	Slices []Slice
}

// A Slice says that each domain of a level holds a multiple of so many tasks.
type Slice struct {
	Level string
	Size  int
}

// AllLevels returns Levels or, if there are none, the levels that Required,
// Preferred and Slices name, in that order.
func (t Topology) AllLevels() []string {
	if len(t.Levels) > 0 {
		return t.Levels
	}
	var levels []string
	add := func(level string) {
		if level != "" && !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	add(t.Required)
	add(t.Preferred)
	for _, s := range t.Slices {
		add(s.Level)
	}
	return levels
}

// A Spread evens tasks out over the values of a node label, as a topology spread
// constraint does in Kubernetes.
type Spread struct {
	// Key is the node label. Nodes that share a value of it are a domain.
	Key string
	// MaxSkew is how many more matching tasks a domain may have than the one with fewest. It is at least 1.
	MaxSkew int
	// Selector picks the tasks that count, foreign ones too, by their labels: those
	// of their job and group. Empty means the job's own tasks.
	Selector []Requirement
	// Soft makes it a score, which keeps no task off.
	Soft bool
	// MinDomains makes the fewest count as zero while there are fewer domains than this.
	MinDomains int
	// IgnoreSelector counts the domains of nodes that the group's node selector and terms rule out, too.
	IgnoreSelector bool
	// HonorTaints leaves out the nodes whose taints the group does not tolerate.
	HonorTaints bool
}

// An Affinity puts tasks near others, or away from them, as inter-pod affinity
// and anti-affinity do in Kubernetes.
type Affinity struct {
	// Key is the node label. Nodes that share a value of it are a domain.
	Key string
	// Selector picks the other tasks, as that of a [Spread] does.
	Selector []Requirement
	// Soft makes it a score, which keeps no task off.
	Soft bool
	// Weight is that of the score, up to [MaxWeight]. Zero means 1.
	Weight int
}

// checkTopology checks the topology of so many tasks with such a minimum. Either may be zero, for not known.
func (f *faults) checkTopology(field string, t *Topology, tasks, minimum int) {
	if len(t.Levels) > MaxLevels || len(t.Slices) > MaxLevels {
		f.add(field, fmt.Sprintf("it has more than %d levels or slices", MaxLevels))
		return
	}
	levels := t.AllLevels()
	if len(levels) == 0 {
		f.add(field, "it names no level")
	}
	for i, level := range levels {
		if level == "" {
			f.add(field+": levels", "a level must not be empty")
		} else if slices.Index(levels, level) < i {
			f.add(field+": levels", fmt.Sprintf("%q is listed twice", level))
		}
	}
	required, preferred := -1, -1
	if t.Required != "" {
		required = f.depthOf(field+": required", t.Required, levels)
	}
	if t.Preferred != "" {
		preferred = f.depthOf(field+": preferred", t.Preferred, levels)
	}
	if preferred >= 0 && preferred < required {
		f.add(field+": preferred", fmt.Sprintf("%q is above the required level %q", t.Preferred, t.Required))
	}
	f.checkDuration(field+": patience", t.Patience)
	if t.Patience > 0 && t.Preferred == "" {
		f.add(field+": patience", "there is no preferred level to wait for")
	}
	for i, s := range t.Slices {
		place := fmt.Sprintf("%s: slice %d", field, i)
		depth := f.depthOf(place, s.Level, levels)
		if depth >= 0 && depth < required {
			f.add(place, fmt.Sprintf("its level %q is above the required level %q", s.Level, t.Required))
		}
		if cause := s.sizeFault(tasks, minimum); cause != "" {
			f.add(place, cause)
		} else if depth >= 0 {
			f.checkNesting(place, s, t.Slices[:i], levels)
		}
	}
}

// depthOf returns the position of a level, or -1 for an unknown one, which is a fault.
func (f *faults) depthOf(field, level string, levels []string) int {
	depth := slices.Index(levels, level)
	if depth < 0 {
		f.add(field, fmt.Sprintf("the level %q is unknown: the levels are %q", level, levels))
	}
	return depth
}

func (s Slice) sizeFault(tasks, minimum int) string {
	switch {
	case s.Size < 1 || s.Size > MaxTasks:
		return fmt.Sprintf("the size %d is not between 1 and %d", s.Size, MaxTasks)
	case tasks%s.Size != 0:
		return fmt.Sprintf("the size %d does not divide the %d tasks", s.Size, tasks)
	case minimum%s.Size != 0:
		return fmt.Sprintf("the size %d does not divide the minimum of %d tasks", s.Size, minimum)
	}
	return ""
}

func (f *faults) checkNesting(field string, s Slice, earlier []Slice, levels []string) {
	for _, other := range earlier {
		wide, narrow := other, s
		if slices.Index(levels, s.Level) < slices.Index(levels, other.Level) {
			wide, narrow = s, other
		}
		if other.Level == s.Level {
			f.add(field, fmt.Sprintf("the level %q has two slices", s.Level))
		} else if other.Size > 0 && wide.Size%narrow.Size != 0 {
			f.add(field, fmt.Sprintf("the size %d at %q does not divide the size %d at %q", narrow.Size, narrow.Level, wide.Size, wide.Level))
		}
	}
}

func (f *faults) checkSpread(prefix string, list []Spread) {
	if !f.checkLength(prefix+"spread", len(list)) {
		return
	}
	for i, s := range list {
		field := fmt.Sprintf("%sspread %d", prefix, i)
		if s.Key == "" {
			f.add(field, "the key must not be empty")
		}
		if s.MaxSkew < 1 {
			f.add(field, fmt.Sprintf("the maximum skew is %d, and must be at least 1", s.MaxSkew))
		}
		if s.MinDomains < 0 {
			f.add(field, fmt.Sprintf("the minimum of domains, %d, is negative", s.MinDomains))
		}
		f.checkRequirements(field, s.Selector)
	}
}

func (f *faults) checkAffinities(name string, list []Affinity) {
	if !f.checkLength(name, len(list)) {
		return
	}
	for i, a := range list {
		field := fmt.Sprintf("%s %d", name, i)
		if a.Key == "" {
			f.add(field, "the key must not be empty")
		}
		if a.Weight < 0 || a.Weight > MaxWeight {
			f.add(field, fmt.Sprintf("the weight %d is not between 0 and %d", a.Weight, MaxWeight))
		}
		f.checkRequirements(field, a.Selector)
	}
}

func (f *faults) checkLength(field string, rules int) bool {
	if rules > MaxRules {
		f.add(field, fmt.Sprintf("%d rules are more than the limit of %d", rules, MaxRules))
	}
	return rules <= MaxRules
}

func (f *faults) checkRelations(prefix string, spread []Spread, near, avoid []Affinity) {
	f.checkSpread(prefix, spread)
	f.checkAffinities(prefix+"near", near)
	f.checkAffinities(prefix+"avoid", avoid)
}
