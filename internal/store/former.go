package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A FormerGroup is what other tasks must know of a group that has been removed, while
// its tasks leave. The host will not set it again after a restart, so it is stored.
type FormerGroup struct {
	Name   string
	Labels map[string]string
	Avoid  []berth.Affinity
}

// FormerGroups returns copies of the job's removed groups that have tasks, and labels or an avoid.
// Those of a removed job include its own labels and avoid.
func (j *Job) FormerGroups() (list []FormerGroup) {
	for _, g := range j.Groups {
		if g.Shape != nil || len(g.Tasks) == 0 {
			continue
		}
		former := FormerGroup{Name: g.Name, Labels: map[string]string{}, Avoid: g.rules.avoid()}
		if j.Presence == Removed {
			maps.Copy(former.Labels, j.Labels)
			former.Avoid = slices.Concat(j.rules.avoid(), former.Avoid)
		}
		maps.Copy(former.Labels, g.Labels)
		former.Avoid = keepAffinities(former.Avoid)
		if len(former.Labels) == 0 {
			former.Labels = nil
		}
		if len(former.Labels)+len(former.Avoid) > 0 {
			list = append(list, former)
		}
	}
	return list
}

// RestoreGroup adds a removed group of a restored job, before its tasks.
func (j *Job) RestoreGroup(former FormerGroup) {
	if j.group(former.Name) != nil {
		return
	}
	g := &Group{Name: former.Name, Parsed: unparsed, Labels: maps.Clone(former.Labels)}
	g.rules = groupRules(&berth.Group{Avoid: former.Avoid}, nil)
	j.hasRules = j.hasRules || g.rules != nil
	j.addGroup(g)
}
