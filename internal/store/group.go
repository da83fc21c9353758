package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Group is those tasks of a job that are alike.
type Group struct {
	Name string
	// Shape is nil for a group that the job no longer has, or does not have yet.
	Shape               *Shape
	Labels, Annotations map[string]string
	Parsed              *Parsed
	// Tasks are sorted by the length of their ID, then by ID, which puts counted ones in order.
	Tasks []*Task
	// In counts the tasks in each phase, trials included.
	In    [phases]int32
	rules *Rules
	// size counts the tasks that the job wants or has finished.
	size, minAvailable int32
	// waitingFrom is an index below which no task is pending or claimed.
	waitingFrom int32
	count       int32
	grace       time.Duration
}

// manyGroups is from where a job finds its groups and tasks by a map.
const manyGroups = 8

// A directory has all of a job's groups and tasks by name. It is made on demand, and dropped when the job is set anew.
type directory struct {
	groups map[string]*Group
	tasks  map[string]*Task
}

func (j *Job) lookUp() *directory {
	if j.directory() == nil {
		d := &directory{map[string]*Group{}, map[string]*Task{}}
		for _, g := range j.Groups {
			d.groups[g.Name] = g
		}
		for t := range j.Tasks() {
			d.tasks[t.ID] = t
		}
		j.rare().directory = d
	}
	return j.more.directory
}

// directory returns the job's directory, or nil if it has none at present.
func (j *Job) directory() *directory {
	if j.more == nil {
		return nil
	}
	return j.more.directory
}

func (j *Job) dropDirectory() {
	if j.more != nil {
		j.more.directory = nil
	}
}

func (j *Job) addGroup(g *Group) {
	j.Groups = append(j.Groups, g)
	if d := j.directory(); d != nil {
		d.groups[g.Name] = g
	}
}

// Task returns the job's task of that ID, or nil.
func (j *Job) Task(id string) *Task {
	if len(j.Groups) >= manyGroups {
		return j.lookUp().tasks[id]
	}
	for _, g := range j.Groups {
		if i, ok := g.find(id); ok {
			return g.Tasks[i]
		}
	}
	return nil
}

func (j *Job) group(name string) *Group {
	if len(j.Groups) >= manyGroups {
		return j.lookUp().groups[name]
	}
	for _, g := range j.Groups {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// CompareIDs orders the IDs of a group's tasks.
func CompareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

func (g *Group) find(id string) (int, bool) {
	if len(g.Tasks) == 1 && g.Tasks[0].ID == id {
		return 0, true
	}
	return slices.BinarySearchFunc(g.Tasks, id, func(t *Task, id string) int { return CompareIDs(t.ID, id) })
}

func (g *Group) insert(t *Task) {
	if d := t.Job.directory(); d != nil {
		d.tasks[t.ID] = t
	}
	i, _ := g.find(t.ID)
	g.Tasks, g.waitingFrom = slices.Insert(g.Tasks, i, t), min(g.waitingFrom, int32(i))
}

func (g *Group) remove(t *Task) {
	if d := t.Job.directory(); d != nil {
		delete(d.tasks, t.ID)
	}
	i, _ := g.find(t.ID)
	g.waitingFrom = min(g.waitingFrom, int32(i))
	if i >= len(g.Tasks)/2 {
		g.Tasks = slices.Delete(g.Tasks, i, i+1)
		return
	}
	// Tasks tend to go in order, so closing the gap from the front moves none.
	copy(g.Tasks[1:], g.Tasks[:i])
	g.Tasks[0], g.Tasks = nil, g.Tasks[1:]
}

// AppendUnplaced appends the first tasks that wait for a node, up to a limit.
func (g *Group) AppendUnplaced(list []*Task, limit int) []*Task {
	for _, t := range g.Tasks[g.waitingFrom:] {
		if limit == 0 {
			break
		}
		if t.Phase <= Claimed {
			list = append(list, t)
			limit--
		}
	}
	return list
}
