package story

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// A batch is like decisions about one job at one instant, which make one entry.
type batch struct {
	likeness
	tale  *tale
	at    time.Duration
	tasks int
	// ran is the seconds that they had run, added up.
	ran float64
	// nodes has the devices that are named on each node, by resource.
	nodes map[string]map[string][]int
}

type likeness struct {
	Op     sim.Op
	action string
	// other is the job that an eviction is for or, if the tale's job is the taker, its victim.
	other          string
	taker, crashed bool
}

func (j *Journal) add(t *tale, d sim.Decision, taker bool) {
	like := likeness{Op: d.Op, action: d.Action, other: d.For, taker: taker, crashed: d.Crashed}
	if taker {
		like.other = d.Job
	}
	// Only the last few are searched, since a gang may have thousands of victims.
	recent := t.open[max(len(t.open)-4, 0):]
	i := slices.IndexFunc(recent, func(b *batch) bool { return b.likeness == like })
	var b *batch
	if i >= 0 {
		b = recent[i]
	} else {
		b = &batch{likeness: like, tale: t, at: d.Time, nodes: map[string]map[string][]int{}}
		t.open, j.batches = append(t.open, b), append(j.batches, b)
	}
	b.tasks++
	b.ran += d.Ran.Seconds()
	devices := b.nodes[d.Node]
	if devices == nil && len(d.Devices) > 0 {
		devices = map[string][]int{}
	}
	for resource, numbers := range d.Devices {
		devices[resource] = append(devices[resource], numbers...)
	}
	b.nodes[d.Node] = devices
}

// close makes a batch an entry of its job's story.
func (j *Journal) close(b *batch) {
	t, job := b.tale, &j.workload.Jobs[b.tale.job]
	tasks, where := words.Counted(b.tasks, "task"), b.where()
	switch {
	case b.taker:
		t.tell(Note, b.at, fmt.Sprintf("Took the room of %s of %s on %s, by %s", tasks, b.other, where, b.action))
	case b.Op == sim.Evict:
		t.tell(Evicted, b.at, b.eviction(subject(b.tasks, job, "evicted"), where))
	case b.Op == sim.Bind:
		t.tell(Started, b.at, subject(b.tasks, job, "started")+" on "+where+j.spread(job, b))
	case b.Op == sim.Nominate:
		t.tell(Note, b.at, "Room is held for it on "+where)
	case b.Op == sim.Fail:
		t.tell(Failure, b.at, subject(b.tasks, job, "failed")+" to start on "+where)
	case b.crashed:
		t.tell(Failure, b.at, subject(b.tasks, job, "crashed")+" on "+where+b.lost())
	case b.Op == sim.Exit:
		t.tell(Note, b.at, subject(b.tasks, job, "left")+" "+where)
	case b.Op == sim.Finish:
		t.finished += b.tasks
		if t.over = t.finished == job.Tasks(); t.over {
			return // the last entry says that it is done
		}
		t.tell(Note, b.at, tasks+" finished on "+where)
	}
	t.entries[len(t.entries)-1].Other = b.other
}

// subject begins a sentence on some tasks of a job. A job of one task needs no count.
func subject(tasks int, job *sim.Job, verb string) string {
	if tasks == 1 && job.Tasks() == 1 {
		return words.Capital(verb)
	}
	return words.Counted(tasks, "task") + " " + verb
}

func (b *batch) eviction(opening, where string) string {
	text := opening + " from " + where + " by " + b.action
	if b.other != "" {
		text += " for " + b.other
	}
	return text + b.lost()
}

func (b *batch) lost() string {
	switch {
	case b.ran == 0:
		return ""
	case b.tasks > 1:
		return ", with " + words.Span(b.ran) + " of work lost between them"
	}
	return ", with " + words.Span(b.ran) + " of work lost"
}

// where names the first few nodes, each with its devices.
func (b *batch) where() string {
	const mostNodes = 4
	names := slices.Sorted(maps.Keys(b.nodes))
	names = names[:min(len(names), mostNodes)]
	for i, node := range names {
		for _, resource := range slices.Sorted(maps.Keys(b.nodes[node])) {
			names[i] += " (" + words.Resource(resource) + " " + ranges(b.nodes[node][resource]) + ")"
		}
	}
	return words.Some(names, len(b.nodes))
}

// ranges writes numbers as in "0–3, 6".
func ranges(numbers []int) string {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	var parts []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		part := strconv.Itoa(numbers[first])
		if last > first {
			part += "–" + strconv.Itoa(numbers[last])
		}
		parts, first = append(parts, part), last+1
	}
	return strings.Join(parts, ", ")
}
