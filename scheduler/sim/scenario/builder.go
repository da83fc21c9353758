package scenario

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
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

// names knows what each name in a file stands for, without listing the copies.
type names struct {
	plain  map[string]bool
	copies map[string]int
}

func (n *names) add(name string, copies int) {
	if n.plain == nil {
		n.plain, n.copies = map[string]bool{}, map[string]int{}
	}
	if copies == single {
		n.plain[name] = true
	} else {
		n.copies[name] = max(n.copies[name], copies)
	}
}

// original returns the name of which name is a copy.
func (n *names) original(name string) (string, bool) {
	dash := strings.LastIndexByte(name, '-')
	if dash < 0 {
		return "", false
	}
	i, err := strconv.Atoi(name[dash+1:])
	return name[:dash], err == nil && i < n.copies[name[:dash]] && strconv.Itoa(i) == name[dash+1:]
}

// lookup returns how many copies a name stands for, or single.
func (n *names) lookup(name string) (copies int, ok bool) {
	if _, isCopy := n.original(name); isCopy || n.plain[name] {
		return single, true
	}
	copies, ok = n.copies[name]
	return copies, ok
}

func copyNames(name string, copies int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if copies == single {
			yield(name)
		}
		for i := range copies {
			if !yield(name + "-" + strconv.Itoa(i)) {
				return
			}
		}
	}
}

func howMany(copies int) int64 {
	if copies == single {
		return 1
	}
	return int64(copies)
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
	b.spend(v, &b.copiedBytes, howMany(copies)*b.bytes(v.node), maxCopiedBytes, "bytes, with its copies written out,")
}

func (b *builder) node(v value) template[berth.Node] {
	t := readNode(v)
	b.nodes.add(t.name, t.copies)
	b.spendCopies(v, t.copies, &b.nodeCount, sim.MaxNodes, "nodes")
	return t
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
	var all []T
	for _, item := range v.list() {
		all = append(all, read(item))
	}
	return all
}

func (b *builder) workload(top func(string) value) *sim.Workload {
	nodes, quotas, jobs := readAll(top("nodes"), b.node), readAll(top("quotas"), b.quota), readAll(top("jobs"), b.job)
	events := readAll(top("events"), b.event)
	for i := range events {
		b.findTarget(&events[i])
	}
	w := &sim.Workload{}
	if until := top("until"); until.given() {
		w.Until = new(until.duration(0))
	}
	if b.tooLarge {
		return w
	}
	w.Nodes = expand(nodes, func(n *berth.Node) *string { return &n.Name })
	w.Quotas = expand(quotas, func(q *berth.Quota) *string { return &q.Name })
	w.Jobs = expand(jobs, func(j *sim.Job) *string { return &j.Name })
	for _, e := range events {
		for name := range copyNames(e.name, e.copies) {
			w.Events = append(w.Events, e.object.about(name))
		}
	}
	return w
}

// expand makes the copies of templates. A name that two of them take is a fault.
func expand[T any](templates []template[T], nameOf func(*T) *string) []T {
	var total int64
	for _, t := range templates {
		total += howMany(t.copies)
	}
	all, lines := slices.Grow([]T(nil), int(total)), make(map[string]int, total)
	for _, t := range templates {
		if t.name == "" || t.name == unnamed {
			continue
		}
		for name := range copyNames(t.name, t.copies) {
			if line, twice := lines[name]; twice {
				t.faultf("the name %s is already used on line %d", input.Quote(name), line)
				break
			}
			lines[name], all = t.line, append(all, t.object)
			*nameOf(&all[len(all)-1]) = name
		}
	}
	return all
}
