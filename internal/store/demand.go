package store

import "iter"

// demands keeps the jobs that cannot start out of their quotas' demand.
//
// Whether a job is impossible changes with every node, so it is worked out only
// when demand is read, and not at all before the first reading.
//
// Invariant, once judging: each job that has changed is in unjudged. Each other one
// that neither runs nor is halted is in the class of its minimum, and is left out
// of demand just if that class was impossible before nodes last grew or shrank.
type demands struct {
	judging      bool
	grew, shrank bool
	unjudged     []*Job
	classes      map[fitKey]*fitClass
	peakClasses  Peak

	demandVersion uint64
	// newestDemand is the quota whose demand changed last. Quota.olderDemand leads on from it.
	newestDemand *Quota
	// Turnover counts the tasks that were ever added to or taken from a [Shape.Tasks].
	Turnover uint64
}

// A fitKey is what jobs share whose minimums fit the same clusters. job is set for one that is like no other.
type fitKey struct {
	shape *Shape
	tasks int
	job   *Job
}

type fitClass struct {
	key        fitKey
	jobs       []*Job
	impossible bool
}

// Demanded returns what the quota's own jobs request, running or not. It leaves
// out those that are suspended, have failed, or are impossible and do not run.
func (q *Quota) Demanded() Vector {
	q.store.judgeDemand()
	return q.demand
}

// DemandVersion counts changes of demand.
func (s *Store) DemandVersion() uint64 {
	s.judgeIfRead()
	return s.demandVersion
}

// DemandChangedSince yields the quotas whose own demand has changed since a version, the latest first.
func (s *Store) DemandChangedSince(version uint64) iter.Seq[*Quota] {
	return func(yield func(*Quota) bool) {
		s.judgeIfRead()
		for q := s.newestDemand; q != nil && q.demandVersion > version; q = q.olderDemand {
			if !yield(q) {
				return
			}
		}
	}
}

// addDemand adds a task's request to its quota's demand, or takes it out.
func (s *Store) addDemand(t *Task, sign int64) {
	q := t.Job.Quota
	q.demand.Add(t.Shape.Request, sign)
	s.demandVersion++
	q.demandVersion = s.demandVersion
	if s.newestDemand == q {
		return
	}
	s.unlinkDemand(q)
	q.olderDemand = s.newestDemand
	if s.newestDemand != nil {
		s.newestDemand.newerDemand = q
	}
	s.newestDemand = q
}

func (d *demands) unlinkDemand(q *Quota) {
	if q.newerDemand != nil {
		q.newerDemand.olderDemand = q.olderDemand
	} else if d.newestDemand == q {
		d.newestDemand = q.olderDemand
	}
	if q.olderDemand != nil {
		q.olderDemand.newerDemand = q.newerDemand
	}
	q.newerDemand, q.olderDemand = nil, nil
}

// wanted reports whether a job's task is one that the job still has to run or is running.
func (t *Task) wanted() bool { return !t.Surplus && t.Phase != Finished }

// leaveOut takes a job's tasks out of demand, or puts them back.
func (s *Store) leaveOut(j *Job, out bool) {
	if j.leftOut == out {
		return
	}
	j.leftOut = out
	sign := int64(1)
	if out {
		sign = -1
	}
	for t := range j.Tasks() {
		if t.wanted() {
			s.addDemand(t, sign)
		}
	}
}

func (d *demands) judgeLater(j *Job) {
	if !j.unjudged {
		j.unjudged, d.unjudged = true, append(d.unjudged, j)
	}
}

// judgeIfRead brings demand up to date, unless nobody has read any yet and so nobody has it wrong.
func (s *Store) judgeIfRead() {
	if s.judging {
		s.judgeDemand()
	}
}

func (s *Store) judgeDemand() {
	if !s.judging || s.grew || s.shrank || len(s.unjudged) > 0 {
		s.judgeChanges()
	}
}

func (s *Store) judgeChanges() {
	if !s.judging {
		s.judging, s.classes = true, map[fitKey]*fitClass{}
		for _, j := range s.jobs.byName {
			s.judgeLater(j)
		}
	}
	for _, j := range s.unjudged {
		s.leaveClass(j)
	}
	if s.grew || s.shrank {
		s.judgeClasses()
	}
	for _, j := range s.unjudged {
		j.unjudged = false
		s.leaveOut(j, j.halted || j.Presence == Set && j.running == 0 && s.joinClass(j).impossible)
	}
	s.unjudged = Reuse(s.unjudged)
}

func (s *Store) judgeClasses() {
	for _, c := range s.classes {
		// More nodes can only make a job possible, and fewer impossible.
		if c.impossible && !s.grew || !c.impossible && !s.shrank || s.Impossible(c.jobs[0]) == c.impossible {
			continue
		}
		c.impossible = !c.impossible
		for _, j := range c.jobs {
			s.leaveOut(j, c.impossible)
		}
	}
	s.grew, s.shrank = false, false
}

func (s *Store) joinClass(j *Job) *fitClass {
	key := fitKey{job: j}
	if len(j.Groups) == 1 && !j.hasRules {
		key = fitKey{shape: j.Groups[0].Shape, tasks: j.toRun()}
	}
	c := s.classes[key]
	if c == nil {
		c = &fitClass{key: key, impossible: s.Impossible(j)}
		s.classes[key] = c
	}
	j.class, j.inClass = c, int32(len(c.jobs))
	c.jobs = append(c.jobs, j)
	return c
}

func (s *Store) leaveClass(j *Job) {
	c := j.class
	if c == nil {
		return
	}
	cut(&c.jobs, j.inClass).inClass = j.inClass
	j.class = nil
	if len(c.jobs) == 0 {
		Delete(&s.classes, c.key, &s.peakClasses)
	}
}
