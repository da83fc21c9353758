package scenario

import (
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/form"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// A change is an event that may be about each copy of a node or job.
type change struct {
	sim.Event
	// among, unless nil, has the names of which the template's must be one, and kind says what they name.
	among *names
	kind  string
	// subject, unless nil, returns the field of an event that holds the name.
	subject func(*sim.Event) *string
}

func (c change) about(name string) sim.Event {
	e := c.Event
	if e.SetNode != nil {
		e.SetNode = new(*e.SetNode)
	}
	if c.subject != nil {
		*c.subject(&e) = name
	}
	return e
}

// An eventKind is a key of an event, and how its value is read.
type eventKind struct {
	key  string
	read func(*template[change], value)
}

func (b *builder) eventKinds() []eventKind {
	naming := func(kind string, among *names, subject func(*sim.Event) *string) func(*template[change], value) {
		return func(t *template[change], v value) {
			t.name = form.Name.Read(dialect, v)
			t.object.among, t.object.kind, t.object.subject = among, kind, subject
			*subject(&t.object.Event) = t.name
		}
	}
	drainNode := naming("node", &b.nodes, func(e *sim.Event) *string { return &e.DrainNode })
	return []eventKind{
		{"setNode", b.setNode},
		{"setQuota", func(t *template[change], v value) { t.object.SetQuota = new(b.quota(v).object) }},
		{"removeNode", naming("node", &b.nodes, func(e *sim.Event) *string { return &e.RemoveNode })},
		{"removeQuota", naming("quota", &b.quotas, func(e *sim.Event) *string { return &e.RemoveQuota })},
		{"removeJob", naming("job", &b.jobs, func(e *sim.Event) *string { return &e.RemoveJob })},
		{"evictJob", naming("job", &b.jobs, func(e *sim.Event) *string { return &e.EvictJob })},
		{"suspendJob", naming("job", &b.jobs, func(e *sim.Event) *string { return &e.SuspendJob })},
		{"resumeJob", naming("job", &b.jobs, func(e *sim.Event) *string { return &e.ResumeJob })},
		{"drainNode", func(t *template[change], v value) { drainNode(t, readDrain(v, &t.object.Drain)) }},
		{"crashTask", func(t *template[change], v value) { t.object.CrashTask = v.Text() }},
		{"restart", func(t *template[change], v value) { t.object.Restart = v.Flag(false) }},
	}
}

func (b *builder) event(v value) template[change] {
	before := v.File().Faults()
	f := v.Fields()
	t := template[change]{value: v, copies: single}
	t.object.At = form.Duration.Read(dialect, f.Get("at"))
	given := 0
	for _, kind := range b.kinds {
		if arg := f.Get(kind.key); arg.Given() {
			given++
			kind.read(&t, arg)
		}
	}
	f.Done()
	if given > 1 || given == 0 && v.File().Faults() == before {
		var keys []string
		for _, kind := range b.kinds {
			keys = append(keys, kind.key)
		}
		v.Faultf("an event has exactly one of %s", strings.Join(keys, ", "))
	}
	return t
}

func (b *builder) setNode(t *template[change], v value) {
	n := readNode(v)
	if n.copies != single {
		b.addNodes(n)
	}
	warnOfNoExecute(v, &n.object.Node)
	t.name, t.copies = n.name, n.copies
	t.object.SetNode, t.object.FailBinds = &n.object.Node, n.object.failBinds
	t.object.subject = func(e *sim.Event) *string { return &e.SetNode.Name }
}

// readDrain reads {name, deadline} or a bare name, and returns where the name is.
func readDrain(v value, drain *berth.Drain) value {
	if v.Len() == 0 {
		return v
	}
	f := form.Form{Dialect: dialect, In: v.Fields()}
	defer f.In.Done()
	form.Drain(&f, drain)
	return f.In.Get("name")
}

// findNodes looks up what a setNode without copies of its own replaces. Any other
// name is a new node.
func (b *builder) findNodes(t *template[change]) {
	if t.object.SetNode == nil || t.copies != single {
		return
	}
	if copies, known := b.nodes.lookup(t.name); known {
		t.copies = copies
		b.spendBytes(t.value, copies)
	} else {
		b.addNodes(template[node]{value: t.value, name: t.name, copies: single})
	}
}

// findSubject looks up what an event is about. It runs when all names are known,
// since events need not be listed in the order of their times.
func (b *builder) findSubject(t *template[change]) {
	if c := &t.object; c.among != nil && t.name != form.Unnamed {
		var known bool
		t.copies, known = c.among.lookup(t.name)
		if !known {
			t.Faultf("the scenario has no %s named %s", c.kind, yamldoc.Quote(t.name))
		}
	}
	b.spend(t.value, &b.eventCount, howMany(t.copies), maxEvents, "events")
}

// checkCrashes notes each crash of a task that no job has.
func (d *draft) checkCrashes(jobs *names) {
	var groups map[string][]berth.Group
	for _, e := range d.events {
		if e.object.CrashTask == "" {
			continue
		}
		if groups == nil {
			groups = map[string][]berth.Group{}
			for _, j := range d.jobs {
				groups[j.name] = append(groups[j.name], j.object.Groups...)
			}
		}
		if !hasTask(e.object.CrashTask, jobs, groups) {
			e.Faultf(`the scenario has no task %s: tasks are named like "job-0" or "job-group-0"`, yamldoc.Quote(e.object.CrashTask))
		}
	}
}

func hasTask(id string, jobs *names, groups map[string][]berth.Group) bool {
	for name := range host.TaskNames(id) {
		job := name.Job
		if original, isCopy := jobs.original(job); isCopy {
			job = original
		} else if !jobs.plain[job] {
			continue
		}
		spec := berth.Job{Groups: groups[job]}
		for i, g := range spec.Groups {
			if spec.GroupName(i) == name.Group && name.Index < g.Count {
				return true
			}
		}
	}
	return false
}
