package store

import "slices"

// This file has all of a gang's arithmetic. A job is at its minimum when the tasks
// that run or have finished are enough both for the whole and for each group.

// A Need is the tasks that a job must start together next.
type Need struct {
	// Tasks is how many. It is at least the sum over Groups, and the rest may come from any group.
	Tasks int
	// Groups are those that are below a minimum of their own.
	Groups []GroupNeed
	// Extra says that the job has its minimum, so that it needs any one task.
	Extra bool
}

// A GroupNeed is how many of a [Need]'s tasks must be of one group.
type GroupNeed struct {
	Group *Group
	Tasks int
}

// Need returns what the job must start next, trials included.
func (j *Job) Need() Need {
	missing := j.Missing()
	need := Need{Tasks: max(missing, 1), Extra: missing <= 0}
	if j.hasRoles && !need.Extra {
		for _, g := range j.Groups {
			if short := j.GroupMissing(g); short > 0 {
				need.Groups = append(need.Groups, GroupNeed{g, short})
			}
		}
	}
	return need
}

// Of returns how many of the tasks must be of the group.
func (n Need) Of(g *Group) int {
	for _, part := range n.Groups {
		if part.Group == g {
			return part.Tasks
		}
	}
	return 0
}

// MetBy reports whether the tasks are as many as are needed, with enough of each group.
func (n Need) MetBy(tasks []*Task) bool {
	if len(tasks) != n.Tasks || len(n.Groups) == 0 {
		return len(tasks) == n.Tasks
	}
	have := make(map[*Group]int, len(n.Groups))
	for _, t := range tasks {
		have[t.Group]++
	}
	return !slices.ContainsFunc(n.Groups, func(part GroupNeed) bool { return have[part.Group] < part.Tasks })
}

// Needed returns one choice of unplaced tasks that meets the job's need, or fewer
// if it has too few: what each group needs, and the rest from the first groups.
func (j *Job) Needed() (tasks []*Task) {
	need := j.Need()
	tasks = slices.Grow(tasks, min(need.Tasks, j.Unplaced()))
	rest := need.Tasks
	for _, part := range need.Groups {
		rest -= part.Tasks
	}
	for _, g := range j.Groups {
		own, before := max(j.GroupMissing(g), 0), len(tasks)
		tasks = g.AppendUnplaced(tasks, own+rest)
		rest -= max(len(tasks)-before-own, 0)
	}
	return tasks
}

// Minimum returns how many tasks must be running or finished together.
func (j *Job) Minimum() int {
	if !j.hasRoles {
		return j.plainMinimum()
	}
	sum := 0
	for _, g := range j.Groups {
		sum += j.GroupMinimum(g)
	}
	return max(sum, int(j.minAvailable))
}

// plainMinimum is that of a job without roles.
func (j *Job) plainMinimum() int {
	if j.minAvailable > 0 {
		return int(j.minAvailable)
	}
	return j.Size + j.Departed
}

// counting returns how many tasks count toward the minimum.
func (j *Job) counting() int { return int(j.In[Running]+j.In[Finished]) + j.Departed }

// GroupMinimum returns how many of a group's tasks must be running or finished. It
// is zero for every group of a job in which none has a minimum of its own.
func (j *Job) GroupMinimum(g *Group) int {
	switch {
	case !j.hasRoles || g.Shape == nil:
		return 0
	case g.minAvailable > 0 || j.minAvailable > 0:
		return int(g.minAvailable)
	}
	return int(g.size) + j.departedFrom(g)
}

// departedFrom counts the group's tasks that finished and were then removed.
func (j *Job) departedFrom(g *Group) int { return j.DepartedByGroup[g.Name] }

// GroupMissing returns how many tasks a group is below its minimum. It is negative by those above.
func (j *Job) GroupMissing(g *Group) int {
	return j.GroupMinimum(g) - int(g.In[Running]+g.In[Finished]) - j.departedFrom(g)
}

// Missing returns how many tasks the job must start to be at its minimum. It is negative by the number of its extras.
func (j *Job) Missing() int {
	if j.hasRoles {
		return j.missingWithRoles()
	}
	return j.plainMinimum() - j.counting()
}

func (j *Job) missingWithRoles() int {
	missing, short := j.Minimum()-j.counting(), 0
	for _, g := range j.Groups {
		short += max(j.GroupMissing(g), 0)
	}
	if short > 0 {
		return max(missing, short)
	}
	return missing
}

// HasRoles reports whether any group has a minimum of its own.
func (j *Job) HasRoles() bool { return j.hasRoles }

// MayGoAlone reports whether a running task is an extra: without it, the job and its group keep their minimums.
func (j *Job) MayGoAlone(t *Task) bool {
	return j.Missing() < 0 && (!j.hasRoles || j.GroupMissing(t.Group) < 0)
}

// Unplaced counts the tasks that wait for a node.
func (j *Job) Unplaced() int { return int(j.In[Pending] + j.In[Claimed]) }

// Placed counts the tasks that hold room.
func (j *Job) Placed() int { return int(j.In[Running] + j.In[Leaving] + j.In[Stuck]) }

// Ready reports whether the job is to be started, and has the tasks to meet its need.
func (j *Job) Ready() bool {
	if j.Presence != Set || j.halted || j.Unplaced() < max(j.Missing(), 1) {
		return false
	}
	return !j.hasRoles || j.IncompleteGroup() == nil
}

// IncompleteGroup returns the first group that has too few tasks for its own minimum, or nil.
func (j *Job) IncompleteGroup() *Group {
	for _, g := range j.Groups {
		if j.GroupMissing(g) > int(g.In[Pending]+g.In[Claimed]) {
			return g
		}
	}
	return nil
}
