package schedtest

import (
	"github.com/berth/berth/cache"
)

// A tally is a group's tasks that count toward its minimum, and that minimum.
type tally struct{ have, least int }

func (b *Books) tally(j *Job, group string, least int) tally {
	size, have := j.departed[group], j.departed[group]
	for t := range b.TasksOf(j.Name) {
		if t.Group != group || t.void {
			continue
		}
		if !t.Surplus {
			size++
		}
		if t.Phase == cache.Running || t.Phase == cache.Finished {
			have++
		}
	}
	if least == 0 && j.MinAvailable == 0 {
		least = size
	}
	return tally{have, least}
}

// Missing returns how many tasks the job is below its minimum and those of its groups. It is negative by the number of its extras.
func (b *Books) Missing(job string) int {
	j := b.Job(job)
	if j == nil {
		return 0
	}
	var have, short, spare int
	for i, g := range j.Groups {
		t := b.tally(j, j.GroupName(i), g.MinAvailable)
		have, short, spare = have+t.have, short+max(t.least-t.have, 0), spare+max(t.have-t.least, 0)
	}
	for group, departed := range j.departed {
		if groupOf(&j.Job, group) == nil {
			have, spare = have+departed, spare+departed
		}
	}
	if short > 0 {
		return max(short, j.MinAvailable-have)
	}
	return max(-spare, j.MinAvailable-have)
}

// MissingIn returns how many tasks a group is below its own minimum, or zero.
func (b *Books) MissingIn(job, group string) int {
	j := b.Job(job)
	if j == nil || groupOf(&j.Job, group) == nil {
		return 0
	}
	t := b.tally(j, group, groupOf(&j.Job, group).MinAvailable)
	return max(t.least-t.have, 0)
}

// reaches reports whether the job's tasks in these phases would make up its minimum and those of its groups.
func (b *Books) reaches(job string, phases ...cache.Phase) bool {
	j := b.Job(job)
	for i := range j.Groups {
		lacks := b.MissingIn(job, j.GroupName(i))
		for t := range b.TasksOf(job, phases...) {
			if t.Group == j.GroupName(i) {
				lacks--
			}
		}
		if lacks > 0 {
			return false
		}
	}
	return b.Count(job, phases...) >= b.Missing(job)
}
