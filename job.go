package berth

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/berth/berth/internal/exact"
)

// A Job is a gang of tasks that start together.
//
// A job either counts its tasks or names them. If any group has a Count, Berth
// names the tasks, and one that exits waits again. If none has, the host adds
// each [Task] itself, and one that exits is gone.
type Job struct {
	Name string
	// Priority orders jobs: larger goes first, and may preempt smaller.
	Priority int
	// Submitted orders jobs of one priority. Zero means the time of the first
	// cycle that sees the job.
	Submitted time.Time
	// Quota names a leaf of the quota tree. Jobs that name none share a default quota.
	Quota string
	// NonPreemptible keeps the job's tasks from ever being victims.
	NonPreemptible bool
	Labels         map[string]string
	Annotations    map[string]string
	// MinAvailable is the gang's minimum: how many tasks must start together.
	// Zero means all of them. Tasks above it are elastic extras.
	MinAvailable int
	Groups       []Group
}

// A Group is those tasks of a job that are alike.
type Group struct {
	// Name tells the groups of a job apart. See [Job.GroupName] for the default.
	Name string
	// Count is how many tasks the group has. It may change while the job runs.
	// Their IDs are "job-0", "job-1" and so on, or "job-group-0" where the group
	// has a name.
	Count int
	// Request is what each task needs.
	Request Resources
	// NodeSelector gives, for each label key, the values that a node may have.
	NodeSelector map[string][]string
	Tolerations  []Toleration
	// Labels and Annotations beat the job's own.
	Labels      map[string]string
	Annotations map[string]string
}

// GroupName returns the name of group i. A group without one is known by its
// position: "" for the first, then "1", "2" and so on.
func (j Job) GroupName(i int) string {
	if name := j.Groups[i].Name; name != "" || i == 0 {
		return name
	}
	return strconv.Itoa(i)
}

// Validate returns an error that lists every fault of the job, or nil.
func (j Job) Validate() error {
	f := faults{kind: "job", name: j.Name}
	f.requireName("name", j.Name)
	if j.Quota != "" {
		f.requireName("quota", j.Quota)
	}
	if j.MinAvailable < 0 || j.MinAvailable > MaxTasks {
		f.add("minimum", fmt.Sprintf("%d is not between 0 and %d", j.MinAvailable, MaxTasks))
	}
	f.checkTime("submit time", j.Submitted)
	if n := len(j.Groups); n == 0 || n > MaxGroups {
		f.add("groups", fmt.Sprintf("there are %d, and must be between 1 and %d", n, MaxGroups))
		return f.err
	}
	tasks := 0
	for i := range j.Groups {
		f.checkGroup(i, &j.Groups[i])
		tasks += min(max(j.Groups[i].Count, 0), MaxTasks)
	}
	if len(j.Groups) > 1 {
		f.checkGroupsTogether(j, tasks)
	}
	return f.err
}

func (f *faults) checkGroup(i int, g *Group) {
	field := func(name string) string { return fmt.Sprintf("group %d: %s", i, name) }
	if g.Name != "" && nameFault(g.Name) != "" {
		f.requireName(field("name"), g.Name)
	}
	limit := MaxAmount
	if g.Count < 0 || g.Count > MaxTasks {
		f.add(field("count"), fmt.Sprintf("%d is not between 0 and %d", g.Count, MaxTasks))
	} else if g.Count > 1 {
		limit /= int64(g.Count)
	}
	if !g.Request.within(limit) {
		f.checkAmounts(field("request"), g.Request, limit)
	}
	if len(g.NodeSelector) == 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(g.NodeSelector)) {
		if key == "" || len(g.NodeSelector[key]) == 0 {
			f.add(field(fmt.Sprintf("node selector %q", key)), "needs a key and at least one value")
		}
	}
}

func (f *faults) checkGroupsTogether(j Job, tasks int) {
	if tasks > MaxTasks {
		f.add("groups", fmt.Sprintf("%d tasks are more than the limit of %d", tasks, MaxTasks))
	}
	seen, total := map[string]bool{}, Resources{}
	for i, g := range j.Groups {
		name := j.GroupName(i)
		if seen[name] {
			f.add(fmt.Sprintf("group %d: name", i), fmt.Sprintf("%q is used twice", name))
		}
		seen[name] = true
		for r, amount := range g.Request {
			total[r] = exact.Add(total[r], exact.Mul(max(amount, 0), int64(max(g.Count, 0))))
		}
	}
	for _, r := range slices.Sorted(maps.Keys(total)) {
		if total[r] > MaxAmount {
			f.add(fmt.Sprintf("request %q", r), "the sum over all groups would overflow")
		}
	}
}
