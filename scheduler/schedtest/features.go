package schedtest

import (
	"slices"
	"strconv"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// Features is a set of the things that only some histories have.
type Features uint

// The features. Each is in about a quarter of the histories.
const (
	// Roles are groups with a minimum of their own.
	Roles Features = 1 << iota
	// Graces are jobs and groups that declare how long they take to stop.
	Graces
	// Failures are nodes and jobs whose binds all fail, crashes, MaxRetries and RestartTogether.
	Failures
	// Stops are the host's evictions, drained nodes and suspended jobs.
	Stops
	// Devices are GPUs that come as devices, shares of them, and unhealthy ones.
	Devices
	// Topologies are required and preferred domains, and slices.
	Topologies
	// Relations are spread, near and avoid.
	Relations
	// NodeTerms are selectors with operators, alternatives and preferences.
	NodeTerms
	// QuotaPriorities are quotas that go before their siblings.
	QuotaPriorities

	allFeatures = QuotaPriorities<<1 - 1
)

func (w *world) drawFeatures() {
	for f := Features(1); f < allFeatures; f <<= 1 {
		if w.oneIn(4) {
			w.features |= f
		}
	}
	w.features = (w.features | w.Always) &^ w.Never
	w.unlike = w.unlike || w.has(Roles)
	w.gangs = w.gangs || w.has(Roles|Topologies)
}

func (w *world) has(some Features) bool { return w.features&some != 0 }

func (w *world) furnishNode(n *berth.Node) {
	label := func(key, value string) {
		if n.Labels == nil {
			n.Labels = map[string]string{}
		}
		if !w.oneIn(16) {
			n.Labels[key] = value
		}
	}
	if w.has(Topologies | Relations) {
		label("block", pick(w.dice, "b0", "b0", "b1"))
		label("rack", "r"+strconv.Itoa(w.below(2+len(w.nodes)/8)))
		label("host", n.Name)
	}
	if w.has(NodeTerms) {
		label("generation", pick(w.dice, "1", "2", "3", "new"))
	}
	if gpus := int(n.Allocatable["gpu"]); w.has(Devices) && !w.oneIn(8) {
		n.Devices = []string{"gpu"}
		if gpus > 0 && w.oneIn(6) {
			n.Unhealthy = map[string][]int{"gpu": {w.below(gpus)}}
		}
	}
}

func (w *world) furnishJob(j *berth.Job) {
	if w.has(Graces) && w.oneIn(2) {
		j.Grace = w.grace()
	}
	if w.has(Failures) {
		j.RestartTogether = w.oneIn(3)
		if w.oneIn(3) {
			j.MaxRetries = new(w.below(3))
		}
	}
	j.Suspended = w.has(Stops) && w.oneIn(16)
	if w.has(Relations) {
		j.Labels = w.appLabels()
	}
	tasks := 0
	for i := range j.Groups {
		w.furnishGroup(&j.Groups[i])
		tasks += j.Groups[i].Count
	}
	if w.has(Topologies) && w.oneIn(2) {
		j.Topology = w.topology(tasks, j.MinAvailable)
	}
	if w.has(Relations) && w.oneIn(3) {
		j.Spread, j.Near, j.Avoid = w.relations()
	}
}

func (w *world) furnishGroup(g *berth.Group) {
	if w.has(Roles) && w.oneIn(2) {
		g.MinAvailable = 1 + w.below(max(g.Count, 1))
	}
	if w.has(Graces) && w.oneIn(6) {
		g.Grace = w.grace()
	}
	if w.has(Devices) && g.Request["gpu"] > 0 && w.oneIn(2) {
		delete(g.Request, "gpu")
		g.Share = w.share()
	}
	if w.has(NodeTerms) && w.oneIn(2) {
		for range 1 + w.below(2) {
			g.NodeTerms = append(g.NodeTerms, w.nodeRequirements())
		}
	}
	g.IgnoresCordon = w.has(NodeTerms) && w.oneIn(8)
	if w.has(NodeTerms) && w.oneIn(3) {
		g.NodePreferences = []berth.NodePreference{{Weight: pick(w.dice, 1, 100), Requirements: w.nodeRequirements()}}
	}
	if w.has(Topologies) && w.oneIn(8) {
		g.Topology = w.topology(g.Count, g.MinAvailable)
	}
	if w.has(Relations) && w.oneIn(6) {
		g.Spread, g.Near, g.Avoid = w.relations()
	}
}

func (w *world) furnishForeign(t *berth.Task) {
	if w.has(Devices) && t.Request["gpu"] > 0 && w.oneIn(2) {
		delete(t.Request, "gpu")
		t.Share = w.share()
	}
	if devices := int(t.Request["gpu"]) + len(t.Share); w.has(Devices) && devices > 0 && !w.oneIn(4) {
		first := w.below(2)
		t.Devices = map[string][]int{"gpu": []int{0, 1, 2, 3, 4}[first : first+devices]}
	}
	if w.has(Relations) {
		t.Labels = w.appLabels()
		if w.oneIn(3) {
			t.Avoid = []berth.Affinity{{Key: pick(w.dice, "host", "rack"), Selector: w.appSelector()}}
		}
	}
}

func (w *world) grace() time.Duration { return pick(w.dice, 30*time.Second, 700*time.Second) }

func (w *world) share() berth.Resources {
	return berth.Resources{"gpu": pick[int64](w.dice, 250, 400, 500, 600, 750, berth.WholeDevice)}
}

func (w *world) nodeRequirements() []berth.Requirement {
	r := berth.Requirement{Key: "generation", Operator: pick(w.dice, berth.In, berth.NotIn, berth.Exists, berth.DoesNotExist, berth.Gt, berth.Lt)}
	if r.Operator != berth.Exists && r.Operator != berth.DoesNotExist {
		r.Values = []string{pick(w.dice, "1", "2", "3")}
	}
	return []berth.Requirement{r}
}

func (w *world) topology(tasks, minimum int) *berth.Topology {
	t := &berth.Topology{Levels: pick(w.dice, []string{"block", "rack", "host"}, []string{"block", "rack"}, []string{"rack"})}
	level := w.below(len(t.Levels))
	if !w.oneIn(3) {
		t.Required = t.Levels[level]
	}
	if t.Required == "" || w.oneIn(3) {
		t.Preferred = pick(w.dice, t.Levels[level:]...)
		t.Patience = pick(w.dice, 0, 0, time.Minute)
	}
	if tasks > 0 && tasks%2 == 0 && minimum%2 == 0 && w.oneIn(2) {
		t.Slices = []berth.Slice{{Level: pick(w.dice, t.Levels[level:]...), Size: 2}}
	}
	return t
}

func (w *world) appLabels() map[string]string {
	return map[string]string{"app": pick(w.dice, "web", "db")}
}

func (w *world) appSelector() []berth.Requirement {
	return []berth.Requirement{{Key: "app", Operator: berth.In, Values: []string{pick(w.dice, "web", "db")}}}
}

// relations returns one rule, of any of the three kinds.
func (w *world) relations() (spread []berth.Spread, near, avoid []berth.Affinity) {
	rule := berth.Affinity{Key: pick(w.dice, "host", "rack"), Soft: w.oneIn(4)}
	if w.oneIn(2) {
		rule.Selector = w.appSelector()
	}
	switch w.below(3) {
	case 0:
		spread = []berth.Spread{{Key: rule.Key, Selector: rule.Selector, Soft: rule.Soft, MaxSkew: pick(w.dice, 1, 1, 2), MinDomains: pick(w.dice, 0, 0, 0, 3)}}
		spread[0].IgnoreSelector, spread[0].HonorTaints = w.oneIn(6), w.oneIn(6)
	case 1:
		near = []berth.Affinity{rule}
	default:
		avoid = []berth.Affinity{rule}
	}
	return spread, near, avoid
}

// fail makes a task crash, or the binds of a node or a job fail from now on, or mends those.
func (h *history) fail() {
	switch h.below(6) {
	case 0, 1:
		h.add(script.Step{FailBinds: &script.FailBinds{Node: pick(h.dice, h.nodes...).Name, Off: h.oneIn(4)}})
	case 2:
		h.submit()
		h.add(script.Step{FailBinds: &script.FailBinds{Job: h.jobs[len(h.jobs)-1].Name}})
	default:
		crash := script.Report{Outcome: scheduler.Exited, Job: pick(h.dice, h.jobs...).Name}
		for range 1 + h.below(3) {
			h.report(crash)
			h.cycle()
		}
	}
}

// stop evicts, suspends or resumes a job, or drains a node.
func (h *history) stop() {
	j := &h.jobs[h.below(len(h.jobs))]
	switch h.below(3) {
	case 0:
		h.evict(j)
	case 1:
		j.Suspended = !j.Suspended
		h.add(script.Step{SetJob: new(*j)})
	default:
		n := pick(h.dice, h.nodes...)
		n.Drain = &berth.Drain{}
		if h.oneIn(2) {
			n.Drain.Deadline = script.Start().Add(h.duration())
		}
		h.add(script.Step{SetNode: &n})
	}
}

func (h *history) evict(j *berth.Job) {
	e := script.Evict{Job: j.Name}
	switch {
	case h.oneIn(2):
	case j.Groups[0].Count == 0:
		e.Tasks = []string{"t0"}
	default:
		e.Tasks = []string{taskID(j, 0, h.below(j.Groups[0].Count))}
	}
	h.add(script.Step{Evict: &e})
}

// bounded gives a drain an end if some binds may fail for ever, since the cluster then never comes to rest.
func bounded(d script.Drain, before []script.Step) *script.Drain {
	if d.For == 0 && slices.ContainsFunc(before, func(s script.Step) bool { return s.FailBinds != nil }) {
		d.For = 20 * time.Minute
	}
	return &d
}
