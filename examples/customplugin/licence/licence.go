// Package licence is an example plugin: a pool of software licences whose size
// an outside server decides. Each task of a job with the annotation [Key] holds
// one, until it has exited or its job is removed.
package licence

import (
	"errors"
	"strconv"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "licence"

// Key is the job annotation that asks for licences, with the value "true".
const Key = "example.com/licensed"

// Seats is the size of the pool. The host hands it over with [scheduler.Notify].
type Seats int

// Arguments are the plugin's arguments in a configuration file.
type Arguments struct {
	// Seats holds until the first notification.
	Seats Seats `yaml:"seats"`
}

type plugin struct {
	seats    Seats
	licensed scheduler.Parsed[bool]
	// jobs are the names of the jobs that are set, and holders those of them that ask for licences.
	jobs, holders map[string]bool
}

// New returns the plugin.
func New(arguments Arguments) (scheduler.Plugin, error) {
	p := &plugin{jobs: map[string]bool{}, holders: map[string]bool{}}
	return p, p.resize(arguments.Seats)
}

func (*plugin) Name() string { return Name }

func (p *plugin) Register(r *scheduler.Registry) error {
	p.licensed = scheduler.AddJobParseFn(r, parse)
	scheduler.AddNotifyFn(r, p.resize)
	r.AddEventFn(p.track)
	r.AddAdmissionFn(p.admit)
	r.AddQueueingHintFn(p.hint)
	return nil
}

func parse(m *scheduler.Metadata) (licensed bool, key string) {
	value, ok := m.JobAnnotation(Key)
	licensed, err := strconv.ParseBool(value)
	if ok && err != nil {
		m.Warn(Key, value, "want true or false; using false")
	}
	return licensed, ""
}

func (p *plugin) resize(seats Seats) error {
	if seats < 0 {
		return errors.New("the number of seats is negative")
	}
	p.seats = seats
	return nil
}

// track keeps the names of the holders, so that admission need not visit every job.
func (p *plugin) track(_ *scheduler.Session, e scheduler.Event) {
	job, ok := e.Job()
	if !ok {
		return
	}
	name := job.Name()
	if e.Kind() == scheduler.JobAdded {
		p.jobs[name] = true
	} else if e.Kind() == scheduler.JobRemoved {
		delete(p.jobs, name)
	}
	// Events of a removed job go on until its last task has left.
	if p.jobs[name] && p.licensed.Job(job) {
		p.holders[name] = true
	} else {
		delete(p.holders, name)
	}
}

// admit counts from the session, which shows victims as leaving, so that eviction can free a licence.
func (p *plugin) admit(s *scheduler.Session, r scheduler.Request) scheduler.Verdict {
	if !p.licensed.Job(r.Job()) {
		return scheduler.Allow
	}
	used := 0
	for name := range p.holders {
		job, _ := s.Cluster().Job(name)
		used += job.Count(cache.Running) + job.Count(cache.Claimed) + job.Count(cache.Stuck)
		if !r.Later() {
			used += job.Count(cache.Leaving)
		}
	}
	if used+r.Len() <= int(p.seats) {
		return scheduler.Allow
	}
	return scheduler.Refuse(Name).Because("too few licences are free").Over("licences", int64(r.Len()), int64(used), int64(p.seats))
}

// hint sleeps through whatever cannot free a licence. A notification always wakes.
func (p *plugin) hint(_ *scheduler.Session, _ cache.Job, _ scheduler.Reason, e scheduler.Event) (bool, error) {
	switch e.Kind() {
	case scheduler.NodeSet, scheduler.NodeRemoved, scheduler.QuotaChanged, scheduler.JobAdded:
		return false, nil
	case scheduler.TaskPlaced, scheduler.TaskLeaving, scheduler.TaskGone, scheduler.ClaimDropped:
		job, ok := e.Job()
		return ok && p.holders[job.Name()], nil
	}
	return true, nil
}
