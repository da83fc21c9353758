package sacct

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

const (
	gpuResource    = "nvidia.com/gpu"
	partitionLabel = "partition"
	expectedKey    = "kai.scheduler/expected-runtime"
)

// A site turns records into jobs for one cluster.
type site struct {
	cluster *sim.Workload
	// These have what the cluster ever has.
	resources, quotas, partitions names
	// These have what jobs name and the cluster lacks.
	lackedResources, lackedQuotas, lackedPartitions names

	groups      map[request][]berth.Group
	annotations map[time.Duration]map[string]string
}

type names map[string]bool

// String lists the first few names.
func (n names) String() string {
	const most = 5
	var quoted []string
	for _, name := range slices.Sorted(maps.Keys(n))[:min(len(n), most)] {
		quoted = append(quoted, input.Quote(name))
	}
	if len(n) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(n)-most))
	}
	return strings.Join(quoted, ", ")
}

func newSite(cluster *sim.Workload) *site {
	s := &site{
		cluster:   cluster,
		resources: names{}, quotas: names{}, partitions: names{},
		lackedResources: names{}, lackedQuotas: names{}, lackedPartitions: names{},
		groups: map[request][]berth.Group{}, annotations: map[time.Duration]map[string]string{},
	}
	for i := range cluster.Nodes {
		s.addNode(&cluster.Nodes[i])
	}
	for _, q := range cluster.Quotas {
		s.quotas[q.Name] = true
	}
	for _, e := range cluster.Events {
		if e.SetNode != nil {
			s.addNode(e.SetNode)
		}
		if e.SetQuota != nil {
			s.quotas[e.SetQuota.Name] = true
		}
	}
	return s
}

func (s *site) addNode(n *berth.Node) {
	for name, amount := range n.Allocatable {
		s.resources[name] = s.resources[name] || amount > 0
	}
	if partition, ok := n.Labels[partitionLabel]; ok {
		s.partitions[partition] = true
	}
}

// log makes the workload. A job that arrives too late is a fault of l.
func (s *site) log(l *reader) *Log {
	records, repeats := withoutRepeats(l.records)
	first := records[0].submit
	for _, r := range records {
		first = min(first, r.submit)
	}
	w := *s.cluster
	w.Jobs, w.Warnings = make([]sim.Job, len(records)), slices.Clone(w.Warnings)
	log := &Log{Workload: &w, Waits: make([]time.Duration, len(records))}
	uses, early := make(map[string]int, len(records)), 0
	for i, r := range records {
		if max(r.submit, r.start)-first > int64(sim.MaxTime/time.Second) {
			l.Addf(r.line, "", "the job is more than the limit of 100 years after the first")
		}
		w.Jobs[i] = sim.Job{Job: s.job(r), At: time.Duration(r.submit-first) * time.Second, Runtime: r.runtime}
		if uses[r.id]++; uses[r.id] > 1 {
			w.Jobs[i].Name += fmt.Sprintf("#%d", uses[r.id])
		}
		if r.start < r.submit {
			early++
		}
		log.Waits[i] = time.Duration(max(r.start-r.submit, 0)) * time.Second
	}

	warn := func(applies bool, format string, args ...any) {
		if applies {
			w.Warnings = append(w.Warnings, l.File+": "+fmt.Sprintf(format, args...))
		}
	}
	skipped := l.neverStarted + l.notEnded
	warn(skipped > 0, "skipped %s: %d never started, and %d had not ended", jobs(skipped), l.neverStarted, l.notEnded)
	warn(repeats > 0, "passed over the second listing of %s", jobs(repeats))
	warn(len(uses) < len(records), `renamed %s whose ID came before, in the form "7#2"`, jobs(len(records)-len(uses)))
	warn(early > 0, "counted no wait for %s whose Start is before its Submit", jobs(early))
	warn(l.clockChanged > 0, "added an hour to %s that ran while the clocks went back", jobs(l.clockChanged))
	warn(!l.Has("Timelimit") && !l.Has("TimelimitRaw"), "without the column Timelimit, no job has an expected runtime")
	warn(len(s.lackedResources) > 0, "left out resources that no node has: %v", s.lackedResources)
	warn(len(s.lackedQuotas) > 0, "the jobs of accounts without a quota share the default one: %v", s.lackedQuotas)
	warn(len(s.lackedPartitions) > 0, "no node is in these partitions, so their jobs cannot start there: %v", s.lackedPartitions)
	return log
}

func jobs(n int) string {
	if n == 1 {
		return "1 job"
	}
	return fmt.Sprintf("%d jobs", n)
}

// withoutRepeats drops a run that is listed again, as one that spans two months is
// when their listings are joined.
func withoutRepeats(records []record) (kept []record, repeats int) {
	type run struct {
		id            string
		submit, start int64
	}
	seen := make(map[run]bool, len(records))
	kept = records[:0]
	for _, r := range records {
		if key := (run{r.id, r.submit, r.start}); !seen[key] {
			seen[key], kept = true, append(kept, r)
		}
	}
	return kept, len(records) - len(kept)
}

func (s *site) job(r record) berth.Job {
	if s.groups[r.request] == nil {
		s.groups[r.request] = s.split(r.request)
	}
	if r.limit > 0 && s.annotations[r.limit] == nil {
		s.annotations[r.limit] = map[string]string{expectedKey: r.limit.String()}
	}
	j := berth.Job{Name: r.id, Groups: s.groups[r.request], Annotations: s.annotations[r.limit]}
	if s.quotas[r.account] {
		j.Quota = r.account
	} else if r.account != "" {
		s.lackedQuotas[r.account] = true
	}
	return j
}

// split shares a job's resources among its tasks. A new group begins wherever the
// remainder of some resource runs out.
func (s *site) split(r request) []berth.Group {
	totals := map[string]int64{berth.CPU: r.cpus, berth.Memory: r.bytes, gpuResource: r.gpus}
	bounds := []int64{0, r.nodes}
	for name, total := range totals {
		if total > 0 && !s.resources[name] {
			s.lackedResources[name] = true
			delete(totals, name)
		} else {
			bounds = append(bounds, total%r.nodes)
		}
	}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	groups, selector := make([]berth.Group, len(bounds)-1), s.selector(r.partition)
	for i := range groups {
		each := berth.Resources{}
		for name, total := range totals {
			amount := total / r.nodes
			if bounds[i] < total%r.nodes {
				amount++
			}
			if name == berth.CPU {
				amount *= 1000
			}
			if amount > 0 {
				each[name] = amount
			}
		}
		groups[i] = berth.Group{Count: int(bounds[i+1] - bounds[i]), Request: each, NodeSelector: selector}
	}
	return groups
}

// selector accepts the nodes of a partition, or of any in a list.
func (s *site) selector(partitions string) map[string][]string {
	if partitions == "" {
		return nil
	}
	list := strings.Split(partitions, ",")
	for _, name := range list {
		if !s.partitions[name] {
			s.lackedPartitions[name] = true
		}
	}
	return map[string][]string{partitionLabel: list}
}
