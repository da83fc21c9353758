package scenario

import (
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

type value = yamldoc.Value

// dialect is how a scenario writes its objects.
var dialect = form.Dialect{Start: sim.Clock(0), Strict: true}

// single is the number of copies of something that has its plain name.
const single = -1

// A template is a node or job as it is written, before its copies are made.
type template[T any] struct {
	value
	name   string
	copies int
	object T
}

// A node is a node, and how it behaves in a run.
type node struct {
	berth.Node
	failBinds bool
}

var (
	nodeCopies = form.Whole(single, 0, sim.MaxNodes)
	kindCopies = form.Whole(1, 0, sim.MaxNodes)
	jobCopies  = form.Whole(single, 0, sim.MaxJobs)
	runtime    = form.DurationOr(sim.Forever)
	crashAfter = form.Optional(form.Duration)

	nodeType = form.Object(func(f *form.Form, t *template[node]) {
		form.Node(f, &t.object.Node)
		form.Key(f, "copies", &t.copies, nodeCopies)
		form.Key(f, "failBinds", &t.object.failBinds, form.Flag)
	})
	jobType = form.Object(func(f *form.Form, t *template[sim.Job]) {
		j := &t.object
		form.Job(f, &j.Job)
		form.Key(f, "copies", &t.copies, jobCopies)
		form.Key(f, "runtime", &j.Runtime, runtime)
		form.Key(f, "overstay", &j.Overstay, form.Duration)
		form.Key(f, "failBinds", &j.FailBinds, form.Flag)
		form.Key(f, "crashAfter", &j.CrashAfter, crashAfter)
	})
	quotaType = form.Object(form.Quota)
)

func readNode(v value) template[node] {
	t := nodeType.Read(dialect, v)
	t.value, t.name = v, t.object.Name
	v.Check(t.object.Validate())
	dropPreferences(v, &t.object.Node)
	return t
}

func readQuota(v value) template[berth.Quota] {
	q := quotaType.Read(dialect, v)
	v.Check(q.Validate())
	return template[berth.Quota]{value: v, name: q.Name, copies: single, object: q}
}

func readJob(v value) template[sim.Job] {
	t := jobType.Read(dialect, v)
	j := &t.object
	t.value, t.name = v, j.Name
	v.Check(j.Validate())
	if !j.Submitted.IsZero() {
		j.At = j.Submitted.Sub(dialect.Start)
	}
	j.Submitted = time.Time{}
	j.Grace, j.Job.Grace = j.Job.Grace, 0
	return t
}
