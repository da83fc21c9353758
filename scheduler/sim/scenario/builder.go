package scenario

import (
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

// Limits on a scenario.
const (
	maxFileBytes = 32 << 20
	maxMarks     = 2_000_000
	// maxCopiedBytes bounds the nodes and jobs when their copies are written out.
	maxCopiedBytes = 1 << 30
	// maxEvents bounds the events, with one for each copy that an event names.
	maxEvents = 2_000_000
)

// A builder makes the workload. It reads all templates and weighs them against
// the limits before it makes the first copy.
type builder struct {
	kinds                           []eventKind
	nodes, quotas, jobs             names
	nodeCount, jobCount, eventCount int64
	taskCount, copiedBytes          int64
	tooLarge                        bool
}

// spend adds to a total, and notes the first place at which a limit is passed.
func (b *builder) spend(v value, total *int64, more, limit int64, what string) {
	if *total += more; *total > limit && !b.tooLarge {
		b.tooLarge = true
		v.Faultf("the scenario has more %s than the limit of %d", what, limit)
	}
}

func (b *builder) spendCopies(v value, copies int, total *int64, limit int64, what string) {
	b.spend(v, total, howMany(copies), limit, what)
	b.spendBytes(v, copies)
}

func (b *builder) spendBytes(v value, copies int) {
	if copies == single {
		// The limits on the file bound it.
		return
	}
	b.spend(v, &b.copiedBytes, howMany(copies)*v.Extent().Bytes, maxCopiedBytes, "bytes, with its copies written out,")
}

func (b *builder) node(v value) template[node] {
	t := readNode(v)
	b.addNodes(t)
	return t
}

func (b *builder) addNodes(t template[node]) {
	b.nodes.add(t.name, t.copies)
	b.spendCopies(t.value, t.copies, &b.nodeCount, sim.MaxNodes, "nodes")
}

func (b *builder) job(v value) template[sim.Job] {
	t := readJob(v)
	b.jobs.add(t.name, t.copies)
	b.spendCopies(v, t.copies, &b.jobCount, sim.MaxJobs, "jobs")
	b.spend(v, &b.taskCount, howMany(t.copies)*int64(t.object.Tasks()), sim.MaxLiveTasks, "tasks")
	return t
}

func (b *builder) quota(v value) template[berth.Quota] {
	t := readQuota(v)
	b.quotas.add(t.name, single)
	return t
}

// A draft is a workload before its copies are made.
type draft struct {
	nodes  []template[node]
	quotas []template[berth.Quota]
	jobs   []template[sim.Job]
	events []template[change]
	until  *time.Duration
}

func (b *builder) draft(top *yamldoc.Fields) *draft {
	b.kinds = b.eventKinds()
	quotas := top.Get("quotas")
	d := &draft{
		nodes: yamldoc.ListOf(top.Get("nodes"), b.node), quotas: yamldoc.ListOf(quotas, b.quota),
		jobs: yamldoc.ListOf(top.Get("jobs"), b.job), events: yamldoc.ListOf(top.Get("events"), b.event),
	}
	for i := range d.events {
		b.findNodes(&d.events[i])
	}
	for i := range d.events {
		b.findSubject(&d.events[i])
	}
	if until := top.Get("until"); until.Given() {
		d.until = new(form.Duration.Read(dialect, until))
	}
	checkNames(d.nodes)
	checkNames(d.quotas)
	checkNames(d.jobs)
	d.checkCrashes(&b.jobs)
	d.checkTotals()
	d.checkQuotas(quotas)
	return d
}

// workload makes the copies, of a draft that has no fault.
func (d *draft) workload() *sim.Workload {
	w := &sim.Workload{
		Quotas: expand(d.quotas, func(q *berth.Quota) *string { return &q.Name }),
		Jobs:   expand(d.jobs, func(j *sim.Job) *string { return &j.Name }),
		Until:  d.until,
	}
	for _, t := range d.nodes {
		for name := range copyNames(t.name, t.copies) {
			n := t.object.Node
			n.Name = name
			w.Nodes = append(w.Nodes, n)
			if t.object.failBinds {
				w.FailBinds = append(w.FailBinds, name)
			}
		}
	}
	for _, e := range d.events {
		for name := range copyNames(e.name, e.copies) {
			w.Events = append(w.Events, e.object.about(name))
		}
	}
	return w
}

// expand makes the copies of templates.
func expand[T any](templates []template[T], nameOf func(*T) *string) []T {
	var total int64
	for _, t := range templates {
		total += howMany(t.copies)
	}
	all := slices.Grow([]T(nil), int(total))
	for _, t := range templates {
		for name := range copyNames(t.name, t.copies) {
			all = append(all, t.object)
			*nameOf(&all[len(all)-1]) = name
		}
	}
	return all
}
