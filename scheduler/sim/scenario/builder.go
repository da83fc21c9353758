package scenario

import (
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// maxEvents bounds the events, with one for each copy that an event names.
const maxEvents = 2_000_000

// A builder makes the workload. It reads all templates and weighs them against
// the limits before it makes the first copy.
type builder struct {
	ruler
	nodes, quotas, jobs             names
	nodeCount, jobCount, eventCount int64
	taskCount, copiedBytes          int64
	tooLarge                        bool
}

// spend adds to a total, and notes the first place at which a limit is passed.
func (b *builder) spend(v value, total *int64, more, limit int64, what string) {
	if *total += more; *total > limit && !b.tooLarge {
		b.tooLarge = true
		v.faultf("the scenario has more %s than the limit of %d", what, limit)
	}
}

func (b *builder) spendCopies(v value, copies int, total *int64, limit int64, what string) {
	b.spend(v, total, howMany(copies), limit, what)
	b.spendBytes(v, copies)
}

func (b *builder) spendBytes(v value, copies int) {
	b.spend(v, &b.copiedBytes, howMany(copies)*b.bytes(v.node), maxCopiedBytes, "bytes, with its copies written out,")
}

func (b *builder) node(v value) template[berth.Node] {
	t := readNode(v)
	b.addNodes(t)
	return t
}

func (b *builder) addNodes(t template[berth.Node]) {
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
	q := readQuota(v)
	b.quotas.add(q.Name, single)
	return template[berth.Quota]{value: v, name: q.Name, copies: single, object: q}
}

func readAll[T any](v value, read func(value) T) []T {
	all := make([]T, 0, v.size())
	for item := range v.list() {
		all = append(all, read(item))
	}
	return all
}

// A draft is a workload before its copies are made.
type draft struct {
	nodes  []template[berth.Node]
	quotas []template[berth.Quota]
	jobs   []template[sim.Job]
	events []template[change]
	until  *time.Duration
}

func (b *builder) draft(top func(string) value) *draft {
	d := &draft{
		nodes: readAll(top("nodes"), b.node), quotas: readAll(top("quotas"), b.quota),
		jobs: readAll(top("jobs"), b.job), events: readAll(top("events"), b.event),
	}
	for i := range d.events {
		b.findNodes(&d.events[i])
	}
	for i := range d.events {
		b.findTarget(&d.events[i])
	}
	if until := top("until"); until.given() {
		d.until = new(until.duration(0))
	}
	checkNames(d.nodes)
	checkNames(d.quotas)
	checkNames(d.jobs)
	d.checkTotals()
	d.checkQuotas(top("quotas"))
	return d
}

// workload makes the copies, of a draft that has no fault.
func (d *draft) workload() *sim.Workload {
	warnings := d.adaptTaints()
	w := &sim.Workload{
		Nodes:    expand(d.nodes, func(n *berth.Node) *string { return &n.Name }),
		Quotas:   expand(d.quotas, func(q *berth.Quota) *string { return &q.Name }),
		Jobs:     expand(d.jobs, func(j *sim.Job) *string { return &j.Name }),
		Until:    d.until,
		Warnings: warnings,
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
