package berth

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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
	// Tasks above it are elastic extras. Zero means the sum of the groups'
	// minimums, where a group that gives none needs all of its tasks.
	MinAvailable int
	Groups       []Group

	// Grace is how long a task takes to stop. Its room is counted on for that
	// long plus the claim timeout.
	Grace time.Duration
	// MaxRetries is how many failures the job survives. One more makes it failed,
	// which stops its other tasks. Nil means that it never gives up.
	MaxRetries *int
	// RestartTogether makes the failure of one task stop the others, so that the gang restarts whole.
	RestartTogether bool
	// Suspended evicts the job's tasks. It has no demand meanwhile, and resumes in its old place in the queue.
	Suspended bool

	// Topology holds for all of the job's tasks together.
	Topology *Topology
	// Spread, Near and Avoid hold for each task of every group.
	Spread      []Spread
	Near, Avoid []Affinity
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

	// MinAvailable is how many of the group's tasks the job needs in order to start.
	MinAvailable int
	// Grace beats the job's own, unless it is zero.
	Grace time.Duration
	// Share is the part of one device that each task needs, in thousandths: see
	// [WholeDevice]. It fits only on a node that has the resource as devices.
	Share Resources
	// NodeTerms are alternatives. If there are any, a node must meet all the
	// requirements of one of them, as well as NodeSelector.
	NodeTerms       [][]Requirement
	NodePreferences []NodePreference
	// IgnoresCordon lets the tasks onto cordoned nodes, though not onto draining ones.
	IgnoresCordon bool
	// Topology holds for the group's tasks, within the job's own.
	Topology *Topology
	// Spread, Near and Avoid add to the job's own.
	Spread      []Spread
	Near, Avoid []Affinity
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
	if strings.Contains(j.Name, PartMark) {
		f.add("name", fmt.Sprintf("must not contain %q", PartMark))
	}
	if j.Quota != "" {
		f.requireName("quota", j.Quota)
	}
	if j.MinAvailable < 0 || j.MinAvailable > MaxTasks {
		f.add("minimum", fmt.Sprintf("%d is not between 0 and %d", j.MinAvailable, MaxTasks))
	}
	f.checkTime("submit time", j.Submitted)
	f.checkDuration("grace", j.Grace)
	if j.MaxRetries != nil && *j.MaxRetries < 0 {
		f.add("maximum of retries", fmt.Sprintf("%d is negative", *j.MaxRetries))
	}
	if len(j.Spread)+len(j.Near)+len(j.Avoid) > 0 {
		f.checkRelations("", j.Spread, j.Near, j.Avoid)
	}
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
	if j.Topology != nil {
		f.checkTopology("topology", j.Topology, tasks, j.MinAvailable)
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
	if g.MinAvailable < 0 || g.MinAvailable > MaxTasks {
		f.add(field("minimum"), fmt.Sprintf("%d is not between 0 and %d", g.MinAvailable, MaxTasks))
	} else if g.Count > 0 && g.MinAvailable > g.Count {
		f.add(field("minimum"), fmt.Sprintf("%d is more than the group's %d tasks", g.MinAvailable, g.Count))
	}
	if g.Grace != 0 {
		f.checkDuration(field("grace"), g.Grace)
	}
	if len(g.Share) > 0 {
		f.checkShare(field("share"), g.Share, g.Request)
	}
	if len(g.NodeTerms)+len(g.NodePreferences) > 0 {
		f.checkNodeTerms(field(""), g)
	}
	if g.Topology != nil {
		f.checkTopology(field("topology"), g.Topology, g.Count, g.MinAvailable)
	}
	if len(g.Spread)+len(g.Near)+len(g.Avoid) > 0 {
		f.checkRelations(field(""), g.Spread, g.Near, g.Avoid)
	}
	if len(g.NodeSelector) == 0 {
		return
	}
	var bad []string
	for key, values := range g.NodeSelector {
		if key == "" || len(values) == 0 {
			bad = append(bad, key)
		}
	}
	slices.Sort(bad)
	for _, key := range bad {
		f.add(field(fmt.Sprintf("node selector %q", key)), "needs a key and at least one value")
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
